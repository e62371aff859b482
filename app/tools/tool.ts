import * as z from 'zod';
import type { ErrorCode } from '#app/contract/errors.ts';
import type { Browser, CallScope, CallerSession, Page, Picture, StepOptions } from '#app/interfaces/browser.ts';
import type { Access, Bookmark, Keep } from '#app/interfaces/oversight.ts';
import type { RecipeBook, RecipeContext } from '#app/interfaces/recipes.ts';
import type { StepKind, ToolCall } from '#app/steps/call-history.ts';
import { clip } from '#app/base/text.ts';

/** Schemas are open to further fields, which no interface would fit. */
type Named<Value> = Value extends object
  ? { [Key in keyof Value as string extends Key ? never : Key]: Value[Key] }
  : Value;
type Fields<Output extends z.ZodRawShape> = {
  [Key in keyof Output]?: z.output<Output[Key]> extends unknown[]
    ? z.output<Output[Key]>
    : Named<z.output<Output[Key]>>;
};

/** An answer that has no `ok` is a success. */
type Answer<Output> = (Output extends z.ZodRawShape ? Fields<Output> : Picture) & {
  ok?: boolean;
  error?: ErrorCode;
  message?: string;
  notes?: string[];
};

/** An output that holds a page's words. */
export interface PageWords<Value = never> {
  /** How it reads in the answer's text. */
  lines(value: Value): string[];
  /** Given as the page has it, even where that looks like an address with a secret. */
  verbatim?: boolean;
}

export type StepAnswer = Record<string, unknown> & { tool: string; ok: boolean };

export interface ToolContext extends RecipeContext {
  scope: CallScope;
  browser: Browser;
  recipes: RecipeBook;
  callerSession: CallerSession;
  /** The tab that the call names, if it names one. */
  tab: string | undefined;
  navigationTimeoutMs: number;
  /** Waits its turn on the call's tab. */
  onPage<Result>(this: void, use: (page: Page) => Promise<Result>): Promise<Result>;
  /** Makes another call as the same caller, checked and logged like any. */
  call(
    this: void,
    tool: string,
    input: Record<string, unknown>,
    options?: StepOptions,
  ): Promise<Record<string, unknown> & { ok: boolean }>;
  toolNamed(this: void, name: string): Tool | undefined;
  bookmark: Bookmark;
}

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape, Output = z.ZodRawShape | 'image'> {
  name: string;
  title: string;
  description: string;
  /** How a call reads to the person, after "asks to". */
  deed: string;
  access: Access;
  /** A `page` tool takes `session` and `tab`; a `default-session` tool takes neither. */
  target: 'page' | 'session' | 'default-session' | 'all-sessions';
  /** `reads` changes nothing, `changes` loses nothing, and `destroys` may do either. */
  effect: 'reads' | 'changes' | 'destroys';
  /** Whether it deals with sites, rather than with Perch alone. */
  openWorld: boolean;
  /** It does nothing itself: each of its steps is checked as a call, and answered in `results`. It must end once a step has been cut short. */
  runsSteps?: true;
  /** What it is as a recipe's step. One that `opens` a page starts a job afresh. */
  step: StepKind | 'never' | ((input: z.output<z.ZodObject<Shape>>) => StepKind | 'never');
  /** The call that a recipe keeps in its place. */
  asStep?(input: z.output<z.ZodObject<Shape>>): Pick<ToolCall, 'tool' | 'input'>;
  localOnly?: { error: ErrorCode; message: string };
  input: Shape;
  /** The inputs that the call log may keep: as they are if they are valid, or as a function leaves them. */
  logged: { [Name in keyof NoInfer<Shape>]?: true | Keep };
  output: Output;
  pageWords?: { [Name in keyof NoInfer<Output>]?: PageWords<z.output<Output[Name]>> };
  /** How long it may wait, if that is not the usual. */
  waitMs?(input: z.output<z.ZodObject<Shape>>, navigationTimeoutMs: number): number;
  run(input: z.output<z.ZodObject<Shape>>, context: ToolContext): NoInfer<Answer<Output> | Promise<Answer<Output>>>;
  /** Gives a failure, whatever it came from, the tool's own form. */
  failure?(answer: { error: string; message: string }, input: unknown): object;
}

export function defineTool<Shape extends z.ZodRawShape, Output extends z.ZodRawShape | 'image'>(
  tool: Tool<Shape, Output>,
): Tool {
  return tool as unknown as Tool;
}

const SESSION = { session: z.string().trim().min(1).optional() };
const TAB = { tab: z.string().trim().min(1).optional() };

export function inputSchemaOf({ input, target }: Tool): z.ZodObject {
  return z.strictObject({ ...input, ...(target !== 'default-session' && SESSION), ...(target === 'page' && TAB) });
}

export function stepKindOf({ step }: Tool, input: Record<string, unknown>): StepKind | 'never' {
  return typeof step === 'function' ? step(input) : step;
}

export function pageWordsOf(tool: Tool | undefined): [string, PageWords<unknown>][] {
  return Object.entries((tool?.pageWords ?? {}) as Record<string, PageWords<unknown>>);
}

export function logRulesOf({ logged, input }: Tool): [string, Keep][] {
  const rules: Tool['logged'] = {
    session: (name) => typeof name === 'string' && clip(name, 100).toWellFormed(),
    tab: (name) => typeof name === 'string' && /^[\w-]{1,40}$/.test(name) && name,
    ...logged,
  };
  return Object.entries(rules).map(([name, rule]) => [
    name,
    rule === true
      ? (value) => z.safeParse(input[name] ?? z.never(), value).data
      : (value) => rule?.(value) || undefined,
  ]);
}
