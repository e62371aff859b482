import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { ignore, within } from '#app/base/async.ts';

/** Its input ends when Perch does, however that comes. The browser must not outlive it, nor its profile. */
const WATCHDOG = 'read -r _; kill -s KILL -- "-$1"; sleep 1; shift; rm -rf -- "$@"';
const QUIT_MS = 2500;
const LOOK_MS = 50;

/** One run of another browser, with all the processes that it starts. */
export class BrowserRun implements AsyncDisposable {
  /** Once nothing of it runs. True if it quit in good order, and so has written its profile. */
  readonly ended: Promise<boolean>;
  readonly #child: ChildProcess;
  #askedToQuit = false;
  #over = false;

  /** `folders` go with the browser if Perch dies. With `--remote-debugging-pipe`, it has `pipes`. */
  constructor(program: string, args: string[], folders: [string, ...string[]]) {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(ELECTRON_|CHROME_DESKTOP$)/.test(name));
    const pipes = args.includes('--remote-debugging-pipe') ? (['pipe', 'pipe'] as const) : [];
    const child = spawn(program, args, {
      // A group of its own, since the program may be a script that starts the browser.
      detached: true,
      cwd: '/',
      stdio: ['ignore', 'ignore', 'ignore', ...pipes],
      // A crash report holds cookies, and would go to the person's own profile.
      env: { ...Object.fromEntries(inherited), BREAKPAD_DUMP_LOCATION: folders[0] },
    });
    this.#child = child;
    const watchdog =
      child.pid === undefined
        ? undefined
        : spawn('/bin/sh', ['-c', WATCHDOG, 'perch-watchdog', `${child.pid}`, ...folders], {
            detached: true,
            cwd: '/',
            stdio: ['pipe', 'ignore', 'ignore'],
          }).on('error', ignore);
    this.ended = this.#waitForEnd().finally(() => watchdog?.kill('SIGKILL'));
  }

  get pipes(): [Writable, Readable] {
    return this.#child.stdio.slice(3) as [Writable, Readable];
  }

  /** After SIGTERM, Chromium would leave without writing its cookies; after a second SIGINT too. */
  askToQuit(): void {
    if (!this.#askedToQuit) this.#signal('SIGINT');
    this.#askedToQuit = true;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.askToQuit();
    await within(QUIT_MS, this.ended);
    this.#signal('SIGKILL');
    await this.ended;
  }

  async #waitForEnd(): Promise<boolean> {
    const [code, signal] = (await once(this.#child, 'exit').catch(() => [1])) as [number | null, string?];
    // A script may end at the signal, while the browser that it started is still writing.
    const inOrder = code === 0 || (this.#askedToQuit && (signal === 'SIGINT' || code === 130));
    const end = performance.now() + (inOrder ? (code === 0 ? 1 : 4) * QUIT_MS : 0);
    while (this.#signal(0) && performance.now() < end) await delay(LOOK_MS);
    this.#signal('SIGKILL');
    this.#over = true;
    return inOrder;
  }

  #signal(signal: NodeJS.Signals | 0): boolean {
    const { pid } = this.#child;
    try {
      return pid !== undefined && !this.#over && process.kill(-pid, signal);
    } catch {
      return false;
    }
  }
}
