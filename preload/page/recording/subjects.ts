/** What an input was aimed at, in the terms by which a run will find it. */
import type { Subject } from '#app/contract/page-recording.ts';
import { fieldAround, kit } from './kit.ts';

const MOST_WRAPPERS = 4;

/** The label of the option that the element is or lies in, if the dropdown that was last opened takes only one. */
function choiceAt(element: Element): string | undefined {
  const dropdown = kit.lookAtDropdown(false);
  if (dropdown?.kind !== 'custom' || dropdown.multiple || dropdown.confirmId !== undefined) return undefined;
  if (dropdown.shows.some((label) => kit.chipsLike(label).some(({ removerId }) => removerId !== undefined)))
    return undefined;
  const [choice, other] = dropdown.choices.filter(({ id }) => {
    const option = kit.elementOf(id);
    return option && (kit.encloses(option, element) || kit.encloses(element, option));
  });
  return choice && !other && !choice.isCommand ? choice.label : undefined;
}

function isFoundBy(target: string, element: Element): boolean {
  return kit.shownBy(target || element.localName).includes(element);
}

export function subjectOf(aimedAt: Element): Subject | undefined {
  const named = (element: Element): Pick<Subject, 'id' | 'lasting'> | undefined => {
    const id = kit.idOf(element);
    const lasting = kit.lasting(id, 'act');
    return lasting ? { id, lasting } : undefined;
  };
  // A widget's own control may be hidden in what is drawn for it.
  const around = kit.selfAndAncestors(aimedAt).take(MOST_WRAPPERS);
  const found = around
    .filter((each) => each === aimedAt || kit.controlAround(each) === each)
    .map((element) => ({ element, naming: named(element) }))
    .find(({ element, naming }) => naming && isFoundBy(naming.lasting.target, element));
  const naming = found?.naming ?? named(aimedAt);
  if (!naming) return undefined;
  // Nothing tells it from a rival, so the step says at once that it cannot be repeated.
  if (!found)
    naming.lasting = { target: naming.lasting.target, rivals: [0], anchors: [], secret: naming.lasting.secret };

  const element = found?.element ?? aimedAt;
  const { role, name } = kit.describeControl(element);
  const isField = fieldAround(element) === element;
  const isDropdown = role === 'combobox' || element.ariaHasPopup === 'listbox';
  const choice = isField || isDropdown ? undefined : choiceAt(element);
  if (isDropdown && element.ariaExpanded !== 'true') kit.takeDropdown(element as HTMLElement);
  else if (!isDropdown && !isField && choice === undefined) kit.forgetDropdown();
  return { ...naming, role, name, isField, isDropdown, choice };
}
