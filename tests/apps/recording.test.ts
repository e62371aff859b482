/** Teaching by showing, on local pages: each job is recorded by trusted input, run for other values, and judged by the server. */
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, test } from 'node:test';
import { startVirtualDisplay } from '#app/cli/runtime/display.ts';
import { assertAccessible, openPanel, windowAt } from '../support/panel.ts';
import { needProgram } from '../support/programs.ts';
import { atRecorder, chooseFile, discardRecording, focusWindow, startRecording, xdotool } from '../support/recorder.ts';
import { eventually } from '../support/rig.ts';
import { world } from '../support/world.ts';

const { skip } = await needProgram('xdotool', { apt: 'xdotool' });
// The windows of other test files would take the keyboard on a shared display.
if (!skip) Object.assign(process.env, (await startVirtualDisplay()).env);
const w = world({ driven: true });
const record = (name: string, html: string) => startRecording(w.rig, name, w.site.page(html));
const run = (name: string, values: object = {}) => w.agent.ok('recipe_run', { name, arguments: values });

/** An address that takes posts, and what it has got since it was last asked. */
function inbox(answer = '<p role=status>Saved it.</p>') {
  const bodies: string[] = [];
  const url = w.site.route(async (request, response) => {
    if (request.method === 'POST') bodies.push(decodeURIComponent((await text(request)).replaceAll('+', ' ')));
    response.writeHead(200, { 'content-type': 'text/html' }).end(answer);
  });
  return { url, take: () => bodies.splice(0), next: () => eventually(() => bodies.shift()) };
}

afterEach(() => discardRecording(w.rig));

test('a form is recorded as what was meant, with the expectations that recipe_save gives it', async () => {
  const posts = inbox();
  const url = w.site.page(`<h1>Order</h1><form method=post action=${posts.url}>
    <label>Item <input name=item required></label><label>Count <input name=count type=number value=1></label>
    <label>Due <input name=due type=date></label>
    <label>Size <select name=size><option>Small<option>Medium<option>Large</select></label>
    <label><input type=checkbox name=gift> Gift</label>
    <label><input type=radio name=by value=post> Post</label><label><input type=radio name=by value=van> Van</label>
    <label>Note <textarea name=note>Dear all,</textarea></label><button>Send</button></form>`);
  const { page, pane, shows, vary, save, button } = await startRecording(w.rig, 'order', url);
  await page.getByText('Send').click();
  await pane.getByText('The browser did not send the form').waitFor();
  await page.getByLabel('Item').click();
  await page.keyboard.type('Tee');
  await page.keyboard.press('Tab');
  await page.keyboard.type('12');
  await page.keyboard.press('Tab');
  await page.keyboard.type('03042031');
  await page.getByLabel('Item').dblclick();
  await page.keyboard.type('Tea');
  await page.getByLabel('Size').press('ArrowDown');
  await page.keyboard.press('ArrowDown');
  await page.getByText('Gift').click();
  await page.getByLabel('Post').click();
  await pane.getByRole('listitem').filter({ hasText: 'Post' }).getByRole('button').click();
  await button('Undo').waitFor();
  await page.getByLabel('Van').click();
  await page.getByLabel('Note').press('End');
  await page.keyboard.type('\nthanks');
  await page.getByText('Send').click();
  assert.equal(
    await posts.next(),
    'item=Tea&count=12&due=2031-03-04&size=Large&gift=on&by=van&note=Dear all,\r\nthanks',
  );
  await shows(
    'Type “12” into the field “Count”',
    'Type “2031-03-04” into the field “Due”',
    'Type “Tea” into the field “Item”',
    'Choose “Large” in the list “Size”',
    'Tick the checkbox “Gift”',
    'Click the option “Van”',
    'Add “thanks” to the field “Note”',
    'Click the button “Send”',
  );
  await assertAccessible(pane);
  await vary({ Tea: 'item', 12: 'count', Large: 'size', yes: 'gift', Van: 'by' });
  await assertAccessible(pane);
  const recorded = await save();
  await run('order', { item: 'Chai', count: '3', size: 'Small', gift: 'no', by: 'Post' });
  assert.deepEqual(posts.take(), ['item=Chai&count=3&due=2031-03-04&size=Small&by=post&note=Dear all,\r\nthanks']);

  await w.agent.ok('web_navigate', { url });
  await w.agent.ok('web_type', { selector: '[name=item]', text: 'Tea' });
  await w.agent.ok('web_click', { selector: 'text=Send' });
  await w.agent.ok('recipe_save', { name: 'by app', description: '' });
  const { path } = await w.rig.command('recipes.get', { session: 'default', name: 'by app' });
  const { default: taught } = await import(path, { with: { type: 'json' } });
  // Only the recorded one has a parameter for its page to show.
  delete recorded.steps.at(-1).expect.shows;
  assert.deepEqual(recorded.steps.at(-1), taught.steps.at(-1));
  assert.deepEqual(taught.steps.at(-1).expect.says, ['Saved it.']);
});

