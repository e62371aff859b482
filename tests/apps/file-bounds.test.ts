/** A file that would take all memory or time is refused, while the app stays small and answers others. */
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { readTable } from '#app/formats/table.ts';
import { commandLineOf, withDescendants } from '../bench/processes.ts';
import { documentOf, pdfWith, put, swollenPdf } from '../support/documents.ts';
import { download, workbookOf } from '../support/files.ts';
import { eventually } from '../support/rig.ts';
import { world } from '../support/world.ts';

const w = world();
const PDF = { headers: { 'content-type': 'application/pdf' } };
const peakMebibytes = (pid: number) =>
  Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024;

test('every kind of parser is ended at its limits, and other calls go on', async () => {
  const other = await w.rig.connect('Other');
  await other.ok('web_navigate', { url: w.site.page('<p>Another page') });
  const { pid } = await w.rig.command('app.status');
  await download(w.agent, w.site, 'memory.pdf', await swollenPdf(900));
  await download(w.agent, w.site, 'time.pdf', await swollenPdf(200, 'BT /F 1 Tf (a) Tj ET'.padEnd(32)));
  await download(w.agent, w.site, 'tags.docx', documentOf('<w:p/>'.repeat(20e6)));
  await download(
    w.agent,
    w.site,
    'cells.xlsx',
    workbookOf(`<row>${'<c><v>1</v></c>'.repeat(100)}</row>`.repeat(80_000)),
  );
  const before = peakMebibytes(pid);
  for (const [tool, file] of [
    ['web_read', 'memory.pdf'],
    ['web_screenshot', 'memory.pdf'],
    ['web_read', 'time.pdf'],
    ['web_read', 'tags.docx'],
    ['web_read', 'cells.xlsx'],
  ]) {
    let text = '';
    let others = 0;
    const refusal = w.agent.call(tool, { file }).then((answer) => (text = answer.text));
    for (; !text; others++) assert.equal(await other.read(), 'Another page');
    assert.match(await refusal, /limit_exceeded[^]*more memory or time/, `${tool} ${file}`);
    assert.ok(others > 2);
  }
  assert.ok(peakMebibytes(pid) - before < 150);
  await eventually(() => !withDescendants([pid]).some((each) => commandLineOf(each).includes('node.mojom')));
  await other.close();
});

test('a list that swells is refused under plain Node too', async () => {
  const rows = Buffer.alloc(300 * 2 ** 20, `<row>${'<c><v>1</v></c>'.repeat(100)}</row>`.padEnd(2048));
  await assert.rejects(readTable(workbookOf(rows)), /more memory or time/);
});

test("a shown PDF that is larger than the viewer's blocks is saved whole, from one request", async () => {
  const pdf = pdfWith({ content: `${put(20, 700, 'Large')}%${randomBytes(17e6).toString('hex')}` });
  const url = w.site.page(pdf, { headers: { ...PDF.headers, 'cache-control': 'no-store' } });
  await w.agent.ok('web_navigate', { url });
  assert.ok(readFileSync((await w.agent.ok('web_save')).download.path).equals(pdf));
  assert.equal(w.site.requests.filter((request) => url.endsWith(request.url)).length, 1);
});
