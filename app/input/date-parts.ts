import type { Stepper } from '#app/contract/page-acting.ts';

type Part = Pick<Stepper, 'max'>;

/**
 * Splits a date or time into the text for each segment of a segmented field. YYYY-MM-DD is rearranged into the field's
 * order; anything else keeps its own. Undefined if the text does not fit the segments.
 */
export function piecesForParts(text: string, parts: Part[]): string[] | undefined {
  if (text.trim() === '') return parts.map(() => '');
  const pieces: string[] = text.replace(/(?<=\d)T(?=\d)/, ' ').match(/\d+|\p{L}[\p{L}.]*/gu) ?? [];
  const dateIndexes = [
    parts.findIndex(({ max }) => max !== null && max > 1000),
    parts.findIndex(({ max }) => max === 12),
    parts.findIndex(({ max }) => max !== null && max >= 28 && max <= 31),
  ];
  const isIso = /^\s*\d{4}-\d\d?-\d\d?(?!\d)/.test(text);
  if (isIso && dateIndexes.includes(-1)) return undefined;
  const date = isIso ? pieces.splice(0, 3) : [];
  // Convert a 24-hour time for a field that has an AM/PM segment.
  const hourAt = pieces.length - (text.match(/:/g)?.length ?? -1) - 1;
  if (text.includes(':') && date.length + pieces.length === parts.length - 1 && /^\d+$/.test(pieces.at(-1) ?? '')) {
    const hour = Number(pieces[hourAt]);
    pieces.splice(hourAt, 1, String(hour % 12 || 12));
    pieces.push(hour < 12 ? 'AM' : 'PM');
  }
  if (date.length + pieces.length !== parts.length) return undefined;
  return parts.map(
    (_, index) => (isIso && dateIndexes.includes(index) ? date[dateIndexes.indexOf(index)] : pieces.shift()) ?? '',
  );
}
