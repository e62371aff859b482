/** Asking the person before a change is made in their name. */
import * as z from 'zod';
import type { Box } from './page.ts';

/** A small picture of a page with its secrets masked. `ring` is the target, in shares of the picture's sides. */
export interface Snapshot {
  jpeg: string;
  ring?: Box;
}

export interface Fact {
  name: string;
  value: string;
}

/** One request, or the form that will become one. A page chose all of its words. */
export interface Sending {
  /** Its method and address. Absent where only the page's script knows them. */
  request?: string;
  /** How many alike are held, if that is more than one. */
  times?: number;
  /** Its values, under the page's own labels where it has them. */
  fields: Fact[];
  /** What the page adds to them unseen. */
  hidden: Fact[];
}

/** What Always Allow would store for a site: one operation, or one control that then needs no question of its own. */
export interface Rule {
  /** Empty for what can never be allowed for good. */
  text: string;
  /** The rule of version 1 that covered this, and maybe much else. */
  former?: string;
  /** Set where a write is asked about, rather than the input before it. */
  operation?: string;
}

/** What is about to happen. `control` and the facts' values are a page's or an app's words. */
export interface Change {
  /** Empty for a change to Perch's own data. */
  site: string;
  /** In Perch's words, after "asks to". */
  deed: string;
  control?: string;
  facts: Fact[];
  sends: Sending[];
  picture?: Snapshot;
  rules: Rule[];
}

export interface ChangeQuestion extends Change {
  id: string;
  /** Absent when the person has started the job themselves. */
  app?: string;
  remote: boolean;
  session: string;
  /** It is one item of a recipe's list. */
  inList: boolean;
  /** A yes narrows a rule that an earlier version stored. */
  narrows?: boolean;
}

export const allowedChangeSchema = z.strictObject({
  session: z.string(),
  site: z.string(),
  rule: z.string(),
  /** Version 1 stored it, so it may be wider than one operation. */
  outdated: z.literal(true).optional(),
});

export type AllowedChange = z.infer<typeof allowedChangeSchema>;

const changeAnswerSchema = z.enum(['allow', 'always', 'run', 'no']);

export type ChangeAnswer = z.infer<typeof changeAnswerSchema>;

/** Only Perch's own tray and window may send these. */
export const confirmationCommands = {
  /** `rule` is the place, among the question's rules, of the one to allow always. */
  'changes.answer': z.object({ id: z.string(), answer: changeAnswerSchema, rule: z.int().optional() }),
  'changes.revoke': allowedChangeSchema,
  'log.picture': z.object({ id: z.int() }),
};

export interface ConfirmationResults {
  'log.picture': Snapshot | undefined;
}
