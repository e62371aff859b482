/** Asking the person before a change is made in their name. */
import * as z from 'zod';
import type { Box } from './page.ts';

/** A small picture of a page with its secrets masked. `ring` is the target, in shares of the picture's sides. */
export interface Snapshot {
  jpeg: string;
  ring?: Box;
}

/** What is about to happen. `control` and the facts' values are a page's or an app's words. */
export interface Change {
  site: string;
  /** In Perch's words, after "asks to". */
  deed: string;
  control?: string;
  facts: { name: string; value: string }[];
  /** Of a form. The page names these too. */
  fields?: { name: string; value: string }[];
  picture?: Snapshot;
  /** What "always" would allow on this site: a control, or methods with their paths. Empty if it has no name. */
  rules: string[];
}

export interface ChangeQuestion extends Change {
  id: string;
  app: string;
  remote: boolean;
  session: string;
  /** It is one item of a recipe's list. */
  inList: boolean;
}

export const allowedChangeSchema = z.strictObject({ session: z.string(), site: z.string(), rule: z.string() });

export type AllowedChange = z.infer<typeof allowedChangeSchema>;

const changeAnswerSchema = z.enum(['allow', 'always', 'run', 'no']);

export type ChangeAnswer = z.infer<typeof changeAnswerSchema>;

/** Only Perch's own tray and window may send these. */
export const confirmationCommands = {
  'changes.answer': z.object({ id: z.string(), answer: changeAnswerSchema }),
  'changes.revoke': allowedChangeSchema,
  'log.picture': z.object({ id: z.int() }),
};

export interface ConfirmationResults {
  'log.picture': Snapshot | undefined;
}
