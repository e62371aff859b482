import * as z from 'zod';
import { activityCommands, type ActivityResults } from './activity.ts';
import { connectorCommands, type ConnectorResults } from './connector.ts';
import type { ErrorCode } from './errors.ts';
import { sessionCommands, type SessionResults } from './sessions.ts';
import { appCommands, type AppResults } from './status.ts';

export const windowCommands = { 'panel.open': z.object({}) };

/** What the person can ask of the app, from the command line or from the panel. No tool reaches these. */
export const commands = {
  ...appCommands,
  ...sessionCommands,
  ...activityCommands,
  ...connectorCommands,
  ...windowCommands,
};

type Results = AppResults & SessionResults & ActivityResults & ConnectorResults;

export type CommandName = keyof typeof commands;
export type CommandInput<Name extends CommandName> = z.input<(typeof commands)[Name]>;
export type CommandResult<Name> = Name extends keyof Results ? Results[Name] : void;

/** One function for each command of a group. `signal` aborts when whoever asked has gone. */
export type Handlers<Group extends Record<string, z.ZodType>> = {
  [Name in keyof Group]: (
    input: z.output<Group[Name]>,
    signal: AbortSignal,
  ) => CommandResult<Name> | Promise<CommandResult<Name>>;
};

/** The control socket takes one line, `{command, input}`, answers with one line of this, and closes. */
export type CommandReply<Result = unknown> =
  { ok: true; result: Result } | { ok: false; error: ErrorCode; message: string };
