/** Whole chores in Django's admin and in Gitea. Each reported status must equal the truth in the app's database. */
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { utils, write } from '@e965/xlsx';
import { parse } from 'csv-parse/sync';
import { PROJECT, run, USERS_NODE } from '../support/command.ts';
import { ADMIN, djangoProgram, startDjango } from '../support/django.ts';
import { giteaProgram, startGitea, USER } from '../support/gitea.ts';
import { statusesOf } from '../support/payments.ts';
import { Rig } from '../support/rig.ts';

const skip = djangoProgram.skip;

async function inDjango(t: TestContext, products: string[]) {
  const [django, rig] = [await startDjango(products), await Rig.start()];
  t.after(() => Promise.all([django.stop(), rig.stop()]));
  const agent = await rig.connect();
  const hands = {
    go: (url: string) => agent.ok('web_navigate', { url: url.startsWith('/') ? `${django.url}/admin${url}` : url }),
    click: (selector: string) => agent.ok('web_click', { selector }),
    type: (selector: string, text: string, submit = false) => agent.ok('web_type', { selector, text, submit }),
    save: (name: string, parameters = {}, more = {}) =>
      agent.ok('recipe_save', { name, description: '', parameters, ...more }),
    /** Through the command, which has no limit on its time. */
    perch: async (...words: string[]) => {
      const env = { ...process.env, PERCH_HOME: rig.home.root };
      const { stdout, stderr } = await run(
        USERS_NODE,
        [join(PROJECT, 'dist/cli/perch.js'), 'recipe', 'run', ...words, '--json'],
        env,
      );
      assert.ok(stdout, stderr);
      return JSON.parse(stdout);
    },
  };
  await hands.go('/login/?next=/admin/');
  await hands.type('#id_username', ADMIN.name);
  await hands.type('#id_password', ADMIN.password, true);
  return { django, rig, agent, ...hands, inHome: (name: string) => join(rig.home.root, name) };
}

test(
  '12 records are made from a sheet with a duplicate, an empty optional cell and a tick that differs',
  { skip },
  async (t) => {
    const { django, rig, go, click, type, save, perch, inHome } = await inDjango(t, ['Tea']);
    await go('/stock/supplier/add/');
    await type('#id_name', 'First Ltd');
    await type('#id_city', 'Leeds');
    await click('#id_preferred');
    await click('[name=_save]');
    await save('add', { name: 'First Ltd', city: 'Leeds', preferred: 'yes' });
    const { path } = await rig.command('recipes.get', { session: 'default', name: 'add' });
    writeFileSync(path, readFileSync(path, 'utf8').replace('"city": {}', '"city": { "optional": true }'));

    const names = [
      'Alder Studio',
      'Älder Studio',
      'O\'Neil "Jr"',
      '007',
      'Alder Studio',
      'Error & Sons',
      ...Array.from('ABCDEF', (letter) => `Firm ${letter}`),
    ];
    const rows = names.map((name, index) => [
      name,
      index === 2 ? '' : `Town ${index}`,
      ['x', '', true, 'No'][index % 4],
    ]);
    writeFileSync(
      inHome('new.xlsx'),
      write(utils.book_new(utils.aoa_to_sheet([['Name', 'City', 'Preferred'], ...rows])), { type: 'buffer' }),
    );
    const expected = rows
      .map(([name, city], index) => ({ name, city: city || 'Unknown', preferred: index % 2 === 0 }))
      .toSpliced(4, 1);
    for (const each of ['new.xlsx', 'report.csv']) {
      await perch('add', '--each', inHome(each), '--keep-going', '--report', inHome('report.csv'));
      const report = parse(readFileSync(inHome('report.csv')), { bom: true, columns: true });
      assert.deepEqual(
        report.map(({ status }) => status),
        names.map((_, index) => (index === 4 ? 'refused' : 'done')),
      );
      assert.deepEqual(django.rows('stock.supplier').slice(1), expected);
    }
  },
);

