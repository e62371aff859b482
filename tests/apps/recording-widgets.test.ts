/** Real widget libraries, recorded by trusted input, run for other values, and judged by their own state. */
import assert from 'node:assert/strict';
import { afterEach, test } from 'node:test';
import type { Page } from 'playwright-core';
import { galleryPage, type Library } from '../support/gallery.ts';
import { discardRecording, startRecording } from '../support/recorder.ts';
import { world } from '../support/world.ts';

const w = world({ driven: true });
const LISTS = '[role=listbox], .ant-select-dropdown, ion-alert, .ui-menu';
/** Only inside a list: until that is drawn, the same word may be found in another widget's tag. */
const option = (page: Page, name: string) =>
  page.locator(LISTS).getByText(name, { exact: true }).filter({ visible: true });

/** What the person does; each value that varies, with that of the run; and a part of the state after the run. */
const JOBS: Partial<Record<Library, [(page: Page) => Promise<unknown>, Record<string, string>, object]>> = {
  'Ant Design': [
    async (page) => {
      await page.getByLabel('Fruit').click();
      await option(page, 'Pear').click();
      await page.getByLabel('Searched').click();
      await page.keyboard.type('n 21');
      await option(page, 'Town 212').click();
      await page.getByText('Agree').click();
    },
    { Pear: 'Plum', 'Town 212': 'Town 7' },
    { Fruit: 'plum', Searched: 'town 7', Agree: true },
  ],
  MUI: [
    async (page) => {
      await page.getByRole('spinbutton', { name: 'Month' }).click();
      await page.keyboard.type('03042026');
      await page.getByRole('combobox', { name: 'Fruit' }).click();
      await option(page, 'Pear').click();
      await page.getByRole('listbox').waitFor({ state: 'detached' });
      await page.getByLabel('Searched').click();
      await page.keyboard.type('Qui');
      await page.keyboard.press('ArrowDown');
      await page.keyboard.press('Enter');
      await page.getByRole('combobox', { name: 'Basket' }).click();
      await option(page, 'Plum').click();
    },
    { Pear: 'Plum', Quince: 'Pear' },
    { Day: '2026-03-04', Fruit: 'Plum', Searched: 'Pear', Basket: ['Apple', 'Pear', 'Plum'] },
  ],
  'React Select': [
    async (page) => {
      await page.mouse.click(200, 25);
      await option(page, 'Plum').click();
      await page.getByLabel('Basket').click();
      await option(page, 'Quince').click();
    },
    { Plum: 'Pear', Quince: 'Plum' },
    { Fruit: 'pear', Basket: ['apple', 'pear', 'plum'] },
  ],
  Radix: [
    async (page) => {
      await page.getByLabel('Fruit').press('Enter');
      await page.locator('[role=option]:focus').waitFor();
      await page.keyboard.press('ArrowDown');
      await page.locator('[role=option]:focus', { hasText: 'Pear' }).press('Enter');
    },
    { Pear: 'Quince' },
    { Fruit: 'Quince' },
  ],
  Ionic: [
    async (page) => {
      await page.locator('#Fruit').click();
      await option(page, 'Pear').click();
      await option(page, 'OK').click();
      // Once its list has gone, Ionic moves the focus back to the select.
      await page.locator('ion-alert').waitFor({ state: 'detached' });
      await page.locator('#Fruit:focus').waitFor();
      await page.locator('#wrap').click();
      await page.getByLabel('Name').pressSequentially('Ada');
      assert.equal(await page.getByLabel('Name').inputValue(), 'Ada');
    },
    { Pear: 'Plum', Ada: 'Bo' },
    { Fruit: 'plum', wrap: true, Name: 'Bo' },
  ],
  'jQuery UI': [
    async (page) => {
      await page.getByLabel('Town').pressSequentially('Os');
      await option(page, 'Osaka').click();
      await page.getByRole('combobox').click();
      await option(page, 'Pear').click();
    },
    { Osaka: 'Oslo', Pear: 'Plum' },
    { town: 'Oslo', fruit: 'Plum' },
  ],
  Quill: [
    async (page) => {
      await page.getByText('Milk').click();
      await page.keyboard.press('Control+a');
      await page.keyboard.type('Hello\nthere');
    },
    { 'Hello there': 'Good\nday' },
    { text: 'Good\nday\n' },
  ],
};

afterEach(() => discardRecording(w.rig));

for (const [library, [job, others, state]] of Object.entries(JOBS))
  test(library, async () => {
    const { page, vary, save } = await startRecording(w.rig, library, galleryPage(w.site, library as Library));
    await job(page);
    await vary(Object.fromEntries(Object.keys(others).map((value, index) => [value, `value ${index}`])));
    await save();
    const values = Object.fromEntries(Object.values(others).map((value, index) => [`value ${index}`, value]));
    await w.agent.ok('recipe_run', { name: library, arguments: values });
    assert.partialDeepStrictEqual(await w.value('held()'), state);
  });
