/** Matches a caller's value to a dropdown's options, and checks that the dropdown then shows it. */
import type { Choice } from '#app/contract/page-acting.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { normalizeText } from './typed-value.ts';

const MAX_LISTED = 30;
/** The icons, ticks and arrows that a dropdown draws around its value. */
const DECORATION = /^[^\p{L}\p{N}]+\s|^[✓✔☑]\ufe0f?|(\s*[▾▼⌄×✕✓✔]\ufe0f?)+$/gu;

/** The options that match a value. An exact label or value wins over a looser match. */
export function choicesNamed(wanted: string, choices: Choice[], loosely: boolean): Choice[] {
  const words = normalizeText(wanted);
  const tests: ((choice: Choice) => boolean)[] = [
    ({ label }) => label === wanted.trim(),
    ({ value }) => value === wanted && value !== '',
    ({ label, value }) => normalizeText(label) === words || (value !== '' && normalizeText(value) === words),
    // A custom option often has a description after its name.
    ({ label }) => loosely && normalizeText(label).startsWith(`${words} `),
  ];
  return tests.map((test) => choices.filter(test)).find((found) => found.length > 0) ?? [];
}

/** The single enabled option that matches `value`, or throws. `name` names the dropdown in the message. */
export function pick(name: string, value: string, choices: Choice[], loosely: boolean): Choice {
  const named = choicesNamed(value, choices, loosely);
  const choice = named.find(({ disabled }) => !disabled);
  const list = (some: Choice[]): string =>
    some
      .slice(0, MAX_LISTED)
      .map((each) => quote(each.label, 60))
      .join(', ') + (some.length > MAX_LISTED ? ` and ${some.length - MAX_LISTED} more` : '');
  if (new Set(named.map((each) => each.label)).size > 1)
    throw new Failure(
      'ambiguous_selector',
      `${quote(value)} fits several options: ${list(named)}. Give a whole label.`,
    );
  if (choice) return choice;
  if (named.length > 0) throw new Failure('disabled', `The option ${quote(value)} is disabled. Choose another.`);
  const has =
    choices.length > 0
      ? `Its options are ${list(choices)}.`
      : 'It showed no options when it was clicked; it may not be a dropdown.';
  throw new Failure('no_such_option', `${name} has no option ${quote(value)}. ${has}`);
}

/**
 * Whether one of a dropdown's texts shows `label` as selected: alone, after a caption ("Size: Large") or without its
 * description. A text that could be another of the `offered` options does not count.
 */
export function showsLabel(pieces: string[], label: string, offered: Iterable<string>): boolean {
  const words = normalizeText(label);
  const others = [...offered].map(normalizeText).filter((other) => other !== words);
  const begins = (whole: string, start: string): boolean => whole.startsWith(`${start} `);
  const isLabel = (piece: string): boolean => {
    if (piece === words) return true;
    if (piece === '' || others.includes(piece)) return false;
    return piece.endsWith(`: ${words}`) || (begins(words, piece) && !others.some((other) => begins(other, piece)));
  };
  return pieces.map(normalizeText).some((piece) => piece === words || isLabel(piece.replace(DECORATION, '')));
}
