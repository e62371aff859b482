/** Turns a recorded gesture into the tool call that would do the same. */
import type { StableSelector, PageFacts } from '#app/contract/page-recipes.ts';
import type { RecordedInput, Gesture, InputTarget } from '#app/contract/page-recording.ts';
import type { ToolCall } from '#app/steps/call-history.ts';
import type { RecordedCall } from '#app/recipes/saving/recorded-steps.ts';
import { withMatchesInOtherFrames } from '../actions/step-recorder.ts';
import { mergeFacts } from '../actions/step-watch.ts';
import { askFrames, inBackground } from '../reading/frame-calls.ts';
import type { Frame } from '../tab/frames.ts';
import type { Tab } from '../tab/tab.ts';

/** A placeholder for a secret's text, which never leaves its page. */
const HIDDEN = '••••';
const USE_FILE_BUTTON = 'Delete this, and use the page’s button for choosing a file.';
const USE_OTHER_CONTROL = 'Delete this, and do it with a button, a field or a key if the page has one.';

/** Gestures that cannot be replayed, and what the recorder tells the person about each. */
export const GAPS = {
  canvas: { words: 'Click in a drawing', why: `A recipe cannot find a point in a drawing again. ${USE_OTHER_CONTROL}` },
  drag: { words: 'Drag', why: `Perch cannot record a drag. ${USE_OTHER_CONTROL}` },
  slider: { words: 'Move a slider', why: 'Perch cannot record where. Delete this, and use the arrow keys on it.' },
  drop: { words: 'Drop or paste a file', why: `Perch cannot record that. ${USE_FILE_BUTTON}` },
  chooser: { words: 'Choose a file', why: 'The page asks for it in a way that a recipe cannot answer.' },
  'empty-space': {
    words: 'Click on empty space',
    why: `It did something, but has no name to find it by. ${USE_OTHER_CONTROL}`,
  },
  'earlier-tab': {
    words: 'Go back to a tab in between',
    why: 'A recipe can use only its first tab and the latest that is open. Delete this and the steps in that tab.',
  },
} satisfies Record<string, RecordedCall['unsupported']>;

export const NO_CALL: ToolCall = { tool: '', kind: 'commits', input: {} };

export function callFor(userInput: RecordedInput, subject: InputTarget | undefined, selector: string): ToolCall {
  const at = subject && { selector };
  switch (userInput.did) {
    case 'click': {
      const { button, modifiers } = userInput;
      const wasChecked = button || modifiers ? undefined : subject?.stableSelector.checked;
      const options = {
        ...(button && { button }),
        ...(modifiers && { modifiers }),
        ...(wasChecked !== undefined && { checked: !wasChecked }),
      };
      return { tool: 'web_click', kind: 'commits', input: { ...at, ...options } };
    }
    case 'hover':
      return { tool: 'web_hover', kind: 'prepares', input: { ...at } };
    case 'press':
      return { tool: 'web_press', kind: 'commits', input: { keys: userInput.keys, ...at } };
    case 'type': {
      const text = subject?.stableSelector.secret ? HIDDEN : userInput.text.toWellFormed();
      return { tool: 'web_type', kind: 'prepares', input: { ...at, text, ...(userInput.append && { append: true }) } };
    }
    case 'choose':
      return { tool: 'web_select', kind: 'prepares', input: { ...at, values: userInput.values } };
    case 'read':
      return {
        tool: 'web_extract',
        kind: 'looks',
        input: { ...at, ...(userInput.value && { fields: { [userInput.value.name]: '.' } }) },
      };
    case 'cannot':
      return NO_CALL;
  }
}

/**
 * The target's stable selector. Its own frame made it before the input; the other frames are only checked for matches.
 */
export async function stableSelectorFor(
  tab: Tab,
  frame: Frame,
  { stableSelector }: InputTarget,
): Promise<StableSelector> {
  return (
    (await inBackground(tab, (call) => withMatchesInOtherFrames(call, frame, structuredClone(stableSelector)))) ??
    stableSelector
  );
}

/** The page's state before a gesture: what its own frame reported with it, plus the other frames' state now. */
export async function factsBefore(tab: Tab, frame: Frame, { facts }: Gesture): Promise<PageFacts> {
  const others = tab.frames.all.filter((each) => each !== frame);
  const answers = await inBackground(tab, (call) => askFrames(call, others, 'facts', false));
  return mergeFacts([facts, ...(answers ?? [])]);
}
