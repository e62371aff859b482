/** Merges a person's raw recorded inputs into the steps that they intended. */
import type { RecordedInput, InputTarget } from '#app/contract/page-recording.ts';
import type { PastCall } from '#app/steps/call-history.ts';

/** One input, with the tool call that would repeat it. */
export interface RecordedCall {
  id: number;
  call: PastCall;
  userInput?: RecordedInput;
  subject?: InputTarget;
  /** Identifies its element across all documents of the recording. */
  element?: string;
  /** It happened in a tab that the page opened. */
  inNewTab: boolean;
  /** Whether it belongs in the recipe. False until it is known to have done something, and after it is deleted. */
  isIncluded: boolean;
  /** It sent something, or led to another page. */
  hadEffect?: boolean;
  /** Set if a recipe cannot repeat this input. The person must delete it. */
  unsupported?: { words: string; why: string };
  remark?: string;
  folder?: string;
}

/** A step, with the inputs that were merged into it. */
export interface MergedStep extends RecordedCall {
  parts: RecordedCall[];
}

function isSameElement(one: RecordedCall, other: RecordedCall): boolean {
  if (one.element !== undefined && one.element === other.element) return true;
  // A form that is returned with errors is a new document, so compare selectors too.
  const [first, second] = [one.subject?.stableSelector, other.subject?.stableSelector];
  return !!first?.target && first.target === second?.target && first.rivals.length + second.rivals.length === 0;
}

function onlyFocuses({ userInput, subject, hadEffect }: RecordedCall): boolean {
  return userInput?.did === 'click' && subject?.isField === true && !hadEffect;
}

function isArrowKey({ userInput, hadEffect }: RecordedCall): boolean {
  return userInput?.did === 'press' && userInput.keys.startsWith('Arrow') && !hadEffect;
}

/** Removes the steps from `start` on, and merges their inputs into `next`. */
function absorb(steps: MergedStep[], start: number, next: MergedStep): void {
  next.parts.push(...steps.splice(start).flatMap(({ parts }) => parts));
}

/** If a field is filled again before anything is sent, only the later value is kept. */
function dropCorrected(steps: MergedStep[], next: MergedStep): void {
  while (steps.length > 0 && onlyFocuses(steps.at(-1) as MergedStep) && isSameElement(steps.at(-1) as MergedStep, next))
    absorb(steps, -1, next);
  const start = steps.findLastIndex((each) => each.call.kind !== 'prepares' && !onlyFocuses(each)) + 1;
  const at = steps.findLastIndex((each) => each.call.tool === next.call.tool && isSameElement(each, next));
  const [earlier, later] = [steps[at]?.userInput, next.userInput];
  const addsToIt =
    later?.did === 'type' &&
    (later.append || later.followsTaken) &&
    !(earlier?.did === 'type' && earlier.edit === later.edit);
  if (at >= start && !addsToIt) next.parts.push(...steps.splice(at, 1).flatMap(({ parts }) => parts));
}

/** Merges opening a dropdown, searching it and clicking an option into one `web_select`, which works for any option. */
function asChoice(steps: MergedStep[], option: MergedStep): MergedStep {
  const label = option.subject?.choice ?? '';
  let opener: number | undefined;
  for (let at = steps.length - 1; at >= 0 && !option.hadEffect; at--) {
    const step = steps[at] as MergedStep;
    const { userInput, subject } = step;
    const searches = userInput?.did === 'type' && label.toLowerCase().includes(userInput.text.trim().toLowerCase());
    const opens = userInput?.did === 'click' && subject?.isDropdown;
    if (!searches && !opens && !isArrowKey(step) && !onlyFocuses(step)) break;
    if (subject?.isDropdown) opener = at;
    if (opens) break;
  }
  const dropdown = steps[opener ?? -1];
  // A second pick may add to the first in a multi-select, and `web_select` would undo the first.
  const isSecond =
    dropdown && steps.some((each) => each.userInput?.did === 'choose' && each.element === dropdown.element);
  if (!dropdown || opener === undefined || isSecond) return option;
  const { targets, before, input } = dropdown.call;
  const call: PastCall = {
    ...option.call,
    tool: 'web_select',
    kind: 'prepares',
    input: { selector: input.selector, values: [label] },
    targets,
    before,
  };
  const choice: MergedStep = {
    ...dropdown,
    id: option.id,
    parts: option.parts,
    call,
    userInput: { did: 'choose', values: [label] },
  };
  absorb(steps, opener, choice);
  return choice;
}

function withEnter(typing: MergedStep, enter: MergedStep): MergedStep {
  const { targets, before, input } = typing.call;
  const call = { ...enter.call, tool: 'web_type', input: { ...input, submit: true }, targets, before };
  return {
    ...typing,
    call,
    hadEffect: enter.hadEffect,
    remark: enter.remark,
    parts: [...typing.parts, ...enter.parts],
  };
}

export function mergeInputs(inputs: RecordedCall[]): MergedStep[] {
  const steps: MergedStep[] = [];
  for (const input of inputs.filter(({ isIncluded }) => isIncluded)) {
    let next: MergedStep = { ...input, parts: [input] };
    const { userInput, subject } = input;
    const last = steps.at(-1);
    const follows = last !== undefined && !input.unsupported && isSameElement(last, next);
    if (userInput?.did === 'type' || userInput?.did === 'choose') dropCorrected(steps, next);
    else if (userInput?.did === 'click' && subject?.choice && !input.unsupported) next = asChoice(steps, next);
    else if (follows && userInput?.did === 'press' && userInput.keys === 'Enter' && !userInput.mayType) {
      if (last.userInput?.did === 'type' && !last.call.input.submit) next = withEnter(steps.pop() as MergedStep, next);
    } else if (follows && 'checked' in input.call.input && 'checked' in last.call.input && !last.hadEffect)
      absorb(steps, -1, next);
    // Drop the arrow keys that led to an option: in another run's list they would lead elsewhere.
    if (next.userInput?.did === 'click' && next.subject?.role === 'option')
      absorb(steps, steps.findLastIndex((each) => !isArrowKey(each)) + 1, next);
    steps.push(next);
  }
  return steps;
}
