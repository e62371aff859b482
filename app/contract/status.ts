import * as z from 'zod';

export interface Status {
  version: string;
  electron: string;
  pid: number;
  home: string;
  socket: string;
  packaged: boolean;
  paused: boolean;
  /** The app has no real screen, so nobody can see its windows. */
  virtual_display: boolean;
  /** How many questions are waiting for the user's answer. */
  questions: number;
  clients: string[];
  open_tabs: number;
  logins_encrypted: boolean;
  cookie_store_encrypted: boolean;
  /** Things the user should know, such as a damaged file that was set aside. */
  notices: string[];
}

export interface SelfTestResult {
  name: string;
  ok: boolean;
  detail: string;
}

const setting = z.object({ key: z.string(), value: z.unknown() });

export const appCommands = {
  'app.status': z.object({}),
  'app.quit': z.object({}),
  'app.electronLacks': z.object({}),
  'app.selfTest': z.object({}),
  'settings.get': z.object({ key: z.string().optional() }),
  /** Answers once the value is in force. */
  'settings.set': setting,
  /** Fails as `settings.set` would, and changes nothing. */
  'settings.check': setting,
  /** What an allowlist held when it was last switched off. */
  'settings.liftedList': z.object({ key: z.string() }),
  /** Adds a host to whichever of the global allowlist and the session's blocks it. */
  'settings.allowHost': z.object({ session: z.string(), host: z.string() }),
};

export interface AppResults {
  'app.status': Status;
  /** The private APIs that this Electron version lacks, each with what breaks without it. */
  'app.electronLacks': string[];
  'app.selfTest': SelfTestResult[];
  /** Every setting when no key is given. */
  'settings.get': unknown;
  /** The value as it was stored. */
  'settings.set': unknown;
  /** The value as it would be stored. */
  'settings.check': unknown;
  'settings.liftedList': string[];
}
