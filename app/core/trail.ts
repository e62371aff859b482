/** What a tab remembers of its calls, for a recipe to be made of them. */
import type { Lasting } from '../contract/page-recipes.ts';
import type { Expectation } from '../contract/recipes.ts';
import type { Outcome } from './step-outcome.ts';

type Fields = Record<string, unknown>;

export interface ToolCall {
  tool: string;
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
}

/** Goes with a call that is a recipe's step, and comes back with what the step did. */
export interface Replay {
  expect: Expectation;
  /** It got as far as its tab. */
  began?: true;
  wrote?: boolean;
  said?: string;
}

const LOOKS = new Set(['web_read', 'web_extract', 'web_wait_for']);
const PREPARES = new Set(['web_navigate', 'web_type', 'web_select', 'web_hover', 'web_scroll']);

export function onlyLooks({ tool }: Pick<ToolCall, 'tool'>): boolean {
  return LOOKS.has(tool);
}

/** Whether it may make a site do something, rather than only fill a form or look. */
export function mayCommit({ tool, input }: ToolCall): boolean {
  return !LOOKS.has(tool) && (!PREPARES.has(tool) || input.submit === true);
}

export const LEADING_REF = /^\[?(?:ref=)?@?e\d+\]?(?=\s*(?:>>|$))/i;
