/** Recording a recipe: the command, and what passes between the main process and the pane beside the page. */
import * as z from 'zod';
import { barMessageSchema, type BarMessage, type BarState } from './hand-over.ts';
import type { Markable } from './page-recording.ts';

export const recordingCommands = {
  /** Answers once the person has saved the recipe or given up. */
  'recipes.record': z.object({
    session: z.string(),
    url: z.string(),
    name: z.string().optional(),
    wait: z.literal(true),
  }),
};

export interface RecordedRecipe {
  session: string;
  name: string;
  parameters: string[];
  notes: string[];
}

export interface RecordingResults {
  'recipes.record': RecordedRecipe;
}

/** Something that was typed, chosen or clicked, and that may differ from run to run. */
export interface ValueView {
  key: string;
  /** Absent for a secret, which always varies. */
  text?: string;
  /** The column that it stands in. */
  column?: string;
  /** Its parameter's name, or the one that is suggested. */
  name: string;
  /** It is today's date, and would be the day of each run rather than a parameter. */
  isToday?: boolean;
  varies: boolean;
}

export interface StepView {
  id: number;
  words: string;
  /** Why the recipe cannot be saved with it. */
  problem?: string;
  remark?: string;
  /** A folder that the person must allow before a run can upload from it. */
  folder?: string;
  canDelete: boolean;
  values: ValueView[];
}

export interface RecorderState {
  /** The page, as the sign-in window's bar would tell of it. */
  page: BarState;
  address: string;
  /** The page has been taken away, so no more steps come. */
  hasStopped: boolean;
  steps: StepView[];
  /** About the last thing that the person did, if that made no step. */
  notice?: string;
  canUndo: boolean;
  /** What the person does is being left out, as part of a sign-in. */
  signsIn: boolean;
  marking?: { kind: Markable; choices: string[] };
  name: string;
  /** Why it was not saved. */
  problem?: string;
  asks?: 'discard' | 'replace';
}

const ownMessageSchema = z.discriminatedUnion('do', [
  z.object({ do: z.enum(['undo', 'signed-in', 'close-tab', 'to-page', 'discard', 'go-on']) }),
  z.object({ do: z.literal('open'), url: z.string() }),
  z.object({ do: z.enum(['delete', 'allow-folder']), step: z.int() }),
  z.object({ do: z.literal('start-marking'), kind: z.enum(['table', 'value']).nullable() }),
  z.object({ do: z.enum(['outline', 'mark']), choice: z.int() }),
  z.object({ do: z.literal('vary'), key: z.string(), name: z.string().nullable() }),
  z.object({ do: z.literal('save'), name: z.string(), description: z.string().max(500), replace: z.boolean() }),
]);

export const recorderMessageSchema = z.union([ownMessageSchema, barMessageSchema]);

export type RecorderMessage = z.infer<typeof ownMessageSchema> | BarMessage;

export interface RecorderBridge {
  send(message: RecorderMessage): void;
  follow(listener: (state: RecorderState) => void): void;
}
