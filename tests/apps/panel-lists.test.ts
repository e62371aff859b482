/** Lists, runs and schedules through the real panel, judged by what the site has saved. */
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, test } from 'node:test';
import { customers, teachNote } from '../support/customers.ts';
import { assertAccessible, openPanel } from '../support/panel.ts';
import { eventually } from '../support/rig.ts';
import { world } from '../support/world.ts';

const w = world({ driven: true });
let panel: Awaited<ReturnType<typeof openPanel>>;
let shop: ReturnType<typeof customers>;
let name: string;
let count = 0;
const saved = () => shop.saved.map(([customer, note]) => `${customer} ${note}`);
const inHome = (file: string) => join(w.rig.home.root, file);
const heading = (words: string | RegExp) => panel.page.getByRole('heading', { name: words, exact: true }).waitFor();
const rows = () => panel.page.getByRole('group', { name: 'Rows' }).innerText();

async function openCard() {
  await panel.show('Logins');
  await panel.show('Recipes');
  const card = panel.page.locator('details', { has: panel.page.locator('summary').getByText(name, { exact: true }) });
  await card.locator('summary').click();
  return card;
}

async function chooseFile(content: string | Buffer) {
  writeFileSync(inHome('list.csv'), content);
  const [chooser] = await Promise.all([panel.page.waitForEvent('filechooser'), panel.button('Choose File…').click()]);
  await chooser.setFiles(inHome('list.csv'));
}

/** Presses Tab until the control of that name has the keyboard. */
async function tabTo(label: string) {
  const focused = () =>
    panel.page.evaluate("(document.activeElement.ariaLabel ?? document.activeElement.innerText ?? '').trim()");
  for (let presses = 0; !(await focused()).startsWith(label); presses++) {
    assert.ok(presses < 60, `Tab never reaches ${label}`);
    await panel.page.keyboard.press('Tab');
  }
}

beforeEach(async () => {
  await eventually(() => w.agent);
  panel ??= await openPanel(w.rig);
  shop = customers(w.site, ['Ann', 'Zoë', '007', '008']);
  shop.vet = (note) => (note === 'rude' ? '<p class=error>Too rude</p>' : undefined);
  await teachNote(w.agent, shop, (name = `note ${++count}`));
});

test('a file is matched, tried dry, run and reported, and its run is there after a restart', async () => {
  await (await openCard()).getByRole('button', { name: 'Run a List…' }).click();
  await chooseFile(Buffer.from('Due in May;;\nClient;Note;Owner\nZoë;a;<b>x\nAnn;rude;y\nNobody;c;z\n', 'latin1'));
  await panel.page.getByText('Choose the column for customer').waitFor();
  await panel.page.getByLabel('Column for customer').selectOption('Client');
  await panel.page.getByLabel(/does not say how its letters/).selectOption('windows-1252');
  await panel.button('Dry Run').click({ trial: true });
  assert.match(await rows(), /1\s+Zoë\s+a\s+<b>x/);
  await assertAccessible(panel.page);
  await panel.button('Dry Run').click();
  await heading('2 would be sent, 1 not found');
  assert.deepEqual(saved(), []);

  await panel.button('Back to the List').click();
  await panel.button('Run 3 Rows').click();
  await heading('1 done, 1 refused, 1 not found');
  await panel.page.getByRole('navigation').getByText('waiting for you').waitFor();
  await assertAccessible(panel.page);
  assert.deepEqual(panel.errors, []);

  await w.rig.quit();
  await w.rig.launch();
  [panel, w.agent] = [await openPanel(w.rig), await w.rig.connect()];
  await panel.page.getByText(`${name}: 1 done, 1 refused, 1 not found`).waitFor();
  await panel.button('See Rows').click();
  await heading('1 done, 1 refused, 1 not found');
  assert.match(await rows(), /Zoë\s+a\s+Done\s+Saved Zoë[^]*Refused\s+.*Too rude[^]*Nobody\s+c\s+Not found/);
  await panel.page.getByRole('navigation').getByText('waiting for you').waitFor({ state: 'detached' });
  // The system's own dialog takes no input here.
  await w.rig.electron.evaluate(({ dialog }, filePath) => {
    dialog.showSaveDialog = async () => ({ canceled: false, filePath });
  }, inHome('report.csv'));
  await panel.button('Save Report…').click();
  await panel.page.getByText('Saved as').waitFor();
  assert.match(
    readFileSync(inHome('report.csv'), 'utf8'),
    /^\ufeffClient,Note,Owner,status,says\r\n"Zoë","a","<b>x","done"/,
  );

  shop.vet = () => undefined;
  await panel.button('Run the Rest').click();
  await heading('2 done, 1 not found');
  assert.deepEqual(saved(), ['Zoë a', 'Ann rude']);
});

