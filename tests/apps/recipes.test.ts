/** Recipes taught on one record of a real application, and run over 20 after a restart. Its database is the judge. */
import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { customers, teachNote } from '../support/customers.ts';
import { ADMIN, djangoProgram, startDjango } from '../support/django.ts';
import { giteaProgram, startGitea, USER } from '../support/gitea.ts';
import { openPanel } from '../support/panel.ts';
import { Rig, type Agent } from '../support/rig.ts';
import { Site } from '../support/site.ts';
import { refOf } from '../support/world.ts';

const PATIENT = { timeout: 120_000 };

function handsOf(agent: Agent) {
  const act = async (tool: string, words: string, input = {}) =>
    agent.ok(tool, { selector: refOf(await agent.read(), words), ...input });
  return {
    act,
    click: (words: string) => act('web_click', words),
    type: (words: string, text: string) => act('web_type', words, { text }),
  };
}

async function signedInToGitea(t: TestContext) {
  const [gitea, rig] = [await startGitea(), await Rig.start()];
  t.after(() => Promise.all([gitea.stop(), rig.stop()]));
  await gitea.api('/user/repos', { name: 'demo', auto_init: true, issue_labels: 'Default' });
  const teacher = await rig.connect();
  const { click, type } = handsOf(teacher);
  await teacher.ok('web_navigate', { url: `${gitea.url}/user/login` });
  await type('"Username', USER.name);
  await type('"Password', USER.password);
  await click('button "Sign In"');
  return { gitea, rig, teacher, repo: `/${USER.name}/demo` };
}

async function restart(rig: Rig) {
  await rig.quit();
  await rig.launch();
  return rig.connect();
}

/** The last answer, after as many calls as the machine's speed makes it need. */
async function runAll(agent: Agent, name: string, each: object[]) {
  let answer = await agent.call('recipe_run', { name, each }, PATIENT);
  while (answer.ok && answer.next_item)
    answer = await agent.call('recipe_run', { name, each, start_at: answer.next_item }, PATIENT);
  assert.ok(answer.text.length < 4000, answer.text);
  return answer;
}

test('Gitea: 20 issues get a comment and are closed', { skip: giteaProgram.skip, timeout: 900_000 }, async (t) => {
  const { gitea, rig, teacher, repo } = await signedInToGitea(t);
  const numbers = Array.from({ length: 22 }, (_, index) => index + 1);
  for (const number of numbers) await gitea.api(`/repos${repo}/issues`, { title: `Task ${number}` });

  const { click, type } = handsOf(teacher);
  await teacher.ok('web_navigate', { url: `${gitea.url}${repo}/issues?sort=oldest` });
  await click('[Task 1 ');
  await type('"Leave a comment"', 'Fixed in 1.0');
  await click('button "Close with Comment"');
  const parameters = { title: 'Task 1', comment: 'Fixed in 1.0' };
  t.diagnostic((await teacher.ok('recipe_save', { name: 'close', description: 'Close an issue', parameters })).text);

  const commentOn = (number: number) => (number === 1 ? parameters.comment : `Done: "${number}" é`);
  const each = numbers.slice(1, 21).map((number) => ({ title: `Task ${number}`, comment: commentOn(number) }));
  const answer = await runAll(await restart(rig), 'close', each);
  assert.ok(answer.ok, answer.text);
  for (const number of numbers) {
    const { state } = await gitea.api(`/repos${repo}/issues/${number}`);
    const comments = (await gitea.api(`/repos${repo}/issues/${number}/comments`)).map(({ body }) => body);
    assert.deepEqual([state, comments], number === 22 ? ['open', []] : ['closed', [commentOn(number)]]);
  }
});

