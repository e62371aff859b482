/** Real widget libraries, driven by the refs that a read gives, and judged by their own state. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { galleryPage, type Library } from '../support/gallery.ts';
import { refOf, world } from '../support/world.ts';

const w = world();
const ROUNDS = Number(process.env.GALLERY_ROUNDS ?? 1);

const ref = async (name: string) => refOf(await w.agent.read(), name);
const select = async (name: string, ...values: string[]) =>
  w.agent.ok('web_select', { selector: await ref(name), values });
const type = async (name: string, text: string, more = {}) =>
  w.agent.ok('web_type', { selector: await ref(name), text, ...more });
const click = async (name: string) => w.agent.ok('web_click', { selector: await ref(name) });

const JOBS: Record<Library, [() => Promise<unknown>, unknown]> = {
  'Ant Design': [
    async () => {
      await select('"Fruit"', 'Plum');
      await select('"Basket"', 'Apple', 'Plum');
      await select('"Seat"', 'Seat 40');
      await select('"Searched"', 'Town 212');
      await type('"Tags"', 'red,green,');
      await type('"Volume"', '25');
      await type('"Amount"', '12.5');
      await click('"Agree"');
    },
    {
      Fruit: 'plum',
      Basket: ['apple', 'plum'],
      Seat: 'seat 40',
      Searched: 'town 212',
      Tags: ['red', 'green'],
      Volume: 25,
      Amount: 12.5,
      Agree: true,
    },
  ],
  MUI: [
    async () => {
      await type('"Arrival"', '03/04/2026');
      assert.equal(await w.value('held().Day'), '2026-03-04');
      await type('"Arrival"', '2027-12-31');
      await select('combobox "Fruit', 'Plum');
      await select('"Searched"', 'Quince');
      await select('"Basket"', 'Pear', 'Plum');
      await type('"Volume"', '37');
    },
    { Day: '2027-12-31', Fruit: 'Plum', Searched: 'Quince', Basket: ['Pear', 'Plum'], Volume: 37 },
  ],
  Ionic: [
    async () => {
      await select('"Fruit', 'Plum');
      await select('"Basket', 'Pear', 'Plum');
      await click('"Gift wrap"');
      await type('"Name"', 'Ada');
      await type('"Volume"', '15');
    },
    { Fruit: 'plum', Basket: ['pear', 'plum'], wrap: true, Name: 'Ada', Volume: 15 },
  ],
  flatpickr: [
    async () => {
      await click('"Arrival"');
      await click('March 17, 2026');
    },
    '2026-03-17',
  ],
  SortableJS: [
    async () => {
      await w.agent.ok('web_drag', { selector: await ref('Drawn 4'), to: await ref('Drawn 1') });
      await w.agent.ok('web_drag', { selector: await ref('Native 1'), to: await ref('Native 3') });
    },
    ['4123', '2314'],
  ],
  'jQuery UI': [
    async () => {
      await w.agent.ok('web_hover', { selector: await ref('"Count"') });
      await type('"Town"', 'Os');
      await click('Osaka');
      await select('combobox', 'Plum');
      await type('"Count"', '7');
    },
    { town: 'Osaka', fruit: 'Plum', count: 7 },
  ],
  Quill: [
    async () => {
      await type('textbox', 'Ada Lovelace', { find: 'Ada Byron' });
      await type('textbox', '\n\nMore', { append: true });
      const parts = await w.value('held().parts');
      assert.deepEqual(parts[1], { attributes: { bold: true }, insert: 'Ada Lovelace' });
      assert.deepEqual(parts[3], { attributes: { link: '/terms' }, insert: 'the terms' });
      await w.value('{ const { text } = held(); held = () => text }');
    },
    'Dear Ada Lovelace, see the terms.\nTea\nMilk\n\nMore\n',
  ],
  'xterm.js': [
    () => type('textbox', 'ls -la /Users/ada/Documents/Letters', { submit: true }),
    'ls -la /Users/ada/Documents/Letters\r',
  ],
  'React Select': [
    async () => {
      await select('"Fruit"', 'Plum');
      await select('"Basket"', 'Apple', 'Quince');
    },
    { Fruit: 'plum', Basket: ['apple', 'quince'] },
  ],
  Radix: [() => select('"Fruit"', 'Quince'), { Fruit: 'Quince' }],
  noUiSlider: [
    async () => {
      await type('"Lowest"', '250');
      await type('"Highest"', '1000');
    },
    [250, 1000],
  ],
};

for (const [library, [work, state]] of Object.entries(JOBS)) {
  test(`${library} ends up holding what was asked for`, { timeout: 60_000 * ROUNDS }, async () => {
    const url = galleryPage(w.site, library as Library);
    for (let round = 0; round < ROUNDS; round++) {
      await w.agent.ok('web_navigate', { url });
      await work();
      assert.deepEqual(await w.value('held()'), state, `in round ${round + 1}`);
    }
  });
}
