import { randomUUID } from 'node:crypto';
import { existsSync, globSync, mkdirSync, readFileSync, unwatchFile, watchFile, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { OtherBrowser } from '#app/settings/installed-browsers.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { siteOf } from '#app/addresses/site.ts';
import { abortable, ignore } from '#app/base/async.ts';
import { PROBE_HOST, type Guard } from '../profile/address-guard.ts';
import type { ImportedLogins } from '../profile/imported-logins.ts';
import { BrowserRun } from './browser-run.ts';
import { Connection } from './connection.ts';
import { likelyOrigins, readCookies, readStorage } from './stored-logins.ts';
import { historyFile, readVisits } from './history.ts';

const HEADLESS_TIMEOUT_MS = 90_000;
const ACTIVITY_POLL_MS = 20_000;

const SWITCHES = [
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-search-engine-choice-screen',
  '--disable-sync',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-default-apps',
  // Only with this does the browser keep cookies that have no expiry from one run to the next.
  '--restore-last-session',
  // Both runs must use the same cookie key, and neither may raise a keychain prompt.
  '--password-store=basic',
  '--use-mock-keychain',
  // As root, Chromium does not start otherwise.
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];
const HEADLESS = ['--headless', '--no-startup-window', '--disable-extensions', '--remote-debugging-pipe'];
const OFFLINE = ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND'];

const PREFERENCES = {
  // No offer to save the password, or to sign the browser itself in to an account.
  credentials_enable_service: false,
  // Despite `--restore-last-session`, Chromium 156 drops cookies with no expiry when its last window is closed. On
  // macOS, closing the window does not quit it, and this setting is protected against other programs.
  ...(process.platform !== 'darwin' && { session: { restore_on_startup: 1 } }),
  signin: { allowed: false, allowed_on_next_startup: false },
};
/** WebRTC and network prediction would bypass a proxy. */
const FENCED_PREFERENCES = {
  webrtc: { ip_handling_policy: 'disable_non_proxied_udp' },
  net: { network_prediction_options: 2 },
};

/**
 * The profile's folder and, if it is under the user's settings folder, the matching cache folder that Chromium uses.
 */
function withCaches(folder: string): [string, ...string[]] {
  const { XDG_CONFIG_HOME, XDG_CACHE_HOME } = process.env;
  const [settings, caches] =
    process.platform === 'darwin'
      ? [join(homedir(), 'Library/Application Support'), join(homedir(), 'Library/Caches')]
      : [XDG_CONFIG_HOME || join(homedir(), '.config'), XDG_CACHE_HOME || join(homedir(), '.cache')];
  return folder.startsWith(`${settings}/`) ? [folder, join(caches, folder.slice(settings.length))] : [folder];
}

async function remove(folder: string): Promise<void> {
  await Promise.all(withCaches(folder).map((each) => rm(each, { recursive: true, force: true, maxRetries: 5 })));
}

/** Removes the profiles that a crash left behind. */
export function removeTemporaryProfiles(root: string): void {
  for (const name of globSync('*', { cwd: root })) remove(join(root, name)).catch(ignore);
}

/** An external browser with a throwaway profile, for one sign-in. */
export class TemporaryBrowser implements AsyncDisposable {
  readonly #browser: OtherBrowser;
  readonly #folder: string;
  readonly #signal: AbortSignal;
  #visibleRun?: BrowserRun;

  constructor(browser: OtherBrowser, root: string, signal: AbortSignal) {
    this.#browser = browser;
    this.#folder = join(root, randomUUID());
    this.#signal = signal;
  }

  /** Opens the browser for the user, with nothing that a site could detect as automation. Resolves when it has quit. */
  async openForUser(url: URL, guard: Guard, events: { onOpen(): void; onActivity(): void }): Promise<void> {
    const { proxyRules } = guard;
    const proxy = proxyRules ? [`--proxy-server=${proxyRules}`, '--proxy-bypass-list=<-loopback>'] : [];
    if (proxyRules) await this.#checkFence(guard, proxy);
    this.#makeProfile({ ...PREFERENCES, ...(proxyRules && FENCED_PREFERENCES) });
    this.#signal.throwIfAborted();
    await using run = this.#start([...proxy, url.href]);
    this.#visibleRun = run;
    events.onOpen();
    watchFile(historyFile(this.#folder), { interval: ACTIVITY_POLL_MS }, () => events.onActivity());
    const quitCleanly = await abortable(run.ended, this.#signal).finally(() => unwatchFile(historyFile(this.#folder)));
    if (!existsSync(join(this.#folder, 'Local State')) && !existsSync(historyFile(this.#folder)))
      throw this.#failure('ended before it had opened the page', 'Check that it starts by itself, or use another');
    if (!quitCleanly && !this.#recordedCleanExit())
      throw this.#failure('crashed or was ended by force', 'Sign in again');
  }

  askToQuit(): void {
    this.#visibleRun?.askToQuit();
  }

  /** Reopens the profile, headless and offline, and reads what the sites have stored. */
  async readLogins(url: URL, isWanted: (site: string) => boolean): Promise<ImportedLogins> {
    const visits = await readVisits(this.#folder);
    return this.#runHeadless(OFFLINE, 'did not give up what it had stored', async (pipe) => {
      const cookies = await readCookies(pipe, isWanted);
      const origins = likelyOrigins(url, visits, cookies).filter((origin) => isWanted(siteOf(origin)));
      return { cookies, visits, storage: await readStorage(pipe, await pipe.openPage(), origins) };
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return remove(this.#folder);
  }

  /** Checks that the browser uses the fence: an administrator's policy overrides the command line's proxy. */
  async #checkFence(guard: Guard, proxy: string[]): Promise<void> {
    this.#makeProfile({ ...PREFERENCES, ...FENCED_PREFERENCES });
    const before = guard.probesSeen;
    await this.#runHeadless(proxy, 'did not start', async (pipe) =>
      pipe.send('Page.navigate', { url: `http://${PROBE_HOST}/` }, await pipe.openPage()),
    );
    // Otherwise the user's run would restore the probe page.
    await remove(this.#folder);
    if (guard.probesSeen === before)
      throw this.#failure(
        "does not use Perch's proxy, which keeps this session within its bounds; a policy may set another",
        "Sign in in Perch's own window, or use another browser",
      );
  }

  async #runHeadless<Result>(
    args: string[],
    fault: string,
    use: (pipe: Connection) => Promise<Result>,
  ): Promise<Result> {
    this.#signal.throwIfAborted();
    await using run = this.#start([...HEADLESS, ...args]);
    try {
      return await use(
        Connection.overPipes(run, AbortSignal.any([this.#signal, AbortSignal.timeout(HEADLESS_TIMEOUT_MS)])),
      );
    } catch (error) {
      this.#signal.throwIfAborted();
      throw this.#failure(
        `${fault} (${messageOf(error)})`,
        'A policy may forbid its developer tools. Try again, or use another browser',
      );
    }
  }

  /** Asks the profile, because a wrapper script's exit status is unreliable. */
  #recordedCleanExit(): boolean {
    return readFileSync(join(this.#folder, 'Default/Preferences'), 'utf8').includes('"exit_type":"Normal"');
  }

  #makeProfile(preferences: object): void {
    mkdirSync(join(this.#folder, 'Default'), { recursive: true, mode: 0o700 });
    writeFileSync(join(this.#folder, 'Default/Preferences'), JSON.stringify(preferences));
  }

  #start(args: string[]): BrowserRun {
    const all = [`--user-data-dir=${this.#folder}`, ...SWITCHES, ...args];
    return new BrowserRun(this.#browser.program, all, withCaches(this.#folder));
  }

  #failure(what: string, advice: string): Failure {
    return new Failure('browser_failed', `${this.#browser.name} ${what}, so no login was saved. ${advice}.`);
  }
}
