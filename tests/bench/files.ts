/** Time and memory of reading a download, and how another call fares meanwhile. */
import { readFileSync } from 'node:fs';
import { download, workbookOf, zipOf } from '../support/files.ts';
import { Rig } from '../support/rig.ts';
import { Site } from '../support/site.ts';
import { commandLineOf, cpuSeconds, median, timed, withDescendants } from './processes.ts';

/** Eight columns: texts, dates, amounts and formulas. */
function invoices(rows: number) {
  const cells = (row: number) => [
    `><v>${row}</v>`,
    ` t="inlineStr"><is><t>Customer ${row}</t></is>`,
    ` t="inlineStr"><is><t>Item ${row % 97}</t></is>`,
    ` s="1"><v>${46_000 + (row % 365)}</v>`,
    ` s="1"><v>${46_030 + (row % 365)}</v>`,
    `><v>${row % 9}</v>`,
    ` s="2"><v>${row / 4}</v>`,
    ` s="2"><f>F${row}*G${row}</f><v>${((row % 9) * row) / 4}</v>`,
  ];
  const markup = (row: number) => cells(row).map((cell, column) => `<c r="${'ABCDEFGH'[column]}${row}"${cell}</c>`);
  return workbookOf(
    Array.from({ length: rows }, (_, at) => `<row r="${at + 1}">${markup(at + 1).join('')}</row>`).join(''),
  );
}

const paragraphs = (count: number) =>
  `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>${'<w:p><w:r><w:t>Words</w:t></w:r></w:p>'.repeat(count)}</w:body></w:document>`;

const FILES = {
  'one row.xlsx': () => invoices(1),
  '10,000 rows.xlsx': () => invoices(10_000),
  '100,000 rows.xlsx': () => invoices(100_000),
  '50 MiB.csv': () => Buffer.alloc(50 * 2 ** 20, '1,Customer,2026-03-01\r\n'),
  '51 MiB.csv': () => Buffer.alloc(51 * 2 ** 20, 'a'),
  'unpacks to 1 GiB.xlsx': () => workbookOf(Buffer.alloc(2 ** 30, ' ')),
  '100,000 paragraphs.docx': () => zipOf({ 'word/document.xml': paragraphs(100_000) }),
  '3,000,000 paragraphs.docx': () => zipOf({ 'word/document.xml': paragraphs(3_000_000) }),
};

await using rig = await Rig.start();
const site = await Site.start();
const [reader, other] = [await rig.connect('Reader'), await rig.connect('Other')];
await other.ok('web_navigate', { url: site.page('<p>Another page') });

function peakMegabytes(pid: number) {
  try {
    return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

const table = [];
for (const [name, make] of Object.entries(FILES)) {
  const file = await download(reader, site, name, make());
  const others: number[] = [];
  let [answer, megabytes, cpu] = [undefined as { error?: string } | undefined, 0, 0];
  const reading = timed(async () => (answer = await reader.call('web_read', { file })));
  while (!answer) {
    others.push(await timed(() => other.read()));
    const parsers = withDescendants([rig.process.pid!]).filter((pid) => commandLineOf(pid).includes('node.mojom'));
    megabytes = Math.max(megabytes, ...parsers.map(peakMegabytes));
    cpu = Math.max(cpu, cpuSeconds(parsers));
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
  const figures = {
    ms: await reading,
    'CPU ms': cpu * 1000,
    'peak MB': megabytes,
    'other ms': median(others),
    slowest: Math.max(...others),
  };
  table.push({
    name,
    outcome: answer.error ?? 'ok',
    ...Object.fromEntries(Object.entries(figures).map(([key, value]) => [key, Math.round(value)])),
  });
}
console.table(table);
site.close();
