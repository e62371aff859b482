import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { AI_APPS, install } from '../support/ai-apps.ts';
import { PROJECT, run } from '../support/command.ts';
import { needProgram, unmetNeed } from '../support/programs.ts';

const ip = await needProgram('ip', { apt: 'iproute2' });
const NAMESPACE = process.getuid!() === 0 ? ['--net'] : ['--net', '--map-root-user'];
/** In a network namespace of its own, an AI app cannot reach its maker, whatever its settings. */
const offline = (...command: string[]) =>
  run('unshare', [...NAMESPACE, 'sh', '-c', '"$0" link set lo up && exec "$@"', ip.path, ...command]);
const skip = ip.skip || ((await offline('true')).code !== 0 && unmetNeed('no network namespace can be made here'));

for (const app of AI_APPS) {
  test(
    `${app.id} offers each tool, and passes on a read, an action, a failure, a screenshot and a recipe`,
    { skip },
    async () => {
      await install(app);
      const { code, stderr } = await offline(process.execPath, join(PROJECT, 'tests/support/scripted-job.ts'), app.id);
      assert.equal(code, 0, stderr);
    },
  );
}
