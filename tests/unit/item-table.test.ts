import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { readItemTable } from '#app/recipes/lists/item-table.ts';

const folder = mkdtempSync(join(tmpdir(), 'perch-table-'));
after(() => rmSync(folder, { recursive: true }));

async function items(content: string | Buffer, parameters = ['full name', 'code'], encoding?: string) {
  const path = join(folder, 'rows.csv');
  writeFileSync(path, content);
  return (
    await readItemTable(
      path,
      parameters.map((name) => ({ name })),
      [],
      { encoding },
    )
  ).items.map(({ values }) => Object.values(values));
}

test('every way in which Excel saves a table gives the same items', async () => {
  const table = (gap: string, end: string) =>
    [
      `Full Name${gap} CODE ${gap}Other`,
      `"Zoë; ""Z"", €"${gap}007${gap}x`,
      gap + gap,
      '',
      `"Two${end}lines"${gap}="08"${gap}`,
      '',
    ].join(end);
  const bytes = (text: string, codes: Record<string, number>) =>
    Buffer.from(Array.from(text, (letter) => codes[letter] ?? letter.charCodeAt(0)));
  const expected = [
    ['Zoë; "Z", €', '007'],
    ['Two\nlines', '08'],
  ];
  const utf16 = Buffer.from(`\ufeff${table('\t', '\r\n')}`, 'utf16le');
  for (const content of [
    table(',', '\n'),
    `\ufeff${table(';', '\r\n')}`,
    `sep=|\r\n${table('|', '\r\n')}`,
    `;;\r\n${table(';', '\r\n')}`,
    `Overdue, as of May\n\n${table(';', '\n')}`,
    utf16,
    Buffer.from(utf16).swap16(),
  ])
    assert.deepEqual(await items(content), expected);
  for (const [content, encoding] of [
    [bytes(table(';', '\r\n'), { '€': 0x80 }), 'Windows-1252'],
    [bytes(table(',', '\r'), { '€': 0xdb, ë: 0x91 }), 'macintosh'],
  ] as const) {
    await assert.rejects(items(content), /does not say how its text is encoded\. As .*, line 2 reads “Zo.*--encoding/);
    assert.deepEqual(await items(content, undefined, encoding), expected);
  }
  assert.deepEqual(await items(Buffer.from('full name,code,other\nAnn,1,é', 'latin1')), [['Ann', '1']]);
  assert.deepEqual(await items('full name, code\nAnn\u00a0Lee , 7\0'), [['Ann Lee', '7']]);
  assert.deepEqual(await items('price\r\n1,50\r\n', ['price']), [['1,50']]);
});

test('a table that could be misread is refused, with the cause', async () => {
  for (const [content, cause] of [
    ['', /no column full name/],
    ['name,code\nAnn,1', /no column full name.*name, code/],
    ['full name,code,Code\nAnn,1,2', /two columns named code/],
    ['full name,code\nAnn,1\nLee, Bo,2', /3 cells in line 3/],
    ['full name,code\n"Ann,1\nBo,2', /not valid CSV/],
    ['full name,code\nAnn,1\nBo,2\nTotal:,3', /line 4 with “Total:”, which looks like a sum/],
    ['PK\x03\x04', /workbook/],
    ['x'.repeat(9_000_000), /over 8 MiB/],
  ] as const)
    await assert.rejects(items(content), cause);
});
