/** At most `maxChars`, ending in an ellipsis if it was cut, and never in half a character. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return `${text.slice(0, maxChars - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Marks words from a page or a caller inside a message, so that the call log can leave them out. */
export function quote(text: string, maxChars = 120): string {
  return `“${clip(text.replace(/\s+/g, ' ').replace(/[“”]/g, '"').trim(), maxChars)}”`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}
