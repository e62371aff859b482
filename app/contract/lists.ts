/** The commands and views for running a recipe over a table, inspecting runs, and alerts. */
import * as z from 'zod';
import { recipeRef, type ItemReport, type RunView } from './recipes.ts';

const values = z.record(z.string(), z.string());

/** How a table is to be read. Without `columns`, its headers name the parameters. */
export const tableLayout = z.object({
  encoding: z.string().optional(),
  /** Maps each parameter to its column's header. */
  columns: values.optional(),
  /** If false, its first row is an item, and the headers are "Column 1" and so on. */
  has_headers: z.boolean().optional(),
});

export type TableLayout = z.infer<typeof tableLayout>;

const list = {
  ...recipeRef,
  source: z.union([
    z.object({ name: z.string(), bytes: z.instanceof(Uint8Array) }),
    /** The path may contain date placeholders. */
    z.object({ path: z.string() }),
    /** `into` is the parameter in whose field it was pasted. */
    z.object({ text: z.string(), into: z.string().optional() }),
  ]),
  layout: tableLayout,
};
const run = z.object({ ...recipeRef, run: z.string() });

export const listCommands = {
  /** Guesses whatever `layout` leaves unset. */
  'lists.preview': z.object(list),
  /** Answers with the run's id, as soon as it has begun. */
  'lists.run': z.object({ ...list, arguments: values, dry_run: z.boolean(), keep_going: z.boolean() }),
  'runs.get': run,
  /** Runs the rows that are neither done nor in doubt, and answers like `lists.run`. */
  'runs.goOn': run,
  /** Ends the recipe's run after the current item, whoever started it. */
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
  /** The first rows, plus rows whose text depends on a guessed encoding. Secret values are masked. */
  rows: { item: number; cells: string[] }[];
  /** Set if the encoding was guessed and the guess affects some value. */
  guessedEncoding?: string;
  notes: string[];
  /** Why it cannot be run as it is. */
  problem?: string;
}

export interface RunRow extends ItemReport {
  values: string[];
  /** A short preview of what the item read. */
  read?: string;
}

export interface RunDetail extends RunView {
  parameters: string[];
  rows: RunRow[];
  /** How many rows Run the Rest would take. */
  rest: number;
}

/** A run in progress. */
export interface LiveRun {
  id: string;
  /** The current item's number. */
  item: number;
  isStopping: boolean;
}

/** A problem with a run or a schedule. It stays in the menu and the panel until the person has dealt with it. */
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
  /** The schedule must be approved again. */
  needs_approval: z.boolean().optional(),
});

export type Alert = z.infer<typeof alertSchema>;

export interface ListResults {
  'lists.preview': ListPreview;
  'lists.run': string;
  'runs.get': RunDetail;
  'runs.goOn': string;
}
