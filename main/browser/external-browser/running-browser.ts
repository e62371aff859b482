/** The person's everyday browser, through the connection that it asks them to allow. Of its files, only the port's is read. */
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

const LOOK_MS = 400;
const READ_MS = 60_000;

interface Request {
  url: URL;
  keep?: string[];
  signal: AbortSignal;
  onWaiting(this: void, on: 'switch' | 'consent'): void;
  onAllowed(this: void): void;
}

/** It has disconnected by the time this ends. `bound` are the sites whose login is tied to that browser's device key. */
export async function readRunningBrowser(
  browser: RunningBrowser,
  request: Request,
): Promise<{ haul: ImportedLogins; bound: string[] }> {
  const { signal, onWaiting } = request;
  let address: string | undefined;
  while (!(address = await addressOf(browser))) {
    onWaiting('switch');
    await abortable(delay(LOOK_MS), signal);
  }
  onWaiting('consent');
  const socket = new WebSocket(address);
  using _closing = { [Symbol.dispose]: () => socket.close() };
  // The browser leaves the handshake unanswered until the person has answered its prompt.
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
    return await read(Connection.overSocket(socket, AbortSignal.any([signal, AbortSignal.timeout(READ_MS)])), request);
  } catch (error) {
    signal.throwIfAborted();
    throw new Failure(
      'browser_failed',
      `Perch could not read what ${browser.name} has stored (${messageOf(error)}), so no login was taken. Try again, or sign in in Perch's own window.`,
    );
  }
}

/** Undefined until remote debugging is on. The file outlasts that, so its port must answer too. */
async function addressOf({ folder }: RunningBrowser): Promise<string | undefined> {
  const text = await readFile(join(folder, PORT_FILE), 'utf8').catch(() => '');
  const [, port, path] = /^(\d{1,5})\r?\n(\/devtools\/browser[\w/-]*)/.exec(text) ?? [];
  if (!port || Number(port) > 65_535) return undefined;
  const probe = connect(Number(port), '127.0.0.1');
  const answers = await once(probe, 'connect').catch(ignore);
  probe.destroy();
  return answers && `ws://127.0.0.1:${port}${path}`;
}

async function read(browser: Connection, { url, keep }: Request): Promise<{ haul: ImportedLogins; bound: string[] }> {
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
  const haul = { cookies, visits, storage: await readStorage(browser, page, origins) };
  await browser.send('Target.closeTarget', { targetId: own.targetId });
  return { haul, bound: sitesIn(haul).filter((site) => bound.has(site) || isGoogle(site)) };
}
