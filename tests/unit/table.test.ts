import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readTable, type TableRow } from '#app/formats/table.ts';
import { encodingNamed } from '#app/formats/text.ts';
import { workbookOf } from '../support/files.ts';

async function lastRow(bytes: Buffer, encoding?: string) {
  const { readings, guessedEncoding } = await readTable(bytes, encoding);
  return { ...(readings.at(-1) as TableRow[]).at(-1)!, guessedEncoding };
}
const latin = (text: string) => Buffer.from(text, 'latin1');

test('an encoding is a guess only if the text is neither marked, declared nor valid UTF-8', async () => {
  const polish = latin('name,city\nKowalski,\xa3\xf3d\x9f\n');
  for (const [bytes, declared, city, guessed] of [
    [polish, undefined, 'Łódź', 'windows-1250'],
    [polish, 'CP 1252', '£ódŸ', undefined],
    [latin('n,city\n1,\x93\x8c\x8b\x9e'), 'Shift-JIS', '東京', undefined],
    [Buffer.from('n,city\n1,Łódź'), undefined, 'Łódź', undefined],
    [Buffer.from('\ufeffn,city\n1,Łódź', 'utf16le'), 'latin1', 'Łódź', undefined],
  ] as const) {
    const { cells, guessedEncoding } = await lastRow(bytes, declared);
    assert.deepEqual([cells[1], guessedEncoding], [city, guessed]);
  }
  const { cells, faults } = await lastRow(latin('a,b\nM\xc3\xbcller,x\xff'));
  assert.deepEqual([cells[0], [...faults!.keys()]], ['Müller', [1]]);
  await assert.rejects(readTable(polish, 'Klingon'), /“Klingon”, which is no encoding/);
});

test('an encoding is named as people type it', () => {
  assert.deepEqual(
    [
      'UTF8',
      ' Windows 1250',
      '1251',
      'Latin-1',
      'ISO 8859-15',
      'cp932',
      'Mac OS Roman',
      'UTF-16 LE',
      'constructor',
      '',
    ].map(encodingNamed),
    [
      'utf-8',
      'windows-1250',
      'windows-1251',
      'windows-1252',
      'iso-8859-15',
      'shift_jis',
      'macintosh',
      'utf-16le',
      undefined,
      undefined,
    ],
  );
});

test("a workbook's values come plain, and one that may not be meant is a fault", async () => {
  const { cells, faults } = await lastRow(
    workbookOf(
      '<row><c s="3"><v>-1250.5</v></c><c s="4"><v>46112</v></c><c s="6"><v>-0.19</v></c><c><f>A1*2</f><v>0</v></c><c s="5"><v>7</v></c></row>',
    ),
  );
  assert.deepEqual(
    [cells.slice(0, 3), [...faults!.keys()]],
    [
      ['-1250.5', '2026-03-31', '-19.0%'],
      [3, 4],
    ],
  );
});

test('a table that swells is refused', async () => {
  const rows = Array.from({ length: 200 }, (_, row) => `<row r="${row + 1}"><c r="XFD${row + 1}"><v>1</v></c></row>`);
  await assert.rejects(readTable(workbookOf(rows.join(''))), /more rows, cells or text/);
});
