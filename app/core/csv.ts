/** A spreadsheet would run a cell that starts like a formula. */
function cell(text: string): string {
  return `"${text.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

export function csvOf([headers = [], ...rows]: string[][]): string {
  const plain = headers.map((header) => (/^\w+$/.test(header) ? header : cell(header)));
  return [plain, ...rows.map((cells) => cells.map(cell))].map((cells) => `${cells.join(',')}\r\n`).join('');
}

/** Without it, Excel does not read a file as UTF-8. */
export const BYTE_ORDER_MARK = '\ufeff';