test('several values in one field become a list, by keyboard alone', async () => {
  await openCard();
  const { keyboard } = panel.page;
  await keyboard.press('Tab');
  await keyboard.type('007, 008');
  await keyboard.press('Tab');
  await keyboard.type('typed, once\n');
  await panel.button('Run 2 Rows').click({ trial: true });
  await tabTo('Run 2 Rows');
  await keyboard.press('Enter');
  await heading('2 done');

  await tabTo('Back to Recipes');
  await keyboard.press('Enter');
  await panel.page.getByLabel('customer', { exact: true }).locator('visible=true').waitFor();
  await keyboard.press('Tab');
  await w.rig.electron.evaluate(({ clipboard }) =>
    clipboard.writeText('customer\tnote\r\nAnn\tLee, pasted\r\nZoë\tb\r\n'),
  );
  await keyboard.press('ControlOrMeta+v');
  await keyboard.press('Enter');
  await panel.button('Run 2 Rows').click({ trial: true });
  await tabTo('Run 2 Rows');
  await keyboard.press('Enter');
  await heading('2 done');
  assert.deepEqual(saved(), ['007 typed, once', '008 typed, once', 'Ann Lee, pasted', 'Zoë b']);
});

test('an AI app’s run can be watched, stopped and finished', async (t) => {
  const { promise: stopped, resolve } = Promise.withResolvers<undefined>();
  t.mock.method(shop, 'vet', () => stopped, { times: 1 });
  const card = await openCard();
  const each = ['Ann', 'Zoë', '007'].map((customer) => ({ customer, note: 'n' }));
  const call = w.agent.call('recipe_run', { name, each });
  await card.getByRole('button', { name: /^Open the run/ }).click();
  await panel.button('Stop').click();
  await heading(/^Stopping after row 1 of 3/);
  resolve(undefined);
  assert.match((await call).message, /The person stopped the run before item 2/);
  await heading('1 done, 2 not run');
  await panel.button('Run the Rest').click();
  await heading('3 done');
  assert.deepEqual(saved(), ['Ann n', 'Zoë n', '007 n']);
});

test('a schedule is made, waits for a longer list, and is approved again', async () => {
  await (await openCard()).getByRole('button', { name: 'Schedule…' }).click();
  await panel.page.getByLabel('How often').selectOption('Every week');
  await panel.page.getByLabel('Day of the week').selectOption('on Friday');
  await panel.page.getByLabel('Time', { exact: true }).fill('17:30');
  await chooseFile('Client,Owner\nAnn,x\n');
  await panel.page.getByLabel('Column for customer').selectOption('Client');
  await panel.page.getByLabel('note for every row').fill('weekly');
  await panel.page.getByLabel('Report', { exact: true }).fill(inHome('nowhere/report.csv'));
  await panel.page.getByLabel('Most rows in a run').fill('1');
  await panel.button('Approve and Schedule').click();
  await panel.page.getByRole('alert').getByText('cannot be written').waitFor();
  await assertAccessible(panel.page);
  await panel.page.getByLabel('Report', { exact: true }).fill(inHome('weekly.csv'));
  await panel.button('Approve and Schedule').click();
  await panel.page.getByText('Every Friday at 17:30').waitFor();

  writeFileSync(inHome('list.csv'), 'Owner,Client\nx,Ann\ny,Zoë\n');
  await panel.button('Run Now').click();
  await panel.page.getByText(`${name} waits for your approval`).waitFor();
  await assertAccessible(panel.page);
  assert.deepEqual(saved(), []);
  await panel.button('Review…').first().click();
  await panel.page.getByText('This one has 2').waitFor();
  await panel.page.getByLabel('Most rows in a run').fill('2');
  await panel.button('Approve and Schedule').click();
  await panel.page.getByText(/^Last: .* 2 done$/).waitFor();
  assert.deepEqual(saved(), ['Ann weekly', 'Zoë weekly']);
  assert.match(readFileSync(inHome('weekly.csv'), 'utf8'), /"y","Zoë","done"/);
  assert.deepEqual(panel.errors, []);
});
