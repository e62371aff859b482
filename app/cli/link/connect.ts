import { mkdirSync, statSync } from 'node:fs';
import { createConnection, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, messageOf } from '#app/base/failure.ts';
import type { Home } from '#app/files/home.ts';
import { electronFolder } from '../runtime/electron.ts';
import { appLogPath, spawnApp, type AppProcess } from './app-process.ts';

const START_TIMEOUT_MS = 45_000;
const RETRY_MS = 10;
const STALE_LOCK_MS = 4000;
const RESPAWN_PAUSE_MS = 300;
const EXIT_WAIT_MS = 1000;
const NOBODY_LISTENS = new Set(['ENOENT', 'ENOTDIR', 'ECONNREFUSED', 'ECONNRESET', 'ENOTSOCK', 'EAGAIN']);

export interface Link {
  socket: Socket;
  /** Present if this command started the app. */
  process?: AppProcess;
}

/** Connects if the app is running. */
export function connectIfRunning(path: string): Promise<Link | undefined> {
  return new Promise((resolve, reject) => {
    const socket = createConnection(path, () => {
      // A home with a long path has its sockets under /tmp, where another user could have made the folder first.
      const folder = dirname(path);
      const owner = folder.startsWith('/tmp/perch-') ? statSync(folder, { throwIfNoEntry: false })?.uid : undefined;
      if (owner === undefined || owner === process.getuid?.()) resolve({ socket });
      else socket.destroy(new Error(`${folder} belongs to another user`));
    });
    socket.on('error', (error: NodeJS.ErrnoException) => {
      if (NOBODY_LISTENS.has(error.code ?? '')) resolve(undefined);
      else reject(new Failure('unreachable', `Perch cannot be reached: ${error.message}.`));
    });
  });
}

/** Connects, after starting the app if need be. */
export async function connectOrStart(home: Home, path: string, flags?: string[]): Promise<Link> {
  return (await connectIfRunning(path)) ?? startAndConnect(home, path, flags);
}

/** Of many commands that ask at once, one starts the app. */
export async function startAndConnect(home: Home, path: string, flags = ['--background']): Promise<Link> {
  makeHome(home);
  // A first download may take longer than a start is given.
  if (!process.env.PERCH_APP) await electronFolder();

  const { withLock } = await import('../runtime/lock.ts');
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (Date.now() < deadline) {
    const connect = async (): Promise<Link | undefined> =>
      (await connectIfRunning(path)) ?? start(home, path, flags, deadline);
    const link = await withLock(join(home.root, 'start'), connect, STALE_LOCK_MS);
    // The app may have ended while the lock was being released, and a caller would never hear that socket close.
    if (link && !link.socket.destroyed) return link;
    if (link?.process) throw new Failure('start_failed', await whyClosed(link));
  }
  throw new Failure(
    'start_failed',
    `Perch did not answer within ${START_TIMEOUT_MS / 1000} s. See ${appLogPath(home)}, or run \`perch doctor\`.`,
  );
}

/** Why a link closed before its answer came. */
export async function whyClosed(link: Link): Promise<string> {
  const failure = link.process && (await Promise.race([link.process.ended, sleep(EXIT_WAIT_MS)]));
  return failure?.message ?? 'Perch quit or stopped before it answered.';
}

async function start(home: Home, path: string, flags: string[], deadline: number): Promise<Link | undefined> {
  const started = await spawnApp(home, flags);
  let ending: { failure?: Failure } | undefined;
  void started.ended.then((failure) => (ending = { failure }));
  while (!ending && Date.now() < deadline) {
    await sleep(RETRY_MS);
    const link = await connectIfRunning(path);
    if (link) return { ...link, process: started };
  }
  if (ending?.failure) throw ending.failure;
  // It gave way to another instance, which is either starting or quitting.
  await sleep(RESPAWN_PAUSE_MS);
  return undefined;
}

function makeHome({ root }: Home): void {
  try {
    mkdirSync(root, { recursive: true, mode: 0o700 });
  } catch (error) {
    const advice = 'Set PERCH_HOME to a folder that you can write to.';
    throw new Failure('start_failed', `Perch cannot use ${root} as its folder (${messageOf(error)}). ${advice}`);
  }
}
