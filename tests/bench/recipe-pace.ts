/** One job of five steps for 20 records: as a recipe, and as a batch for each record with the same selectors. */
import assert from 'node:assert/strict';
import { customers, teachNote } from '../support/customers.ts';
import type { Agent } from '../support/rig.ts';
import type { Site } from '../support/site.ts';
import { median, timed } from './processes.ts';

const ITEMS = 20;
const ROUNDS = 5;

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
