import type { Field } from '../../../app/contract/page-acting.ts';
import type { Effects } from '../../../app/core/page-actor.ts';
import { Failure } from '../../../app/core/failure.ts';
import { pressFor, type KeyPress } from '../../../app/core/keys.ts';
import { quote } from '../../../app/core/text.ts';
import { compareTyped, withUnixLineEnds } from '../../../app/core/typed-value.ts';
import { act, type Act } from './action.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Frame } from '../tab/frames.ts';
import type { Input } from './input.ts';
import { accepted, label, locate } from '../reading/targets.ts';

/** The end of a line is typed key by key, for masks and suggestions. What comes before goes in at once. */
const KEYED_CHARS = 24;
const FORMATS: Record<string, string> = {
  date: 'YYYY-MM-DD',
  time: 'HH:MM',
  'datetime-local': 'YYYY-MM-DDTHH:MM',
  month: 'YYYY-MM',
  week: 'YYYY-Www',
  color: '#rrggbb',
  range: 'a number on its scale',
};

type Entry = Field & { frame: Frame; selector: string };

export function pressKeys(call: PageCall, keys: KeyPress[], selector: string | undefined): Promise<Effects> {
  return act(call, {
    async ready() {
      if (selector === undefined) return;
      const { frame, id } = await locate(call, selector);
      accepted(call, frame, selector, await call.ask(frame, 'focus', id));
    },
    send: (_, { input }) => input.press(keys),
  });
}

export function type(
  call: PageCall,
  selector: string,
  text: string,
  { append, submit }: { append: boolean; submit: boolean },
): Promise<Effects> {
  return act(call, {
    ready: () => enterField(call, selector),
    async send(entry, action) {
      await fill(call, entry, withUnixLineEnds(text), append, action);
      if (submit) await pressEnter(call, entry, action);
    },
  });
}

export async function enterField(call: PageCall, selector: string): Promise<Entry> {
  const { frame, id } = await locate(call, selector);
  const field = accepted(call, frame, selector, await call.ask(frame, 'field', id));
  accepted(call, frame, selector, await call.ask(frame, 'enterField', field.id));
  return { ...field, frame, selector };
}

/** A page may rewrite a field as it is committed, which comes after the reading back. */
async function pressEnter(call: PageCall, entry: Entry, action: Act): Promise<void> {
  const { frame, id } = entry;
  const { input } = action;
  const ask = <Answer>(question: Promise<Answer>): Promise<Answer | undefined> =>
    call.unlessLeaving(question, Infinity);
  const typed = await ask(call.ask(frame, 'fieldText', id));
  await ask(call.ask(frame, 'guardSubmit', id));
  await input.press('Enter');
  if (!(await ask(call.ask(frame, 'submitWasStopped')))) return;
  check(entry, typed ?? '', (await textOf(input, entry)) ?? '', action);
  await input.press('Enter');
}

export async function fill(call: PageCall, entry: Entry, text: string, append: boolean, action: Act): Promise<void> {
  const { frame, id, kind } = entry;
  const { input } = action;
  input.delivered = false;
  if (kind === 'line' && text.includes('\n')) {
    throw new Failure(
      'value_mismatch',
      `${label(entry.selector)} holds one line, and the text has a line break. Nothing was typed. To press Enter, use submit.`,
    );
  }
  const kept = append && kind !== 'value' ? ((await textOf(input, entry)) ?? '') : '';
  const wanted = kind === 'value' ? text.trim() : (kind === 'rich' ? kept.replace(/\n+$/, '') : kept) + text;
  if (kind === 'value') await setValue(input, entry, wanted);
  else if (kind === 'editor') await pasteOver(input, entry, wanted);
  else {
    if (kept !== '') await call.ask(frame, 'caretToEnd');
    // After inserting several paragraphs, Chromium leaves the caret short of the end.
    if (kind === 'rich' && text.includes('\n')) await input.send('Input.insertText', { text });
    else if (text !== '') await typeText(input, text, kind === 'line');
    else if (!append) await input.press('Delete');
  }

  // A page may put its own value back a moment later.
  await action.waitForEffects();
  let held = await call.unlessLeaving(textOf(input, entry), Infinity);
  if (
    typeof held === 'string' &&
    compareTyped(kind, wanted, held) === 'different' &&
    (kind === 'line' || kind === 'lines') &&
    entry.type !== 'number' &&
    held.length > wanted.length
  ) {
    // Key handlers that add something, such as a closing bracket, leave inserted text alone.
    accepted(call, frame, entry.selector, await call.ask(frame, 'enterField', id));
    await input.send('Input.insertText', { text: wanted });
    await action.waitForEffects();
    held = await call.unlessLeaving(textOf(input, entry), Infinity);
  }
  input.delivered = true;
  if (typeof held !== 'string')
    return action.note('The page took the field away as it was filled, so its text could not be read back.');
  check(entry, wanted, held, action);
}

