/** An item's status follows from what the site did, even where the page's words mislead. */
import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { statusesOf } from '../support/payments.ts';
import { click, go, SAVED, teaching, type } from '../support/teaching.ts';
import { world } from '../support/world.ts';

const w = world();
const { app, teach } = teaching(w);

test('a list that counts its rows anew confirms nothing that the site refused', async () => {
  let total = 1080;
  const counter = () => `<p role=status>Messages 1 to 20 of ${(++total).toLocaleString('en')}</p>`;
  const form = '<form method=post><input name=to aria-label=To></form>';
  const [refusal, answers] = ['<p class=error>Invalid address</p>', { ann: SAVED, cy: SAVED }];
  const { url } = app((_, body) => {
    const to = body?.get('to');
    return to ? counter() + (answers[to] ?? (to === 'bad' ? refusal : '')) : form;
  });
  const { run, edit, file } = await teach([go(url), type('input', 'ann', true)], { to: 'ann' });
  assert.deepEqual(JSON.parse(await file()).steps[1].expect.says, ['Saved']);
  // An earlier release saved both messages.
  await edit((recipe) => recipe.steps[1].expect.says.unshift('Messages 1 to 20 of 1,081'));
  const answer = await run({ to: 'bad' }, { to: 'cy' }, { to: 'lost' });
  assert.deepEqual(statusesOf(answer), ['refused', 'done', 'in_doubt']);
  assert.equal(answer.items[1].says, 'Saved');
});

test('a list that is the only sign of success may run empty, and does not outweigh an error', async () => {
  let left = 3;
  const { url } = app((_, body) => {
    if (!body) return '<form method=post><input name=id aria-label=Delete></form>';
    const isLocked = body.get('id') === 'locked';
    if (!isLocked) left--;
    return `<p role=status>Showing ${left && 1} to ${left} of ${left} entries</p>${isLocked ? '<p class=error>Locked</p>' : ''}`;
  });
  const { run } = await teach([go(url), type('input', 'first', true)], { id: 'first' });
  const answer = await run({ id: 'locked' }, { id: 'second' }, { id: 'third' });
  assert.deepEqual([statusesOf(answer), left], [['in_doubt', 'done', 'done'], 0]);
});

test('words that a field lacks are not reported as a missing field', async () => {
  const { url, got } = app((query, body) =>
    body
      ? SAVED
      : `<form method=post><textarea name=text aria-label=Text>${query.get('page') === 'intro' ? 'old words' : 'other'}</textarea><button>Save</button></form>`,
  );
  const replace: [string, object] = ['web_type', { selector: 'textarea', find: 'old', text: 'new' }];
  const { run } = await teach([go(`${url}?page=intro`), replace, click('button')], { page: 'intro' });
  const { items } = await run({ page: 'outro' });
  assert.match(items[0].says, /^The .*Text.* does not hold the text to find/);
  assert.deepEqual([items[0].status, got.length], ['failed', 1]);
});

test('a complaint is no refusal if the site marks it as a notice, or closes its form as usual', async () => {
  const EXISTS = 'A contact with this address already exists.';
  const answers = {
    first: { html: SAVED, closes: true },
    notice: { html: `<p role=alert class="alert-info">${EXISTS}</p>` },
    closed: { html: `<p role=alert>${EXISTS}</p>`, closes: true },
    open: { html: `<p role=alert>${EXISTS}</p>` },
    error: { html: `<p class=error>${EXISTS}</p>`, closes: true },
  };
  const { url, got } = app((_, body) =>
    body
      ? JSON.stringify(answers[body.get('name')!])
      : `<form id=f><input name=name aria-label=Name><button>Save</button></form><div id=out></div><script>
        f.onsubmit = async (event) => {
          event.preventDefault();
          if (f.elements.name.value == 'asks') return (out.innerHTML = '<dialog open><h2>Wait</h2><p>The title is empty<p>Give one?<p><button>Yes</button><p><button>No</button></dialog>');
          const { html, closes } = await (await fetch('', { method: 'POST', body: new URLSearchParams(new FormData(f)) })).json();
          [out.innerHTML, f.hidden] = [html, closes];
        }</script>`,
  );
  const { run } = await teach([go(url), type('input', 'first'), click('button')], { name: 'first' });
  const answer = await run(...['notice', 'closed', 'open', 'error', 'asks'].map((name) => ({ name })));
  assert.deepEqual([statusesOf(answer), got.length], [['in_doubt', 'in_doubt', 'refused', 'refused', 'failed'], 5]);
  assert.match(answer.items[4].says, /The title is empty/);
});

