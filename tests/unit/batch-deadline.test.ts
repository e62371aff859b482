import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { Calls } from '../../app/calls/calls.ts';
import { LIMITS } from '../../app/contract/limits.ts';
import { createOversight } from '../../app/oversight/index.ts';
import { SettingsStore } from '../../app/store/settings-store.ts';
import { temporaryStorage } from '../support/temporary-storage.ts';

test('a batch that runs out of time says which steps ran', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const storage = temporaryStorage(t);
  const settings = new SettingsStore(storage, []);
  const { gate, log } = createOversight({ storage, settings });
  // Five minutes cannot be waited for, so the clock is the test's, and each page takes two thirds of them.
  const withPage = () =>
    new Promise((resolve) => setTimeout(resolve, (2 * LIMITS.longestCallMs) / 3, { loaded: true }));
  const calls = new Calls({ gate, log, settings, browser: { callerSession: () => ({ withPage }) } });
  const step = { tool: 'web_navigate', arguments: { url: 'a.test', timeout_seconds: 300 } };
  const batch = calls.run(
    { kind: 'local', id: '1', name: 'App' },
    'web_batch',
    { steps: [step, step, step] },
    t.signal,
  );
  for (let passed = 0; passed < LIMITS.longestCallMs + 20_000; passed += 5000) {
    await setImmediate();
    t.mock.timers.tick(5000);
  }
  const { error, completed, results, message } = await batch;
  assert.deepEqual([error, completed, results.map(({ ok }) => ok)], ['timeout', 1, [true, false]]);
  assert.match(message, /Step 1 has run.*Step 2 may have taken effect/);
});
