import { occurrences } from '#app/contract/page-acting.ts';
import { Failure } from '#app/base/failure.ts';
import type { KeyPress } from '#app/input/keys.ts';
import type { Effects, Typing } from '#app/interfaces/page-actor.ts';
import { quote } from '#app/base/text.ts';
import { compareTyped, withUnixLineEnds } from '#app/input/typed-value.ts';
import { accepted, label, locate } from '../reading/targets.ts';
import type { PageCall } from '../tab/page-call.ts';
import { act, type Act } from './action.ts';
import { focusedFrame } from './clipboard.ts';
import { requireAsTyped } from './drift.ts';
import { setValue, stepTo, typeParts, type Entry } from './field-values.ts';
import type { Commit } from './input.ts';
import { Keyboard } from './keyboard.ts';

/** Beyond this, all but the end of a text is put in place unnoticed. */
const MAX_INSERTED_LINES = 50;

export function pressKeys(call: PageCall, keys: KeyPress[], selector: string | undefined): Promise<Effects> {
  return act(call, {
    async ready() {
      if (selector === undefined) return undefined;
      const target = await locate(call, selector);
      accepted(call, target.frame, selector, await call.ask(target.frame, 'focus', target.id));
      return { target, selector };
    },
    deed: (ready) => ({ did: 'Pressed keys in', target: ready?.target }),
    async send(ready, { input }) {
      // Letters stay with a field. Any other key may move the focus, and those after it go where that is.
      const isField = /^(input|textarea)$/.test(ready?.target.match.tag ?? '');
      const moving = isField ? keys.findIndex(({ text }) => !text || text === '\r') : 0;
      const bound = ready ? keys.slice(0, moving < 0 ? undefined : moving + 1) : [];
      const frame = keys.some(({ key }) => key === 'Enter') ? await focusedFrame(call) : undefined;
      const sendsTyped = frame && (await requireAsTyped(call, { frame }));
      const isGuarded = sendsTyped && keys.length === 1;
      if (isGuarded) await call.ask(frame, 'guardSubmit');
      if (ready) await (await Keyboard.on(input, ready.target, ready.selector)).press(bound);
      if (bound.length < keys.length) {
        await input.admitAll();
        await input.press(keys.slice(bound.length));
      }
      if (!isGuarded || !(await call.unlessLeaving(call.ask(frame, 'submitWasStopped'), Infinity))) return;
      await requireAsTyped(call, { frame });
      await input.ask(frame, 'resubmit');
    },
  });
}

export function type(call: PageCall, { selector, text, submit, ...how }: Typing): Promise<Effects> {
  return act(call, {
    ready: () => findField(call, selector),
    deed: (target) => ({ did: 'Typed in', target, values: [text] }),
    mustFinish: true,
    async send(entry, action) {
      const keyboard = await fill(entry, withUnixLineEnds(text), how, action);
      if (keyboard && /line|value/.test(entry.kind))
        await call.unlessLeaving(call.ask(entry.frame, 'rememberTyped'), Infinity);
      return submit ? enter(keyboard, entry, action) : undefined;
    },
  });
}

export async function findField(call: PageCall, selector: string): Promise<Entry> {
  const { frame, id } = await locate(call, selector);
  return { ...accepted(call, frame, selector, await call.ask(frame, 'field', id)), frame, selector };
}

/** A page may rewrite a field as it is committed, which comes after the reading back. */
async function enter(keyboard: Keyboard | undefined, entry: Entry, action: Act): Promise<Commit> {
  const { input } = action;
  const { call } = input;
  const { frame, id, kind, selector } = entry;
  if (!keyboard) throw new Failure('value_mismatch', 'The page moved on by itself, so Enter was not pressed.');
  if (kind === 'parts') await call.ask(frame, 'expectKeys', id);
  try {
    await keyboard.requireFocus();
  } catch (error) {
    if (!(error instanceof Failure) || error.code !== 'value_mismatch') throw error;
    throw new Failure(
      error.code,
      `The text is in, but ${label(selector)} then lost the focus, so Enter was not pressed.`,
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
      if (!(await call.unlessLeaving(call.ask(frame, 'submitWasStopped'), Infinity))) return;
      check(entry, typed ?? '', (await textOf(keyboard, entry)) ?? '', action);
      // Only the form's sending was held back. The page has had the key, and may have acted on it.
      await input.ask(frame, 'resubmit');
    },
  );
}

