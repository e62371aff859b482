import assert from 'node:assert/strict';
import { customers, teachNote } from '../support/customers.ts';
import { USER } from '../support/gitea.ts';
import type { Agent } from '../support/rig.ts';
import type { Site } from '../support/site.ts';
import { median, timed } from './processes.ts';

const ITEMS = 20;
const ROUNDS = 5;

/** One job of five steps for 20 records: as a recipe, and as a batch for each record with the same selectors. */
export async function measureRecipePace(agent: Agent, site: Site) {
  const shop = customers(site, ['Ann', ...Array.from({ length: ITEMS - 1 }, (_, index) => `Customer ${index}`)]);
  const taught = JSON.stringify((await teachNote(agent, shop, 'pace')).steps);
  const each = shop.names.map((customer) => ({ customer, note: `for ${customer}` }));
  const ways = {
    'A record, by `recipe_run`': async () => [await agent.ok('recipe_run', { name: 'pace', each })],
    'The same steps, by `web_batch`': () =>
      Array.fromAsync(each, (item) => {
        const steps = JSON.parse(taught.replace(/\{\{(\w+)\}\}/g, (_, name) => item[name]));
        return agent.ok('web_batch', { steps, brief: true });
      }),
  };
  const runs = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [label, way] of Object.entries(ways)) {
      let chars = 0;
      const ms = await timed(async () => (chars = (await way()).map(({ text }) => text).join('').length));
      assert.equal(shop.saved.splice(0).length, ITEMS);
      runs.push({ label, ms, chars });
    }
  }
  return Object.fromEntries(
    [...Map.groupBy(runs, ({ label }) => label)].map(([label, own]) => {
      const anItem = (key: 'ms' | 'chars') => (median(own.map((run) => run[key])) / ITEMS).toFixed(0);
      return [label, `${anItem('ms')} ms, ${anItem('chars')} characters`];
    }),
  );
}

const GITEA_ITEMS = 9;
/** From the request for a document to the end of its `load` event, by the page's own clock. */
const LOAD_MS = `performance.getEntriesByType('navigation')[0].loadEventEnd`;

/** Files issues in Gitea by a recipe of four steps, and says how much of an item's time is Gitea's own. */
export async function measureGiteaItem(agent: Agent, gitea) {
  const repo = `/${USER.name}/chores`;
  const form = { url: `${gitea.url}${repo}/issues/new` };
  await gitea.api('/user/repos', { name: 'chores', auto_init: true });
  await agent.call('web_navigate', form);
  await agent.ok('web_type', { selector: '#user_name', text: USER.name });
  await agent.ok('web_type', { selector: '#password', text: USER.password, submit: true });
  const parameters = { title: 'The first title', body: 'The first body' };
  await agent.ok('web_navigate', form);
  await agent.ok('web_type', { selector: '#issue_title', text: parameters.title });
  await agent.ok('web_type', { selector: 'textarea[name=content]', text: parameters.body });
  await agent.ok('web_click', { selector: 'text=Create Issue' });
  await agent.ok('recipe_save', { name: 'issue', description: 'File an issue', parameters });

  const loadMs = async () => Number((await agent.ok('web_eval', { js: LOAD_MS })).value);
  const [items, loads] = [[], []] as number[][];
  for (let item = 0; item < GITEA_ITEMS; item++) {
    const each = [{ title: `Export ${item} fails`, body: 'It loses its last row.' }];
    items.push(await timed(() => agent.ok('recipe_run', { name: 'issue', each })));
    const issueMs = await loadMs();
    await agent.ok('web_navigate', form);
    loads.push(issueMs + (await loadMs()));
  }
  assert.equal((await gitea.api(`/repos${repo}/issues`)).length, GITEA_ITEMS + 1);
  return {
    'An issue filed in Gitea, by `recipe_run`': `${median(items).toFixed(0)} ms, of which its two pages load for ${median(loads).toFixed(0)}`,
  };
}
