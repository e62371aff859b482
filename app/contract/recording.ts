/** The command that records a recipe, and the messages between the main process and the recorder's side pane. */
import * as z from 'zod';
import { barMessageSchema, type BarMessage, type BarState } from './hand-over.ts';
import type { ReadableKind } from './page-recording.ts';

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
  /** Its parameter's name, chosen or suggested. */
  name: string;
  /** The value is today's date. If it varies, it becomes each run's date instead of a parameter. */
  isToday?: boolean;
  varies: boolean;
}

export interface StepView {
  id: number;
  words: string;
  /** Why this step prevents saving the recipe. */
  problem?: string;
  remark?: string;
  /** A folder that the person must allow before a run can upload from it. */
  folder?: string;
  canDelete: boolean;
  values: ValueView[];
}

export interface RecorderState {
  /** The page's state, in the form that the sign-in window's bar uses. */
  page: BarState;
  address: string;
  /** The page is gone, so no more steps can be recorded. */
  hasStopped: boolean;
  steps: StepView[];
  /** Explains why the person's last action produced no step. */
  notice?: string;
  canUndo: boolean;
  /** A sign-in is in progress, so input is not being recorded. */
  signsIn: boolean;
  marking?: { kind: ReadableKind; choices: string[] };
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
