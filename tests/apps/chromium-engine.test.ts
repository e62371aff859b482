/** The reading tests once more, with each tab's page in Debian's Chromium: the engine of the Electron that users get. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { installPackages } from '#app/cli/runtime/system-packages.ts';
import { moveOffline } from '../support/chromium.ts';
import { rerun } from '../support/rerun.ts';
import { Rig } from '../support/rig.ts';
import { Site } from '../support/site.ts';

/** That of Electron 45. */
const ENGINE = 156;
const READING = ['reading', 'true-reads', 'meanings', 'article', 'selectors', 'changes', 'refs', 'kept-model'];
const FILES = [...READING.map((name) => `e2e/${name}`), 'e2e/site-tools', 'apps/pixels'];
/** These need what tabs-in-chromium.ts does not carry. */
const ONLY_IN_ELECTRON = ['PDF'];

// The namespace needs root, as which Chromium starts only with no sandbox.
const chromiumWith = (...more: string[]) => ({
  PERCH_TEST_CHROMIUM: JSON.stringify(['chromium', '--headless', '--disable-gpu', '--no-sandbox', ...more]),
});
const version = () => Number(/\d+/.exec(execFileSync('chromium', ['--version'], { stdio: 'pipe' }).toString())![0]);
const upgrade = () => (version() < ENGINE ? installPackages([`chromium (>= ${ENGINE})`]) : undefined);

if (await moveOffline(upgrade)) {
  const skipped = ONLY_IN_ELECTRON.map((pattern) => `--test-skip-pattern=${pattern}`);

  test('the pages are in that Chromium, with its own WebMCP only where it is switched on', async (t) => {
    const site = await Site.start();
    t.after(() => site.close());
    for (const switches of [[], ['--enable-features=WebMCP']]) {
      await using rig = await Rig.start({ env: chromiumWith(...switches) });
      const agent = await rig.connect();
      await agent.ok('web_navigate', { url: site.page('<p>Here') });
      const js = `[navigator.userAgent, /native code/.test(document.modelContext.getTools)]`;
      const [userAgent, isOwn] = (await agent.ok('web_eval', { js })).value;
      assert.ok(Number(/Chrome\/(\d+)/.exec(userAgent)![1]) >= ENGINE, userAgent);
      assert.equal(isOwn, switches.length > 0);
    }
  });

  for (const file of FILES)
    test(file, async (t) => t.diagnostic(`${await rerun(file, chromiumWith(), ...skipped)} passed`));

  test("e2e/site-tools, with Chromium's own WebMCP", async (t) =>
    t.diagnostic(`${await rerun('e2e/site-tools', chromiumWith('--enable-features=WebMCP'))} passed`));
}
