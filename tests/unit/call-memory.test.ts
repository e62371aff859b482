import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { queryObjects } from 'node:v8';
import { Calls } from '#app/calls/calls.ts';
import { Job } from '#app/calls/jobs.ts';
import { Oversight } from '#app/oversight/index.ts';
import { SettingsStore } from '#app/settings/settings-store.ts';
import { temporaryStorage } from '../support/temporary-storage.ts';

const CALLER = { kind: 'local', id: '1', name: 'App' } as const;

test('a call that has ended is not kept in memory', async (t) => {
  const storage = temporaryStorage(t);
  const settings = new SettingsStore(storage, []);
  const { gate, log } = new Oversight({ storage, settings });
  const withPage = async () => ({ loaded: true });
  const calls = new Calls({ gate, log, settings, browser: { callerSession: () => ({ withPage }) } });
  for (let call = 0; call < 50; call++)
    assert.ok((await calls.run(CALLER, 'web_navigate', { url: 'a.test' }, t.signal)).ok);
  await setImmediate();
  // This collects garbage first. The engine may still hold the last call or two.
  assert.ok(queryObjects(Job) < 5);
});