function check(entry: Entry, wanted: string, held: string, action: Act): void {
  const { kind } = entry;
  const outcome = compareTyped(
    kind,
    kind === 'value' ? wanted.toLowerCase() : wanted,
    kind === 'value' ? held.toLowerCase() : held,
  );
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
      : `${from > 0 ? `, from character ${from}, ` : ''}${quote(held.slice(from))}`;
  return new Failure(
    'value_mismatch',
    `${label(selector)} holds ${holds} instead of what was typed: the page changed or refused it. Nothing was submitted. Check the length and format that it allows.`,
  );
}

export async function typeText(input: Input, text: string, byKeys: boolean): Promise<void> {
  // In several lines only a last letter or digit is a key: Enter, quotes and brackets are what editors act on.
  const keyed =
    (byKeys ? new RegExp(`[^\\p{C}\\p{M}\\u{10000}-\\u{10ffff}]{0,${KEYED_CHARS}}$`, 'u') : /[\p{L}\p{N}]?$/u).exec(
      text.slice(-KEYED_CHARS),
    )?.[0] ?? '';
  const inserted = text.slice(0, text.length - keyed.length);
  if (inserted !== '') await input.send('Input.insertText', { text: inserted });
  await input.press(Array.from(keyed, (character) => pressFor(character)));
}

/** Typed into a code editor, text would be indented and completed. Pasted, it is taken as it is. */
async function pasteOver(input: Input, { frame, id }: Entry, text: string): Promise<void> {
  await input.press('Mod+a');
  if (text === '') await input.press('Delete');
  else await input.ask(frame, 'paste', id, text);
}

async function textOf(input: Input, { frame, id, kind }: Entry): Promise<string | null> {
  const text = await input.call.ask(frame, 'fieldText', id);
  if (text !== null || kind !== 'editor') return text;
  await input.press('Mod+a');
  const copied = await input.ask(frame, 'copySelection', id);
  await input.press('ArrowRight');
  // With nothing to select, an editor copies its one empty line.
  return /^\r?\n$/.test(copied) ? '' : copied;
}

/**
 * A date's keys depend on the locale. So the value is set and stepped once, unnoticed, and a real key steps it back:
 * the page sees one trusted change, to the right value.
 */
async function setValue(input: Input, { frame, id, type, selector }: Entry, value: string): Promise<void> {
  const preset = async (): Promise<boolean> =>
    (await input.ask(frame, 'presetValue', id, value)).toLowerCase() === value.toLowerCase();
  if (!(await preset()))
    throw new Failure(
      'value_mismatch',
      `${label(selector)} takes ${FORMATS[type] ?? 'another format'}, and was left as it was.`,
    );
  for (const [away, back] of type === 'color' || value === ''
    ? []
    : ([
        ['ArrowUp', 'ArrowDown'],
        ['ArrowDown', 'ArrowUp'],
      ] as const)) {
    await input.press(`${away} ${back}`);
    if ((await input.call.ask(frame, 'fieldText', id)) === value) {
      await input.press(away);
      await input.ask(frame, 'announce', id, false);
      return input.press(back);
    }
    await preset();
  }
  await input.ask(frame, 'announce', id, true);
}
