import * as z from 'zod';
import { activityCommands } from './activity.ts';
import type { AiAppView } from './ai-apps.ts';
import type { CommandReply, CommandResult } from './commands.ts';
import { connectorCommands, consentCommands, type ConnectorView } from './connector.ts';
import { permissionCommands, type PermissionsView } from './permissions.ts';
import { sessionCommands, type HandOverView, type SessionView } from './sessions.ts';
import type { Settings } from './settings.ts';
import { appCommands, type Status } from './status.ts';

export type ViewName = 'sessions' | 'logins' | 'activity' | 'apps' | 'settings';

/** A place in the panel. With `tab`, the Sessions view watches that tab. */
export interface Route {
  view: ViewName;
  tab?: string;
  /** The part of Settings to scroll to. */
  part?: 'connector';
}

/** All that the panel shows, apart from pictures and the log's rows. */
export interface PanelState {
  status: Status;
  settings: Settings;
  sessions: SessionView[];
  handOvers: HandOverView[];
  /** The names of the local apps that are connected. */
  connected: string[];
  /** The local apps that have called since Perch started, so that one that came and went can be limited too. */
  recentApps: string[];
  permissions: PermissionsView;
  connector: ConnectorView;
  tools: { name: string; deed: string }[];
  /** `clears` counts how often the log was emptied since the panel opened. */
  log: { lastId: number; clears: number };
  /** Absent where the system cannot open this build at login. */
  openAtLogin?: boolean;
}

const aiApp = z.object({ id: z.string() });

/** What only the panel asks for. */
export const desktopCommands = {
  'aiApps.list': z.object({}),
  'aiApps.connect': aiApp,
  'aiApps.disconnect': aiApp,
  'log.export': z.object({ ids: z.array(z.int()) }),
  /** Which of these hosts the global list or the session's list keeps out now. */
  'hosts.keptOut': z.object({ session: z.string(), hosts: z.array(z.string()) }),
  'folder.choose': z.object({}),
  'clipboard.write': z.object({ text: z.string().max(10_000) }),
  'openAtLogin.set': z.object({ open: z.boolean() }),
};

export const panelCommands = {
  ...appCommands,
  ...sessionCommands,
  ...activityCommands,
  ...connectorCommands,
  ...consentCommands,
  ...permissionCommands,
  ...desktopCommands,
};

export interface DesktopResults {
  'aiApps.list': AiAppView[];
  /** The file, unless the person cancelled. */
  'log.export': string | undefined;
  'hosts.keptOut': string[];
  'folder.choose': string | undefined;
}

export type PanelCommand = keyof typeof panelCommands;
export type PanelInput<Name extends PanelCommand> = z.input<(typeof panelCommands)[Name]>;
export type PanelResult<Name> = Name extends keyof DesktopResults ? DesktopResults[Name] : CommandResult<Name>;

export type PanelHandlers<Group extends Record<string, z.ZodType>> = {
  [Name in keyof Group]: (
    input: z.output<Group[Name]>,
    signal: AbortSignal,
  ) => PanelResult<Name> | Promise<PanelResult<Name>>;
};

/** The state, and where to go if the tray sent the person somewhere. */
export interface PanelUpdate {
  state: PanelState;
  route?: Route;
}

/** What the preload puts on `window.perch`. */
export interface PanelBridge {
  send<Name extends PanelCommand>(command: Name, input: PanelInput<Name>): Promise<CommandReply<PanelResult<Name>>>;
  /** Calls back at once, and then after each change. */
  follow(listener: (update: PanelUpdate) => void): void;
}
