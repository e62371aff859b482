/** Fields that hold a value rather than text: dates, times, colours, sliders and spinbuttons. */
import type { Field, Stepper } from '#app/contract/page-acting.ts';
import { piecesForParts } from '#app/input/date-parts.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { numberIn } from '#app/input/typed-value.ts';
import { label } from '../reading/targets.ts';
import type { Frame } from '../tab/frames.ts';
import type { Act } from './action.ts';
import { Keyboard } from './keyboard.ts';

const FORMATS: Record<string, string> = {
  date: 'YYYY-MM-DD',
  time: 'HH:MM',
  'datetime-local': 'YYYY-MM-DDTHH:MM',
  month: 'YYYY-MM',
  week: 'YYYY-Www',
  color: '#rrggbb',
  range: 'a number on its scale',
};
const MAX_STEPS = 2000;
/** How long a widget gets to show that it has taken a key. */
const STEP_FRAMES = 4;
const STEPS_WORTH_A_PAGE = 10;

export type Entry = Field & { frame: Frame; selector: string };

/**
 * A date's keys depend on the locale. So the value is set and stepped once, unnoticed, and a real key steps it back:
 * the page sees one trusted change, to the right value.
 */
export async function setValue(keyboard: Keyboard, { frame, id, type, selector }: Entry, value: string): Promise<void> {
  const { input } = keyboard;
  const preset = async (): Promise<boolean> =>
    (await input.ask(frame, 'presetValue', id, value)).toLowerCase() === value.toLowerCase();
  if (!(await preset()))
    throw new Failure('value_mismatch', `${label(selector)} takes ${FORMATS[type] ?? 'another format'}.`);
  for (const [away, back] of type === 'color' || value === ''
    ? []
    : ([
        ['ArrowUp', 'ArrowDown'],
        ['ArrowDown', 'ArrowUp'],
      ] as const)) {
    await keyboard.press(`${away} ${back}`);
    if ((await input.call.ask(frame, 'typedText')) === value) {
      await keyboard.press(away);
      await input.ask(frame, 'announce', id, false);
      return keyboard.press(back);
    }
    await preset();
  }
  await input.ask(frame, 'announce', id, true);
}

/** Presses arrow keys until the value is the one wanted, by pages while it is far off. */
export async function stepTo(keyboard: Keyboard, entry: Entry, text: string, action: Act): Promise<void> {
  const { call } = keyboard.input;
  const name = label(entry.selector);
  const read = (frames: number): Promise<Stepper | null> => call.ask(entry.frame, 'stepper', frames);
  const { now: first = null, min = null, max = null } = (await read(0)) ?? {};
  const wanted = numberIn(text, entry.decimalMark);
  if (wanted === undefined || wanted < (min ?? -Infinity) || wanted > (max ?? Infinity)) {
    const range = `${min === null ? '' : ` from ${min}`}${max === null ? '' : ` up to ${max}`}`;
    throw new Failure('value_mismatch', `${name} takes a number${range}.`);
  }
  let now = first;
  const isThere = (): boolean => now !== null && Math.abs(now - wanted) < 1e-9 * Math.max(1, Math.abs(wanted));
  /** How far the key moved it. */
  const press = async (key: string): Promise<number> => {
    const before = now;
    await keyboard.press(key);
    for (let frames = 0; frames <= STEP_FRAMES && now === before; frames++)
      now = (await read(Math.min(frames, 1)))?.now ?? null;
    return now === before ? 0 : (now ?? 0) - (before ?? 0) || 1;
  };
  const left = (): number => wanted - (now ?? 0);

  if (!isThere() && (wanted === min || wanted === max)) await press(wanted === min ? 'Home' : 'End');
  for (const [up, down] of [
    ['ArrowUp', 'ArrowDown'],
    ['ArrowRight', 'ArrowLeft'],
    // A reversed scale, or one that starts at its end.
    ['ArrowDown', 'ArrowUp'],
    ['ArrowLeft', 'ArrowRight'],
  ] as const) {
    let page: number | undefined;
    let turns = 0;
    for (let steps = 0; !isThere() && steps < MAX_STEPS && turns < 2; steps++) {
      const way = Math.sign(left());
      const step = await press(way > 0 ? up : down);
      if (Math.sign(step) !== way) break;
      while (page !== 0 && left() * way > (page ?? STEPS_WORTH_A_PAGE * Math.abs(step)))
        page = Math.max(0, way * (await press(way > 0 ? 'PageUp' : 'PageDown')));
      if (Math.sign(left()) === -way) turns++;
    }
    if (isThere() || turns > 0) break;
  }
  await action.waitForEffects();
  now = (await read(0))?.now ?? null;
  if (isThere()) return;
  const why =
    now === first
      ? 'its arrow keys do not get it there. web_drag may'
      : 'its steps do not reach that. Give a value on its scale';
  throw new Failure('value_mismatch', `${name} is at ${now ?? 'no value'}, not ${wanted}: ${why}.`);
}

function holds({ now, text }: Stepper, piece: string): boolean {
  if (piece === '') return now === null;
  return /^\d+$/.test(piece)
    ? (now ?? Number(text)) === Number(piece)
    : text.toLowerCase().startsWith(piece.toLowerCase());
}

/** Gives the keyboard of the last part. */
export async function typeParts(entry: Entry, text: string, action: Act): Promise<Keyboard | undefined> {
  const { input } = action;
  const { frame, id, selector } = entry;
  const look = (): Promise<Stepper[]> => input.call.ask(frame, 'parts', id);
  const first = await look();
  const pieces = piecesForParts(text, first);
  if (!pieces) {
    const names = first.map(({ name, text }) => name || text).join(', ');
    throw new Failure(
      'value_mismatch',
      `${label(selector)} has ${first.length} parts (${quote(names)}). Give each, in that order.`,
    );
  }
  let keyboard: Keyboard | undefined;
  // A day is cut to fit the old month, so what is wrong after one round is typed again.
  for (let round = 0; round < 2; round++) {
    for (const [index, piece] of pieces.entries()) {
      const part = (await look())[index];
      if (!part || (keyboard && holds(part, piece))) continue;
      keyboard = await Keyboard.on(input, { frame, id: part.id }, selector, true);
      for (const key of piece === '' ? ['Backspace'] : /^\d+$/.test(piece) ? piece : piece.slice(0, 1)) {
        await keyboard.press(key);
        await input.call.ask(frame, 'stepper', 1);
      }
    }
  }
  await action.waitForEffects();
  const parts = await look();
  if (parts.length === pieces.length && parts.every((part, index) => holds(part, pieces[index] ?? ''))) return keyboard;
  const shown = entry.secret ? 'something else' : quote(parts.map((part) => part.text).join(' '));
  throw new Failure('value_mismatch', `${label(selector)} holds ${shown} instead. Check the values that it allows.`);
}
