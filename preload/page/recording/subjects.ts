/** Describes an input's target so that a later run can find it. */
import type { InputTarget } from '#app/contract/page-recording.ts';
import { fieldAround, kit } from './kit.ts';

const MAX_WRAPPERS = 4;

/** The label of the option at the element, if the last opened dropdown is single-choice. */
function choiceAt(element: Element): string | undefined {
  const dropdown = kit.readDropdown(false);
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
  return kit.visibleMatches(target || element.localName).includes(element);
}

export function subjectOf(aimedAt: Element): InputTarget | undefined {
  const named = (element: Element): Pick<InputTarget, 'id' | 'stableSelector'> | undefined => {
    const id = kit.idOf(element);
    const stableSelector = kit.stableSelector(id, 'act');
    return stableSelector ? { id, stableSelector } : undefined;
  };
  // A widget's real control may be hidden inside its visible wrapper.
  const around = kit.selfAndAncestors(aimedAt).take(MAX_WRAPPERS);
  const found = around
    .filter((each) => each === aimedAt || kit.controlAround(each) === each)
    .map((element) => ({ element, naming: named(element) }))
    .find(({ element, naming }) => naming && isFoundBy(naming.stableSelector.target, element));
  const naming = found?.naming ?? named(aimedAt);
  if (!naming) return undefined;
  // No selector matches it. A fake rival makes the step report at once that it cannot be replayed.
  if (!found)
    naming.stableSelector = {
      target: naming.stableSelector.target,
      rivals: [0],
      anchors: [],
      secret: naming.stableSelector.secret,
    };

  const element = found?.element ?? aimedAt;
  const { role, name } = kit.describeControl(element);
  const isField = fieldAround(element) === element;
  const isDropdown = role === 'combobox' || element.ariaHasPopup === 'listbox';
  const choice = isField || isDropdown ? undefined : choiceAt(element);
  if (isDropdown && element.ariaExpanded !== 'true') kit.takeDropdown(element as HTMLElement);
  else if (!isDropdown && !isField && choice === undefined) kit.forgetDropdown();
  return { ...naming, role, name, isField, isDropdown, choice };
}