test('a row’s button in another site’s frame, its confirm dialog, and what is read', async () => {
  const posts = inbox();
  const row = (name: string, owes: number) =>
    `<tr><td>${name}<td>${owes}<td><button onclick="remind('${name}')">Remind</button>`;
  const frame = w.site
    .page(`<table><tr><th>Name<th>Owes<th></tr>${row('Ann', 10)}${row('Bob', 20)}${row('Cy', 30)}</table>
    <p role=status></p><script>async function remind(name) {
      if (!confirm('Remind ' + name + '?')) return;
      await fetch('${w.site.elsewhere(posts.url)}', { method: 'POST', body: name });
      document.querySelector('p').textContent = 'Reminder sent to ' + name;
    }</script>`);
  const { page, pane, button, shows, vary, save } = await record(
    'remind',
    `<h1>Debts</h1><iframe width=600 height=300 src=${w.site.elsewhere(frame)}></iframe>`,
  );
  const bob = page.frameLocator('iframe').getByRole('row', { name: 'Bob' });
  await button('Read a Value…').click();
  await button('Owes: 20').waitFor();
  await assertAccessible(pane);
  await bob.getByText('20').click();
  await button('Finish…').waitFor();
  const clicked = bob.getByRole('button').click();
  await button('OK').click();
  await clicked;
  assert.equal(await posts.next(), 'Bob');
  await button('Read a Table…').click();
  await button('Name, Owes').press('Enter');
  await vary({ Bob: 'name' });
  await shows(
    'Read the value “Owes: 20” for name',
    'Click the button “Remind” in the row with name',
    'Accept the page’s question',
    'Read the table “Name, Owes”',
  );
  assert.deepEqual((await save()).steps[3].expect.says, ['Reminder sent to …']);
  const { results } = await run('remind', { name: 'Cy' });
  assert.deepEqual(posts.take(), ['Cy']);
  assert.deepEqual(
    results[0].rows.map(({ Owes }) => Owes),
    ['30', '10', '20', '30'],
  );
});

test('a custom dropdown becomes a choice, a menu that opens under the pointer is pointed at, and Enter sends', async () => {
  const posts = inbox();
  const form = w.site.page(`<form method=post action=${posts.url}><input type=hidden name=land>
    <div role=combobox aria-label=Country aria-expanded=false aria-controls=list tabindex=0 id=box>Choose</div>
    <div id=list role=listbox hidden>${['Chad', 'Peru', 'Togo'].map((each) => `<div role=option>${each}</div>`).join('')}</div>
    <input name=city aria-label=City></form><script>
    box.onclick = () => (box.ariaExpanded = !(list.hidden = !list.hidden));
    list.onclick = ({ target }) => { box.textContent = document.forms[0].land.value = target.textContent; box.click() }
    </script>`);
  const { page, shows, vary, save } = await record(
    'move',
    `<span id=menu style="position:relative"><button>Address</button></span><script>
    menu.onmouseenter = () => menu.insertAdjacentHTML('beforeend', '<p style="position:absolute;margin:0"><a href=${form}>Change</a></p>');
    menu.onmouseleave = () => menu.lastChild.remove();</script>`,
  );
  await page.getByText('Address').hover();
  await page.getByText('Change').click();
  await page.getByRole('combobox').click();
  await page.getByText('Peru').click();
  await page.getByLabel('City').click();
  await page.keyboard.type('Lima\n');
  assert.equal(await posts.next(), 'land=Peru&city=Lima');
  await vary({ Peru: 'country', Lima: 'city' });
  await shows(
    'Point at the button “Address”',
    'Click the link “Change”',
    'Choose country in the list “Country”',
    'Type city into the field “City”, and press Enter',
  );
  await save();
  await run('move', { country: 'Togo', city: 'Lomé' });
  assert.deepEqual(posts.take(), ['land=Togo&city=Lomé']);
});

