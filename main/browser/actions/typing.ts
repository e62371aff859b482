/** `web_type` and `web_press`. */
import { occurrences } from '#app/contract/page-acting.ts';
import { Failure } from '#app/base/failure.ts';
import type { KeyPress } from '#app/input/keys.ts';
import type { Effects, Typing } from '#app/interfaces/page-actor.ts';
import { quote } from '#app/base/text.ts';
import { compareTyped, withUnixLineEnds } from '#app/input/typed-value.ts';
import { askUnlessLeaving, focusedFrame } from '../reading/frame-calls.ts';
import { askOrFail, selectorLabel, locate } from '../reading/targets.ts';
import type { PageCall } from '../tab/page-call.ts';
import { act, type ActionContext } from './action.ts';
import { requireAsTyped } from './changed-values.ts';
import { setValue, stepTo, typeParts, type LocatedField } from './field-values.ts';
import type { Commit } from './input.ts';
import { Keyboard } from './keyboard.ts';

/** Longer text is set directly, without input events, and only its end is typed. */
const MAX_INSERTED_LINES = 50;

interface ExpectedText {
  wanted: string;
  anySpacing: boolean;
  /** For text that may be a list: how many chips showed each of its values before it was typed. */
  chipsBefore: number[] | undefined;
}

export function pressKeys(call: PageCall, keys: KeyPress[], selector: string | undefined): Promise<Effects> {
  return act(call, {
    async ready() {
      if (selector === undefined) return undefined;
      const target = await locate(call, selector);
      await askOrFail(call, target.frame, selector, 'focus', target.id);
      return { target, selector };
    },
    describe: (ready) => ({ did: 'Pressed keys in', target: ready?.target }),
    async send(ready, { input }) {
      // Letters must reach the field. Any other key may move the focus, so the keys after it go wherever the focus is.
      const isField = /^(input|textarea)$/.test(ready?.target.match.tag ?? '');
      const firstFocusKey = isField ? keys.findIndex(({ text }) => !text || text === '\r') : 0;
      const keysForTarget = ready ? keys.slice(0, firstFocusKey < 0 ? undefined : firstFocusKey + 1) : [];
      const frame = keys.some(({ key }) => key === 'Enter') ? await focusedFrame(call) : undefined;
      const sendsTyped = frame && (await requireAsTyped(call, { frame }));
      const isGuarded = sendsTyped && keys.length === 1;
      if (isGuarded) await call.ask(frame, 'guardSubmit');
      if (ready) await (await Keyboard.on(input, ready.target, ready.selector)).press(keysForTarget);
      if (keysForTarget.length < keys.length) {
        await input.admitAll();
        await input.press(keys.slice(keysForTarget.length));
      }
      if (!isGuarded || !(await askUnlessLeaving(call, frame, 'submitWasStopped'))) return;
      await requireAsTyped(call, { frame });
      await input.ask(frame, 'resubmit');
    },
  });
}

export function type(call: PageCall, { selector, text, submit, ...how }: Typing): Promise<Effects> {
  return act(call, {
    ready: () => findField(call, selector),
    describe: (target) => ({ did: 'Typed in', target, values: [text] }),
    mustFinish: true,
    async send(field, context) {
      const keyboard = await fill(field, withUnixLineEnds(text), how, context);
      if (keyboard && /line|value/.test(field.kind)) await askUnlessLeaving(call, field.frame, 'rememberTyped');
      return submit ? submitWithEnter(keyboard, field, context) : undefined;
    },
  });
}

export async function findField(call: PageCall, selector: string): Promise<LocatedField> {
  const { frame, id } = await locate(call, selector);
  return { ...(await askOrFail(call, frame, selector, 'field', id)), frame, selector };
}

/**
 * Presses Enter to submit. The page may rewrite the field at that moment, so the submit is held until it is checked
 * again.
 */
async function submitWithEnter(
  keyboard: Keyboard | undefined,
  field: LocatedField,
  context: ActionContext,
): Promise<Commit> {
  const { input } = context;
  const { call } = input;
  const { frame, id, kind, selector } = field;
  if (!keyboard) throw new Failure('value_mismatch', 'The page moved on by itself, so Enter was not pressed.');
  if (kind === 'segmented') await call.ask(frame, 'expectKeys', id);
  try {
    await keyboard.requireFocus();
  } catch (error) {
    if (!(error instanceof Failure) || error.code !== 'value_mismatch') throw error;
    throw new Failure(
      error.code,
      `The text is in, but ${selectorLabel(selector)} then lost the focus, so Enter was not pressed.`,
    );
  }
  await requireAsTyped(call, { frame });
  const typed = await call.ask(frame, 'typedText');
  await call.ask(frame, 'guardSubmit');
  return input.commit(
    undefined,
    () => keyboard.press('Enter'),
    async (pressed) => {
      await pressed;
      if (!(await askUnlessLeaving(call, frame, 'submitWasStopped'))) return;
      requireSameText(field, typed ?? '', (await textOf(keyboard, field)) ?? '', context);
      // Only the submit was held. The page has already seen the key, so it must not be pressed again.
      await input.ask(frame, 'resubmit');
    },
  );
}