test('rows that name no option do not keep a list from its later rows', async () => {
  const form =
    '<form method=post><select name=size aria-label=Size><option><option>Small<option>Large</select><button>Save</button></form>';
  const { url, got } = app((_, body) => (body ? SAVED : form));
  const choose: [string, object] = ['web_select', { selector: 'select', values: ['Small'] }];
  const { run } = await teach([go(url), choose, click('button')], { size: 'Small' });
  const answer = await run(...['Huge', 'Tiny', 'Vast', 'Large'].map((size) => ({ size })));
  assert.deepEqual(
    [statusesOf(answer), got],
    [
      ['failed', 'failed', 'failed', 'done'],
      ['size=Small', 'size=Large'],
    ],
  );
});

test('a result with three numbers is not taken for a list’s position when its count is 0', async () => {
  const { url } = app((_, body) =>
    body
      ? `<p role=status>Imported ${body.get('file') === 'stale' ? 0 : 3} of 3 in 5 seconds</p>`
      : '<form method=post><input name=file aria-label=File></form>',
  );
  const { run } = await teach([go(url), type('input', 'first', true)], { file: 'first' });
  assert.deepEqual(statusesOf(await run({ file: 'stale' }, { file: 'fresh' })), ['refused', 'done']);
});

/** A form that is sent by script. `then` is the script that each answer runs, with `say` and `leave` to call. */
function scriptedForm(then: Record<string, string>) {
  return app((query, body) => {
    if (body) return then[body.get('name')!];
    if (query.has('list'))
      return `<h1>Contacts</h1>${query.get('list') ? `<p class=error>${query.get('list')}</p>` : ''}`;
    return `<form id=f><input name=name aria-label=Name><button>Save</button></form><p id=out role=status></p><script>
      const say = (words) => (out.textContent = words);
      const leave = (error = '') => (location = '?list=' + error);
      f.onsubmit = async (event) => {
        event.preventDefault();
        say('Saving…');
        eval(await (await fetch('', { method: 'POST', body: new URLSearchParams(new FormData(f)) })).text());
      }</script>`;
  });
}

