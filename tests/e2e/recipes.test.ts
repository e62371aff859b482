import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { customers, teachNote } from '../support/customers.ts';
import { eventually, Rig } from '../support/rig.ts';
import { filesHolding } from '../support/stored-text.ts';
import { refOf, world } from '../support/world.ts';

const w = world();
const notesFor = (...names: string[]) => names.map((customer) => ({ customer, note: `for ${customer}` }));
const savedOf = (shop) => shop.saved.map(([name]) => name);
const pathOf = async (name: string) => (await w.rig.command('recipes.get', { session: 'default', name })).path;

async function taught(name: string, names = ['Ann', 'Anna', 'Bob', 'Cy']) {
  const shop = customers(w.site, names);
  return { shop, saved: await teachNote(w.agent, shop, name) };
}

test('a target that is missing, doubled or renamed stops the run before its input', async () => {
  const { shop } = await taught('changed');
  const run = (...names: string[]) =>
    w.agent.fails('recipe_changed', 'recipe_run', { name: 'changed', each: notesFor(...names) });
  // Ann is now only a part of Anna, and the manager of all.
  shop.names = ['Bob', 'Anna'];
  const missing = await run('Bob', 'Ann', 'Anna');
  assert.deepEqual([missing.completed, missing.item, missing.step, missing.next_item], [1, 2, 2, 2]);
  assert.match(missing.candidates[0].text, /Anna/);
  shop.names = ['Cy', 'Cy'];
  assert.equal((await run('Cy')).candidates.length, 2);
  shop.names = ['Dee'];
  shop.saveLabel = 'Save and delete';
  const renamed = await run('Dee');
  assert.deepEqual([renamed.step, savedOf(shop)], [5, ['Bob']]);
  await w.agent.ok('web_click', { selector: renamed.candidates[0].ref });
  assert.deepEqual(savedOf(shop), ['Bob', 'Dee']);
});

test('a form that is refused, or a sign-in wall, stops the run, and the mended list does no item twice', async () => {
  const { shop } = await taught('refused');
  const run = (error: string, note: string) =>
    w.agent.fails(error, 'recipe_run', {
      name: 'refused',
      each: [...notesFor('Bob'), { customer: 'Cy', note }, ...notesFor('Anna')],
    });
  shop.vet = (note) => ({ classed: '<p class=errorlist>Too rude</p>', plain: '<p>Hm.</p>' })[note];
  assert.match((await run('form_refused', 'classed')).message, /Item 2 .*Too rude.*Item 1 is done/);
  const empty = await run('form_refused', '');
  assert.equal(empty.next_item, 2);
  assert.match(empty.items[1].says, /"Note".*invalid/);
  assert.equal((await run('item_in_doubt', 'plain')).next_item, 2);
  shop.signedOut = true;
  await run('login_required', 'fine');
  shop.signedOut = false;
  const { completed, notes } = await w.agent.ok('recipe_run', { name: 'refused', each: notesFor('Bob', 'Cy', 'Anna') });
  assert.deepEqual([completed, savedOf(shop)], [2, ['Bob', 'Cy', 'Anna']]);
  assert.match(notes.join(), /Item 1 is done.*earlier run/);
});

test('a sign-in form or a demand to sign in, at the very address of a step, is told as one', async () => {
  for (const [name, error, html] of [
    [
      'form',
      'login_required',
      '<h1>Sign in</h1><form><input name=user><input type=password><button>Sign in</button></form>',
    ],
    ['demand', 'login_required', '<h1>Login required</h1><p>Please <a href=/in>log in</a> to view other pages.'],
    ['article', 'recipe_changed', '<h1>Why is login required?</h1><p>It keeps bots out. <a href=/in>Log in</a>'],
  ]) {
    const steps = [
      { tool: 'web_navigate', arguments: { url: w.site.page(html) } },
      { tool: 'web_click', arguments: { selector: 'text=Export' } },
    ];
    await w.open('<p>Page');
    await w.agent.ok('recipe_save', { name, description: '', steps });
    const { message } = await w.agent.fails(error, 'recipe_run', { name });
    assert.equal(message.includes('web_login'), error === 'login_required');
  }
});