test('a list that the page draws for a select is opened first, and nothing is held for a question', async (t) => {
  await w.rig.set('confirm_changes', true);
  t.after(() => w.rig.set('confirm_changes', false));
  const posts = inbox();
  const { page, shows, vary, save } = await record(
    'rank',
    `<form method=post action=${posts.url}><select name=rank id=rank aria-label=Rank><option>Low<option>Mid<option>High</select>
    <button>Save</button></form><p id=drawn hidden style="position:absolute"><a href=#>Mid</a> <a href=#>High</a></p><script>
    rank.onmousedown = () => (drawn.hidden = false);
    drawn.onclick = ({ target }) => !(rank.value = target.text, drawn.hidden = true)</script>`,
  );
  await page.getByLabel('Rank').click();
  await page.getByRole('link', { name: 'High' }).click();
  await page.getByText('Save').click();
  assert.equal(await posts.next(), 'rank=High');
  await shows('Click the list “Rank”', 'Click the link “High”', 'Click the button “Save”');
  await vary({ High: 'rank' });
  await save();
  await w.rig.set('confirm_changes', false);
  await run('rank', { rank: 'Mid' });
  assert.deepEqual(posts.take(), ['rank=Mid']);
});

test('tags, a number inside a text, the day of the run, and an Enter that sends a message', async () => {
  const posts = inbox();
  const { page, pane, vary, shows, save } = await record(
    'chat',
    `<div><span id=tags></span><input id=tag aria-label=Tags></div><textarea id=say aria-label=Message></textarea><script>
    tag.onkeydown = (event) => { if (event.key !== ',') return; event.preventDefault(); tags.append(tag.value + ' '); tag.value = '' };
    say.onkeydown = (event) => { if (event.key !== 'Enter' || event.shiftKey) return; event.preventDefault();
      fetch('${posts.url}', { method: 'POST', body: tags.textContent + say.value }); say.value = '' }</script>`,
  );
  const today = new Date().toLocaleDateString('sv');
  await page.getByLabel('Tags').pressSequentially('due,late,');
  await page.getByLabel('Message').pressSequentially('Bill 1038.');
  await page.keyboard.press('Shift+Enter');
  await page.keyboard.type(`On ${today}\n`);
  assert.equal(await posts.next(), `due late Bill 1038.\nOn ${today}`);
  await vary({ 1038: 'bill' });
  await pane.getByLabel('Use the day of each run').check();
  await shows(
    'Type “due” into the field “Tags”',
    'Press , in the field “Tags”',
    'Type “late” into the field “Tags”',
    'Press , in the field “Tags”',
    'Type “Bill bill. On today” into the field “Message”',
    'Press Enter in the field “Message”',
  );
  assert.equal((await save()).steps[5].arguments.text, 'Bill {{bill}}.\nOn {{today:yyyy-MM-dd}}');
  await run('chat', { bill: '7' });
  assert.deepEqual(posts.take(), [`due late Bill 7.\nOn ${today}`]);
});

test('a sign-in at another site is left out with all its pages, and a list is read on every page', async () => {
  const list = w.site.route((request, response) => {
    const number = Number(/page=(\d)/.exec(request.url!)?.[1] ?? 1);
    const next = number < 3 ? `<a href="?page=${number + 1}">Next</a>` : '';
    response.setHeader('content-type', 'text/html');
    response.end(`<table><tr><th>Bill<th>Sum<tr><td>B${number}<td>5</table>${next}`);
  });
  const stay = w.site.page(`<p>Remember this computer?</p><a href=${list}>Yes</a>`);
  const form = w.site.page(`<h1>Sign in</h1><form method=post action=${w.site.elsewhere(stay)}>
    <input aria-label=User><input type=password aria-label=Password><button>Sign in</button></form>`);
  const { page, button, shows, vary, save } = await record('bills', `<a href=${w.site.elsewhere(form)}>Bills</a>`);
  await page.getByText('Bills').click();
  await page.getByLabel('User').pressSequentially('ann');
  await page.getByLabel('Password').pressSequentially('tr0ub4dor&3\n');
  await page.getByText('Yes').click();
  for (const bill of ['B1', 'B2']) {
    await page.getByText(bill).waitFor();
    await button('Read a Table…').click();
    await button('Bill, Sum').click();
    await button('Finish…').waitFor();
    if (bill === 'B1') await page.getByText('Next').click();
  }
  await shows(`Open ${list}`, 'Read the table “Bill, Sum”', 'Click the link “Next”', 'Read the table “Bill, Sum”');
  await vary({});
  await save();
  assert.deepEqual(
    (await run('bills')).results[0].rows.map(({ Bill }) => Bill),
    ['B1', 'B2', 'B3'],
  );
});