test('what a page says just before it moves on confirms the item, or puts it in doubt', async () => {
  const { url } = scriptedForm({
    first: 'say("Contact saved"), setTimeout(leave, 300)',
    prompt: 'say("Contact saved"), leave()',
    error: 'say("The contact could not be stored"), setTimeout(leave, 300)',
    silent: 'leave()',
    both: 'say("Contact saved"), leave("The address is invalid")',
  });
  const { run, file } = await teach([go(url), type('input', 'first'), click('button')], { name: 'first' });
  assert.deepEqual(JSON.parse(await file()).steps[2].expect.says, ['Contact saved']);
  const answer = await run(...['error', 'prompt', 'both', 'first', 'silent'].map((name) => ({ name })));
  assert.deepEqual(statusesOf(answer), ['in_doubt', 'done', 'in_doubt', 'done', 'in_doubt']);
  assert.match(answer.items[0].says, /could not be stored/);
  assert.equal(answer.items[1].says, 'Contact saved');

  for (const [tool, input] of [go(url), type('input', 'error')]) await w.agent.ok(tool, input);
  assert.match((await w.agent.ok(...click('button'))).changes, /^~ The contact could not be stored\n\+ # Contacts/);
});

test('an error that has gone again leaves a doubt, unless a confirmation took its place', async () => {
  const brief = (words: string, next = '') => `say("${words}"), setTimeout(say, 900, "${next}")`;
  const { url } = scriptedForm({
    quiet: 'say("")',
    error: brief('The name is invalid'),
    loud: 'say("Contact saved")',
    retried: brief('Saving failed', 'Contact saved'),
    undone: brief('Contact saved', 'The name is invalid'),
  });
  const quiet = await teach([go(url), type('input', 'quiet'), click('button')], { name: 'quiet' });
  assert.deepEqual(statusesOf(await quiet.run({ name: 'error' }, { name: 'quiet' })), ['in_doubt', 'done']);
  const loud = await teach([go(url), type('input', 'loud'), click('button')], { name: 'loud' });
  assert.deepEqual(statusesOf(await loud.run({ name: 'retried' }, { name: 'undone' })), ['done', 'refused']);
});

test('a record that is not on a list’s first page is said to be on a later one, if there is one', async () => {
  let pager = '<a href="?page=2">Next ›</a>';
  const { url } = app((_, body) =>
    body ? SAVED : `<form method=post><button name=who value=Ann>Ann</button></form>${pager}`,
  );
  const { run } = await teach([go(url), click('button')], { who: 'Ann' });
  const [paged] = (await run({ who: 'Zoe' })).items;
  pager = '<a href="?page=2" title="Show next page" style="display:block;height:1em"></a>';
  assert.equal((await run({ who: 'Zoe' })).items[0].says, paged.says);
  pager = '<a href="?page=2" class=disabled>Next ›</a>';
  const [last] = (await run({ who: 'Zoe' })).items;
  assert.deepEqual([paged.status, last.status], ['not_found', 'not_found']);
  assert.match(paged.says, /later page/);
  assert.doesNotMatch(last.says, /later page/);
});

test('a step whose writes were taken in part is in doubt, not refused', async () => {
  const made: string[] = [];
  const api = w.site.route(async (request, response) => {
    const { tag } = (await json(request)) as { tag: string };
    if (made.includes(tag)) response.statusCode = 400;
    else made.push(tag);
    response.end();
  });
  // One request for each tag. Only the last tag is sent as it was typed.
  const { url } = app(
    () => `<form id=f><input name=tags aria-label=Tags></form><script>
      f.onsubmit = async (event) => {
        event.preventDefault();
        for (const tag of [...f.tags.value.split(' ').slice(1), f.tags.value])
          await fetch('${api}', { method: 'POST', body: JSON.stringify({ tag }) });
      }</script>`,
  );
  const { run } = await teach([go(url), type('input', 'first', true)], { tags: 'first' });
  made.push('red blue');
  assert.deepEqual(statusesOf(await run({ tags: 'red blue' }, { tags: 'first' })), ['in_doubt', 'refused']);
  assert.ok(made.includes('blue'));
});

test('an error after a link that acts leaves a doubt', async () => {
  const { url } = app((query) => {
    if (query.has('bin')) return query.get('bin') === 'Bo' ? '<p class=error>Bo is locked</p>' : '<h1>People</h1>';
    return ['Al', 'Bo', 'Cy'].map((name) => `<p><a href="?bin=${name}">${name}</a>`).join('');
  });
  const { run } = await teach([go(url), click('text=Al')], { who: 'Al' });
  const answer = await run({ who: 'Bo' }, { who: 'Cy' });
  assert.deepEqual(statusesOf(answer), ['in_doubt', 'done']);
  assert.match(answer.items[0].says, /Bo is locked/);
});

test('a page that changes a record as it loads leaves its item in doubt if a later step fails', async () => {
  for (const ids of [
    ['1', '2'],
    ['Al', 'Bo'],
  ]) {
    const jobs: string[] = [];
    const start = (id: string) => w.site.route((_, response) => response.end(String(jobs.push(id))), `/jobs/${id}`);
    const urls = { Al: start(ids[0]), Bo: start(ids[1]) };
    const { url } = app((query) => {
      const who = query.get('who');
      if (!who) return '<p><a href="?who=Al">Al</a><p><a href="?who=Bo">Bo</a>';
      return `<script>fetch('${urls[who]}', { method: 'POST' })</script><p>Under way${who === 'Al' ? '<p><button>Close</button>' : ''}`;
    });
    const { run } = await teach([go(url), click('text=Al'), click('button')], { who: 'Al' });
    assert.deepEqual([statusesOf(await run({ who: 'Bo' })), jobs], [['in_doubt'], ids]);
  }
});
