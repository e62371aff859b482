/** Over generated layouts: a word is read if, and only if, scrolling to it puts its pixels on the screen. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { world } from '../support/world.ts';

const w = world();
const { PIXEL_SEED = '7', PIXEL_RUNS = '15' } = process.env;

const POSITIONS = ['position:absolute', 'position:fixed', 'position:relative'];
const OFFSETS = ['', 'top:40px;left:300px', 'left:-900px', 'top:-900px', 'top:1500px', 'left:2000px'];
const STYLES = [
  ...POSITIONS.flatMap((position) => OFFSETS.map((offset) => `${position};${offset}`)),
  ...['hidden', 'auto', 'clip'].flatMap((overflow) =>
    ['', 'height:0', 'height:100px', 'width:0'].map((size) => `overflow:${overflow};${size}`),
  ),
  ...['translateX(0)', 'translateX(-2000px)', 'translateY(1200px)', 'scale(0)'].map((move) => `transform:${move}`),
  ...['paint', 'paint;height:0', 'layout', 'strict', 'strict;height:100px'].map((kind) => `contain:${kind}`),
  'content-visibility:auto',
  'content-visibility:auto;margin-top:3000px',
  'content-visibility:hidden',
  'opacity:0',
  'opacity:0.99',
  'visibility:hidden',
  'visibility:visible',
  'display:none',
  'display:contents',
  'clip-path:inset(50%)',
  'margin-left:-3000px',
  'padding-top:400px',
];

interface Box {
  kind: 'div' | 'popover' | 'slotted' | 'unslotted' | 'frame';
  style: string;
  children: Box[];
}

const boxes = (depth: number): fc.Arbitrary<Box[]> =>
  fc.array(
    fc.record({
      kind: fc.constantFrom(...Array(9).fill('div'), 'popover', 'slotted', 'slotted', 'unslotted', 'frame'),
      style: fc.noBias(fc.constantFrom(...STYLES)),
      children: depth > 1 ? boxes(depth - 1) : fc.constant([]),
    }),
    { minLength: 1, maxLength: 2 },
  );

/** No word has a colour until it is its turn, so that none covers another. Its letters are all but transparent. */
const HEAD = `<!doctype html><style>html { scrollbar-width: none } body { margin: 20px } iframe { border: 0; width: 500px; height: 200px }
  [popover] { margin: 0; padding: 0; border: 0; inset: auto; background: none; overflow: visible }
  b { display: block; width: 60px; height: 20px; color: #00000001 }</style>`;
const OPEN = `<script>for (const each of document.querySelectorAll('[popover]')) each.showPopover()</script>`;

function pageOf(layout: Box[]) {
  const words: string[] = [];
  const write = ({ kind, style, children }: Box): string => {
    const word = `w${words.length}x`;
    words.push(word);
    const inner = `<b id=${word}>${word}</b>${children.map(write).join('')}`;
    const shadow = (slot: string) =>
      `<div><template shadowrootmode=open><div style="${style}">${slot}</div></template>${inner}</div>`;
    if (kind === 'slotted' || kind === 'unslotted') return shadow(kind === 'slotted' ? '<slot></slot>' : '');
    if (kind === 'frame')
      return `<div style="${style}"><iframe src="${w.site.page(HEAD + inner + OPEN)}"></iframe></div>`;
    return `<div ${kind === 'popover' ? 'popover=manual' : ''} style="${style}">${inner}</div>`;
  };
  return { html: `${HEAD}<p>Start</p>${layout.map(write).join('')}${OPEN}`, words };
}

async function showsPixels(word: string) {
  await w.value(`(async () => {
    const find = (view) => view.document.getElementById('${word}') ?? Array.from(view).map(find).find(Boolean);
    if (window.last) last.style.background = '';
    (window.last = find(window)).style.background = 'red';
    for (const _ of [1, 2]) {
      last.scrollIntoView({ block: 'center', inline: 'start' });
      await new Promise(requestAnimationFrame);
    }
  })()`);
  const { data } = (await w.agent.ok('web_screenshot')).raw.content[0];
  return w.value(`(async () => {
    const picture = await createImageBitmap(await (await fetch('data:image/jpeg;base64,${data}')).blob());
    const canvas = new OffscreenCanvas(picture.width, picture.height).getContext('2d', { willReadFrequently: true });
    canvas.drawImage(picture, 0, 0);
    const { data } = canvas.getImageData(0, 0, picture.width, picture.height);
    for (let at = 0; at < data.length; at += 4) if (data[at] - data[at + 1] > 100) return true;
    return false;
  })()`);
}

test('a read has the words that the pixels show, and find, extract and wait agree with it', async (t) => {
  const totals = { shown: 0, hidden: 0 };
  const property = fc.asyncProperty(boxes(3), async (layout) => {
    const { html, words } = pageOf(layout);
    await w.open(html);
    const text = await w.agent.read();
    const read = words.filter((word) => text.includes(word));
    const { rows } = await w.agent.ok('web_extract', { selector: 'b' });
    assert.deepEqual(rows.map((row: { text: string }) => row.text).sort(), read.toSorted(), `extract in ${html}`);
    for (const word of words) {
      const isRead = read.includes(word);
      assert.equal((await w.agent.ok('web_find', { query: word })).count, Number(isRead), `find ${word} in ${html}`);
      await w.agent.ok('web_wait_for', { text: word, state: isRead ? 'visible' : 'hidden', timeout_seconds: 5 });
    }
    for (const word of words) {
      const isShown = await showsPixels(word);
      assert.equal(
        read.includes(word),
        isShown,
        `${word} ${isShown ? 'shows' : 'does not show'} in ${html.slice(HEAD.length)}`,
      );
      totals[isShown ? 'shown' : 'hidden']++;
    }
  });
  await fc.assert(property, {
    seed: Number(PIXEL_SEED),
    numRuns: Number(PIXEL_RUNS),
    endOnFailure: true,
    includeErrorInReport: true,
  });
  t.diagnostic(JSON.stringify(totals));
  assert.ok(totals.shown > 0 && totals.hidden > 0);
});
