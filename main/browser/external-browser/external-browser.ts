import { randomUUID } from 'node:crypto';
import { existsSync, globSync, mkdirSync, readFileSync, unwatchFile, watchFile, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { OtherBrowser } from '#app/settings/installed-browsers.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { siteOf } from '#app/addresses/site.ts';
import { abortable, ignore } from '#app/base/async.ts';
import { PROBE_HOST, type Guard } from '../profile/guard.ts';
import type { ImportedLogins } from '../profile/imported-logins.ts';
import { BrowserRun } from './browser-run.ts';
import { Connection } from './connection.ts';
import { likelyOrigins, readCookies, readStorage } from './stored-logins.ts';
import { historyFile, readVisits } from './visits.ts';

const UNSEEN_RUN_MS = 90_000;
const ACTIVITY_MS = 20_000;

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
  // Both runs must have the same key, and neither may raise a prompt for the keychain.
  '--password-store=basic',
  '--use-mock-keychain',
  // As root, Chromium does not start otherwise.
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];
const UNSEEN = ['--headless', '--no-startup-window', '--disable-extensions', '--remote-debugging-pipe'];
const OFFLINE = ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND'];

const PREFERENCES = {
  // No offer to save the password, or to sign the browser itself in to an account.
  credentials_enable_service: false,
  // Despite the switch above, Chromium 156 would drop cookies that have no expiry when its last window is closed.
  // On macOS that does not quit it, and the setting is protected against programs.
  ...(process.platform !== 'darwin' && { session: { restore_on_startup: 1 } }),
  signin: { allowed: false, allowed_on_next_startup: false },
};
/** These two would go past a proxy. */
const FENCED_PREFERENCES = {
  webrtc: { ip_handling_policy: 'disable_non_proxied_udp' },
  net: { network_prediction_options: 2 },
};

/** Chromium keeps the caches of a profile that lies among the user's settings at the same place among their caches. */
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

/** At the start, for what a crash has left. */
export function removeBorrowedProfiles(root: string): void {
  for (const name of globSync('*', { cwd: root })) remove(join(root, name)).catch(ignore);
}

/** Another browser on a new profile, which lasts for one sign-in. */
export class BorrowedBrowser implements AsyncDisposable {
  readonly #browser: OtherBrowser;
  readonly #folder: string;
  readonly #signal: AbortSignal;
  #personsRun?: BrowserRun;

  constructor(browser: OtherBrowser, root: string, signal: AbortSignal) {
    this.#browser = browser;
    this.#folder = join(root, randomUUID());
    this.#signal = signal;
  }

  /** Lets the person sign in, with nothing that a site could take for automation. Ends when the browser has quit. */
  async lend(url: URL, guard: Guard, events: { onOpen(): void; onActivity(): void }): Promise<void> {
    const { proxyRules } = guard;
    const proxy = proxyRules ? [`--proxy-server=${proxyRules}`, '--proxy-bypass-list=<-loopback>'] : [];
    if (proxyRules) await this.#checkFence(guard, proxy);
    this.#makeProfile({ ...PREFERENCES, ...(proxyRules && FENCED_PREFERENCES) });
    this.#signal.throwIfAborted();
    await using run = this.#start([...proxy, url.href]);
    this.#personsRun = run;
    events.onOpen();
    watchFile(historyFile(this.#folder), { interval: ACTIVITY_MS }, () => events.onActivity());
    const inOrder = await abortable(run.ended, this.#signal).finally(() => unwatchFile(historyFile(this.#folder)));
    if (!existsSync(join(this.#folder, 'Local State')) && !existsSync(historyFile(this.#folder)))
      throw this.#failure('ended before it had opened the page', 'Check that it starts by itself, or use another');
    if (!inOrder && !this.#saysItQuit()) throw this.#failure('crashed or was ended by force', 'Sign in again');
  }

  askToQuit(): void {
    this.#personsRun?.askToQuit();
  }

  /** Opens the profile once more, unseen and with no network, and reads what the sites have stored. */
  async collect(url: URL, isWanted: (site: string) => boolean): Promise<ImportedLogins> {
    const visits = await readVisits(this.#folder);
    return this.#runUnseen(OFFLINE, 'did not give up what it had stored', async (pipe) => {
      const cookies = await readCookies(pipe, isWanted);
      const origins = likelyOrigins(url, visits, cookies).filter((origin) => isWanted(siteOf(origin)));
      return { cookies, visits, storage: await readStorage(pipe, await pipe.openPage(), origins) };
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return remove(this.#folder);
  }

  /** An administrator's policy outranks the command line, and would send the browser past the fence. */
  async #checkFence(guard: Guard, proxy: string[]): Promise<void> {
    this.#makeProfile({ ...PREFERENCES, ...FENCED_PREFERENCES });
    const before = guard.probesSeen;
    await this.#runUnseen(proxy, 'did not start', async (pipe) =>
      pipe.send('Page.navigate', { url: `http://${PROBE_HOST}/` }, await pipe.openPage()),
    );
    // The person's run must not bring this page back.
    await remove(this.#folder);
    if (guard.probesSeen === before)
      throw this.#failure(
        "does not use Perch's proxy, which keeps this session within its bounds; a policy may set another",
        "Sign in in Perch's own window, or use another browser",
      );
  }

  async #runUnseen<Result>(args: string[], fault: string, use: (pipe: Connection) => Promise<Result>): Promise<Result> {
    this.#signal.throwIfAborted();
    await using run = this.#start([...UNSEEN, ...args]);
    try {
      return await use(Connection.overPipes(run, AbortSignal.any([this.#signal, AbortSignal.timeout(UNSEEN_RUN_MS)])));
    } catch (error) {
      this.#signal.throwIfAborted();
      throw this.#failure(
        `${fault} (${messageOf(error)})`,
        'A policy may forbid its developer tools. Try again, or use another browser',
      );
    }
  }

  /** For a script around the browser, whose own exit status may say anything. */
  #saysItQuit(): boolean {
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

  #failure(what: string, next: string): Failure {
    return new Failure('browser_failed', `${this.#browser.name} ${what}, so no login was saved. ${next}.`);
  }
}
