/**
 * The functions that the recorder uses from the main page script. The recorder is a separate bundle, loaded only while
 * recording, so importing them directly would duplicate their state: ids, secrets and the cached tree.
 */
import { listen, report } from './dom/channel.ts';
import { EDITOR, isEditor, wholeEditorText } from './dom/editors.ts';
import { elementOf, encloses, focusedElement, idOf, queryDeep, selfAndAncestors } from './dom/elements.ts';
import { onMutations } from './dom/mutations.ts';
import { describeControl, formSentBy } from './input/predict-submit.ts';
import { chipsLike, forgetDropdown, readDropdown, takeDropdown } from './input/dropdowns.ts';
import { describeField, TEXT_FIELD } from './input/fields.ts';
import { receiverOf } from './input/input-blocker.ts';
import { controlAround } from './input/hit-target.ts';
import { rememberTyped } from './input/typed.ts';
import { markAction } from './loading/activity.ts';
import { recipesApi } from './recipes-api.ts';
import { namingBy, visibleMatches } from './select/stable-selector.ts';
import { isSignInForm, showsSignIn } from './structure/sign-in.ts';
import { columnOf } from './structure/tables.ts';
import { inReadPass } from './tree/page-tree.ts';
import { roleOf } from './tree/roles.ts';
import { isSecret } from './tree/secrets.ts';
import { isSeen, fieldBoxOf } from './tree/seen.ts';
import { isDisabled, toggleOf } from './tree/states.ts';

export const recordingKit = {
  ...recipesApi,
  EDITOR,
  TEXT_FIELD,
  chipsLike,
  columnOf,
  controlAround,
  describeControl,
  describeField,
  elementOf,
  encloses,
  focusedElement,
  forgetDropdown,
  formSentBy,
  idOf,
  inReadPass,
  isDisabled,
  isEditor,
  isSecret,
  isSeen,
  isSignInForm,
  listen,
  readDropdown,
  markAction,
  namingBy,
  onMutations,
  queryDeep,
  receiverOf,
  rememberTyped,
  report,
  roleOf,
  selfAndAncestors,
  fieldBoxOf,
  visibleMatches,
  showsSignIn,
  takeDropdown,
  toggleOf,
  wholeEditorText,
};
