/** All of the command's output goes through here, so that text from a page cannot control the terminal. */

/** Control characters other than tab and line feed, and the marks that reorder bidirectional text. */
// oxlint-disable-next-line no-control-regex
const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

/** Escapes control characters as JSON does, so that JSON output stays valid and keeps its meaning. */
export function asPlainText(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** For untrusted text, such as a title, which must not be able to fake a line of Perch's output. */
export function asOneLine(text: string): string {
  return asPlainText(text.replace(/[\t\r\n]+/g, ' '));
}

export function print(text: string): void {
  process.stdout.write(`${asPlainText(text)}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${asPlainText(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value ?? null, null, 2));
}

export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map(asOneLine));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  const lineOf = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  print(cells.map((row) => lineOf(row).trimEnd()).join('\n'));
}

/** Formats as `2026-03-01 14:05:09`, in the user's time zone. */
export function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}
