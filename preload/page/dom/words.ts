// Control characters include the marks for refs and frames, which a page must not be able to forge.
// oxlint-disable-next-line no-control-regex
const UNPRINTABLE = /[\u0000-\u0008\u000b-\u001f\u007f\u00ad\u200b\ufeff]/g;

export function printable(text: string): string {
  return text.replace(UNPRINTABLE, '');
}

export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, ' ')).trim();
}

export function shorten(text: string, maxChars: number): string {
  return text.length > maxChars ? `${text.slice(0, maxChars - 1)}…` : text;
}

/** Normalizes text for loose matching: ignores case, accents, quote style and spacing. */
export function folded(text: string): string {
  if (!/[^ -~]| {2}/.test(text)) return text.trim().toLowerCase();
  return oneLine(text)
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .toLowerCase();
}

/** Like `folded`, but keeps accents. */
export function foldedWithAccents(text: string): string {
  return oneLine(text).normalize().replace(/[‘’]/g, "'").replace(/[“”]/g, '"').toLowerCase();
}
