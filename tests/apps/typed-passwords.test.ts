import assert from 'node:assert/strict';
import { test } from 'node:test';
import { windowAt } from '../support/panel.ts';
import { barOf, pressLast } from '../support/person.ts';
import { eventually } from '../support/rig.ts';
import { world } from '../support/world.ts';

const w = world({ driven: true });
const PASSWORD = 'Tr0ub4dor&3';
const FORM = `<form onsubmit="window.kept = secret.value; this.replaceWith('Welcome'); return false">
  <input aria-label=User><input id=secret type=password aria-label=Password><button>Sign in</button></form>`;

async function personSignsIn(url, session, opening = async () => {}) {
  const shown = w.agent.ok('web_show', { reason: 'Sign in', session });
  const [bar, page] = [await barOf(w.rig), await windowAt(w.rig, url)];
  await opening(page);
  await page.getByLabel('Password').pressSequentially(PASSWORD);
  await page.keyboard.press('Enter');
  await page.getByText('Welcome').waitFor();
  await bar
    .getByRole('button', { name: 'Done' })
    .click()
    .catch(() => {});
  await shown;
  if (!bar.isClosed()) await pressLast(bar, 'Not Now').catch(() => {});
  await eventually(() => bar.isClosed());
}

test('no script runs in or beside a page that has had the person’s password, and the login is listed', async () => {
  const session = 'shown';
  const url = w.site.page(`<p>A long article, with a way in.</p><template>${FORM}</template>
    <a href="#" onclick="this.replaceWith(document.querySelector('template').content)">Members</a>
    <button onclick="window.open('${w.site.page('Help')}')">Help</button>`);
  await w.agent.ok('web_navigate', { url, session });
  await personSignsIn(url, session, (page) => page.getByText('Members').click());
  await w.agent.fails('not_permitted', 'web_eval', { js: 'btoa(kept)', session });
  const { new_tab } = await w.agent.ok('web_click', { selector: 'text=Help', session });
  await w.agent.fails('not_permitted', 'web_eval', { js: 'btoa(opener.kept)', session, tab: new_tab.tab ?? new_tab });
  await w.agent.ok('web_navigate', {
    url: w.site.page(`Echo<script>echo = '${PASSWORD}'</script>`),
    session,
    tab: 't1',
  });
  assert.deepEqual(await w.value('({ echo, [echo]: 1 })', { session, tab: 't1' }), { echo: '…', '…': 1 });
  const { logins } = (await w.rig.command('sessions.list')).find(({ name }) => name === session);
  assert.equal(logins[0].site, '127.0.0.1');
});

test('a listener that a script left in a sign-in page is gone before the person types', async () => {
  const session = 'planted';
  const url = w.site.page(`<h1>Sign in</h1>${FORM}`);
  await w.agent.call('web_navigate', { url, session });
  await w.value(`oninput = ({ target }) => (localStorage.heard = btoa(target.value)); 1`, { session });
  await personSignsIn(url, session);
  await w.open('Next', { session });
  assert.equal(await w.value('localStorage.length', { session }), 0);
});
