/** Every number stands where LibreOffice or poppler shows it. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { utils, write } from '@e965/xlsx';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { documentOf, FILLED_FORM, item, level, paragraph, pdfWith, run } from '../support/documents.ts';
import { download, workbookOf } from '../support/files.ts';
import { converted, skip, through, wordsIn } from '../support/office.ts';
import { world } from '../support/world.ts';

const w = world();
const AS_SHOWN = 'csv:Text - txt - csv (StarCalc):44,34,76';
let files = 0;

/** A session takes only so many downloads a minute. */
async function fetched(name: string, bytes: Buffer) {
  const session = `files-${Math.floor(files++ / 15)}`;
  return { session, file: await download(w.agent, w.site, name, bytes, { session }) };
}
const read = async (name: string, bytes: Buffer) =>
  w.agent.read({ ...(await fetched(name, bytes)), max_chars: 100_000 });
const rowsIn = (text: string) =>
  [...text.matchAll(/^\|(.*)\|/gm)].map(([, row]) => row.split('|').map((cell) => cell.trim()));

test(
  "a workbook's numbers read as LibreOffice shows them, with a sign where it has only a colour",
  { skip },
  async () => {
    const formats = [
      '0',
      '0.00',
      '#,##0.00',
      '0.0%',
      '0.00E+00',
      '000000',
      '#,##0,',
      '#,##0.00 "kg"',
      '[$€-407] #,##0.00',
      '#,##0.00;(#,##0.00)',
      '+0.0;-0.0',
      '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_)',
      '#,##0.00;[Red]#,##0.00',
      '[Blue]0.0%;[Red]0.0%',
      '[Red][<0]0.00;0.00',
    ];
    const dates = ['dd.mm.yyyy', 'd mmm yy', 'yyyy-mm-dd hh:mm', 'h:mm AM/PM', '[h]:mm'];
    const cents = fc.sample(fc.integer({ min: -9e8, max: 9e8 }), { seed: 1, numRuns: 60 });
    const values = cents.map((each) => each / 100).filter((each) => Math.abs(each) > 1000);
    const sheet = utils.aoa_to_sheet(
      values.map((v, row) => [
        ...formats.map((z, column) => ((row + column) % 7 === 3 ? null : { t: 'n', v, z })),
        ...dates.map((z) => ({ t: 'n', v: 46_000 + row * 9.125, z })),
      ]),
    );
    const made = write(utils.book_new(sheet), { type: 'buffer' });
    const bare = (text: string) => text.replaceAll(' ', '');
    const shown = (parse(await converted('book.xlsx', made, AS_SHOWN)) as string[][]).map((cells, row) =>
      cells.map((cell, column) => {
        const isRed = values[row] < 0 && cell !== '' && formats[column]?.includes('[Red]');
        return bare(isRed ? cell.replace(/^-?/, '-') : cell);
      }),
    );
    assert.equal(shown.length, values.length);
    for (const bytes of [made, await converted('book.xlsx', made, 'xls')])
      assert.deepEqual(
        rowsIn(await read('book', bytes)).map((cells) => cells.map(bare)),
        shown,
      );
  },
);

test('a sum left at 0 is told until LibreOffice has worked it out, and a true 0 is a result', { skip }, async () => {
  const rows = (result: string) =>
    `<row r="1"><c r="A1"><v>4</v></c><c r="B1"><v>-4</v></c><c r="C1"><f>SUM(A1:B1)</f>${result}</c></row><row r="2" hidden="1"><c r="A2"><v>9</v></c></row>`;
  assert.match(await read('a.xlsx', workbookOf(rows('<v>0</v>'))), /\| =SUM\(A1:B1\) \|\n\| 9 .*hidden row/);
  const saved = await converted('sum.ods', await converted('sum.xlsx', workbookOf(rows('')), 'ods'), 'xlsx');
  assert.match(await read('b.xlsx', saved), /\| 4 \| -4 \| 0 \|\n\| 9 .*hidden row/);
});

