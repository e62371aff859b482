/** Truncates to `maxChars`, including the ellipsis, without splitting a surrogate pair. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return `${text.slice(0, maxChars - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Puts text from a page or a caller in curly quotes. The call log relies on them to strip that text from messages. */
export function quote(text: string, maxChars = 120): string {
  return `“${clip(text.replace(/\s+/g, ' ').replace(/[“”]/g, '"').trim(), maxChars)}”`;
}

/** "1 page", "2 pages" */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}
