import assert from 'node:assert/strict';
import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { filesHolding } from '../support/stored-text.ts';
import { world } from '../support/world.ts';

const w = world();
const COOKIES = [
  'plain=one',
  'hidden=cookie-secret; HttpOnly; SameSite=Strict',
  '__Host-id=three; Secure; Path=/',
  'part=four; Secure; Partitioned; SameSite=None',
  'lasting=five; Max-Age=9999',
];
const DATABASE = `(use) => new Promise((resolve) => {
  const opening = indexedDB.open('db');
  opening.onupgradeneeded = () => opening.result.createObjectStore('s');
  opening.onsuccess = () => {
    const request = use(opening.result.transaction('s', 'readwrite').objectStore('s'));
    request.transaction.oncomplete = () => resolve(request.result);
  };
})`;

const setCookies = (session: string, cookies: string[]) =>
  w.agent.ok('web_navigate', { url: w.site.page('Set', { headers: { 'set-cookie': cookies } }), session });

async function signIn(session: string) {
  await setCookies(session, COOKIES);
  await w.value(`localStorage.token = 'stored'; await (${DATABASE})((store) => store.put('indexed', 'key'))`, {
    session,
  });
}

async function cookiesSent(session: string) {
  const url = w.site.route((request, response) => response.end(request.headers.cookie ?? 'none'));
  await w.agent.ok('web_navigate', { url, session });
  return (await w.agent.read({ session })).split('; ').sort();
}

async function assertSignedIn(session: string) {
  assert.deepEqual(await cookiesSent(session), COOKIES.map((cookie) => cookie.split(';')[0]).sort());
  const js = `[localStorage.token, await (${DATABASE})((store) => store.get('key')), document.cookie.includes('hidden'), (await cookieStore.get('part')).partitioned]`;
  assert.deepEqual(await w.value(js, { session }), ['stored', 'indexed', false, true]);
}

async function restart(end: () => Promise<void>) {
  await end();
  await w.rig.launch();
  w.agent = await w.rig.connect();
}

/** Two seconds is the promise under test. */
const crash = () => delay(2000).then(() => w.rig.kill());
const vaults = () => globSync(join(w.rig.home.root, 'profiles/*/cookies-*.json'));

test('a login outlasts closing the session and quitting, and is in no other session', async () => {
  await signIn('work');
  await w.agent.ok('web_session_close', { session: 'work' });
  await assertSignedIn('work');
  await signIn('late');
  await restart(() => w.rig.quit());
  for (const session of ['work', 'late']) await assertSignedIn(session);
  assert.deepEqual(await cookiesSent('other'), ['none']);
  assert.deepEqual(
    [w.rig.home.root, ...vaults()].filter((path) => statSync(path).mode & 0o077),
    [],
  );
});

test('a login, a sign-out and a rotation outlast kill -9', async () => {
  await signIn('late');
  await signIn('crash');
  await setCookies('late', ['plain=rotated', 'hidden=; Max-Age=0', 'lasting=; Max-Age=0']);
  await w.value('localStorage.clear()', { session: 'late' });
  await restart(crash);
  await assertSignedIn('crash');
  assert.deepEqual(await cookiesSent('late'), ['__Host-id=three', 'part=four', 'plain=rotated']);
  assert.equal(await w.value('localStorage.length', { session: 'late' }), 0);
});

test('deleting a session asks first, and then removes it for good', async () => {
  await setCookies('late', []);
  await setCookies('doomed', ['a=doomed-secret', 'b=doomed-secret; Max-Age=999']);
  await w.value('localStorage.a = "doomed-secret"', { session: 'doomed' });
  assert.equal((await w.agent.call('web_session_delete', { session: 'doomed' })).deleted, undefined);
  assert.equal((await cookiesSent('doomed')).length, 2);
  const answer = await w.agent.ok('web_session_delete', { session: 'Doomed', confirm: true });
  assert.deepEqual(answer, { ok: true, deleted: 'doomed', closed: true, data_removed: true, name_forgotten: true });
  await restart(() => w.rig.quit());
  assert.match((await w.agent.fails('no_session', 'web_read', { session: 'doomed' })).message, /sessions are .*late/);
  await w.rig.quit();
  assert.deepEqual(filesHolding(w.rig.home.root, 'doomed-secret'), []);
  await restart(() => w.rig.quit());
});

test('a saved cookie that Chromium does not take is kept and reported, until its site is signed out of', async () => {
  await setCookies('odd', ['refused=odd-secret']);
  await w.rig.quit();
  const [path] = filesHolding(w.rig.home.root, 'odd-secret');
  // This prefix needs Secure.
  writeFileSync(path, readFileSync(path, 'utf8').replace('refused', '__Secure-refused'));
  await restart(() => w.rig.quit());
  await setCookies('odd', ['fresh=1']);
  await w.agent.ok('web_session_close', { session: 'odd' });
  assert.match(readFileSync(path, 'utf8'), /fresh.*odd-secret/);
  assert.match((await w.rig.command('app.status')).notices.join(), /127\.0\.0\.1 could not be restored/);
  await w.rig.command('sessions.signOut', { session: 'odd', site: '127.0.0.1' });
  assert.doesNotMatch(readFileSync(path, 'utf8'), /odd-secret/);
});

test('a site that no sign-in listed can be signed out of, at each of its hosts', async () => {
  const session = 'linked';
  const page = w.site.page('Page');
  const at = (host) => ({ url: page.replace('127.0.0.1', `${host}.localhost`), session });
  for (const host of ['files.shop', 'www.shop', 'other']) {
    await w.agent.ok('web_navigate', at(host));
    await w.value(`localStorage.token = 1`, { session });
  }
  await restart(() => w.rig.quit());
  assert.deepEqual(await w.rig.command('sessions.otherSites', { session }), ['other.localhost', 'shop.localhost']);
  await w.rig.command('sessions.signOut', { session, site: 'https://WWW.shop.localhost/' });
  assert.deepEqual(await w.rig.command('sessions.otherSites', { session }), ['other.localhost']);
  for (const [host, items] of Object.entries({ 'files.shop': 0, 'www.shop': 0, other: 1 })) {
    await w.agent.ok('web_navigate', at(host));
    assert.equal(await w.value('localStorage.length', { session }), items, host);
  }
});

test('a file that cannot be decrypted is kept and reported', async () => {
  await signIn('work');
  await w.rig.quit();
  const foreign = JSON.stringify({ version: 1, encrypted: true, data: 'djExAAAA' });
  const paths = vaults();
  for (const path of paths) writeFileSync(path, foreign);
  await restart(() => w.rig.quit());
  await setCookies('work', ['fresh=1']);
  assert.match((await w.rig.command('app.status')).notices.join(), /cannot be read or decrypted/);
  await restart(() => w.rig.quit());
  assert.ok((await cookiesSent('work')).includes('fresh=1'));
  for (const path of paths) assert.equal(readFileSync(path, 'utf8'), foreign);
});