/** Fills the field and verifies its content. Returns no keyboard if typing caused a navigation. */
export async function fill(
  field: LocatedField,
  text: string,
  { append, find }: Pick<Typing, 'append' | 'find'>,
  context: ActionContext,
): Promise<Keyboard | undefined> {
  const { input } = context;
  const { kind, selector } = field;
  const refuse = (why: string): Failure => new Failure('value_mismatch', `${selectorLabel(selector)} ${why}.`);
  if (kind === 'line' && text.includes('\n'))
    throw refuse('holds one line, and the text has a line break. Remove it; web_type presses Enter with submit');
  if (find !== undefined && (field.secret || !/line|rich|editor/.test(kind)))
    throw new Failure('invalid_arguments', `find does not work on ${selectorLabel(selector)}. Give the whole text.`);
  if (kind === 'segmented') return typeParts(field, text, context);
  const keyboard = await Keyboard.on(
    input,
    field,
    selector,
    kind !== 'terminal' && kind !== 'stepper' && kind !== 'value',
  );
  if (kind === 'stepper') await stepTo(keyboard, field, text, context);
  else if (kind === 'terminal') await sendLines(keyboard, text);
  else {
    const mayBeList = kind === 'line' && !field.secret && /[,;]/.test(text);
    const chipsBefore = mayBeList ? await input.call.ask(field.frame, 'chipCounts', field.id, text) : undefined;
    const wanted = await write(keyboard, field, text, append, find);
    if (!(await verifyText(keyboard, field, { wanted, anySpacing: find !== undefined, chipsBefore }, context)))
      return undefined;
  }
  return keyboard;
}

async function sendLines(keyboard: Keyboard, text: string): Promise<void> {
  for (const [index, line] of text.split('\n').entries()) {
    if (index > 0) await keyboard.press('Enter');
    await keyboard.type(line, true);
  }
}

/** Enters the text, and returns what the field should then hold. */
async function write(
  keyboard: Keyboard,
  field: LocatedField,
  text: string,
  append: boolean,
  find?: string,
): Promise<string> {
  const { call } = keyboard.input;
  const { frame, kind, maxLength, selector } = field;
  if (kind === 'value') {
    await setValue(keyboard, field, text.trim());
    return text.trim();
  }
  if (kind === 'rich' && find !== undefined) {
    const { count, typed, whole } = await call.ask(frame, 'selectPassage', find, text);
    requireOnce(field, count);
    if (typed !== null) await writeOverSelection(keyboard, field, typed);
    return whole;
  }
  const old = append || find !== undefined ? ((await textOf(keyboard, field)) ?? '') : '';
  let wanted = (kind === 'rich' ? old.replace(/\n+$/, '') : old) + text;
  if (find !== undefined) {
    const found = occurrences(old, find);
    requireOnce(field, found.length);
    wanted = old.slice(0, found[0]?.start) + text + old.slice(found[0]?.end);
  }
  if (kind === 'lines' && maxLength >= 0 && wanted.length > maxLength)
    throw new Failure(
      'value_mismatch',
      `${selectorLabel(selector)} takes ${maxLength} characters, and this is ${wanted.length}.`,
    );
  if (kind === 'editor') await keyboard.press('Mod+a');
  const appendsAtCaret = append && kind !== 'editor';
  if (appendsAtCaret && old !== '') await call.ask(frame, 'caretToEnd');
  if (!appendsAtCaret || text !== '') await writeOverSelection(keyboard, field, appendsAtCaret ? text : wanted);
  return wanted;
}

function requireOnce({ selector }: LocatedField, times: number): void {
  if (times === 0)
    throw new Failure(
      'not_found',
      `${selectorLabel(selector)} does not hold the text to find. web_read shows what it holds.`,
    );
  if (times > 1)
    throw new Failure(
      'ambiguous_selector',
      `${selectorLabel(selector)} holds the text to find ${times} times. Give more of the words around it.`,
    );
}