test(
  'Gitea: an issue is filed with a label from a dropdown that has no name',
  { skip: giteaProgram.skip },
  async (t) => {
    const { gitea, teacher, repo } = await signedInToGitea(t);
    const { click, type } = handsOf(teacher);
    await teacher.ok('web_navigate', { url: `${gitea.url}${repo}/issues/new` });
    await type('"Title"', 'First one');
    await type('"Leave a comment"', 'Some words');
    await teacher.ok('web_select', { selector: /(@e\d+) ="Labels"/.exec(await teacher.read())![1], values: ['bug'] });
    await click('button "Create Issue"');
    const parameters = { title: 'First one', text: 'Some words', label: 'bug' };
    const { steps, text } = await teacher.ok('recipe_save', { name: 'file', description: '', parameters });
    t.diagnostic(text);
    assert.equal(steps.at(-1).arguments.selector, 'role=button[name="Create Issue"]');

    const values = { title: 'Second', text: 'Two\nlines', label: 'question' };
    await teacher.ok('recipe_run', { name: 'file', arguments: values });
    const { title, body, labels } = await gitea.api(`/repos${repo}/issues/2`);
    assert.deepEqual([title, body.replace('\r', ''), labels.map(({ name }) => name).join()], Object.values(values));
  },
);

test(
  'Django: 20 records are changed, and one that it refuses stops the run',
  { skip: djangoProgram.skip },
  async (t) => {
    const names = ['Tea', 'Tea pot', 'Thé & "café"', ...Array.from({ length: 19 }, (_, index) => `Cup ${index + 1}`)];
    const django = await startDjango(names);
    t.after(() => django.stop());
    await using rig = await Rig.start();

    const teacher = await rig.connect();
    const { act, click, type } = handsOf(teacher);
    const url = `${django.url}/admin/stock/product/`;
    await teacher.fails('login_required', 'web_navigate', { url });
    await type('"Username', ADMIN.name);
    await type('"Password', ADMIN.password);
    await click('button "Log in"');
    await teacher.ok('web_navigate', { url });
    await click('[Tea @');
    await type('"Price', '40');
    await act('web_select', 'select "State', { values: ['On sale'] });
    await click('button "Save"');
    const parameters = { product: 'Tea', price: '40' };
    t.diagnostic((await teacher.ok('recipe_save', { name: 'reprice', description: 'Put on sale', parameters })).text);

    const agent = await restart(rig);
    const each = names.slice(1, 21).map((product, index) => ({ product, price: `${41 + index}` }));
    const expected = (done: number) =>
      names.map((name, index) =>
        index <= done ? { name, price: 40 + index, state: 'sale' } : { name, price: 1, state: 'new' },
      );
    // The browser lets this one pass; only the server knows that it is too large.
    const refused = await runAll(agent, 'reprice', each.with(12, { ...each[12], price: '9999' }));
    assert.deepEqual([refused.error, refused.item, refused.next_item], ['form_refused', 13, 13], refused.text);
    assert.match(refused.message, /Nobody would pay that/);
    assert.deepEqual(django.rows('stock.product'), expected(12));

    const mended = await runAll(agent, 'reprice', each);
    assert.ok(mended.ok, mended.text);
    assert.deepEqual(django.rows('stock.product'), expected(20));
    const history = django.rows('admin.logentry').map(({ object_repr }) => object_repr);
    assert.deepEqual(history, names.slice(0, 21));
  },
);

test('a run that waits long for the person says how far it is, and the same call does nothing twice', async (t) => {
  await using rig = await Rig.start({ driven: true });
  const [site, agent, panel] = [await Site.start(), await rig.connect(), await openPanel(rig)];
  t.after(() => site.close());
  const shop = customers(site, ['Ann', 'Bob', 'Cy', 'Dee']);
  await teachNote(agent, shop, 'note');
  await rig.set('confirm_changes', true);
  const each = shop.names.map((customer) => ({ customer, note: 'x' }));
  const call = (start_at: number) => agent.call('recipe_run', { name: 'note', each, start_at }, PATIENT);

  const { error, completed, item } = await call(1);
  assert.deepEqual([error, completed, item, shop.saved.length], ['waiting_for_person', 0, 1, 0]);
  await panel.button('Allow').click();
  let answer = await call(1);
  while (answer.ok && answer.next_item) answer = await call(answer.next_item);
  assert.ok(answer.ok, answer.text);
  assert.deepEqual(
    shop.saved.map(([name]) => name),
    shop.names,
  );
});
