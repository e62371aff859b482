import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { RefNumbers } from '#app/store/ref-numbers.ts';
import { SessionStore } from '#app/store/session-store.ts';
import { SettingsStore } from '#app/settings/settings-store.ts';
import { temporaryStorage } from '../support/temporary-storage.ts';

const TOOLS = ['web_read', 'web_click', 'web_screenshot', 'web_eval'];

function settingsFrom(storage, text: string) {
  writeFileSync(join(storage.folder, 'settings.json'), text);
  return new SettingsStore(storage, TOOLS).current;
}

const mayRunScripts = ({ disabled_tools, sessions }) =>
  !disabled_tools.includes('web_eval') && sessions.work?.allow_eval !== false;

test('comments, trailing commas and a byte-order mark are no damage', (t) => {
  const storage = temporaryStorage(t);
  const text =
    '\ufeff// Mine\r\n{"disabled_tools": ["web_click",], /* no scripts */ "sessions": {"Work": {"allow_eval": false,},},}';
  const { allowlist, disabled_tools, sessions } = settingsFrom(storage, text);
  assert.deepEqual(
    [allowlist, disabled_tools, sessions.work.allow_eval, storage.notices],
    [null, ['web_click'], false, []],
  );
});

test('a limit that was written wrongly holds all the same', (t) => {
  for (const text of [
    '{"disabled_tools": "web_eval"}',
    '{"disable_tools": ["web_eval"]}',
    '{"disabled_tools": ["web_eval" "web_read"]}',
    '{"sessions": {"work": {"allow_eval": "false"}}}',
    '{"sessions": {"work": {"allow-eval": false}}}',
    '{"sessions": {"work": {"allow_eval": false}, "home": 5}}',
    '{"sessions": {"work": {"allow_eval": false}, "Work": {}}}',
    '{"session": {"work": {"allow_eval": false}}}',
  ]) {
    const settings = settingsFrom(temporaryStorage(t), text);
    assert.deepEqual([mayRunScripts(settings), settings.allowlist], [false, []], text);
  }
});

test('a file that is cut anywhere loosens nothing that was in force', async (t) => {
  const storage = temporaryStorage(t);
  const store = new SettingsStore(storage, TOOLS);
  await store.set('sessions.work.allow_eval', false);
  await store.set('sessions.work.allowlist', ['a.test']);
  await store.set('sessions.work.confirm_changes', true);
  await store.set('disabled_tools', ['web_screenshot']);
  await store.set('max_open_tabs', 3);
  const whole = readFileSync(join(storage.folder, 'settings.json'), 'utf8');
  for (let length = 0; length < whole.length; length += 7) {
    const settings = settingsFrom(storage, whole.slice(0, length));
    assert.deepEqual(
      [
        settings.allowlist,
        settings.sessions.work,
        settings.disabled_tools.includes('web_screenshot'),
        settings.max_open_tabs,
      ],
      [[], { allowlist: ['a.test'], allow_eval: false, confirm_changes: true }, true, 3],
    );
  }
});

test('a list of sessions that was removed is rebuilt from their folders, and the person is told', (t) => {
  const storage = temporaryStorage(t);
  const store = new SessionStore(storage);
  const { id } = store.add('Work');
  mkdirSync(join(store.folder, id), { recursive: true });
  writeFileSync(join(store.folder, id, 'name'), 'Work');
  assert.deepEqual(storage.notices, []);
  rmSync(join(storage.folder, 'sessions.json'));
  for (const _ of [1, 2]) assert.equal(new SessionStore(storage).find('work')?.id, id);
  assert.match(storage.notices.join('\n'), /^sessions\.json was damaged \(it is missing\)[^\n]*$/);
});

test('ref numbers go on past those of the run before, and start again once they are long', (t) => {
  const storage = temporaryStorage(t);
  const run = (count: number) => {
    const numbers = new RefNumbers(storage, true);
    const given = Array.from({ length: count }, () => numbers.next());
    return [given[0], given.at(-1)!];
  };
  const [[, last], [next]] = [run(5000), run(900_000)];
  assert.ok(next > last && next < last + 2000);
  assert.deepEqual(run(1), [1, 1]);
});
