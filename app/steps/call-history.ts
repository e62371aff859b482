/**
 * A tab's call history, from which recipes are saved, and the data that accompanies a call when a recipe replays it.
 */
import type { Rule } from '#app/contract/confirmations.ts';
import type { StableSelector, PageFacts } from '#app/contract/page-recipes.ts';
import type { Expectation } from '#app/contract/recipes.ts';
import type { Shown } from './record-check.ts';
import type { Outcome } from './outcome.ts';
import type { Receipt } from '#app/writes/receipt.ts';

type Fields = Record<string, unknown>;

/** A call `opens` a page, only `looks` at it, `prepares` a form, or `commits` and so may change the site. */
export type StepKind = 'opens' | 'looks' | 'prepares' | 'commits';

export interface ToolCall {
  tool: string;
  kind: StepKind;
  input: Fields;
}

/** What later steps may use of a step's answer. */
interface StepResult {
  download?: { name: string; path?: string };
  copied?: string;
  /** An extract's only row. */
  row?: Record<string, string>;
  /** The answer was cut short, and has a `next_offset`. */
  hasMore: boolean;
}

/** A call in a tab's history. Facts about the page are promises, so that the call's answer need not wait for them. */
export interface PastCall extends ToolCall {
  /** How to find each target again, keyed by its selector or by the ref that the selector begins with. */
  targets: Map<string, Promise<StableSelector | undefined>>;
  /** The page just before it. */
  before?: Promise<PageFacts>;
  outcome?: Promise<Outcome | undefined>;
  receipt?: Receipt;
  /** Set once it has succeeded. */
  result?: StepResult;
  /** The text of the dialog that the call answered. */
  dialog?: string;
  refusedForm: boolean;
  /** It began collecting a list on a page other than the first. */
  isMidway?: boolean;
  /** Set if the call was a recipe's step, whose selectors are stable already. */
  replay?: Replay;
  /** A recipe has been saved with it. */
  wasSaved?: boolean;
}

/** A tab's latest calls. It is kept in memory only. */
export interface CallHistory {
  calls: PastCall[];
  /** Counts the calls that could change the page, also those that failed. */
  actionCount: number;
}

/** Accompanies a call that is a recipe's step. The runner sets the first group of fields, and the call the second. */
export interface Replay {
  /** The step's `expect` as the recipe's file has it. */
  savedExpect: Expectation;
  /** The same, with the item's values filled in. */
  expect: Expectation;
  shows: Shown[];
  /** The step may change the site, even if it sends no write. */
  mayChange?: boolean;
  /** In a dry run, the step either `stops` before its input, or goes ahead while the ledger `holds` every write. */
  dry?: 'stops' | 'holds';
  /** Whether the person's approval of the run covers this input or write. */
  isApproved?(this: void, rule: Rule): boolean;
  /** Called just before input is sent to the page. */
  onInput?(this: void): void;

  receipt?: Receipt;
  /** The selector whose element was missing or unusable, if that made the call fail. */
  failedSelector?: string;
  /** The page does not show the item's record. */
  lacksRecord?: boolean;
  /** The site clearly said that it did not make the change. */
  wasRefused?: boolean;
  /** The page's main message after the step. */
  said?: string;
  /** In a dry run, a description of what the step was kept from doing. */
  wouldSend?: string;
  /** Set if the session can sign in automatically: when it last did, by `performance.now()`. */
  signIns?: { lastAt: number };
  /** The result of an automatic sign-in during this step. */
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
