/** Builds the messages, item reports and results in a run's answer. */
import type { ItemReport, ItemResult, RunAnswer } from '#app/contract/recipes.ts';
import { clip } from '#app/base/text.ts';
import type { ItemState, RunRecord } from './run-record.ts';

const MAX_RANGES = 6;
const MAX_LINE_CHARS = 70;
const MAX_SAYS_CHARS = 400;

/** "Item 2 is", or "Items 1 to 3 and 5 are". */
export function itemsInWords(items: number[], noun: 'item' | 'row' = 'item'): string {
  const ranges: [number, number][] = [];
  for (const item of items) {
    const last = ranges.at(-1);
    if (last?.[1] === item - 1) last[1] = item;
    else ranges.push([item, item]);
  }
  if (ranges.length > MAX_RANGES) return `${items.length} ${noun}s are`;
  const list = new Intl.ListFormat('en-GB').format(
    ranges.map(([from, to]) => (from === to ? `${from}` : `${from} to ${to}`)),
  );
  const title = noun === 'item' ? 'Item' : 'Row';
  return items.length === 1 ? `${title} ${list} is` : `${title}s ${list} are`;
}

export function doneInWords(states: ItemState[]): string {
  const done = states.flatMap(({ status }, index) => (status === 'done' ? index + 1 : []));
  return done.length === 0 ? 'No item is done.' : `${itemsInWords(done)} done.`;
}

/** Tells the caller how to continue after the run stopped at `item`. */
export function adviceAfterStop(states: ItemState[], item: number): string {
  const state = states[item - 1];
  // Never suggest an item that was sent: starting at one sends it again.
  const after =
    states.findIndex(({ status }, index) => index >= item && status !== 'done' && status !== 'in_doubt') + 1;
  if (!state) return doneInWords(states);
  return state.status === 'in_doubt'
    ? `${doneInWords(states)} Item ${item} may have taken effect: look at the site, then pass start_at:${item} to do it again${after ? `, or start_at:${after} to go on without it` : ''}.`
    : `${doneInWords(states)} Item ${item} is not. Pass start_at:${item} to try it again${after ? `, or start_at:${after} to go on after it` : ''}.`;
}

export function reportOf({ status, says, earlier }: ItemState, item: number): ItemReport {
  const when =
    status === 'done' && earlier && earlier !== 'report' ? `In an earlier run, on ${earlier.slice(0, 10)}. ` : '';
  return { item, status, says: clip(`${when}${says}`.trim(), MAX_SAYS_CHARS) };
}

/** An answer for the whole run, rebuilt from its record. */
export function answerOf(record: RunRecord): RunAnswer {
  const items = record.states.map((state, index) => reportOf(state, index + 1));
  const results = resultsOf(
    record,
    items.map(({ item }) => item),
  );
  return { ok: record.done === items.length, completed: record.done, items, results };
}

/** The results of those `items` that are done. */
export function resultsOf({ states, header }: RunRecord, items: number[]): ItemResult[] {
  return items.flatMap((item) => {
    const { status, says, rows, text, earlier } = states[item - 1] ?? {};
    if (status !== 'done' || (earlier && !rows && !text)) return [];
    const [label = ''] = Object.values(header.items[item - 1] ?? {});
    const line = [label && `${clip(label.replace(/\s+/g, ' '), 25)}:`, says || 'done'].join(' ').trim();
    return { item, line: clip(line, MAX_LINE_CHARS), ...(rows && { rows }), ...(text && { text }) };
  });
}