async function writeOverSelection(keyboard: Keyboard, { frame, kind }: LocatedField, text: string): Promise<void> {
  const { input } = keyboard;
  if (text === '') return keyboard.press('Delete');
  // If typed, code would be auto-indented and completed, and rich text would lose its paragraphs. Pasting avoids both.
  const isPasted = kind === 'editor' || (kind === 'rich' && text.includes('\n'));
  if (isPasted && (await keyboard.paste(text))) return;
  if (kind === 'editor' || text.split('\n', MAX_INSERTED_LINES + 1).length <= MAX_INSERTED_LINES)
    return isPasted ? keyboard.insert(text) : keyboard.type(text, kind === 'line');
  // In a long text, inserting even one line break takes quadratic time. So type the last character before any final
  // ones.
  const end = text.trimEnd().length || text.length;
  const last = Array.from(text.slice(0, end).slice(-2)).at(-1) ?? '';
  const tail = text.slice(end);
  const isSet = await input.ask(frame, 'presetText', text.slice(0, end - last.length) + tail, -tail.length);
  await keyboard.type(last, false);
  // This only moves the caret past the final line breaks.
  if (isSet && tail) await input.ask(frame, 'presetText', '', tail.length);
}

/** Reads the field back, and throws if it differs. Returns false if the page has navigated. */
async function verifyText(
  keyboard: Keyboard,
  field: LocatedField,
  { wanted, anySpacing, chipsBefore }: ExpectedText,
  context: ActionContext,
): Promise<boolean> {
  const { input } = context;
  const { call } = input;
  const { kind, type, selector, decimalMark } = field;
  const url = call.tab.url;
  const settled = async (): Promise<string | null | undefined> => {
    // A page may restore its own value a moment later.
    await context.waitForEffects();
    return call.unlessNavigating(textOf(keyboard, field), Infinity);
  };
  let held = await settled();
  if (typeof held === 'string' && compareTyped(kind, wanted, held, decimalMark) === 'different') {
    if (chipsBefore && (await call.ask(field.frame, 'becameChips', wanted, chipsBefore))) {
      const rest = held.trim() && `, except for ${quote(held.trim())}`;
      context.note(`As it was typed, the page turned the text into tags${rest}.`);
      return true;
    }
    // A custom slider steps from its own state, not from the value of its input.
    if (type === 'range') return stepTo(keyboard, field, wanted, context).then(() => true);
    if (/^lines?$/.test(kind) && type !== 'number' && held.length > wanted.length && /[[({"'`<*_]/.test(wanted)) {
      // Key handlers that add text, such as a closing bracket, do not react to inserted text.
      await keyboard.press('Mod+a');
      await keyboard.insert(wanted);
      held = await settled();
    }
  }
  if (typeof held === 'string') {
    const spaced = (text: string): string => (anySpacing && kind === 'rich' ? text.replace(/\s+/g, ' ') : text);
    requireSameText(field, spaced(wanted), spaced(held), context);
    return true;
  }
  if (call.tab.navigation.attempt.starts > 0 || call.tab.url !== url) return false;
  throw new Failure(
    'value_mismatch',
    `The page took ${selectorLabel(selector)} away as it was filled, so its text is not confirmed, and Enter was not pressed. See whether the page took the text before you try again.`,
  );
}

function requireSameText(field: LocatedField, wanted: string, held: string, context: ActionContext): void {
  const outcome = compareTyped(field.kind, wanted, held, field.decimalMark);
  if (outcome === 'formatted') context.note(`The page formatted the text${field.secret ? '' : ` as ${quote(held)}`}.`);
  if (outcome === 'different') throw mismatch(field, wanted, held);
}

function mismatch({ selector, secret }: LocatedField, wanted: string, held: string): Failure {
  let same = 0;
  while (same < held.length && held[same] === wanted[same]) same++;
  const from = Math.max(0, same - 40);
  const holds = secret
    ? 'something else'
    : held === ''
      ? 'nothing'
      : `${quote(held.slice(from))}${from > 0 ? `, from character ${from},` : ''}`;
  return new Failure(
    'value_mismatch',
    `${selectorLabel(selector)} holds ${holds} instead of what was typed: the page changed or refused it. Check the length and format that it allows.`,
  );
}

async function textOf(keyboard: Keyboard, { frame, kind }: LocatedField): Promise<string | null> {
  const { input } = keyboard;
  const text = await input.call.ask(frame, 'typedText');
  if (text !== null || kind !== 'editor') return text;
  await keyboard.press('Mod+a');
  const copied = await input.ask(frame, 'copySelection');
  await keyboard.press('ArrowRight');
  // With nothing to select, a code editor copies its one empty line.
  return /^\r?\n$/.test(copied) ? '' : copied;
}
