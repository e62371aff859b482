/**
 * Reads logins from the user's everyday browser, over a debugging connection that it asks them to allow. The only file
 * of its that is read is the one that names the port.
 */
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isGoogle } from '#app/contract/browser-advice.ts';
import { isWeb } from '#app/addresses/url.ts';
import { PORT_FILE, type RunningBrowser } from '#app/settings/installed-browsers.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { siteOf } from '#app/addresses/site.ts';
import { abortable, ignore } from '#app/base/async.ts';
import { sitesIn, type ImportedLogins } from '../profile/imported-logins.ts';
import { Connection } from './connection.ts';
import { likelyOrigins, readCookies, readStorage } from './stored-logins.ts';

const POLL_MS = 400;
const READ_TIMEOUT_MS = 60_000;

interface ReadRequest {
  url: URL;
  keep?: string[];
  signal: AbortSignal;
  onWaiting(this: void, on: 'switch' | 'consent'): void;
  onAllowed(this: void): void;
}

/** Disconnects before it returns. `bound` lists the sites whose login is tied to that browser's device key. */
export async function readRunningBrowser(
  browser: RunningBrowser,
  request: ReadRequest,
): Promise<{ imported: ImportedLogins; bound: string[] }> {
  const { signal, onWaiting } = request;
  let address: string | undefined;
  while (!(address = await debuggerAddress(browser))) {
    onWaiting('switch');
    await abortable(delay(POLL_MS), signal);
  }
  onWaiting('consent');
  const socket = new WebSocket(address);
  using _closing = { [Symbol.dispose]: () => socket.close() };
  // The handshake hangs until the user has answered the browser's prompt.
  const answer = new Promise<boolean>((resolve) => {
    socket.addEventListener('open', () => resolve(true));
    socket.addEventListener('error', () => resolve(false));
  });
  if (!(await abortable(answer, signal)))
    throw new Failure(
      'browser_failed',
      `The connection was not allowed in ${browser.name}, so no login was taken. Start again, and choose Allow when it asks.`,
    );
  request.onAllowed();
  try {
    return await readLogins(
      Connection.overSocket(socket, AbortSignal.any([signal, AbortSignal.timeout(READ_TIMEOUT_MS)])),
      request,
    );
  } catch (error) {
    signal.throwIfAborted();
    throw new Failure(
      'browser_failed',
      `Perch could not read what ${browser.name} has stored (${messageOf(error)}), so no login was taken. Try again, or sign in in Perch's own window.`,
    );
  }
}

/** Undefined while remote debugging is off. The port file can be stale, so the port is probed too. */
async function debuggerAddress({ folder }: RunningBrowser): Promise<string | undefined> {
  const text = await readFile(join(folder, PORT_FILE), 'utf8').catch(() => '');
  const [, port, path] = /^(\d{1,5})\r?\n(\/devtools\/browser[\w/-]*)/.exec(text) ?? [];
  if (!port || Number(port) > 65_535) return undefined;
  const probe = connect(Number(port), '127.0.0.1');
  const answers = await once(probe, 'connect').catch(ignore);
  probe.destroy();
  return answers && `ws://127.0.0.1:${port}${path}`;
}

async function readLogins(
  browser: Connection,
  { url, keep }: ReadRequest,
): Promise<{ imported: ImportedLogins; bound: string[] }> {
  const cookies = await readCookies(browser, (site) => keep?.includes(site) ?? true);
  const page = await browser.openPage(true);
  const bound = new Set<string>();
  browser.on('Network.deviceBoundSessionsAdded', ({ sessions }) => {
    for (const { key } of sessions) bound.add(siteOf(key.site));
  });
  await browser.send('Network.enable', {}, page);
  // An older browser lacks this.
  await browser.send('Network.enableDeviceBoundSessions', { enable: true }, page).catch(ignore);

  const { targetInfo: own } = await browser.send('Target.getTargetInfo', {}, page);
  const sites = keep ?? [siteOf(url.href)];
  const visits = (await browser.send('Target.getTargets', {})).targetInfos
    .filter(({ type, browserContextId }) => type === 'page' && browserContextId === own.browserContextId)
    .map((tab) => URL.parse(tab.url))
    .filter(isWeb)
    .filter(({ href }) => sites.includes(siteOf(href)));
  const origins = likelyOrigins(url, visits, cookies).filter((origin) => sites.includes(siteOf(origin)));
  const imported = { cookies, visits, storage: await readStorage(browser, page, origins) };
  await browser.send('Target.closeTarget', { targetId: own.targetId });
  return { imported, bound: sitesIn(imported).filter((site) => bound.has(site) || isGoogle(site)) };
}
