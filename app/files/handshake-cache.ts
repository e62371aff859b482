/** The app's answers to `initialize` and `tools/list`, kept so that the bridge can give them while the app starts. */
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from './home.ts';

export const HANDSHAKE_FILE = 'handshake';
export const HANDSHAKE_VERSION = 1;

export interface Handshake {
  /** Newest first. */
  protocolVersions: string[];
  initialize: object;
  toolList: object;
}

/** Changes whenever the answers may: with the settings, which can switch tools off, and with the app's own code. */
export function handshakeStamp(home: Home, appFile: string): string {
  const states = [join(home.root, 'settings.json'), appFile].map((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return [path, stats?.ino, stats?.size, stats?.ctimeMs];
  });
  return JSON.stringify(states);
}

/** `undefined` if there is none, or it is out of date. */
export function readHandshake(home: Home, appFile: string): Handshake | undefined {
  try {
    const text = readFileSync(join(home.root, `${HANDSHAKE_FILE}.json`), 'utf8');
    const { version, stamp, ...handshake } = JSON.parse(text) as Handshake & { version: number; stamp: string };
    return version === HANDSHAKE_VERSION && stamp === handshakeStamp(home, appFile) ? handshake : undefined;
  } catch {
    return undefined;
  }
}