/** Ends only once the field holds the text. Gives no keyboard if the text has led to another page. */
export async function fill(
  entry: Entry,
  text: string,
  { append, find }: Pick<Typing, 'append' | 'find'>,
  action: Act,
): Promise<Keyboard | undefined> {
  const { input } = action;
  const { kind, selector } = entry;
  const refuse = (why: string): Failure => new Failure('value_mismatch', `${label(selector)} ${why}.`);
  if (kind === 'line' && text.includes('\n'))
    throw refuse('holds one line, and the text has a line break. To press Enter, use submit');
  if (find !== undefined && (entry.secret || !/line|rich|editor/.test(kind)))
    throw new Failure('invalid_arguments', `find does not work on ${label(selector)}. Give the whole text.`);
  let keyboard: Keyboard | undefined;
  if (kind === 'parts') keyboard = await typeParts(entry, text, action);
  else {
    keyboard = await Keyboard.on(input, entry, selector, kind !== 'keys' && kind !== 'steps' && kind !== 'value');
    if (kind === 'steps') await stepTo(keyboard, entry, text, action);
    else if (kind === 'keys') await sendLines(keyboard, text);
    else {
      const wanted = await write(keyboard, entry, text, append, find);
      if (!(await confirm(keyboard, entry, wanted, find !== undefined, action))) keyboard = undefined;
    }
  }
  return keyboard;
}

async function sendLines(keyboard: Keyboard, text: string): Promise<void> {
  for (const [index, line] of text.split('\n').entries()) {
    if (index > 0) await keyboard.press('Enter');
    await keyboard.type(line, true);
  }
}

/** Gives what the field should then hold. */
async function write(keyboard: Keyboard, entry: Entry, text: string, append: boolean, find?: string): Promise<string> {
  const { call } = keyboard.input;
  const { frame, kind, maxLength, selector } = entry;
  if (kind === 'value') {
    await setValue(keyboard, entry, text.trim());
    return text.trim();
  }
  if (kind === 'rich' && find !== undefined) {
    const { count, typed, whole } = await call.ask(frame, 'selectPassage', find, text);
    requireOnce(entry, count);
    if (typed !== null) await writeOverSelection(keyboard, entry, typed);
    return whole;
  }
  const old = append || find !== undefined ? ((await textOf(keyboard, entry)) ?? '') : '';
  let wanted = (kind === 'rich' ? old.replace(/\n+$/, '') : old) + text;
  if (find !== undefined) {
    const found = occurrences(old, find);
    requireOnce(entry, found.length);
    wanted = old.slice(0, found[0]?.start) + text + old.slice(found[0]?.end);
  }
  if (kind === 'lines' && maxLength >= 0 && wanted.length > maxLength)
    throw new Failure(
      'value_mismatch',
      `${label(selector)} takes ${maxLength} characters, and this is ${wanted.length}.`,
    );
  if (kind === 'editor') await keyboard.press('Mod+a');
  const addsOn = append && kind !== 'editor';
  if (addsOn && old !== '') await call.ask(frame, 'caretToEnd');
  if (!addsOn || text !== '') await writeOverSelection(keyboard, entry, addsOn ? text : wanted);
  return wanted;
}

function requireOnce({ selector }: Entry, times: number): void {
  if (times === 0)
    throw new Failure('not_found', `${label(selector)} does not hold the text to find. web_read shows what it holds.`);
  if (times > 1)
    throw new Failure(
      'ambiguous_selector',
      `${label(selector)} holds the text to find ${times} times. Give more of the words around it.`,
    );
}

