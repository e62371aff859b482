/** The questions that ask the user before a change is made on their behalf. */
import * as z from 'zod';
import type { Box } from './page.ts';

/** A small picture of a page with its secrets masked. `ring` is the target's box, in fractions of the picture. */
export interface Snapshot {
  jpeg: string;
  ring?: Box;
}

/** A labelled value to show in a question. */
export interface Fact {
  name: string;
  value: string;
}

/** A request, or the form that will become one, as a question shows it. All its text comes from the page. */
export interface RequestPreview {
  /** Its method and URL. Absent if only the page's script knows them. */
  request?: string;
  /** The number of identical requests held, if more than one. */
  times?: number;
  /** Its values, under the page's own labels where it has them. */
  fields: Fact[];
  /** The values that the page adds without showing them. */
  hidden: Fact[];
}

/** What Always Allow would store for a site: one operation, or one control. */
export interface Rule {
  /** Empty if the change cannot be allowed permanently. */
  text: string;
  /** The text that version 1 stored for this change. Such a rule may cover much more. */
  former?: string;
  /** Set if the question is about a write, rather than about the input before it. */
  operation?: string;
}

/** A change that is about to be made. `control` and the facts' values are text from a page or an app. */
export interface Change {
  /** Empty for a change to Perch's own data. */
  site: string;
  /** Perch's own description, worded to follow "asks to". */
  verbPhrase: string;
  control?: string;
  facts: Fact[];
  sends: RequestPreview[];
  picture?: Snapshot;
  rules: Rule[];
}

export interface ChangeQuestion extends Change {
  id: string;
  /** Absent when the user started the job themselves. */
  app?: string;
  remote: boolean;
  session: string;
  /** The change belongs to one item of a recipe's list. */
  inList: boolean;
  /** Allowing it replaces a version 1 rule with a narrower one. */
  narrows?: boolean;
}

export const allowedChangeSchema = z.strictObject({
  session: z.string(),
  site: z.string(),
  rule: z.string(),
  /** Stored by version 1, so it may cover more than one operation. */
  outdated: z.literal(true).optional(),
});

export type AllowedChange = z.infer<typeof allowedChangeSchema>;

const changeAnswerSchema = z.enum(['allow', 'always', 'run', 'no']);

export type ChangeAnswer = z.infer<typeof changeAnswerSchema>;

/** Only Perch's own tray and window may send these. */
export const confirmationCommands = {
  /** `rule` is the index, in the question's `rules`, of the one to allow always. */
  'changes.answer': z.object({ id: z.string(), answer: changeAnswerSchema, rule: z.int().optional() }),
  'changes.revoke': allowedChangeSchema,
  'log.picture': z.object({ id: z.int() }),
};

export interface ConfirmationResults {
  'log.picture': Snapshot | undefined;
}
