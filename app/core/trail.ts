/** What a tab remembers of its calls, for a recipe to be made of them. */
import type { Lasting, Message } from '../contract/page-recipes.ts';
import type { Expectation } from '../contract/recipes.ts';
import type { Outcome } from './step-outcome.ts';

type Fields = Record<string, unknown>;

/** What a call is in a job: it `opens` a page afresh, `looks`, `prepares` a form, or `commits` and so may act on the site. */
export type StepKind = 'opens' | 'looks' | 'prepares' | 'commits';

export interface ToolCall {
  tool: string;
  kind: StepKind;
  input: Fields;
}

/** A call that succeeded. What the page has to tell of it arrives after its answer, which does not wait. */
export interface PastCall extends ToolCall {
  /** By the selector, or by the ref that a selector begins with. */
  targets: Map<string, Promise<Lasting | undefined>>;
  outcome?: Promise<Outcome | undefined>;
  secretHadFocus?: Promise<boolean>;
  refusedForm: boolean;
  /** It was a recipe's step, and so is lasting already. */
  replay?: Replay;
}

/** A tab's calls from its last `web_navigate` on. It is kept in memory only. */
export interface Trail {
  calls: PastCall[];
  /** Counts the calls that could change the page, also those that failed. */
  moves: number;
  /** From before the last action, for the answer to a dialog that it has raised. */
  lastMessages?: Promise<{ messages: Message[]; secretHasFocus: boolean }>;
}

/** Goes with a call that is a recipe's step, and comes back with what the step did. */
export interface Replay {
  expect: Expectation;
  /** It got as far as its tab. */
  began?: true;
  wrote?: boolean;
  said?: string;
}

export function onlyLooks({ kind }: Pick<ToolCall, 'kind'>): boolean {
  return kind === 'looks';
}

/** Whether it may make a site do something, rather than only fill a form or look. */
export function mayCommit({ kind }: Pick<ToolCall, 'kind'>): boolean {
  return kind === 'commits';
}

export const LEADING_REF = /^\[?(?:ref=)?@?e\d+\]?(?=\s*(?:>>|$))/i;