test('a page that saves by script is held to its request, its message and its dialog', async () => {
  const api = w.site.route((request, response) => {
    const word = request.url!.split('=')[1];
    setTimeout(
      () => response.writeHead(word === 'status' ? 422 : 200).end(word === 'quiet' ? 'Hm' : 'Stored'),
      word === 'slow' ? 3300 : 0,
    );
  });
  const url = w.site
    .page(`<input id=f aria-label=Word><p id=p role=status></p><button onclick="send()">Send</button><script>
    async function send() {
      if (f.value === 'alert') return alert('That is not allowed');
      if (f.value === 'ask') return confirm('Really?');
      if (f.value !== 'idle') p.textContent = await (await fetch('${api}?w=' + f.value, { method: 'POST' })).text();
    }</script>`);
  await w.agent.ok('web_navigate', { url });
  await w.agent.ok('web_batch', {
    steps: [
      { tool: 'web_type', arguments: { selector: '#f', text: 'hello' } },
      { tool: 'web_click', arguments: { selector: 'text=Send' } },
    ],
  });
  await w.agent.ok('recipe_save', { name: 'script', description: '', parameters: { word: 'hello' } });
  const input = (word: string) => ({ name: 'script', arguments: { word } });
  assert.equal((await w.agent.ok('recipe_run', input('slow'))).results[0].line, 'slow: Stored');
  for (const [word, error, status] of [
    ['status', 'form_refused', 'refused'],
    ['quiet', 'item_in_doubt', 'in_doubt'],
    ['alert', 'form_refused', 'refused'],
    ['idle', 'form_refused', 'failed'],
  ])
    assert.equal((await w.agent.fails(error, 'recipe_run', input(word))).items[0].status, status, word);
  await w.agent.fails('recipe_changed', 'recipe_run', input('ask'));
  await w.agent.ok('web_dialog', { accept: false });
});

test('rows, cards, sections and frames are found again by their words, and never by a neighbour', async () => {
  const hit = (name: string) => `onclick="fetch('/hit?${name}')"`;
  const layouts: Record<string, (name: string, hasButton: boolean) => string> = {
    item: (name, has) => `<li>${name} — since 2020 ${has ? `<button ${hit(name)}>Go</button>` : ''}</li>`,
    card: (name, has) =>
      `<div><div><h3>${name}</h3><p>Active</p></div><div>${has ? `<span ${hit(name)}>Go</span>` : ''}</div></div>`,
    label: (name, has) => `<p>${has ? `<button aria-label="Go to ${name}" ${hit(name)}>Go</button>` : name}</p>`,
    whole: (name, has) =>
      has ? `<a href="#" ${hit(name)}><div>${name}</div><div>Go ${name.length}</div></a>` : `<p>${name}</p>`,
    section: (name, has) =>
      `<fieldset><legend>${name}</legend>${has ? `<button ${hit(name)}>Go</button>` : ''}</fieldset>`,
  };
  for (const [kind, layout] of Object.entries(layouts)) {
    let body = layout('Ann', true) + (kind === 'item' ? '' : layout('Anna', true));
    const inner = w.site.route((_request, response) => response.setHeader('content-type', 'text/html').end(body));
    await w.agent.ok('web_navigate', {
      url:
        kind === 'section'
          ? w.site.page(`<button>Go</button><iframe src="${w.site.elsewhere(inner)}"></iframe>`)
          : inner,
    });
    await w.agent.ok('web_click', {
      selector: kind === 'label' ? 'p:first-child button' : refOf(await w.agent.read(), 'Ann'),
    });
    const { text } = await w.agent.ok('recipe_save', { name: kind, description: kind, parameters: { who: 'Ann' } });
    body = layout('Bo', false) + layout('Bob', true);
    const before = w.site.requests.length;
    const { completed } = await w.agent.fails('recipe_changed', 'recipe_run', {
      name: kind,
      each: [{ who: 'bob ' }, { who: 'Bo' }],
    });
    const hits = w.site.requests.slice(before).filter(({ url }) => url.startsWith('/hit'));
    assert.deepEqual([completed, hits.map(({ url }) => url)], [1, ['/hit?Bob']], text);
  }
});

test('a dropdown with no name is found by what it shows, and a typed value makes no row', async () => {
  const dropdown = (words: string) =>
    `<div role=combobox class=picker tabindex=0 onclick="document.title='${words}'">${words}</div>`;
  let order = ['Labels', 'People'];
  const url = w.site.route((_request, response) =>
    response
      .setHeader('content-type', 'text/html')
      .end(
        `<form><div><input aria-label=Title></div><hr><p></p>${order.map((words) => `<div><div><div><div>${dropdown(words)}</div></div></div></div>`).join('')}</form>`,
      ),
  );
  await w.agent.ok('web_navigate', { url });
  await w.agent.ok('web_type', { selector: 'input', text: 'First' });
  await w.agent.ok('web_click', { selector: /(@e\d+) ="Labels"/.exec(await w.agent.read())![1] });
  const { steps } = await w.agent.ok('recipe_save', {
    name: 'nameless',
    description: '',
    parameters: { title: 'First' },
  });
  assert.equal(steps[2].arguments.selector, 'role=combobox[name="picker"] >> whole="Labels"');
  order = order.toReversed();
  await w.agent.ok('recipe_run', { name: 'nameless', arguments: { title: 'Second' } });
  assert.equal(await w.value('document.title'), 'Labels');
});

