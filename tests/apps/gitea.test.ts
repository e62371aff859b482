import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { sample } from '../support/files.ts';
import { giteaProgram, startGitea, USER } from '../support/gitea.ts';
import { finishSignIn, windowAt } from '../support/panel.ts';
import { remoteAgent, turnOnConnector } from '../support/remote.ts';
import { refOf, world } from '../support/world.ts';

const REPO = `/repos/${USER.name}/demo`;
const BODY = '- fruit\n  - apple\n  - pêche\n- 野菜\n\n1. one\n2. two';
const PYTHON =
  'class Greeter:\n    def greet(self, names):\n        for name in names:\n            print(f"Grüß {name}")\n\n        return {"done": [1, 2]}\n';

describe('real work in Gitea, with only the refs and text of our own answers', { skip: giteaProgram.skip }, () => {
  const w = world({ driven: true });
  let gitea: Awaited<ReturnType<typeof startGitea>>;
  before(async () => (gitea = await startGitea()));
  after(() => gitea.stop());

  const ref = async (words: string) => refOf(await w.agent.read(), words);
  const click = async (words: string) => w.agent.ok('web_click', { selector: await ref(words) });
  const type = async (words: string, text: string) => w.agent.ok('web_type', { selector: await ref(words), text });
  const select = async (words: string, ...values: string[]) =>
    w.agent.ok('web_select', { selector: await ref(words), values });
  const file = async (path: string) =>
    Buffer.from((await gitea.api(`${REPO}/contents/${path}`)).content, 'base64').toString();

  /** Opens a page as the user, signing in if need be. */
  async function goSignedIn(path: string) {
    if ((await w.agent.call('web_navigate', { url: `${gitea.url}/user/settings` })).error === 'login_required') {
      await type('"Username', USER.name);
      await type('"Password', USER.password);
      await click('button "Sign In"');
    }
    await w.agent.ok('web_navigate', { url: gitea.url + path });
  }
  /** Makes through Gitea's API what a test needs, unless it is there. */
  const need = (path: string, body: object, makeAt = path) => gitea.api(path).catch(() => gitea.api(makeAt, body));
  const needRepo = () => need(REPO, { name: 'demo', auto_init: true, issue_labels: 'Default' }, '/user/repos');

  test('signs in, wrongly first', async () => {
    await w.agent.fails('login_required', 'web_navigate', { url: `${gitea.url}/repo/create` });
    await type('"Username', USER.name);
    await type('"Password', 'wrong');
    assert.match((await click('button "Sign In"')).changes, /password is incorrect/);
    await type('"Password', USER.password);
    assert.match((await click('button "Sign In"')).navigation.url, /repo\/create$/);
  });

  test('creates a repository through its dropdowns', async () => {
    await goSignedIn('/repo/create');
    await type('"Repository Name', 'demo');
    await select('"Select an issue label', 'Default');
    await select('"Select .gitignore', 'Python', 'Node');
    await select('"Select a license', 'MIT');
    await click('button "Create Repository"');
    assert.match(await file('.gitignore'), /---> Python[^]*---> Node/);
    assert.match(await file('LICENSE'), /^MIT License/);
  });

  test('files an issue with a label, a nested list and an attachment', async () => {
    await needRepo();
    const path = join(w.rig.home.root, 'files/notes.txt');
    mkdirSync(join(path, '..'));
    writeFileSync(path, 'Attached é\n');
    await w.rig.set('upload_folders', [join(path, '..')]);
    await goSignedIn(`/${USER.name}/demo/issues/new`);
    await type('"Title"', 'Shopping');
    await type('"Leave a comment"', BODY);
    await w.agent.ok('web_select', { selector: 'text=Labels', values: ['bug'] });
    await w.agent.ok('web_upload', { selector: await ref('"Drop files'), paths: [path] });
    await click('button "Create Issue"');
    const issue = await gitea.api(`${REPO}/issues/1`);
    assert.deepEqual([issue.body.replaceAll('\r', ''), issue.labels.map(({ name }) => name)], [BODY, ['bug']]);
    assert.equal(await (await gitea.get(issue.assets[0].browser_download_url)).text(), 'Attached é\n');
  });

  test('commits an indented Python file in the editor', async () => {
    await needRepo();
    await goSignedIn(`/${USER.name}/demo`);
    const { changes } = await click('"Add File"');
    await w.agent.ok('web_click', { selector: refOf(changes, 'New File') });
    await type('"Name your file', 'greeter.py');
    await type('[editor', PYTHON);
    await click('button "Commit Changes"');
    assert.equal(await file('greeter.py'), PYTHON);
  });

  test('downloads the archive', async () => {
    await needRepo();
    await need(`${REPO}/contents/greeter.py`, { content: Buffer.from(PYTHON).toString('base64') });
    await goSignedIn(`/${USER.name}/demo`);
    const { changes } = await click('button "Code"');
    const { download, text } = await w.agent.ok('web_click', { selector: refOf(changes, 'TAR.GZ') });
    assert.ok(download, text);
    assert.equal(execFileSync('tar', ['-xzOf', download.path, 'demo/greeter.py']).toString(), PYTHON);
  });

  for (const kind of ['local', 'cloud']) {
    test(`a ${kind} caller with no file system downloads a file, reads it, and attaches it to an issue`, async () => {
      const [repo, bytes] = [`/${USER.name}/books`, sample('invoices.xlsx')];
      await need(`/repos${repo}`, { name: 'books', auto_init: true }, '/user/repos');
      await need(`/repos${repo}/contents/invoices.xlsx`, { content: bytes.toString('base64') });
      await goSignedIn(repo);
      if (kind === 'cloud') await turnOnConnector(w.rig, [new URL(gitea.url).host]);
      const agent = kind === 'cloud' ? await remoteAgent(w.rig, 'cloud', { allow_eval: false }) : w.agent;
      const act = async (tool: string, words: string, input = {}) =>
        agent.ok(tool, { selector: refOf(await agent.read(), words), ...input });

      await agent.ok('web_navigate', { url: `${gitea.url}${repo}/src/branch/main/invoices.xlsx` });
      const { name } = (await act('web_click', 'Download file')).download;
      const total = /Total.*?([\d,.]+ €)/.exec(await agent.read({ file: name }))![1];
      assert.match((await act('web_click', 'Copy path')).copied, /invoices.xlsx$/);
      await agent.ok('web_navigate', { url: `${gitea.url}${repo}/issues/new` });
      await act('web_type', '"Title"', { text: `${kind}: ${total}` });
      await act('web_upload', '"Drop files', { paths: [name] });
      await act('web_upload', '"Leave a comment"', { files: [{ name: 'total.txt', text: total }] });
      await act('web_click', 'button "Create Issue"');

      const [{ title, assets }] = await gitea.api(`/repos${repo}/issues`);
      assert.equal(title, `${kind}: 1,214.50 €`);
      const held = assets.map(async (asset) =>
        Buffer.from(await (await gitea.get(asset.browser_download_url)).arrayBuffer()),
      );
      assert.deepEqual(await Promise.all(held), [bytes, Buffer.from(total)]);
    });
  }

  test('collects 60 issues over three pages', async () => {
    await needRepo();
    await need(`${REPO}/issues/1`, { title: 'Shopping' }, `${REPO}/issues`);
    const titles = Array.from({ length: 59 }, (_, index) => `Task ${index} ü`);
    for (const title of titles) await gitea.api(`${REPO}/issues`, { title });
    await goSignedIn(`/${USER.name}/demo/issues`);
    const found = [];
    for (const page of [1, 2, 3]) {
      found.push(...(await w.agent.read()).matchAll(/\[(Task \d+ ü|Shopping) @e/g).map(([, title]) => title));
      if (page < 3) await click('Next');
    }
    assert.deepEqual(found.toSorted(), [...titles, 'Shopping'].toSorted());
  });

  test('a sign-in by hand, without "remember me", outlasts a restart and serves two clients', async () => {
    const request = { url: `${gitea.url}/user/settings`, session: 'by hand' };
    const login = w.agent.ok('web_login', request);
    const page = await windowAt(w.rig, '/user/login');
    await page.getByLabel('Username').fill(USER.name);
    await page.getByLabel('Password').fill(USER.password);
    await page.getByRole('button', { name: 'Sign In', exact: true }).click();
    await finishSignIn(w.rig, '/user/settings');
    await login;
    await w.rig.quit();
    await w.rig.launch();
    const clients = await Promise.all([w.rig.connect('One'), w.rig.connect('Two')]);
    for (const { url } of await Promise.all(clients.map((client) => client.ok('web_navigate', request))))
      assert.equal(url, request.url);
  });
});