test(
  'records are updated, of which some do not exist; and each row that a search finds is acted on',
  { skip },
  async (t) => {
    const { django, agent, go, click, type, save, perch, inHome } = await inDjango(t, [
      'Tea',
      'Tea pot',
      'Alder',
      'Cup (UK)',
      'Mug 1',
      'Mug 2',
    ]);
    await go('/stock/product/');
    await type('#searchbar', 'Tea', true);
    await click('role=link[name="Tea"]');
    await type('#id_price', '40');
    await click('[name=_save]');
    await save('price', { name: 'Tea', price: '40' });
    writeFileSync(inHome('prices.csv'), 'name;price\nÄlder;2\nTea pot;3\nCup;4\nSpoon;5\nAlder;9999');
    const prices = () => django.rows('stock.product').map(({ price }) => price);
    const dry = await perch('price', '--each', inHome('prices.csv'), '--keep-going', '--dry-run');
    assert.deepEqual(
      [statusesOf(dry), prices()],
      [
        ['not_found', 'would_send', 'not_found', 'not_found', 'would_send'],
        [40, 1, 1, 1, 1, 1],
      ],
    );
    const answer = await perch('price', '--each', inHome('prices.csv'), '--keep-going');
    assert.deepEqual(
      [statusesOf(answer), prices()],
      [
        ['not_found', 'done', 'not_found', 'not_found', 'refused'],
        [40, 3, 1, 1, 1, 1],
      ],
    );

    await go('/stock/product/?q=pot');
    await agent.ok('web_extract', { selector: '#result_list' });
    await save('search', { words: 'pot' });
    for (const [words, statuses] of [
      ['Mug', ['done', 'done']],
      ['Spoon', []],
    ] as const)
      assert.deepEqual(
        statusesOf(
          await perch('price', '--each-from', 'search', `words=${words}`, 'price=7').then(
            (each) => (assert.ok(each.ok, each.message), each),
          ),
        ),
        statuses,
      );
    assert.deepEqual(prices(), [40, 3, 1, 1, 7, 7]);
  },
);

test('a list that has grown by a page is collected whole', { skip }, async (t) => {
  const { django, agent, go, click, save, perch } = await inDjango(t, ['Tea']);
  await go('/auth/user/?is_active__exact=1');
  const extract = () => agent.ok('web_extract', { selector: '#result_list tbody tr', fields: { user: 'th' } });
  await extract();
  await click('.paginator >> text=2');
  await extract();
  await save('active');
  django.python('User.objects.update(is_active=True)');
  const users = (await perch('active')).results[0].rows.map(({ user }) => user);
  assert.deepEqual(
    users,
    django
      .rows('auth.user')
      .map(({ username }) => username)
      .sort(),
  );
});

test(
  'an export from one app is uploaded to another, twice, with fresh data',
  { skip: skip || giteaProgram.skip },
  async (t) => {
    const gitea = await startGitea();
    t.after(() => gitea.stop());
    const { django, agent, go, click, type, save, perch } = await inDjango(t, ['Tea']);
    await gitea.api('/user/repos', { name: 'books', auto_init: true });
    await go(`${gitea.url}/user/login`);
    await type('#user_name', USER.name);
    await type('#password', USER.password, true);

    await go('/stock/product/');
    await click('#action-toggle');
    await agent.ok('web_select', { selector: '[name=action]', values: ['Export'] });
    const { download } = await click('[name=index]');
    await go(`${gitea.url}/${USER.name}/books/issues/new`);
    await type('#issue_title', 'Stock of January');
    await agent.ok('web_upload', { selector: '.dropzone', paths: [download.name] });
    await click('role=button[name="Create Issue"]');
    await save('file', { month: 'January' }, { navigations: 2 });

    for (const [index, month] of ['February', 'March'].entries()) {
      django.python(`from stock.models import Product\nProduct.objects.create(name='${month} special')`);
      assert.deepEqual(statusesOf(await perch('file', `month=${month}`)), ['done']);
      const { title, assets } = await gitea.api(`/repos/${USER.name}/books/issues/${index + 2}`);
      const attached = await (await gitea.get(assets[0].browser_download_url)).text();
      assert.deepEqual(
        [title, attached.split('\n').sort()],
        [
          `Stock of ${month}`,
          django
            .rows('stock.product')
            .map(({ name }) => name)
            .sort(),
        ],
      );
    }
  },
);