test('values stay text in an address, and extracts and a last read come back', async () => {
  const url = w.site.route((request, response) => {
    const query = new URL(request.url!, w.site.url).searchParams;
    response
      .setHeader('content-type', 'text/html; charset=utf-8')
      .end(`<h1>${query.get('q')}</h1><table><tr><th>Page<tr><td>${query.get('n')}</table>`);
  });
  await w.agent.ok('web_navigate', { url: `${url}?q=green+tea&n=1` });
  await w.agent.read();
  await w.agent.ok('web_find', { query: 'tea' });
  await w.agent.ok('web_extract', { selector: 'table' });
  await w.agent.read({ selector: refOf(await w.agent.read({ mode: 'outline' }), 'green') });
  const { steps } = await w.agent.ok('recipe_save', {
    name: 'look',
    description: '',
    parameters: { q: 'green tea', n: 1 },
  });
  assert.deepEqual(
    steps.map(({ tool }) => tool),
    ['web_navigate', 'web_extract', 'web_read'],
  );
  const [{ rows, text }] = (await w.agent.ok('recipe_run', { name: 'look', arguments: { Q: 'é&n=2#', n: '007' } }))
    .results;
  assert.deepEqual(rows, [{ Page: '007' }]);
  assert.match(text, /é&n=2#/);
});

test('steps that are given match a whole value too, and all arguments are checked first', async () => {
  const shop = customers(w.site, ['Bob', 'Anna']);
  const steps = [
    { tool: 'web_navigate', arguments: { url: shop.url } },
    { tool: 'web_click', arguments: { selector: 'tr:has-text("Anna") a' } },
  ];
  await w.open('<p>Page');
  const save = { name: 'given', description: '', steps };
  assert.match(
    (await w.agent.fails('invalid_arguments', 'recipe_save', { ...save, parameters: { who: 'Ann' } })).message,
    /every run would do the same/,
  );
  await w.agent.fails('invalid_arguments', 'recipe_save', { ...save, name: '../given' });
  await w.agent.fails('invalid_arguments', 'recipe_save', { ...save, steps: [{ tool: 'web_session_delete' }] });
  await w.agent.ok('recipe_save', { ...save, parameters: { who: 'Anna' } });
  await w.agent.ok('recipe_run', { name: 'given', arguments: { who: 'Anna' } });
  await w.agent.fails('recipe_changed', 'recipe_run', { name: 'given', arguments: { who: 'Ann' } });

  const before = w.site.requests.length;
  for (const last of [{}, { who: ' ' }, { who: 'Bob', other: 1 }, { who: ['Bob'] }])
    assert.match(
      (await w.agent.fails('invalid_arguments', 'recipe_run', { name: 'given', each: [{ who: 'Anna' }, last] }))
        .message,
      /^Item 2/,
    );
  await w.agent.fails('limit_exceeded', 'recipe_run', { name: 'given', each: Array(201).fill({ who: 'Anna' }) });
  await w.agent.fails('not_found', 'recipe_run', { name: 'none' });
  assert.equal(w.site.requests.length, before);
});

test('what is typed into a secret field is never kept, and a target with no words is not guessed', async () => {
  const session = 'secret';
  const url = w.site.page('<input type=password aria-label=Key><button>Same</button><button>Same</button>');
  const save = { name: 'key', description: '', session };
  await w.agent.ok('web_navigate', { url, session });
  await w.agent.ok('web_type', { selector: 'input', text: 'zqxj', session });
  assert.deepEqual((await w.agent.ok('recipe_save', save)).parameters, ['secret']);
  await w.agent.ok('recipe_run', { name: 'key', arguments: { secret: 'zqxj2' }, session });
  assert.equal(await w.value('document.querySelector("input").value.length', { session }), 5);
  await w.agent.ok('web_press', { keys: 'z q', session });
  await w.agent.fails('not_permitted', 'recipe_save', save);
  assert.deepEqual(
    filesHolding(w.rig.home.root, 'zqxj').filter((path) => !path.includes('/local/')),
    [],
  );

  await w.agent.ok('web_navigate', { url, session });
  await w.agent.ok('web_click', { selector: refOf(await w.agent.read({ session }), 'Same'), session });
  await w.agent.fails('ambiguous_selector', 'recipe_save', save);
  assert.deepEqual((await w.agent.ok('web_session_delete', { session })).would_delete.recipes, ['key']);
  await w.agent.ok('web_session_delete', { session, confirm: true });
  await w.open('<p>Anew', { session });
  assert.deepEqual((await w.agent.ok('recipe_list', { session })).recipes, []);
});

test('a file can be edited by hand, and a broken one is reported and left alone', async (t) => {
  const { shop } = await taught('edited');
  const path = await pathOf('edited');
  const good = readFileSync(path, 'utf8');
  const input = { name: 'edited', arguments: { customer: 'Bob', note: 'x' } };
  for (const bad of [
    good.slice(0, 90),
    good.replace('"version": 2', '"version": 3'),
    good.replace('{{note}}', '{{nose}}'),
  ]) {
    writeFileSync(path, bad);
    await w.agent.fails('recipe_broken', 'recipe_run', input);
    assert.match(
      (await w.agent.ok('recipe_list')).recipes.find(({ name }) => name === 'edited').problem,
      /cannot be used/,
    );
    await w.agent.fails('recipe_broken', 'recipe_save', { name: 'edited', description: '' });
    assert.equal(readFileSync(path, 'utf8'), bad);
  }
  writeFileSync(path, good.replace('web_select', 'web_session_delete'));
  await w.agent.fails('recipe_broken', 'recipe_run', input);
  writeFileSync(path, `\ufeff// Mine\r\n${good.replace('"Gold"', '"Gold plus",')}`);
  await w.agent.ok('recipe_run', input);
  assert.deepEqual(shop.saved, [['Bob', 'x', 'Gold plus']]);

  t.after(() => w.rig.set('disabled_tools', []));
  await w.rig.set('disabled_tools', ['web_select']);
  assert.equal((await w.agent.fails('not_permitted', 'recipe_run', input)).step, 4);
});

test('a call that its client gave up on is made again with the same start_at, and does no item twice', async () => {
  const { shop } = await taught('repeated');
  const input = { name: 'repeated', each: notesFor('Ann', 'Anna', 'Bob', 'Cy'), start_at: 2 };
  const givenUp = new AbortController();
  const onprogress = ({ message = '' }) => (message.startsWith('1 of') ? givenUp.abort() : undefined);
  await assert.rejects(w.agent.call('recipe_run', input, { onprogress, signal: givenUp.signal }));
  await eventually(async () => /cancelled/.test((await w.agent.ok('recipe_list', { name: 'repeated' })).text));
  await w.agent.ok('recipe_run', input);
  assert.deepEqual(savedOf(shop), ['Anna', 'Bob', 'Cy']);
});

test('after a client gives up, or a crash, the same call says what is done and does nothing twice', async () => {
  await using rig = await Rig.start();
  let agent = await rig.connect();
  const shop = customers(w.site, ['Ann', 'Bob', 'Cy', 'Dee']);
  await teachNote(agent, shop, 'note');
  const input = { name: 'note', each: notesFor('Ann', 'Bob', 'Cy', 'Dee') };
  for (const [name, next, cut] of [
    ['Bob', 2, () => agent.close()],
    ['Cy', 3, () => rig.kill().then(() => rig.launch())],
  ] as const) {
    const wasCut = Promise.withResolvers<void>();
    shop.vet = async (note) => {
      if (note === `for ${name}`) wasCut.resolve(await cut());
      return undefined;
    };
    agent.call('recipe_run', { ...input, ...(next > 2 && { start_at: next }) }).catch(() => undefined);
    await wasCut.promise;
    agent = await rig.connect();
    const { next_item, message } = await agent.fails('item_in_doubt', 'recipe_run', input);
    assert.equal(next_item, next);
    assert.match(message, new RegExp(`Item 1 is done\\. Item ${next} may have taken effect`));
  }
  assert.match((await agent.ok('recipe_list')).recipes[0].last_run, /item_in_doubt, 1 of 4/);
  await agent.ok('recipe_run', { ...input, start_at: 4 });
  assert.deepEqual(savedOf(shop), ['Ann', 'Bob', 'Cy', 'Dee']);
});
