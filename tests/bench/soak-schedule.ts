/** A schedule that sends a list again and again during the soak, judged by what the site has saved. */
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { customers, teachNote } from '../support/customers.ts';
import { eventually, type Agent, type Rig } from '../support/rig.ts';
import type { Site } from '../support/site.ts';

const [EVERY_20_SECONDS, NOT_SOON] = ['*/20 * * * * *', '0 0 0 1 1 * 2090'];
const NAMES = ['Ann', 'Zoë', '007'];

export async function teachScheduledList(rig: Rig, agent: Agent, site: Site, session: string) {
  const shop = customers(site, NAMES);
  const recipe = { session, name: 'scheduled' };
  await teachNote(agent, shop, recipe.name, { session });
  const each = join(rig.home.root, 'rows.csv');
  writeFileSync(each, ['customer,note', ...NAMES.map((name) => `${name},for ${name}`)].join('\n'));
  const { digest } = await rig.command('recipes.get', recipe);
  const terms = { ...recipe, digests: [digest], timezone: 'UTC', each, max_rows: NAMES.length, sends: 'all' };
  return {
    start: () => rig.command('schedules.set', { ...terms, cron: EVERY_20_SECONDS }),
    /** Gives the number of runs, each of which must have saved every row once. */
    async stop() {
      await eventually(async () => !(await rig.command('schedules.list'))[0].isRunning);
      await rig.command('schedules.set', { ...terms, cron: NOT_SOON });
      const runs = shop.saved.length / NAMES.length;
      assert.ok(runs >= 1);
      assert.deepEqual(
        shop.saved.map(([customer]) => customer),
        Array.from({ length: runs }, () => NAMES).flat(),
      );
      return runs;
    },
  };
}
