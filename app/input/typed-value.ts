/** Checks that a field holds the text that was typed into it, allowing for harmless reformatting. */
import type { FieldKind } from '#app/contract/page-acting.ts';

export function withUnixLineEnds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** An amount: its sign, its digits, and the symbols or unit around them. */
const AMOUNT = /^([^\d\p{L}]*?(?:\p{L}{1,3}\s?)?[^\d\p{L}.,]*)([.,]?\d[\d.,'’\s]*?)\s*(%|\p{Sc}|\p{L}{1,3}|\))?$/u;

/** `formatted` means that only the presentation changed: a phone number's brackets, capitals, a price's decimals. */
export function compareTyped(
  kind: FieldKind,
  wanted: string,
  actual: string,
  decimalMark = '.',
): 'exact' | 'formatted' | 'different' {
  const [typed, found] = [withUnixLineEnds(wanted), withUnixLineEnds(actual)];
  if (typed === found) return 'exact';
  if (kind === 'rich') return normalizeSpaces(typed) === normalizeSpaces(found) ? 'exact' : 'different';
  if (kind === 'value') return typed.toLowerCase() === found.toLowerCase() ? 'exact' : 'different';
  return kind === 'line' && meansTheSame(typed.trim(), found.trim(), decimalMark) ? 'formatted' : 'different';
}

function meansTheSame(typed: string, found: string, decimalMark: string): boolean {
  // URL paths are case-sensitive.
  if (/^\S+\/\S*\p{L}/u.test(typed) && !/^\d/.test(typed)) return typed === found;
  if (typed.toLowerCase() === found.toLowerCase()) return true;
  if (/@|\p{L}\.\p{L}/u.test(typed)) return false;
  const [amount, shown] = [amountIn(typed, decimalMark), amountIn(found, decimalMark)];
  if (amount && shown) {
    const keepsUnit = amount.unit === '' ? !/^[kmb]$/.test(shown.unit) : [amount.unit, ''].includes(shown.unit);
    return amount.value === shown.value && keepsUnit && keepsZeros(typed, found);
  }
  if ((amount && !/^\+?[\d\s]+$/.test(typed)) || /^[-−]/.test(typed) !== /^[-−]/.test(found)) return false;
  const [groups, foundGroups] = [groupsIn(typed), groupsIn(found)];
  // A date may gain or lose a leading zero, but moving a separator makes a different date or IP address.
  const bare = (all: string[]): string => all.map((group) => group.replace(/^0(?=\d$)/, '')).join();
  if (
    (/^\d{1,4}([./:-]\d{1,4}){1,3}$/.test(typed) && groups.some((group) => group.length < 3)) ||
    /^\d+(\.\d+){3}$/.test(typed)
  )
    return bare(groups) === bare(foundGroups);
  const onlyAdded = isSubsequence(typed.replace(/[\s()./-]/g, '').toLowerCase(), found.toLowerCase());
  // Codes and phone numbers may be regrouped. Words, house numbers and very short numbers may not.
  const mayRegroup =
    /\d/.test(typed) && !/\p{Ll}{3}/u.test(groups.length > 1 ? typed : '') && groups.join('').length > 2;
  if (!mayRegroup) return onlyAdded && groups.length > 0 && groups.join() === foundGroups.join();
  return onlyAdded && groups.length > 0 && groups.join('') === foundGroups.join('');
}

/** A code such as 007 is not the number 7. */
function keepsZeros(typed: string, found: string): boolean {
  return !/^0\d+$/.test(typed) || found.replace(/\D/g, '').endsWith(typed);
}

function amountIn(text: string, decimalMark: string): { value: number; unit: string } | undefined {
  const [, before = '', digits, after = ''] = (text.length <= 60 && AMOUNT.exec(text)) || [];
  if (digits === undefined || before.includes('+') || (before.includes('(') && after !== ')')) return undefined;
  // A final `.` or `,` before three digits separates thousands, unless it is the page's decimal mark or follows a
  // different separator.
  const [, whole = digits, mark = '', decimals = ''] = /^(.*)([.,])(\d*)$/.exec(digits) ?? [];
  const groupsOnly =
    whole.includes(mark) || (decimals.length === 3 && mark !== decimalMark && /^[1-9]\d{0,2}$/.test(whole));
  const [integer, fraction] = groupsOnly ? [digits, ''] : [whole, decimals];
  if (!/^(\d*|[1-9]\d{0,2}(\D\d{2,3})*\D\d{3})$/.test(integer) || integer.replace(/\D/g, '').length > 15)
    return undefined;
  const sign = /[-−(]/.test(before) ? -1 : 1;
  const unit = `${before}${after}`.replace(/[\s()−-]/g, '').toLowerCase();
  return { value: sign * Number(`${integer.replace(/\D/g, '') || 0}.${fraction || 0}`), unit };
}

/** Parses a number such as `25`, `12,5` or `40 %`. */
export function numberIn(text: string, decimalMark: string): number | undefined {
  return amountIn(text.trim(), decimalMark)?.value;
}

function groupsIn(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Normalises whitespace, because rich-text editors keep words and lines but change spaces and blank lines. */
function normalizeSpaces(text: string): string {
  return text
    .replace(/[\u200b\ufeff]/g, '')
    .replace(/[^\S\n]+/g, ' ')
    .replace(/ ?\n\s*/g, '\n')
    .trim();
}

function isSubsequence(part: string, whole: string): boolean {
  let from = 0;
  return Array.from(part).every((character) => (from = whole.indexOf(character, from) + 1) > 0);
}

/** Normalises text for comparison: no accents, no capitals, single spaces. */
export function normalizeText(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .toLowerCase();
}
