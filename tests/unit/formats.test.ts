import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { fileText } from '../../app/formats/file-text.ts';
import { sample, workbookOf, zipOf } from '../support/files.ts';

const textOf = async (bytes: Buffer, name = 'file') => (await fileText(bytes, name)).text;

test('a workbook reads as LibreOffice shows it, sheet by sheet', async () => {
  const invoices = `## Invoices
| Number | Customer | Date | Due | Amount | Rate | Paid |
| 123456789012345 | Müller \\| Söhne | 01.03.2026 | 3/31/2026 | 1,234.50 € | 19% | TRUE |
| 0007 |  | 02.03.2026 |  | -20.00 € |  | FALSE |
|  |  |  |  |  |  |  |
| Total | two lines |  |  | 1,214.50 € | #DIV/0! |  |
`;
  assert.equal(
    await textOf(sample('invoices.xlsx')),
    `${invoices}\n## 野菜\n(899999 empty rows)\n|  |  | far |\n\n## Blank\n(empty)\n\n## Rates (hidden)\n| 1 |`,
  );
  assert.ok((await textOf(sample('invoices.xls'))).startsWith(invoices));
});

test('a formula with no result is shown as written, and the short date in one form', async () => {
  const { text, gaps } = await fileText(sample('uncalculated.xlsx'), 'a.xlsx');
  assert.match(text, /01\.03\.2026 \| 2026-03-31 [^]*=SUM\(E2:E3\)/);
  assert.match(gaps.join(), /without a result/);
  const row = '<row r="1"><c r="A1" s="1"><v>1</v></c><c r="B1"><v>0.30000000000000004</v></c></row>';
  assert.match(await textOf(workbookOf(row, { settings: '<workbookPr date1904="1"/>' })), /\| 1904-01-02 \| 0.3 \|/);
});

test('a Word document keeps its headings, links, lists and merged cells', async () => {
  assert.equal(
    await textOf(sample('letter.docx')),
    '# Quarterly report\nGrüße from [the shop](https://example.com/a).\n1. One\n  - Inner\n2. Two\n| A | B | C |\n|  |  | D |',
  );
});

test('text as Excel and Windows save it reads as clean text does', async () => {
  const windows1252 = { a: 0x61, ';': 0x3b, é: 0xe9, '€': 0x80, '“': 0x93, ß: 0xdf, '\r': 13, '\n': 10 };
  const texts = fc.string({ unit: fc.constantFrom('a', ';', 'éa', '€', '“', 'ßa', '\n'), minLength: 1 });
  const readAlike = async (clean: string) => {
    const text = clean.replaceAll('\n', '\r\n');
    const wide = () => Buffer.from(`\uFEFF${text}`, 'utf16le');
    const saved = [
      Buffer.from(`\uFEFF${text}`),
      wide(),
      wide().swap16(),
      Buffer.from(Array.from(text, (each) => windows1252[each])),
    ];
    for (const bytes of saved) assert.equal((await fileText(bytes, 'a.csv', 'windows-1252')).text, clean);
  };
  await fc.assert(fc.asyncProperty(texts, readAlike), { seed: 1 });
});

test("a zip is listed, whatever its entries' names", async () => {
  assert.equal(await textOf(zipOf({ 'a/': '', '../é.txt': 'abc' })), '| name | bytes |\n| ../é.txt | 3 |');
  assert.match((await fileText(sample('locked.zip'), 'a.zip')).gaps.join(), /password/);
});

test('a locked, mislabelled, unknown or swollen file is refused with its cause', async () => {
  const refused = (bytes: Buffer, name: string, code: string, message: RegExp) =>
    assert.rejects(fileText(bytes, name), { code, message });
  await refused(sample('locked.xlsx'), 'a.xlsx', 'file_unreadable', /password/);
  await refused(Buffer.from('<h1>Session expired'), 'a.xlsx', 'file_unreadable', /Session expired/);
  await refused(Buffer.from('\x7fELF\0\0'), 'a.csv', 'file_unreadable', /format/);
  await refused(workbookOf('', { claimedBytes: 2 ** 30 }), 'a.xlsx', 'limit_exceeded', /128 MiB/);
  await assert.rejects(textOf(workbookOf(Buffer.alloc(2 ** 24, ' '), { claimedBytes: 100 })), /too many bytes/);
  await refused(zipOf({ 'word/document.xml': '<w:p/>'.repeat(1_000_001) }), 'a.docx', 'limit_exceeded', /tags/);
  const farCells = Array.from(
    { length: 1300 },
    (_, row) => `<row r="${row + 1}"><c r="XFD${row + 1}"><v>1</v></c></row>`,
  );
  await refused(workbookOf(farCells.join('')), 'a.xlsx', 'limit_exceeded', /characters/);
});
