import * as z from 'zod';
import { activityCommands, type ActivityResults } from './activity.ts';
import type { ConfirmationResults } from './confirmations.ts';
import { connectorCommands, type ConnectorResults } from './connector.ts';
import type { ErrorCode } from './errors.ts';
import type { DesktopResults } from './desktop-commands.ts';
import type { ListResults } from './lists.ts';
import { recipeCommands, type RecipeResults } from './recipes.ts';
import { scheduleCommands, type ScheduleResults } from './schedules.ts';
import { recordingCommands, type RecordingResults } from './recording.ts';
import { sessionCommands, type SessionResults } from './sessions.ts';
import { appCommands, type AppResults } from './status.ts';

/** The commands that the user can send from the command line or the panel. No tool can reach them. */
export const commands = {
  ...appCommands,
  ...sessionCommands,
  ...activityCommands,
  ...connectorCommands,
  ...recipeCommands,
  ...scheduleCommands,
  ...recordingCommands,
  'panel.open': z.object({}),
};

type Results = ConfirmationResults &
  AppResults &
  SessionResults &
  ActivityResults &
  ConnectorResults &
  DesktopResults &
  ListResults &
  ScheduleResults &
  RecordingResults &
  RecipeResults;

export type CommandName = keyof typeof commands;
export type CommandInput<Name extends CommandName> = z.input<(typeof commands)[Name]>;
export type CommandResult<Name> = Name extends keyof Results ? Results[Name] : void;

/** One handler for each command of a group. `signal` aborts when the sender disconnects. */
export type Handlers<Group extends Record<string, z.ZodType>> = {
  [Name in keyof Group]: (
    input: z.output<Group[Name]>,
    signal: AbortSignal,
  ) => CommandResult<Name> | Promise<CommandResult<Name>>;
};

/** The control socket takes one line, `{command, input}`, answers with one line of this, and closes. */
export type CommandReply<Result = unknown> =
  { ok: true; result: Result } | { ok: false; error: ErrorCode; message: string };
