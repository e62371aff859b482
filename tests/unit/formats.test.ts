import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { fileText } from '#app/formats/file-text.ts';
import { documentOf, item, level, paragraph, run } from '../support/documents.ts';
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

test("nothing that changes a cell's meaning is dropped", async () => {
  const rich = '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r>';
  const rows = [
    '<row><c s="3"><v>-50</v></c><c s="4"><v>46112</v></c><c s="5"><v>7</v></c></row>',
    '<row hidden="1"><c><v>1</v></c><c><f>SUM(A1:A2)</f><v>0</v></c></row>',
    `<row><c s="7"><v>1234567</v></c><c s="8"><v>5</v></c><c t="inlineStr"><is>${rich}</is></c></row>`,
  ];
  const columns = '<cols><col min="3" max="3" hidden="1"/></cols>';
  const { text, gaps } = await fileText(workbookOf(rows.join(''), { columns }), 'a.xlsx');
  assert.equal(
    text,
    '## Data\n| -50.00 | 2026-03-31 | ~~7~~ (hidden column) |\n| 1 | =SUM(A1:A2) |  | (hidden row)\n| 1,235 |  | 10^6 |',
  );
  assert.match(
    gaps.join(),
    /Hidden or filtered.*without a result.*thousands or millions \(A3 holds 1234567.*B3 holds 5/,
  );
});

test("a Word document's clauses, powers, fractions and proposed changes keep their meaning", async () => {
  const numbering = `<w:abstractNum w:abstractNumId="0">${level(0, 'decimal', '%1.')}${level(1, 'lowerLetter', '%1(%2)')}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`;
  const half =
    '<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>';
  const body = [
    item('Scope', 1),
    paragraph(
      run('10') + run('-', '<w:vertAlign w:val="superscript"/>') + run('6', '<w:vertAlign w:val="superscript"/>'),
    ),
    item('Fee', 1),
    paragraph(
      `<w:del><w:r><w:delText>1,000</w:delText></w:r></w:del><w:ins>${run('9,')}</w:ins><w:ins>${run('000')}</w:ins>`,
    ),
    item('Late', 1, 1),
    paragraph(`${run('3')}${half}<w:r><w:noBreakHyphen/><w:t>5</w:t></w:r>${run('0', '<w:vanish/>')}`),
    '<w:sectPr><w:footerReference r:id="footer"/></w:sectPr>',
  ];
  const { text, gaps } = await fileText(
    documentOf(body.join(''), { numbering, footer: paragraph(run('VAT 19')) }),
    'a.docx',
  );
  assert.equal(
    text,
    '1. Scope\n10^-6\n2. Fee\n[proposed deletion: 1,000][proposed insertion: 9,000]\n  2(a) Late\n3(1/2)-5[hidden: 0]\n[footer: VAT 19]',
  );
  assert.match(gaps.join(), /tracked changes/);
});

test('an encoding that is guessed is named, and one bad byte spoils one character', async () => {
  for (const [saved, text, note] of [
    ['city\n\x93\x8c\x8b\x9e', 'city\n東京', /shift_jis was guessed/],
    ['city\n\xa3\xf3d\x9f', 'city\nŁódź', /windows-1250 was guessed/],
    ['Cr\xe8me br\xfbl\xe9e,\xa35', 'Crème brûlée,£5', /windows-1252 was guessed/],
    ['M\xc3\xbcller,\xff', 'Müller,\ufffd', /utf-8 was guessed.*1 character/],
  ] as const) {
    const reading = await fileText(Buffer.from(saved, 'latin1'), 'a.csv');
    assert.equal(reading.text, text);
    assert.match(reading.gaps.join(), note);
  }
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
  const farCells = Array.from(
    { length: 1300 },
    (_, row) => `<row r="${row + 1}"><c r="XFD${row + 1}"><v>1</v></c></row>`,
  );
  await refused(workbookOf(farCells.join('')), 'a.xlsx', 'limit_exceeded', /characters/);
});
