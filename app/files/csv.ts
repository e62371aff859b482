/** A spreadsheet would run a cell that starts like a formula. A number with a sign is none. */
function cell(text: string): string {
  return `"${text.replace(/^(?='*\s*[=+\-@])(?![+-][\d.,]+$)/, "'").replaceAll('"', '""')}"`;
}

/** Takes off the mark that keeps a cell from being run, so that a file of Perch's reads back as it was meant. */
export function unguarded(text: string): string {
  return text.replace(/^'(?='*\s*[=+\-@])/, '');
}

export function csvOf([headers = [], ...rows]: string[][]): string {
  const plain = headers.map((header) => (/^\w+$/.test(header) ? header : cell(header)));
  return [plain, ...rows.map((cells) => cells.map(cell))].map((cells) => `${cells.join(',')}\r\n`).join('');
}

/** Without it, Excel does not read a file as UTF-8. */
export const BYTE_ORDER_MARK = '\ufeff';
