import type * as z from 'zod';
import { activityCommands } from './activity.ts';
import type { CommandReply, CommandResult } from './commands.ts';
import { connectorCommands, consentCommands, type ConnectorView } from './connector.ts';
import { desktopCommands } from './desktop-commands.ts';
import { listCommands, type Alert, type LiveRun } from './lists.ts';
import { permissionCommands, type PermissionsView } from './permissions.ts';
import type { RecipePage } from './recipe-pages.ts';
import { panelRecipeCommands, recipeCommands } from './recipes.ts';
import { scheduleCommands, type ScheduleView } from './schedules.ts';
import { recordingCommands } from './recording.ts';
import { sessionCommands, type HandOverView, type SessionView } from './sessions.ts';
import type { Settings } from './settings.ts';
import { appCommands, type Status } from './status.ts';

export type ViewName = 'sessions' | 'logins' | 'recipes' | 'activity' | 'apps' | 'settings';

/** A place in the panel. With `tab`, the Sessions view watches that tab. */
export interface Route {
  view: ViewName;
  tab?: string;
  /** The part of Settings to scroll to. */
  part?: 'connector';
  recipe?: RecipePage;
}

/** Everything that the panel shows, apart from pictures and the log's rows. */
export interface PanelState {
  status: Status;
  settings: Settings;
  sessions: SessionView[];
  handOvers: HandOverView[];
  /** The names of the local apps that are connected. */
  connected: string[];
  /** The local apps that have called since Perch started, so that one that has disconnected can be restricted too. */
  recentApps: string[];
  permissions: PermissionsView;
  connector: ConnectorView;
  running: LiveRun[];
  schedules: ScheduleView[];
  alerts: Alert[];
  tools: string[];
  /** `clears` counts how often the log was emptied since the panel opened. */
  log: { lastId: number; clears: number };
  /** Absent where the system cannot open this build at login. */
  openAtLogin?: boolean;
}

export const panelCommands = {
  ...appCommands,
  ...sessionCommands,
  ...activityCommands,
  ...connectorCommands,
  ...consentCommands,
  ...permissionCommands,
  ...desktopCommands,
  ...recipeCommands,
  ...recordingCommands,
  ...panelRecipeCommands,
  ...listCommands,
  ...scheduleCommands,
};

export type PanelCommand = keyof typeof panelCommands;
export type PanelInput<Name extends PanelCommand> = z.input<(typeof panelCommands)[Name]>;

/** The state, and the route to open if the user chose one in the tray. */
export interface PanelUpdate {
  state: PanelState;
  route?: Route;
}

/** What the preload puts on `window.perch`. */
export interface PanelBridge {
  send<Name extends PanelCommand>(command: Name, input: PanelInput<Name>): Promise<CommandReply<CommandResult<Name>>>;
  /** Calls back at once, and then after each change. */
  follow(listener: (update: PanelUpdate) => void): void;
  /** The path of a `File` that was chosen or dropped. Empty if it is not on disk. */
  pathOf(file: object): string;
}