test('a job goes on in a new tab and comes back, for every item of a quick list', async () => {
  const posts = inbox();
  const popup = w.site.page(
    `<form method=post action=${posts.url}><input name=tag aria-label=Tag><button>Add</button></form>`,
  );
  const { page, button, vary, shows, save } = await record(
    'tag',
    `<a href=${popup} target=_blank>New tag</a><form method=post action=${posts.url}><button name=done value=1>Publish</button></form>`,
  );
  await page.getByText('New tag').click();
  const opened = await windowAt(w.rig, popup);
  await opened.getByLabel('Tag').pressSequentially('red');
  await opened.getByText('Add').click();
  await opened.getByText('Saved it').waitFor();
  await button('Close Tab').click();
  await button('Close Tab').waitFor({ state: 'detached' });
  await page.getByText('Publish').click();
  await vary({ red: 'tag' });
  await shows(
    'Click the link “New tag”',
    'Type tag into the field “Tag”, in the new tab',
    'Click the button “Add”, in the new tab',
    'Click the button “Publish”',
  );
  await save();
  assert.deepEqual(posts.take(), ['tag=red', 'done=1']);
  const tags = 'a b c d e f g'.split(' ');
  await w.agent.ok('recipe_run', { name: 'tag', each: tags.map((tag) => ({ tag })) });
  assert.deepEqual(
    posts.take(),
    tags.flatMap((tag) => [`tag=${tag}`, 'done=1']),
  );
  assert.equal((await w.agent.ok('web_tabs')).tabs.length, 2);
});

test('what cannot be repeated is said at once, and keeps the recipe from being saved', async () => {
  const { page, pane, button, shows, saved, end } = await record(
    'gaps',
    `<canvas width=100 height=50></canvas><p draggable=true>Card</p><p>Done column</p>
    <div><button></button><button></button></div>`,
  );
  await page.locator('canvas').click();
  await pane.getByText('cannot find a point in a drawing').waitFor();
  await page.getByText('Card').dragTo(page.getByText('Done column'));
  await pane.getByText('cannot record a drag').waitFor();
  await page.getByRole('button').last().click();
  await pane.getByText('No words on the page tell this').waitFor();
  await page.mouse.click(600, 600);
  await pane.getByText('A click on empty space is no step').waitFor();
  await shows('Click in a drawing', 'Drag', 'Click the button');
  await button('Finish…').click();
  await button('Save Recipe').click();
  await pane.getByText('Step 2 cannot be repeated').waitFor();
  await button('Cancel').click();
  await end('Discard');
  await assert.rejects(saved, { code: 'cancelled_by_person' });
  await assert.rejects(w.rig.command('recipes.get', { session: 'default', name: 'gaps' }), { code: 'not_found' });
});

test('a page makes no step by itself, and an AI app is kept out meanwhile', async () => {
  const { page, shows } = await record(
    'own',
    `<button id=go>Go</button><label id=label><input type=checkbox id=box> Box</label><input id=field aria-label=Field>
    <select id=list><option>a<option>b</select><button id=last>Last</button><script>
    go.onclick = () => {
      go.onclick = null;
      for (const each of [label, box, last]) each.click();
      last.dispatchEvent(new PointerEvent('pointerdown', { bubbles: true }));
      field.focus();
      field.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true }));
      document.execCommand('insertText', false, 'by the page');
      list.value = 'b';
      list.dispatchEvent(new Event('input', { bubbles: true }));
      document.title = [typeof perchRecorded, typeof recorder, typeof perch];
    }</script>`,
  );
  await page.getByText('Go').click();
  assert.equal(await page.title(), 'undefined,undefined,undefined');
  await w.agent.fails('person_has_control', 'web_read');
  await page.getByText('Last').click();
  await shows('Click the button “Go”', 'Click the button “Last”');
});

