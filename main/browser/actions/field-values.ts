/** Fields that hold a value rather than text: dates, times, colours, sliders and spinbuttons. */
import type { Field, Stepper } from '#app/contract/page-acting.ts';
import { piecesForParts } from '#app/input/date-parts.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { numberIn } from '#app/input/typed-value.ts';
import { selectorLabel } from '../reading/targets.ts';
import type { Frame } from '../tab/frames.ts';
import type { ActionContext } from './action.ts';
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
/** How many animation frames a widget gets to react to a key. */
const STEP_FRAMES = 4;
const MIN_STEPS_FOR_PAGE_KEY = 10;

/** A located field, with the selector that names it in messages. */
export type LocatedField = Field & { frame: Frame; selector: string };

/**
 * The keys that enter a date depend on the locale. So the value is set and stepped once with its events hidden from the
 * page, and then a real key steps it back. The page sees one trusted change, to the right value.
 */
export async function setValue(
  keyboard: Keyboard,
  { frame, id, type, selector }: LocatedField,
  value: string,
): Promise<void> {
  const { input } = keyboard;
  const preset = async (): Promise<boolean> =>
    (await input.ask(frame, 'setValueSilently', id, value)).toLowerCase() === value.toLowerCase();
  if (!(await preset()))
    throw new Failure('value_mismatch', `${selectorLabel(selector)} takes ${FORMATS[type] ?? 'another format'}.`);
  for (const [away, back] of type === 'color' || value === ''
    ? []
    : ([
        ['ArrowUp', 'ArrowDown'],
        ['ArrowDown', 'ArrowUp'],
      ] as const)) {
    await keyboard.press(`${away} ${back}`);
    if ((await input.call.ask(frame, 'typedText')) === value) {
      await keyboard.press(away);
      await input.ask(frame, 'resumeEvents', id, false);
      return keyboard.press(back);
    }
    await preset();
  }
  await input.ask(frame, 'resumeEvents', id, true);
}

/** Presses arrow keys until the field has the wanted value, using Page Up and Page Down while it is far off. */
export async function stepTo(
  keyboard: Keyboard,
  field: LocatedField,
  text: string,
  context: ActionContext,
): Promise<void> {
  const { call } = keyboard.input;
  const name = selectorLabel(field.selector);
  const read = (frames: number): Promise<Stepper | null> => call.ask(field.frame, 'stepper', frames);
  const { now: first = null, min = null, max = null } = (await read(0)) ?? {};
  const wanted = numberIn(text, field.decimalMark);
  if (wanted === undefined || wanted < (min ?? -Infinity) || wanted > (max ?? Infinity)) {
    const range = `${min === null ? '' : ` from ${min}`}${max === null ? '' : ` up to ${max}`}`;
    throw new Failure('value_mismatch', `${name} takes a number${range}.`);
  }
  let now = first;
  const isReached = (): boolean => now !== null && Math.abs(now - wanted) < 1e-9 * Math.max(1, Math.abs(wanted));
  /** Returns how far the key moved the value. */
  const press = async (key: string): Promise<number> => {
    const before = now;
    await keyboard.press(key);
    for (let frames = 0; frames <= STEP_FRAMES && now === before; frames++)
      now = (await read(Math.min(frames, 1)))?.now ?? null;
    return now === before ? 0 : (now ?? 0) - (before ?? 0) || 1;
  };
  const remaining = (): number => wanted - (now ?? 0);

  if (!isReached() && (wanted === min || wanted === max)) await press(wanted === min ? 'Home' : 'End');
  for (const [up, down] of [
    ['ArrowUp', 'ArrowDown'],
    ['ArrowRight', 'ArrowLeft'],
    // For a reversed scale, or one that starts at its end.
    ['ArrowDown', 'ArrowUp'],
    ['ArrowLeft', 'ArrowRight'],
  ] as const) {
    let pageStep: number | undefined;
    let overshoots = 0;
    for (let steps = 0; !isReached() && steps < MAX_STEPS && overshoots < 2; steps++) {
      const direction = Math.sign(remaining());
      const step = await press(direction > 0 ? up : down);
      if (Math.sign(step) !== direction) break;
      while (pageStep !== 0 && remaining() * direction > (pageStep ?? MIN_STEPS_FOR_PAGE_KEY * Math.abs(step)))
        pageStep = Math.max(0, direction * (await press(direction > 0 ? 'PageUp' : 'PageDown')));
      if (Math.sign(remaining()) === -direction) overshoots++;
    }
    if (isReached() || overshoots > 0) break;
  }
  await context.waitForEffects();
  now = (await read(0))?.now ?? null;
  if (isReached()) return;
  const why =
    now === first
      ? 'its arrow keys do not get it there. web_drag may'
      : 'its steps do not reach that. Give a value on its scale';
  throw new Failure('value_mismatch', `${name} is at ${now ?? 'no value'}, not ${wanted}: ${why}.`);
}

function partMatches({ now, text }: Stepper, piece: string): boolean {
  if (piece === '') return now === null;
  return /^\d+$/.test(piece)
    ? (now ?? Number(text)) === Number(piece)
    : text.toLowerCase().startsWith(piece.toLowerCase());
}

/** Fills a field made of parts, such as day, month and year. Returns the keyboard of the last part typed. */
export async function typeParts(
  field: LocatedField,
  text: string,
  context: ActionContext,
): Promise<Keyboard | undefined> {
  const { input } = context;
  const { frame, id, selector } = field;
  const readParts = (): Promise<Stepper[]> => input.call.ask(frame, 'parts', id);
  const first = await readParts();
  const pieces = piecesForParts(text, first);
  if (!pieces) {
    const names = first.map(({ name, text }) => name || text).join(', ');
    throw new Failure(
      'value_mismatch',
      `${selectorLabel(selector)} has ${first.length} parts (${quote(names)}). Give each, in that order.`,
    );
  }
  let keyboard: Keyboard | undefined;
  // A widget clamps the day to the old month's length, so a second round retypes any part that is wrong.
  for (let round = 0; round < 2; round++) {
    for (const [index, piece] of pieces.entries()) {
      const part = (await readParts())[index];
      if (!part || (keyboard && partMatches(part, piece))) continue;
      keyboard = await Keyboard.on(input, { frame, id: part.id }, selector, true);
      for (const key of piece === '' ? ['Backspace'] : /^\d+$/.test(piece) ? piece : piece.slice(0, 1)) {
        await keyboard.press(key);
        // Only to wait a frame, in which the widget takes the key.
        await input.call.ask(frame, 'stepper', 1);
      }
    }
  }
  await context.waitForEffects();
  const parts = await readParts();
  if (parts.length === pieces.length && parts.every((part, index) => partMatches(part, pieces[index] ?? '')))
    return keyboard;
  const shown = field.secret ? 'something else' : quote(parts.map((part) => part.text).join(' '));
  throw new Failure(
    'value_mismatch',
    `${selectorLabel(selector)} holds ${shown} instead. Check the values that it allows.`,
  );
}
