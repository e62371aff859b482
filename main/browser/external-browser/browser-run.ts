import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { ignore, within } from '#app/base/async.ts';

/**
 * A script that waits for its stdin to close, as it does however Perch ends, then kills the browser and deletes its
 * profile.
 */
const WATCHDOG = 'read -r _; kill -s KILL -- "-$1"; sleep 1; shift; rm -rf -- "$@"';
const QUIT_TIMEOUT_MS = 2500;
const POLL_MS = 50;

/** One run of an external browser, with all its child processes. */
export class BrowserRun implements AsyncDisposable {
  /** Resolves when all its processes have ended: true if it quit cleanly, and so has written its profile. */
  readonly ended: Promise<boolean>;
  readonly #child: ChildProcess;
  #askedToQuit = false;
  #hasEnded = false;

  /** `folders` are deleted if Perch dies. `pipes` exist only with `--remote-debugging-pipe`. */
  constructor(program: string, args: string[], folders: [string, ...string[]]) {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(ELECTRON_|CHROME_DESKTOP$)/.test(name));
    const pipes = args.includes('--remote-debugging-pipe') ? (['pipe', 'pipe'] as const) : [];
    const child = spawn(program, args, {
      // Its own process group, since the program may be a wrapper script.
      detached: true,
      cwd: '/',
      stdio: ['ignore', 'ignore', 'ignore', ...pipes],
      // A crash report holds cookies, and by default would go to the user's everyday profile.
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

  /** Sends one SIGINT. After SIGTERM, or a second SIGINT, Chromium exits without writing its cookies. */
  askToQuit(): void {
    if (!this.#askedToQuit) this.#signal('SIGINT');
    this.#askedToQuit = true;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.askToQuit();
    await within(QUIT_TIMEOUT_MS, this.ended);
    this.#signal('SIGKILL');
    await this.ended;
  }

  async #waitForEnd(): Promise<boolean> {
    const [code, signal] = (await once(this.#child, 'exit').catch(() => [1])) as [number | null, string?];
    // A wrapper script may exit at the signal while the browser is still writing.
    const isClean = code === 0 || (this.#askedToQuit && (signal === 'SIGINT' || code === 130));
    const deadline = performance.now() + (isClean ? (code === 0 ? 1 : 4) * QUIT_TIMEOUT_MS : 0);
    while (this.#signal(0) && performance.now() < deadline) await delay(POLL_MS);
    this.#signal('SIGKILL');
    this.#hasEnded = true;
    return isClean;
  }

  #signal(signal: NodeJS.Signals | 0): boolean {
    const { pid } = this.#child;
    try {
      return pid !== undefined && !this.#hasEnded && process.kill(-pid, signal);
    } catch {
      return false;
    }
  }
}
