import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pdfOf } from '../support/pages.ts';
import { world } from '../support/world.ts';

const w = world();
const PDF = { 'content-type': 'application/pdf', 'cache-control': 'no-store' };
const served = (file: string) => w.site.page(file, { headers: PDF });
const blobOf = (words: string) =>
  `URL.createObjectURL(new Blob([atob('${btoa(pdfOf(words))}')], { type: 'application/pdf' }))`;

test('PDFs are read in place, whatever holds them', async () => {
  await w.open(`<p>Top</p><iframe src="${w.site.elsewhere(served(pdfOf('In a frame')))}#page=1"></iframe>
    <embed src=${served(pdfOf('Embedded'))}><object data=${served(pdfOf('An object'))}>No viewer</object>
    <iframe id=made></iframe><script>made.src = ${blobOf('A blob')}</script><p>End`);
  assert.equal(await w.agent.read(), 'Top\nIn a frame\nEmbedded\nAn object\nA blob\nEnd');
});

test('a blob that the page has let go is read', async () => {
  await w.open(`<script>const url = ${blobOf('Your ticket')}; location = url; URL.revokeObjectURL(url)</script>`);
  assert.equal(await w.agent.read(), 'Your ticket');
});

test('the answer to a form is read, and not asked for again', async () => {
  const report = w.site.route(({ method }, response) => response.writeHead(200, PDF).end(pdfOf(`By ${method}`)));
  await w.open(`<form method=post action=${report}><button>Print</button></form>`);
  await w.agent.ok('web_click', { selector: 'button' });
  assert.equal(await w.agent.read(), 'By POST');
  assert.equal(w.site.requests.filter(({ url }) => report.endsWith(url)).length, 1);
});

test('a font that needs a CMap keeps its characters', async () => {
  await w.agent.ok('web_navigate', { url: served(pdfOf('請求書')) });
  assert.equal(await w.agent.read(), '請求書');
});

test('a damaged PDF in a frame is told, and the page is read', async () => {
  await w.open(`<p>Top</p><iframe src=${served('%PDF-1.4 and no more')}></iframe>`);
  const { content, notes } = await w.agent.ok('web_read');
  assert.equal(content, 'Top\n[PDF not read]');
  assert.match(notes.join(), /cannot be read as text/);
});
