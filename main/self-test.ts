import assert from 'node:assert';
import { once } from 'node:events';
import { globSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { app, nativeImage } from 'electron';
import type { SelfTestResult } from '#app/contract/status.ts';
import { newScope, type Page } from '#app/interfaces/browser.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { findHome } from '#app/files/home.ts';
import { parseKeys } from '#app/input/keys.ts';
import { canEncrypt, decrypt, encrypt } from './browser/profile/keychain.ts';
import type { Sessions } from './browser/sessions/sessions.ts';
import { installLauncher } from './packaged/launcher.ts';

const CHECK_TIMEOUT_MS = 20_000;
/** Times ten timers and animation frames. In a throttled page, each would take a second or more. */
const TIMING_SCRIPT = `(async () => {
  const start = performance.now();
  for (let turn = 0; turn < 10; turn++) await new Promise((done) => setTimeout(() => requestAnimationFrame(done), 5));
  return performance.now() - start;
})()`;
const THROTTLED_MS = 6000;
const PAGE = `<!doctype html><title>Perch self-test</title><h1>Perch is testing itself</h1>
<button id="paint" onclick="document.documentElement.style.background = window.next; this.textContent = event.isTrusted">Paint</button>
<button id="ask" onclick="this.textContent = prompt('Word?')">Ask</button>
<select size="1"><option>One<option>Two</select>
<input id="field" value="old"><div class="ace_editor"><textarea onpaste="this.parentNode.env = { editor: { getValue: () => text } }; var text = event.clipboardData.getData('text/plain')"></textarea></div>`;

/** Tests the behaviour that differs between systems, in a temporary session. */
export async function selfTest(sessions: Sessions): Promise<SelfTestResult[]> {
  await using server = createServer(({ url, headers }, response) => {
    response.writeHead(200, {
      'content-type': 'text/html',
      connection: 'close',
      ...(url === '/moving' && { refresh: '1; url=/moved' }),
      ...(url === '/as-public' && { 'content-security-policy': 'treat-as-public-address' }),
      ...(url === '/sign-in' && { 'set-cookie': 'login=kept; HttpOnly; Max-Age=600' }),
    });
    response.end(url === '/whoami' ? `<p>Cookie: ${headers.cookie === 'login=kept' ? 'kept' : 'lost'}` : PAGE);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = (path: string): URL => new URL(path, `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const session = sessions.create(`self-test ${Date.now()}`);
  const caller = { kind: 'local', id: session.id, name: 'Perch self-test' } as const;
  const callerSession = (): ReturnType<Sessions['callerSession']> =>
    sessions.callerSession(newScope(caller, session.name, AbortSignal.timeout(CHECK_TIMEOUT_MS), () => true));
  const onPage = <Result>(use: (page: Page) => Promise<Result>): Promise<Result> =>
    callerSession().withPage({ open: true }, use);
  const click = (page: Page, target: string): ReturnType<Page['click']> =>
    page.click({ target, button: 'left', count: 1, modifiers: [] });
  const open = async (path: string): Promise<void> => {
    const { ok, message } = await onPage((page) => page.navigate(address(path), CHECK_TIMEOUT_MS));
    assert(ok, message);
  };
  const clickAndScreenshot = (): Promise<void> =>
    onPage(async (page) => {
      await page.evaluate('window.next = "#0f0"');
      assert((await click(page, '#paint')).changes?.includes('true'), 'The click did not arrive as a trusted one.');
      const image = nativeImage.createFromBuffer(Buffer.from((await page.screenshot(undefined, false)).jpeg, 'base64'));
      const [blue = 0, green = 0] = image.toBitmap().subarray(-4);
      assert(green > 200 && blue < 120, 'The screenshot does not show what the click did.');
    });

  const checks: Record<string, () => Promise<string | void>> = {
    'Hidden click and screenshot': () => open('/').then(clickAndScreenshot),
    async 'Show and hide'() {
      await callerSession()
        .handOver({ waitMs: 1000, reason: 'Testing. This window closes by itself.' }, undefined)
        .catch((error: unknown) =>
          assert(error instanceof Failure && error.code === 'waiting_for_person', messageOf(error)),
        );
      await session.handOver?.finish();
      await open('/again').then(clickAndScreenshot);
    },
    'Select all and paste': () =>
      onPage(async (page) => {
        const { changes } = await page.press(parseKeys('Mod+a n e w'), '#field');
        assert(changes?.includes('="new"'), 'The select-all key did not select the text.');
        await page.type({ selector: '.ace_editor', text: 'a\n  b', append: false, submit: false });
      }),
    Dialogs: () =>
      onPage(async (page) =>
        assert((await click(page, '#ask')).dialog?.type === 'prompt', 'The prompt was not caught.'),
      ).then(() =>
        onPage(async (page) =>
          assert(
            (await page.answerDialog(true, 'answered')).changes?.includes('answered'),
            'The answer did not reach the page.',
          ),
        ),
      ),
    'Native menus stay shut': () =>
      onPage(async (page) => {
        await click(page, 'select');
        await page.press(parseKeys('Space'), 'select');
        const { value } = await page.evaluate('document.querySelector("select").matches(":open")');
        assert(value === false, 'A menu opened on your screen.');
      }),
    'Timers and frames of a hidden page': () =>
      onPage(async (page) => {
        const { value } = await page.evaluate(TIMING_SCRIPT);
        assert(Number(value) < THROTTLED_MS, 'The system slows hidden pages, so calls will be slow or time out.');
      }),
    async 'A page that moves on by itself'() {
      const { url } = await onPage((page) => page.navigate(address('/moving'), CHECK_TIMEOUT_MS));
      assert(url?.endsWith('/moved'), 'Perch took a page that was about to be replaced as loaded.');
    },
    ...(app.isPackaged && {
      async 'Place of the app'() {
        await installLauncher(findHome());
        const isStandalone = process.platform !== 'darwin' || process.ppid === 1;
        assert(
          isStandalone,
          'Another program started Perch, and is asked for its permissions. Quit Perch, and open it.',
        );
      },
    }),
    async Keychain() {
      if (!(await canEncrypt())) {
        assert(process.platform !== 'darwin', 'The Keychain gave no key. Start Perch again, and allow it.');
        return 'There is no keyring, so logins are kept unencrypted, in files that only you can read.';
      }
      return assert((await decrypt(await encrypt('é'))) === 'é', 'What was encrypted did not come back.');
    },
    async 'The local network check'() {
      await open('/as-public');
      const js = `fetch('http://localhost:${address('/').port}/', { mode: 'no-cors' }).then(() => true, () => false)`;
      assert((await onPage((page) => page.evaluate(js))).value === false, 'Public pages can reach this computer.');
    },
    async 'A login across a reopened session'() {
      await open('/sign-in');
      await callerSession().close();
      const stores = globSync('local/**/Cookies', { cwd: session.folder, withFileTypes: true });
      assert(!stores.some((store) => store.isFile()), 'Chromium writes cookies to a file of its own, unencrypted.');
      await open('/whoami');
      assert(
        (await onPage((page) => page.read('text', undefined, false))).text.includes('kept'),
        'The cookie was lost.',
      );
    },
  };

  const results: SelfTestResult[] = [];
  for (const [name, check] of Object.entries(checks)) {
    results.push(
      await check().then(
        (detail) => ({ name, ok: true, detail: detail ?? 'Works.' }),
        (error: unknown) => ({ name, ok: false, detail: messageOf(error) }),
      ),
    );
  }
  await sessions.delete(session.name);
  // The blocked request left an idle connection open, which would keep the server from closing.
  server.closeAllConnections();
  return results;
}
