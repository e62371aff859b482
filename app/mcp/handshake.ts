import { SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';
import type { Calls } from '#app/calls/calls.ts';
import {
  HANDSHAKE_FILE,
  HANDSHAKE_VERSION,
  handshakeStamp,
  readHandshake,
  type Handshake,
} from '#app/files/handshake-cache.ts';
import type { Home } from '#app/files/home.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import type { Storage } from '#app/store/stored-file.ts';
import { SERVER_OPTIONS } from './server.ts';
import { SERVER_INFO, toolList } from './tool-service.ts';

/** Writing the tools' schemas takes about 40 ms, which a first call should not wait for. */
const SAVE_DELAY_MS = 2000;

interface Parts {
  home: Home;
  /** A file that is replaced when the app is. */
  appFile: string;
  storage: Storage;
  settings: SettingsSource;
  calls: Calls;
}

/** Keeps the bridge's cache up to date. Call it as soon as the settings are read, and the result at quit. */
export function cacheHandshake({ home, appFile, storage, settings, calls }: Parts): () => void {
  // Taken now, so that a file that is edited by hand later does not pass for the one in force.
  let stamp = handshakeStamp(home, appFile);
  const save = (): void => {
    if (readHandshake(home, appFile)) return;
    const handshake: Handshake = {
      protocolVersions: SUPPORTED_PROTOCOL_VERSIONS,
      initialize: { ...SERVER_OPTIONS, serverInfo: SERVER_INFO },
      toolList: toolList(calls),
    };
    try {
      storage.open(HANDSHAKE_FILE).write({ version: HANDSHAKE_VERSION, stamp, ...handshake });
    } catch {
      // Without it, the bridge waits for the app.
    }
  };
  const timer = setTimeout(save, SAVE_DELAY_MS);
  settings.follow(() => {
    stamp = handshakeStamp(home, appFile);
    timer.refresh();
  });
  return save;
}
