import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { Calls } from '#app/calls/calls.ts';
import { LIMITS } from '#app/contract/limits.ts';
import { Oversight } from '#app/oversight/index.ts';
import { SettingsStore } from '#app/settings/settings-store.ts';
import { temporaryStorage } from '../support/temporary-storage.ts';

const CALLER = { kind: 'local', id: '1', name: 'App' } as const;
const step = { tool: 'web_navigate', arguments: { url: 'a.test', timeout_seconds: 300 } };

/** Minutes cannot be waited for, so the clock is the test's. */
function withSlowPages(t, pageMs: number) {
  t.mock.timers.enable({ apis: ['setTimeout', 'Date'] });
  const storage = temporaryStorage(t);
  const settings = new SettingsStore(storage, []);
  const { gate, log } = new Oversight({ storage, settings });
  const withPage = t.mock.fn(() => new Promise((resolve) => setTimeout(resolve, pageMs, { loaded: true })));
  const calls = new Calls({ gate, log, settings, browser: { callerSession: () => ({ withPage }) } });
  return {
    pagesAskedFor: () => withPage.mock.callCount(),
    batch: (signal = t.signal) => calls.run(CALLER, 'web_batch', { steps: [step, step, step] }, signal),
    pass: async (ms: number) => {
      for (let passed = 0; passed < ms; passed += 5000) {
        await setImmediate();
        t.mock.timers.tick(5000);
      }
    },
  };
}

test('a batch that runs out of time says which steps ran', async (t) => {
  const { batch, pass } = withSlowPages(t, (2 * LIMITS.longestCallMs) / 3);
  const [{ error, completed, results, message }] = await Promise.all([batch(), pass(LIMITS.longestCallMs + 20_000)]);
  assert.deepEqual([error, completed, results.map(({ ok }) => ok)], ['timeout', 1, [true, false]]);
  assert.match(message, /Step 1 has run.*Step 2 may have taken effect/);
});

test('a batch that its client gave up on is not run twice when it is sent again', async (t) => {
  const { batch, pass, pagesAskedFor } = withSlowPages(t, 40_000);
  const client = new AbortController();
  await Promise.all([batch(client.signal), pass(60_000).then(() => client.abort())]);
  const { error, completed, message } = await batch();
  assert.deepEqual([error, completed, pagesAskedFor()], ['cancelled', 1, 2]);
  assert.match(message, /Step 1 has run.*Step 2 may have taken effect/);
});
