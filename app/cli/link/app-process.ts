import { spawn } from 'node:child_process';
import { closeSync, existsSync, fstatSync, ftruncateSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, START_FAILED } from '#app/base/failure.ts';
import type { Home } from '#app/files/home.ts';
import { commandFor, electronCommand, isRoutineComplaint } from '../runtime/electron.ts';
import { packageFolder } from '../runtime/places.ts';

const MAX_LOG_BYTES = 1024 * 1024;
const LINES_SHOWN = 8;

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
  const bundle = PERCH_APP && /^(.+\.app)\/Contents\/MacOS\/[^/]+$/.exec(executable)?.[1];
  const [program, ...words] = bundle ? openCommand(bundle, flags, appLogPath(home)) : [executable, ...args, ...flags];
  const child = spawn(program, words, {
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
    child.once('error', ({ message }) => resolve(new Failure('start_failed', `${START_FAILED}: ${message}.`)));
    child.once('exit', (code, signal) => {
      const said = logTail(home, logStart);
      // `open` does not pass on the app's exit code.
      if (code === 0 && !said.includes(START_FAILED)) return resolve(undefined);
      const how = code === 0 ? '' : ` (${signal ?? `exit code ${code}`})`;
      resolve(new Failure('start_failed', `Perch stopped${how}.${said}`));
    });
  });
  return { ended };
}

/**
 * Starts the app through Launch Services. As a plain child, it would use the macOS permissions (such as the local
 * network) of the AI app that started it. -n is needed because a bridge on the app's binary counts as a running
 * instance, and -W waits for the app to end.
 */
function openCommand(bundle: string, flags: string[], log: string): [string, ...string[]] {
  const behind = flags.includes('--background') ? ['-g'] : [];
  return ['/usr/bin/open', '-n', '-W', ...behind, '--stdout', log, '--stderr', log, '-a', bundle, '--args', ...flags];
}

/** The file that tells one build of the app from another. */
export function appFile(): string {
  const { PERCH_APP } = process.env;
  return PERCH_APP ? executableOf(PERCH_APP) : join(packageFolder(), 'dist/main/boot.js');
}

function executableOf(app: string): string {
  return /\.app\/?$/.test(app) ? join(app, 'Contents/MacOS/Perch') : app;
}

function packagedExecutable(app: string): string {
  const executable = executableOf(app);
  if (existsSync(executable)) return executable;
  throw new Failure('start_failed', `The Perch app is not at ${app}. Install it there, or open it by hand.`);
}

function logTail(home: Home, logStart: number): string {
  try {
    const lines = readFileSync(appLogPath(home)).subarray(logStart).toString().split('\n');
    const telling = lines.filter((line) => line.trim() && !isRoutineComplaint(line)).slice(-LINES_SHOWN);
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