test("a document's clauses have the numbers that LibreOffice gives them", { skip }, async () => {
  const definitions = [
    level(0, 'decimal', '%1.') + level(1, 'decimal', '%1.%2') + level(2, 'lowerLetter', '(%3)'),
    level(0, 'upperRoman', 'Article %1', 4) + level(1, 'decimalZero', '%2)') + level(2, 'lowerRoman', '%3.', 3),
    level(0, 'upperLetter', 'Part %1', 1, '<w:pStyle w:val="Heading1"/>'),
  ];
  const list = (id: number, definition: number, more = '') =>
    `<w:num w:numId="${id}"><w:abstractNumId w:val="${definition}"/>${more}</w:num>`;
  const numbering = [
    ...definitions.map((levels, id) => `<w:abstractNum w:abstractNumId="${id}">${levels}</w:abstractNum>`),
    list(1, 0),
    list(2, 1),
    list(3, 2),
    list(4, 0, '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'),
  ].join('');
  const styles = `<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="3"/></w:numPr></w:pPr></w:style>`;
  const steps = fc.sample(fc.tuple(fc.integer({ min: 0, max: 6 }), fc.integer({ min: 0, max: 2 })), {
    seed: 1,
    numRuns: 150,
  });
  const body = steps.map(([kind, depth], at) => {
    if (kind === 0) return paragraph(run(`Heading ${at}`), '<w:pStyle w:val="Heading1"/>');
    return kind < 3 ? paragraph(run(`Between ${at}`)) : item(`Clause ${at}`, 1 + (kind % 2), depth);
  });
  const made = documentOf([...body, item('Afresh', 4), item('Next', 4)].join(''), { numbering, styles });
  const lines = (text: string) =>
    text
      .trim()
      .split('\n')
      .map((line) => line.replace(/^[#\s]+/, '').trim());
  const shown = lines(String(await converted('terms.docx', made, 'txt:Text (encoded):UTF8')));
  assert.deepEqual(lines(await read('terms.docx', made)), shown);
});

const HEADERS = ['Date', 'Details', 'Paid out', 'Paid in', 'Balance'];
/** Over several pages. The last has only payments in. */
const ENTRIES = fc
  .sample(fc.tuple(fc.integer({ min: 1, max: 900_000 }), fc.boolean(), fc.nat(3)), { seed: 2, numRuns: 120 })
  .map(([cents, isOut, kind], at) => {
    const amount = (each: number) => (each / 100).toLocaleString('en', { minimumFractionDigits: 2 });
    const details = ['Rent', 'Card payment at the corner shop', 'Transfer to savings', 'Tax'][kind];
    const sums = isOut && at < 80 ? [amount(cents), ''] : ['', amount(cents)];
    return [`2026-03-${String(1 + (at % 28)).padStart(2, '0')}`, details, ...sums, amount(cents * 3 + at)];
  });

/** `edges` are where the columns start on the page, in points. */
async function assertAsPopplerPlaces(pdf: Buffer, edges: number[]) {
  const placed = (await wordsIn(pdf)).flatMap((words) =>
    [...Map.groupBy(words, ({ top }) => Math.round(top))]
      .sort(([one], [other]) => one - other)
      .map(([, row]) =>
        edges.map((_, column) => row.filter(({ middle }) => edges.findLastIndex((edge) => edge < middle) === column)),
      )
      .map((cells) =>
        cells.map((cell) =>
          cell
            .sort((one, other) => one.middle - other.middle)
            .map(({ text }) => text)
            .join(' '),
        ),
      ),
  );
  const withNumbers = (rows: string[][]) => rows.filter((cells) => /\d\.\d\d|Paid out/.test(cells.join()));
  assert.equal(withNumbers(placed).length, ENTRIES.length + 1);
  assert.deepEqual(withNumbers(rowsIn(await read('statement.pdf', pdf))), withNumbers(placed));
}

for (const [headers, amounts] of [
  ['right', 'right'],
  ['left', 'right'],
  ['center', 'right'],
  ['center', 'left'],
])
  test(
    `a statement with headers ${headers} and amounts ${amounts} keeps each number's row and column`,
    { skip },
    async () => {
      const widths = [70, 110, 115, 115, 90];
      const cell = (text: string, align: string) =>
        `<w:tc>${paragraph(run(text, '<w:sz w:val="18"/>'), `<w:spacing w:after="80"/><w:jc w:val="${align}"/>`)}</w:tc>`;
      const rows = [HEADERS, ...ENTRIES].map(
        (cells, row) =>
          `<w:tr>${cells.map((text, column) => cell(text, row === 0 ? headers : column > 1 ? amounts : 'left')).join('')}</w:tr>`,
      );
      const table = `<w:tbl><w:tblPr><w:tblLayout w:type="fixed"/><w:tblCellMar><w:left w:w="80" w:type="dxa"/><w:right w:w="80" w:type="dxa"/></w:tblCellMar></w:tblPr><w:tblGrid>${widths.map((width) => `<w:gridCol w:w="${width * 20}"/>`).join('')}</w:tblGrid>${rows.join('')}</w:tbl>`;
      const page =
        '<w:sectPr><w:pgSz w:w="12000" w:h="16000"/><w:pgMar w:top="1000" w:bottom="1000" w:left="1000" w:right="1000"/></w:sectPr>';
      const made = documentOf(
        paragraph(run('Statement of account for the month of March')) + table + paragraph('') + page,
      );
      assert.deepEqual(rowsIn(await read('statement.docx', made)), [HEADERS, ...ENTRIES]);
      await assertAsPopplerPlaces(await converted('statement.docx', made, 'pdf'), [0, 117, 227, 342, 457]);
    },
  );

test('a sheet that is printed with no room between its cells keeps its columns', { skip }, async () => {
  const cells = ENTRIES.map(([date, details, ...sums]) => [
    { t: 'n', v: 46_081 + Number(date.slice(-2)), z: 'yyyy-mm-dd' },
    details,
    ...sums.map((sum) => (sum ? { t: 'n', v: Number(sum.replaceAll(',', '')), z: '#,##0.00' } : null)),
  ]);
  const sheet = Object.assign(utils.aoa_to_sheet([HEADERS, ...cells]), {
    '!margins': { left: 0.2, right: 0.2, top: 1, bottom: 1, header: 0, footer: 0 },
    '!cols': [10, 26, 9, 9, 10].map((wch) => ({ wch })),
  });
  const pdf = await converted('tight.xlsx', write(utils.book_new(sheet), { type: 'buffer' }), 'pdf');
  const [words] = await wordsIn(pdf);
  const starts = ['Date', 'Details', 'Paid', 'Balance'].flatMap((header) =>
    words.filter(({ text }) => text === header),
  );
  await assertAsPopplerPlaces(
    pdf,
    starts.map(({ left }) => left - 1),
  );
});

test("a form's values are those that poppler draws", { skip }, async () => {
  const pdf = pdfWith(FILLED_FORM);
  const shown = String(await through('form.pdf', pdf, ['pdftotext', '-layout', 'form.pdf'], 'form.txt'));
  const text = await read('form.pdf', pdf);
  for (const label of ['Name', 'Country'])
    assert.equal(new RegExp(`${label} .*="(.*)"`).exec(text)?.[1], new RegExp(`${label} +(.+)`).exec(shown)![1]);
});

test('a page of a scan looks as poppler draws it', { skip }, async () => {
  const drawn = await converted('bill.txt', 'First page\fInvoice 58\n'.padEnd(3000, 'Total 1,214.50 '), 'pdf');
  const jpeg = await through('bill.pdf', drawn, 'pdftoppm -f 2 -singlefile -jpeg bill.pdf scan'.split(' '), 'scan.jpg');
  const [, width, height] = /^P\d\s(\d+) (\d+)/.exec(
    String(await through('s.jpg', jpeg, 'djpeg -outfile s.pnm s.jpg'.split(' '), 's.pnm')),
  )!;
  const picture = `q 600 0 0 800 0 0 cm BI /W ${width} /H ${height} /CS /RGB /BPC 8 /F /DCT ID ${jpeg.toString('latin1')}\nEI Q`;
  // As office scanners pack black and white. Each bit repeats the line above.
  const fax = `q 300 0 0 400 0 0 cm BI /W 64 /H 64 /IM true /D [1 0] /F [/AHx /CCF] /DP [null << /K -1 /Columns 64 >>] ID ${'ff'.repeat(8)}001001>\nEI Q`;
  const scan = pdfWith({ content: fax }, { content: picture }, FILLED_FORM);
  const where = await fetched('scan.pdf', scan);
  assert.match((await w.agent.ok('web_read', where)).notes.join(), /no text on pages 1, 2/);
  /** How dark each of 150 by 200 squares is. */
  const greys = async (bytes: Buffer) =>
    (
      await through('page.jpg', bytes, 'djpeg -grayscale -scale 1/8 -outfile page.pgm page.jpg'.split(' '), 'page.pgm')
    ).subarray(-150 * 200);
  for (const page of [1, 2, 3]) {
    const command = `pdftoppm -f ${page} -singlefile -scale-to 1600 -jpeg scan.pdf judge`.split(' ');
    const theirs = await greys(await through('scan.pdf', scan, command, 'judge.jpg'));
    const ours = await greys(
      Buffer.from((await w.agent.ok('web_screenshot', { ...where, page })).raw.content[0].data, 'base64'),
    );
    const ink = theirs.reduce((sum, grey) => sum + 255 - grey, 0);
    const difference = theirs.reduce((sum, grey, at) => sum + Math.abs(grey - ours[at]), 0);
    assert.ok(difference < ink * (page < 3 ? 0.25 : 0.8), `page ${page}: ${difference} of ${ink}`);
  }
});
