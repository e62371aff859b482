/** What a tab remembers of its calls, for a recipe to be made of them; and what goes with a call that is a recipe's step. */
import type { Rule } from '#app/contract/confirmations.ts';
import type { Lasting, PageFacts } from '#app/contract/page-recipes.ts';
import type { Expectation } from '#app/contract/recipes.ts';
import type { Shown } from './record-check.ts';
import type { Outcome } from './outcome.ts';
import type { Receipt } from '#app/writes/receipt.ts';

type Fields = Record<string, unknown>;

/** What a call is in a job: it `opens` a page afresh, `looks`, `prepares` a form, or `commits` and so may act on the site. */
export type StepKind = 'opens' | 'looks' | 'prepares' | 'commits';

export interface ToolCall {
  tool: string;
  kind: StepKind;
  input: Fields;
}

/** What later steps may use of a step's answer. */
export interface StepResult {
  download?: { name: string; path?: string };
  copied?: string;
  /** An extract's only row. */
  row?: Record<string, string>;
  /** It has read only a part of what there is. */
  hasMore: boolean;
}

/** A call on a tab. What the page has to tell of it arrives after its answer, which does not wait. */
export interface PastCall extends ToolCall {
  /** By the selector, or by the ref that a selector begins with. */
  targets: Map<string, Promise<Lasting | undefined>>;
  /** The page just before it. */
  before?: Promise<PageFacts>;
  outcome?: Promise<Outcome | undefined>;
  receipt?: Receipt;
  /** Set once it has succeeded. */
  result?: StepResult;
  /** The words of the dialog that it answers. */
  dialog?: string;
  refusedForm: boolean;
  /** It collected a list from a later page than the first. */
  isMidway?: boolean;
  /** It was a recipe's step, and so is lasting already. */
  replay?: Replay;
  /** A recipe has been saved with it. */
  wasSaved?: boolean;
}

/** A tab's latest calls. It is kept in memory only. */
export interface CallHistory {
  calls: PastCall[];
  /** Counts the calls that could change the page, also those that failed. */
  moves: number;
}

/** Goes with a call that is a recipe's step, and comes back with what the step did. */
export interface Replay {
  /** As the recipe's file has it, and with the item's values. */
  taught: Expectation;
  expect: Expectation;
  shows: Shown[];
  /** In a dry run, the step either `stops` before its input, or goes ahead while the ledger `holds` every write. */
  dry?: 'stops' | 'holds';
  /** Whether the person's yes to the run covers this. */
  isApproved?(this: void, rule: Rule): boolean;
  /** Hears, just before the input, that it is about to go out. */
  onInput?(this: void): void;

  receipt?: Receipt;
  /** The page is not the record's. */
  lacksRecord?: boolean;
  /** The site has said plainly that it did not make the change. */
  wasRefused?: boolean;
  said?: string;
  wouldSend?: string;
  /** Where the session can sign in by itself: when it last did, by `performance.now()`. */
  signIns?: { lastAt: number };
  /** What came of that at this step. */
  signInNote?: string;
  url?: string;
}

export function onlyLooks({ kind }: Pick<ToolCall, 'kind'>): boolean {
  return kind === 'looks';
}

export function resultOf(answer: Fields): StepResult {
  const { download, copied, rows, next_offset } = answer as Omit<StepResult, 'row'> & Fields;
  const [row, another] = (rows ?? []) as Record<string, string>[];
  return { download, copied, ...(row && !another && { row }), hasMore: next_offset !== undefined };
}

export const LEADING_REF = /^\[?(?:ref=)?@?e\d+\]?(?=\s*(?:>>|$))/i;

/** The number by which a selector names a pager's link, as in `text=2`. */
export const PAGE_NUMBER = /(?<=(?:text|name)="?)\d+(?="?\]?$)/;
