import type { EventEmitter } from 'node:events';
import type { HandOverView, SessionView } from '#app/contract/sessions.ts';
import type { Settings } from '#app/contract/settings.ts';
import type { Caller } from './caller.ts';

/** Emits `change` whenever what it shows may have changed. */
export type Watchable = EventEmitter<{ change: [] }>;

export interface SettingsSource {
  readonly current: Settings;
  /** Runs after each change. `settings.set` answers only once every follower has finished. */
  follow(apply: (settings: Settings) => void | Promise<void>): void;
}

/** The sessions, as the person sees them. */
export interface SessionsOverview extends Watchable {
  list(): SessionView[];
  downloadsFolder(session: string): string;
  handOvers(): HandOverView[];
}

/** Who is connected through the socket, and whether anything is being done. */
export interface CallsOverview extends Watchable {
  localCallers(): Caller[];
  readonly callsInFlight: number;
}