test('a secret that the job types becomes a parameter, and is nowhere in the pane or the file', async () => {
  const posts = inbox();
  const { page, pane, vary, save } = await record(
    'account',
    `<form method=post action=${posts.url}><label>User <input name=user></label>
    <label>Password <input name=word type=password autocomplete=new-password></label><button>Create</button></form>`,
  );
  await page.getByLabel('User').pressSequentially('ann');
  await page.getByLabel('Password').pressSequentially('tr0ub4dor&3\n');
  await posts.next();
  await vary({ ann: 'user' });
  assert.doesNotMatch(await pane.content(), /tr0ub/);
  const recipe = await save();
  assert.doesNotMatch(JSON.stringify(recipe), /tr0ub/);
  assert.deepEqual(recipe.parameters, { user: {}, password: { secret: true } });
  await run('account', { user: 'bob', password: 'other one' });
  assert.deepEqual(posts.take(), ['user=bob&word=other one']);
});

test('steps outlast a page that is handed back, and a recipe is replaced only after a question', async () => {
  const posts = inbox();
  const html = `<form method=post action=${posts.url}><button name=a value=1>Ping</button></form>`;
  const first = await record('ping', html);
  await first.vary({});
  await first.save();
  const { page, pane, button, end } = await record('PING', html);
  await page.getByText('Ping').click();
  await page.getByText('Saved it').waitFor();
  const panel = await openPanel(w.rig);
  await panel.button('Hand Back').click();
  await pane.getByText('The page has been closed').waitFor();
  await button('Save Recipe').click();
  await end('Replace');
  await run('ping');
  assert.deepEqual(posts.take(), ['a=1', 'a=1']);
});

test('from the panel, by the display’s keyboard alone, with an upload', { skip }, async () => {
  const posts = inbox();
  const folder = join(w.rig.home.root, 'bills');
  mkdirSync(folder);
  for (const name of ['one', 'two']) writeFileSync(join(folder, `${name}.txt`), `bill ${name}`);
  const url = w.site.page(`<button autofocus>Attach</button><script>document.querySelector('button').onclick = () => {
    const input = Object.assign(document.createElement('input'), { type: 'file' });
    input.onchange = () => fetch('${posts.url}', { method: 'POST', body: input.files[0] });
    input.click() }</script>`);
  const panel = await openPanel(w.rig);
  await panel.show('Recipes');
  await panel.button('Record a Recipe…').press('Enter');
  await panel.page.keyboard.type(`${url}\n`);
  const { pane, page, shows, button } = await atRecorder(w.rig, url);
  const tabTo = async (target: ReturnType<typeof button>) => {
    const focus = () => pane.evaluate(() => [...document.querySelectorAll('*')].indexOf(document.activeElement!));
    while (!(await target.evaluate((element) => element === document.activeElement))) {
      const before = await focus();
      await xdotool('key', 'Tab');
      await eventually(async () => (await focus()) !== before);
    }
  };
  await page.locator('button:focus').waitFor();
  await focusWindow('Perch: recording');
  await xdotool('key', 'space');
  await chooseFile(join(folder, 'one.txt'));
  assert.equal(await posts.next(), 'bill one');
  await shows(`Give “${join(folder, 'one.txt')}” to the button “Attach”`);

  await focusWindow('Perch: recording');
  await xdotool('key', 'F6');
  const saved = pane.waitForEvent('close');
  for (const target of [button('Allow Folder'), button('Finish…'), pane.getByRole('checkbox').last()]) {
    await tabTo(target);
    await xdotool('key', 'space');
  }
  await tabTo(pane.getByLabel('Recipe’s name'));
  await xdotool('type', 'attach\n');
  await saved;
  await panel.page.getByText('“attach” is saved').waitFor();
  await run('attach', { file: join(folder, 'two.txt') });
  assert.deepEqual(posts.take(), ['bill two']);
});
