import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isGoogle } from '#app/contract/browser-advice.ts';
import type { FormEntry } from '#app/contract/page-sign-in.ts';
import {
  isPrivateChannel,
  isSameForm,
  nameIn,
  repeatableSteps,
  withEntry,
} from '#main/browser/sessions/sign-in/steps.ts';

const KINDS = { password: 'password', again: 'password', code: 'check' };

function entry(typed: Record<string, string>, origin = 'https://app.example', action = `${origin}/login`): FormEntry {
  const fields = Object.keys(typed).map((name) => ({ name, kind: KINDS[name] ?? 'text' }));
  return { origin, action, staysHere: false, method: 'post', fields, values: Object.values(typed) };
}
const BOTH = { user: 'ada', password: 'secret' };

test('a password is kept only for https or this computer', () => {
  for (const origin of ['https://app.example', 'http://127.0.0.2:81', 'http://[::1]', 'http://a.localhost'])
    assert.ok(isPrivateChannel(origin) && repeatableSteps([entry(BOTH, origin)]), origin);
  for (const origin of ['http://app.example', 'http://192.168.1.1', 'http://127.0.0.1.example', 'http://notlocalhost'])
    for (const form of [entry(BOTH, origin), entry(BOTH, 'https://app.example', `${origin}/login`)])
      assert.equal(repeatableSteps([form]), undefined, origin);
});

test('the last try counts, with what led up to it and nothing after', () => {
  const [name, wrong, right] = [entry({ user: 'ada' }), entry({ password: 'typo' }), entry({ password: 'secret' })];
  const steps = repeatableSteps([name, wrong, entry({}), right, entry({ code: '' })].reduce(withEntry, []));
  assert.deepEqual(steps, [name, right]);
  assert.equal(nameIn(steps), 'ada');
  for (const typed of [{ password: 'secret' }, { ...BOTH, code: '' }, { ...BOTH, again: 'secret' }])
    assert.equal(repeatableSteps([entry(typed)]), undefined);
});

test('a form is the same but for the ids in its target', () => {
  const at = (action: string) => entry(BOTH, 'https://app.example', action);
  const taught = at('https://app.example/flow/a1b2c3d4e5f6a7b8c9/login');
  assert.ok(isSameForm(taught, at('https://app.example/flow/ffffffffffffffffff/login;jsessionid=1')));
  for (const other of ['https://app.example:8443/flow/1/login', 'https://app.example/flow/1/comment'])
    assert.ok(!isSameForm(taught, at(other)), other);
});

test('Google is known as people type it', () => {
  assert.ok([' Mail.Google.com ', 'https://google.co.uk/x', 'gmail.com'].every(isGoogle));
  assert.ok(!['notgoogle.com', 'google.example', 'a.example/google.com'].some(isGoogle));
});
