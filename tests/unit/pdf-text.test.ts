import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pdfText } from '#app/formats/pdf/text.ts';
import { notesOf, readNextPass } from '#app/formats/read-in-passes.ts';
import { FILLED_FORM, pdfWith, put, type PdfPage } from '../support/documents.ts';

const textOf = async (...pages: (string | PdfPage)[]) =>
  (await pdfText(pdfWith(...pages.map((page) => (typeof page === 'string' ? { content: page } : page))))).text;
const written = (rows: string[][]) => rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n');

const STATEMENT = [
  ['Date', 'Details', 'Paid out', 'Paid in', 'Balance'],
  ['01 Mar', 'Rent for the flat', '950.00', '', '50.00'],
  ['02 Mar', 'Salary', '', '2,400.00', '2,450.00'],
  ['03 Mar', 'Refund', '', '9.00', '2,459.00'],
];
/** Amounts end at the right of their column, and headers too unless they are to start at its left. */
function cellsOf(rows: string[][], headersLeft = false) {
  return rows.map((cells, row) =>
    cells.map((text, column) => {
      const right = column > 1 && !(headersLeft && row === 0);
      return put([20, 80, 220, 345, 470][column] + (right ? 115 : 0), 700 - 16 * row, text, { right });
    }),
  );
}

test('a table keeps its columns, however it is drawn, aligned or turned', async () => {
  const cells = cellsOf(STATEMENT);
  const byColumn = cells[0].flatMap((_, column) => cells.map((row) => row[column]));
  for (const page of [
    cells.flat().join(''),
    byColumn.join(''),
    byColumn.toReversed().join(''),
    cellsOf(STATEMENT, true).flat().join(''),
    { content: `0 1 -1 0 800 0 cm ${byColumn.join('')}`, entries: '/Rotate 90' },
    STATEMENT.map(([date, details, ...sums], row) =>
      put(20, 700 - 12 * row, date.padEnd(8) + details.padEnd(18) + sums.map((sum) => sum.padStart(10)).join('')),
    ).join(''),
  ])
    assert.equal(await textOf(page), written(STATEMENT));
});

test('a table that goes on without headers keeps a column that is empty there', async () => {
  for (const rest of [STATEMENT.slice(2), STATEMENT.slice(3)])
    assert.equal(
      await textOf(cellsOf(STATEMENT).flat().join(''), cellsOf(rest).flat().join('')),
      `[page 1]\n${written(STATEMENT)}\n[page 2]\n${written(rest)}`,
    );
});

test('a wrapped cell is one row with the cells that stand halfway down it', async () => {
  const wrapped = put(80, 636, 'Card payment at') + put(80, 624, 'the shop') + put(20, 630, '04 Mar');
  const sums = put(335, 630, '5.00', { right: true }) + put(585, 630, '2,454.00', { right: true });
  assert.equal(
    await textOf(cellsOf(STATEMENT).flat().join('') + wrapped + sums),
    written([...STATEMENT, ['04 Mar', 'Card payment at the shop', '5.00', '', '2,454.00']]),
  );
});

test('prose in two columns is read down each', async () => {
  const lines = Array.from({ length: 12 }, (_, at) => `and so the words of line ${at} run on`);
  const drawn = lines.map((line, at) => put(at < 6 ? 40 : 320, (at < 6 ? 700 : 697) - 12 * (at % 6), line));
  assert.equal(
    await textOf(put(200, 740, 'A title across both columns') + drawn.join('')),
    `A title across both columns\n${lines.join('\n')}`,
  );
});

test('a power is not run into its number, and bold by printing twice reads once', async () => {
  const power = put(20, 700, 'Up to 10') + put(68, 704, '6', { size: 7 }) + put(78, 700, 'items');
  assert.equal(await textOf(power + put(20, 680, '25') + put(20.3, 680, '25')), 'Up to 10^6 items\n25');
});

test("a form's values stand by their labels", async () => {
  assert.equal(
    await textOf(FILLED_FORM),
    written([
      ['Name', '[textbox "name" ="Ann Lee"]'],
      ['Insured', '[checkbox "insured" checked]'],
      ['Smoker', '[checkbox "smoker" unchecked]'],
      ['Country', '[combobox "country" ="Norway"]'],
      ['PIN', '[textbox "pin" ="•••"]'],
    ]),
  );
});

test('a long document is read in turns, of at least a page each', async () => {
  const pdf = pdfWith(...['One', 'Two', 'Three'].map((words) => ({ content: put(20, 700, words) })));
  const first = await pdfText(pdf, 1, 0);
  assert.match(notesOf(first).join(), /pages 1 to 1 of 3 .*Read again/);
  const whole = await readNextPass({ pdf }, first);
  assert.deepEqual([whole.text, notesOf(whole)], ['[page 1]\nOne\n[page 2]\nTwo\n[page 3]\nThree', []]);
});

test('a page with no text is named', async () => {
  const { gaps } = await pdfText(pdfWith({ content: put(20, 700, 'Cover') }, { content: '0 0 9 9 re f' }));
  assert.match(gaps.join(), /no text on page 2, .*web_screenshot with file and page/);
});
