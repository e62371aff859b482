/** The call that does what a gesture did. */
import type { Lasting, PageFacts } from '#app/contract/page-recipes.ts';
import type { Deed, Gesture, Subject } from '#app/contract/page-recording.ts';
import type { ToolCall } from '#app/steps/call-history.ts';
import { ignore, within } from '#app/base/async.ts';
import { LIMITS } from '#app/contract/limits.ts';
import type { Recorded } from '#app/recipes/saving/recorded-steps.ts';
import { withRivalsElsewhere } from '../actions/step-recorder.ts';
import { aside, joinedFacts } from '../actions/step-watch.ts';
import type { Frame } from '../tab/frames.ts';
import type { Tab } from '../tab/tab.ts';

/** Stands for a secret's text, which never leaves its page. */
const HIDDEN = '••••';
const BY_BUTTON = 'Delete this, and use the page’s button for choosing a file.';
const OTHER_WAY = 'Delete this, and do it with a button, a field or a key if the page has one.';

export const GAPS = {
  canvas: { words: 'Click in a drawing', why: `A recipe cannot find a point in a drawing again. ${OTHER_WAY}` },
  drag: { words: 'Drag', why: `Perch cannot record a drag. ${OTHER_WAY}` },
  slider: { words: 'Move a slider', why: 'Perch cannot record where. Delete this, and use the arrow keys on it.' },
  drop: { words: 'Drop or paste a file', why: `Perch cannot record that. ${BY_BUTTON}` },
  chooser: { words: 'Choose a file', why: 'The page asks for it in a way that a recipe cannot answer.' },
  'empty-space': {
    words: 'Click on empty space',
    why: `It did something, but has no name to find it by. ${OTHER_WAY}`,
  },
  'earlier-tab': {
    words: 'Go back to a tab in between',
    why: 'A recipe can use only its first tab and the latest that is open. Delete this and the steps in that tab.',
  },
} satisfies Record<string, Recorded['gap']>;

export const NO_CALL: ToolCall = { tool: '', kind: 'commits', input: {} };

export function callFor(deed: Deed, subject: Subject | undefined, selector: string): ToolCall {
  const at = subject && { selector };
  switch (deed.did) {
    case 'click': {
      const { button, modifiers } = deed;
      const was = button || modifiers ? undefined : subject?.lasting.checked;
      const how = {
        ...(button && { button }),
        ...(modifiers && { modifiers }),
        ...(was !== undefined && { checked: !was }),
      };
      return { tool: 'web_click', kind: 'commits', input: { ...at, ...how } };
    }
    case 'hover':
      return { tool: 'web_hover', kind: 'prepares', input: { ...at } };
    case 'press':
      return { tool: 'web_press', kind: 'commits', input: { keys: deed.keys, ...at } };
    case 'type': {
      const text = subject?.lasting.secret ? HIDDEN : deed.text.toWellFormed();
      return { tool: 'web_type', kind: 'prepares', input: { ...at, text, ...(deed.append && { append: true }) } };
    }
    case 'choose':
      return { tool: 'web_select', kind: 'prepares', input: { ...at, values: deed.values } };
    case 'read':
      return {
        tool: 'web_extract',
        kind: 'looks',
        input: { ...at, ...(deed.value && { fields: { [deed.value.name]: '.' } }) },
      };
    case 'cannot':
      return NO_CALL;
  }
}

/** Its own frame has named it before the input. The others are asked only whether they have its like. */
export async function targetIn(tab: Tab, frame: Frame, { lasting }: Subject): Promise<Lasting> {
  return (await aside(tab, (call) => withRivalsElsewhere(call, frame, structuredClone(lasting)))) ?? lasting;
}

export async function factsAround(tab: Tab, frame: Frame, { facts }: Gesture): Promise<PageFacts> {
  const others = tab.frames.all.filter((each) => each !== frame);
  const answers = await aside(tab, (call) =>
    Promise.all(others.map((other) => within(LIMITS.sideFrameMs, call.ask(other, 'facts', false).catch(ignore)))),
  );
  return joinedFacts([facts, ...(answers ?? [])]);
}
