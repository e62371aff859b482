import { spawn } from 'node:child_process';
import { closeSync, existsSync, fstatSync, ftruncateSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../core/failure.ts';
import type { Home } from '../../core/home.ts';
import { commandFor, electronCommand } from '../runtime/electron.ts';

const MAX_LOG_BYTES = 1024 * 1024;
const LINES_SHOWN = 8;
/** Chromium complains of a missing D-Bus or GPU at most starts on Linux, and carries on. */
const ROUTINE_COMPLAINT = /^\[[\d:/.]+:(?:ERROR|WARNING):.*(?:dbus|gpu|gl_|viz)/;

export interface AppProcess {
  /** Settles when it ends: with what went wrong, or with nothing if it ended cleanly. */
  ended: Promise<Failure | undefined>;
}

export function appLogPath(home: Home): string {
  return join(home.root, 'app.log');
}

/** Starts the app detached, so that it outlives this command. `PERCH_APP` names a packaged app. */
export async function spawnApp(home: Home, flags: string[]): Promise<AppProcess> {
  const { PERCH_APP, PERCH_HOME } = process.env;
  const { executable, args, env, lifeline } = await (PERCH_APP
    ? commandFor(packagedExecutable(PERCH_APP), [])
    : electronCommand());
  const log = openSync(appLogPath(home), 'a', 0o600);
  if (fstatSync(log).size > MAX_LOG_BYTES) ftruncateSync(log);
  const logStart = fstatSync(log).size;
  const child = spawn(executable, [...args, ...flags], {
    detached: true,
    cwd: '/',
    env: { ...env, ...(PERCH_HOME && { PERCH_HOME: home.root }) },
    stdio: ['ignore', log, log, lifeline ?? 'ignore'],
  });
  child.unref();
  closeSync(log);
  // From here on the app alone keeps its virtual display.
  lifeline?.destroy();

  const ended = new Promise<Failure | undefined>((resolve) => {
    child.once('error', ({ message }) => resolve(new Failure('start_failed', `Perch could not start: ${message}.`)));
    child.once('exit', (code, signal) => {
      if (code === 0) return resolve(undefined);
      const how = signal ?? `exit code ${code}`;
      resolve(new Failure('start_failed', `Perch stopped (${how}).${lastWords(home, logStart)}`));
    });
  });
  return { ended };
}

function packagedExecutable(app: string): string {
  const executable = /\.app\/?$/.test(app) ? join(app, 'Contents/MacOS/Perch') : app;
  if (existsSync(executable)) return executable;
  throw new Failure('start_failed', `The Perch app is not at ${app}. Install it there, or open it by hand.`);
}

function lastWords(home: Home, logStart: number): string {
  try {
    const lines = readFileSync(appLogPath(home)).subarray(logStart).toString().split('\n');
    const telling = lines.filter((line) => line.trim() && !ROUTINE_COMPLAINT.test(line)).slice(-LINES_SHOWN);
    return telling.length > 0 ? ` It said:\n${telling.join('\n')}` : '';
  } catch {
    return '';
  }
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A process that has ended keeps its pid until its parent asks, and in a container that may be never.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch {
    return false;
  }
}
