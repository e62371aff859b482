import type { EventEmitter } from 'node:events';
import type { HandOverView, SessionView } from '#app/contract/sessions.ts';
import type { Settings } from '#app/contract/settings.ts';
import type { Caller } from './caller.ts';

/** Emits `change` whenever its state may have changed. */
export type Watchable = EventEmitter<{ change: [] }>;

export interface SettingsSource {
  readonly current: Settings;
  /** Registers a listener for changes. `settings.set` waits for every listener to finish. */
  follow(apply: (settings: Settings) => void | Promise<void>): void;
}

/** The sessions, as the tray and the panel show them. */
export interface SessionsOverview extends Watchable {
  list(): SessionView[];
  downloadsFolder(session: string): string;
  handOvers(): HandOverView[];
}

/** The connected local callers, and the number of running calls. */
export interface CallsOverview extends Watchable {
  localCallers(): Caller[];
  readonly callsInFlight: number;
}
