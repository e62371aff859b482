import type { Choice, FieldKind } from '../contract/page-acting.ts';

export function withUnixLineEnds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** `formatted` means that the page only dressed the text: a phone number's brackets, capitals, a price's decimals. */
export function compareTyped(kind: FieldKind, wanted: string, held: string): 'exact' | 'formatted' | 'different' {
  const [typed, found] = [withUnixLineEnds(wanted), withUnixLineEnds(held)];
  if (typed === found) return 'exact';
  if (kind === 'rich') return spaced(typed) === spaced(found) ? 'exact' : 'different';
  if (kind !== 'line') return 'different';
  if (typed.trim().toLowerCase() === found.trim().toLowerCase()) return 'formatted';
  const [typedNumber, foundNumber] = [numberIn(typed), numberIn(found)];
  // With numbers, a lost point or sign is another value, not another look.
  if (/^-?\d*\.\d+$|^-\d+$/.test(typed.trim())) return typedNumber === foundNumber ? 'formatted' : 'different';
  if (/^\d+$/.test(typed.trim()) && /^\D*[\d,]+\.\d\d?\D*$/.test(found))
    return typedNumber === foundNumber ? 'formatted' : 'different';
  const onlyAdded = isSubsequence(typed.replace(/[\s()./-]/g, '').toLowerCase(), found.toLowerCase());
  return onlyAdded && essence(typed) !== '' && essence(typed) === essence(found) ? 'formatted' : 'different';
}

/** Rich text keeps words and lines, but has its own ideas of blank lines and spaces. */
function spaced(text: string): string {
  return text
    .replace(/[\u200b\ufeff]/g, '')
    .replace(/[^\S\n]+/g, ' ')
    .replace(/ ?\n\s*/g, '\n')
    .trim();
}

function numberIn(text: string): number {
  return Number(text.replace(/[^\d.-]/g, '') || NaN);
}

function essence(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();
}

function isSubsequence(part: string, whole: string): boolean {
  let from = 0;
  return Array.from(part).every((character) => (from = whole.indexOf(character, from) + 1) > 0);
}

export function fold(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .toLowerCase();
}

/** The options that a value names: by its exact label or value first, then loosely. */
export function choicesNamed(wanted: string, choices: Choice[], loosely: boolean): Choice[] {
  const words = fold(wanted);
  const tests: ((choice: Choice) => boolean)[] = [
    ({ label }) => label === wanted.trim(),
    ({ value }) => value === wanted && value !== '',
    ({ label, value }) => fold(label) === words || (value !== '' && fold(value) === words),
    // A custom option often has a description after its name.
    ({ label }) => loosely && fold(label).startsWith(`${words} `),
  ];
  return tests.map((test) => choices.filter(test)).find((found) => found.length > 0) ?? [];
}