async function writeOverSelection(keyboard: Keyboard, { frame, kind }: Entry, text: string): Promise<void> {
  const { input } = keyboard;
  if (text === '') return keyboard.press('Delete');
  // Typed, code would be indented and completed, and rich text would lose its paragraphs. Pasted, it is taken as it is.
  const isPasted = kind === 'editor' || (kind === 'rich' && text.includes('\n'));
  if (isPasted && (await keyboard.paste(text))) return;
  if (kind === 'editor' || text.split('\n', MAX_INSERTED_LINES + 1).length <= MAX_INSERTED_LINES)
    return isPasted ? keyboard.insert(text) : keyboard.type(text, kind === 'line');
  // Even one line end, as input, takes that square time, so the key is the character before any final ones.
  const end = text.trimEnd().length || text.length;
  const last = Array.from(text.slice(0, end).slice(-2)).at(-1) ?? '';
  const tail = text.slice(end);
  const isSet = await input.ask(frame, 'presetText', text.slice(0, end - last.length) + tail, -tail.length);
  await keyboard.type(last, false);
  if (isSet && tail) await input.ask(frame, 'presetText', '', tail.length);
}

/** False if the page has moved on. */
async function confirm(
  keyboard: Keyboard,
  entry: Entry,
  wanted: string,
  anySpacing: boolean,
  action: Act,
): Promise<boolean> {
  const { input } = action;
  const { call } = input;
  const { kind, type, selector, decimalMark } = entry;
  const url = call.tab.url;
  const settled = async (): Promise<string | null | undefined> => {
    // A page may put its own value back a moment later.
    await action.waitForEffects();
    return call.unlessLeaving(textOf(keyboard, entry), Infinity);
  };
  let held = await settled();
  if (typeof held === 'string' && compareTyped(kind, wanted, held, decimalMark) === 'different') {
    // A drawn slider steps from the value that it knows, not from the one in its input.
    if (type === 'range') return stepTo(keyboard, entry, wanted, action).then(() => true);
    if (/^lines?$/.test(kind) && type !== 'number' && held.length > wanted.length && /[[({"'`<*_]/.test(wanted)) {
      // Key handlers that add something, such as a closing bracket, leave inserted text alone.
      await keyboard.press('Mod+a');
      await keyboard.insert(wanted);
      held = await settled();
    }
  }
  if (typeof held === 'string') {
    const spaced = (text: string): string => (anySpacing && kind === 'rich' ? text.replace(/\s+/g, ' ') : text);
    check(entry, spaced(wanted), spaced(held), action);
    return true;
  }
  if (call.tab.navigation.journey.starts > 0 || call.tab.url !== url) return false;
  throw new Failure(
    'value_mismatch',
    `The page took ${label(selector)} away as it was filled, so its text is not confirmed, and Enter was not pressed. See whether the page took the text before you try again.`,
  );
}

function check(entry: Entry, wanted: string, held: string, action: Act): void {
  const outcome = compareTyped(entry.kind, wanted, held, entry.decimalMark);
  if (outcome === 'formatted') action.note(`The page formatted the text${entry.secret ? '' : ` as ${quote(held)}`}.`);
  if (outcome === 'different') throw mismatch(entry, wanted, held);
}

function mismatch({ selector, secret }: Entry, wanted: string, held: string): Failure {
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
    `${label(selector)} holds ${holds} instead of what was typed: the page changed or refused it. Check the length and format that it allows.`,
  );
}

async function textOf(keyboard: Keyboard, { frame, kind }: Entry): Promise<string | null> {
  const { input } = keyboard;
  const text = await input.call.ask(frame, 'typedText');
  if (text !== null || kind !== 'editor') return text;
  await keyboard.press('Mod+a');
  const copied = await input.ask(frame, 'copySelection');
  await keyboard.press('ArrowRight');
  // With nothing to select, an editor copies its one empty line.
  return /^\r?\n$/.test(copied) ? '' : copied;
}
