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

/** For comparing text as people type it: without case, accents, or the kind of quotes and spaces. */
export function folded(text: string): string {
  if (!/[^ -~]| {2}/.test(text)) return text.trim().toLowerCase();
  return oneLine(text)
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .toLowerCase();
}

/** For comparing text whose case and spaces are free, and whose accents are not. */
export function spelled(text: string): string {
  return oneLine(text).normalize().replace(/[‘’]/g, "'").replace(/[“”]/g, '"').toLowerCase();
}
