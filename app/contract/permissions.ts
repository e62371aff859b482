import * as z from 'zod';
import { confirmationCommands, type AllowedChange, type Change, type ChangeQuestion } from './confirmations.ts';

export const levelSchema = z.enum(['none', 'read', 'act', 'ask']);

/** What a local app may do in a session. */
export type Level = z.infer<typeof levelSchema>;

export const appRuleSchema = z.strictObject({
  name: z.string(),
  /** Applies to sessions that have no level of their own. If absent, `default_level` applies. */
  level: levelSchema.optional(),
  /** Keyed by `sessionKey(name)`. */
  sessions: z.record(z.string(), levelSchema),
});

export type AppRule = z.infer<typeof appRuleSchema>;

/** A call that waits for the user's approval, because its app is set to "ask me". */
export interface ApprovalView extends Change {
  id: string;
  app: string;
  session: string;
  tool: string;
}

export interface PermissionsView {
  /** For apps that have no level of their own. */
  default_level: Level;
  /** Apps that have their own level, overall or for a session. */
  apps: AppRule[];
  approvals: ApprovalView[];
  changes: ChangeQuestion[];
  allowed_changes: AllowedChange[];
}

/** Only Perch's own tray and window may send these: an AI app with a shell can run the command line. */
export const permissionCommands = {
  ...confirmationCommands,
  'pause.set': z.object({ paused: z.boolean() }),
  'permissions.setDefault': z.object({ level: levelSchema }),
  /** Without `session`, applies to all of the app's sessions. `level: null` removes the rule. */
  'permissions.set': z.object({ app: z.string(), session: z.string().optional(), level: levelSchema.nullable() }),
  'approvals.answer': z.object({ id: z.string(), answer: z.enum(['once', 'always', 'no']) }),
};
