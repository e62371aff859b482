import { createHash } from 'node:crypto';
import { homedir, userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { expandHome } from './paths.ts';

/** macOS allows 103 bytes in a socket's path. */
const MAX_SOCKET_PATH_BYTES = 103;

export interface Home {
  root: string;
  /** Holds both sockets; only the user can open it. */
  socketFolder: string;
  mcpSocket: string;
  controlSocket: string;
}

/**
 * Locates Perch's data folder and sockets. Only `PERCH_HOME` is read, because AI apps start the bridge with most of the
 * environment removed.
 */
export function findHome(chosen: string | undefined = process.env.PERCH_HOME): Home {
  const usual = process.platform === 'darwin' ? 'Library/Application Support/Perch' : '.config/perch';
  const root = chosen ? resolve(expandHome(chosen)) : join(homedir(), usual);
  const fits = Buffer.byteLength(join(root, 'control.sock')) <= MAX_SOCKET_PATH_BYTES;
  const digest = createHash('sha256').update(root).digest('hex').slice(0, 16);
  const socketFolder = fits ? root : `/tmp/perch-${userInfo().uid}-${digest}`;
  return {
    root,
    socketFolder,
    mcpSocket: join(socketFolder, 'mcp.sock'),
    controlSocket: join(socketFolder, 'control.sock'),
  };
}
