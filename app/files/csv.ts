/** Quotes a cell. Text that a spreadsheet would run as a formula gets a leading `'`; a signed number does not. */
function cell(text: string): string {
  return `"${text.replace(/^(?='*\s*[=+\-@])(?![+-][\d.,]+$)/, "'").replaceAll('"', '""')}"`;
}

/** Removes the `'` that guards against formulas, so that a CSV file written by Perch reads back unchanged. */
export function withoutFormulaGuard(text: string): string {
  return text.replace(/^'(?='*\s*[=+\-@])/, '');
}

export function csvOf([headers = [], ...rows]: string[][]): string {
  const plain = headers.map((header) => (/^\w+$/.test(header) ? header : cell(header)));
  return [plain, ...rows.map((cells) => cells.map(cell))].map((cells) => `${cells.join(',')}\r\n`).join('');
}

/** Without it, Excel does not read a file as UTF-8. */
export const BYTE_ORDER_MARK = '\ufeff';
