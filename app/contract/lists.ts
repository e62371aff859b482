/** A list that the person hands to a recipe, and a run as they look through it. */
import * as z from 'zod';
import { recipeRef, type ItemReport, type RunView } from './recipes.ts';

const values = z.record(z.string(), z.string());

/** How a table is to be read. Without `columns`, its headers name the parameters. */
export const tableLayout = z.object({
  encoding: z.string().optional(),
  /** By parameter, the header of its column. */
  columns: values.optional(),
  /** If false, its first row is an item, and the headers are "Column 1" and so on. */
  has_headers: z.boolean().optional(),
});

export type TableLayout = z.infer<typeof tableLayout>;

const list = {
  ...recipeRef,
  source: z.union([
    z.object({ name: z.string(), bytes: z.instanceof(Uint8Array) }),
    /** It may hold dates, as a schedule's does. */
    z.object({ path: z.string() }),
    /** `into` is the parameter in whose field it was pasted. */
    z.object({ text: z.string(), into: z.string().optional() }),
  ]),
  layout: tableLayout,
};
const run = z.object({ ...recipeRef, run: z.string() });

export const listCommands = {
  /** Fills in what `layout` leaves open. */
  'lists.preview': z.object(list),
  /** Answers with the run's id, as soon as it has begun. */
  'lists.run': z.object({ ...list, arguments: values, dry_run: z.boolean(), keep_going: z.boolean() }),
  'runs.get': run,
  /** Runs the rows that are neither done nor in doubt, and answers like `lists.run`. */
  'runs.goOn': run,
  /** Ends the recipe's run after the item in hand, whoever began it. */
  'runs.stop': z.object(recipeRef),
  'alerts.dismiss': z.object({ id: z.string() }),
};

export const saveRunCommand = run.extend({ what: z.enum(['report', 'results']) });

export type ListInput = z.output<(typeof listCommands)['lists.preview']>;
/** With the values that all rows share. */
export type ReadyList = ListInput & { arguments: Record<string, string> };

export interface ListPreview {
  headers: string[];
  layout: Required<Omit<TableLayout, 'encoding'>>;
  count: number;
  /** The first rows, and any whose letters depend on a guessed encoding. Secret values are masked. */
  rows: { item: number; cells: string[] }[];
  /** Set if some value's letters depend on this guess. */
  guessedEncoding?: string;
  notes: string[];
  /** Why it cannot be run as it is. */
  problem?: string;
}

export interface RunRow extends ItemReport {
  values: string[];
  /** The start of what it has read. */
  read?: string;
}

export interface RunDetail extends RunView {
  parameters: string[];
  rows: RunRow[];
  /** How many rows Run the Rest would take. */
  rest: number;
}

/** A run that is under way. */
export interface LiveRun {
  id: string;
  /** Of the recipe's file. */
  path: string;
  /** The one in hand. */
  item: number;
  isStopping: boolean;
}

/** A chore that has not gone well. It stays in the menu and the panel until the person has seen to it. */
export const alertSchema = z.object({
  id: z.string(),
  at: z.string(),
  ...recipeRef,
  text: z.string(),
  detail: z.string().optional(),
  run: z.string().optional(),
  /** The address at which a sign-in is needed. */
  sign_in: z.string().optional(),
  scheduled: z.boolean().optional(),
  /** Its schedule waits for a new yes. */
  needs_approval: z.boolean().optional(),
});

export type Alert = z.infer<typeof alertSchema>;

export interface ListResults {
  'lists.preview': ListPreview;
  'lists.run': string;
  'runs.get': RunDetail;
  'runs.goOn': string;
}
