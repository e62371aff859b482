import * as z from 'zod';
import type { ErrorCode } from '#app/contract/errors.ts';
import type { Browser, CallScope, CallerSession, Page, Picture, StepOptions } from '#app/interfaces/browser.ts';
import type { Access, SavedProgress, LogFilter } from '#app/interfaces/oversight.ts';
import type { RecipeService, RecipeContext } from '#app/interfaces/recipes.ts';
import type { StepKind, ToolCall } from '#app/steps/call-history.ts';
import { clip } from '#app/base/text.ts';

/** Removes a loose schema's index signature, which no interface would satisfy. */
type KnownKeys<Value> = Value extends object
  ? { [Key in keyof Value as string extends Key ? never : Key]: Value[Key] }
  : Value;
type Fields<Output extends z.ZodRawShape> = {
  [Key in keyof Output]?: z.output<Output[Key]> extends unknown[]
    ? z.output<Output[Key]>
    : KnownKeys<z.output<Output[Key]>>;
};

/** An answer that has no `ok` is a success. */
type Answer<Output> = (Output extends z.ZodRawShape ? Fields<Output> : Picture) & {
  ok?: boolean;
  error?: ErrorCode;
  message?: string;
  notes?: string[];
};

/** Describes an output field that holds text from a page. */
interface PageWords<Value = never> {
  /** Formats the field for the answer's text. */
  lines(value: Value): string[];
  /** Redact only known secrets, and keep text that merely looks like a URL with a secret. */
  verbatim?: boolean;
}

export type StepAnswer = Record<string, unknown> & { tool: string; ok: boolean };

export interface ToolContext extends RecipeContext {
  scope: CallScope;
  browser: Browser;
  recipes: RecipeService;
  callerSession: CallerSession;
  /** The tab that the call names, if it names one. */
  tab: string | undefined;
  navigationTimeoutMs: number;
  /** Queues for the call's tab, then runs `use` on it. */
  onPage<Result>(this: void, use: (page: Page) => Promise<Result>): Promise<Result>;
  /** Makes another call as the same caller. It is checked and logged like any other. */
  call(
    this: void,
    tool: string,
    input: Record<string, unknown>,
    options?: StepOptions,
  ): Promise<Record<string, unknown> & { ok: boolean }>;
  toolNamed(this: void, name: string): Tool | undefined;
  savedProgress: SavedProgress;
}

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape, Output = z.ZodRawShape | 'image'> {
  name: string;
  title: string;
  /** For the model. Every conversation pays for it, so keep it short. */
  description: string;
  /** What a call does, worded to follow "asks to" in a question to the user. */
  verbPhrase: string;
  /** The permission that an AI app needs to call it. */
  access: Access;
  /** A `page` tool takes `session` and `tab`; a `default-session` tool takes neither. */
  target: 'page' | 'session' | 'default-session' | 'all-sessions';
  /** `reads` changes nothing, `changes` may change things but loses no data, and `destroys` may lose data. */
  effect: 'reads' | 'changes' | 'destroys';
  /** Whether it deals with sites, rather than with Perch alone. */
  openWorld: boolean;
  /** The tool only runs other calls, each checked and answered in `results`. It must return once one is aborted. */
  runsSteps?: true;
  /**
   * What it does as a recipe's step: `opens` a page, `looks` at it, `prepares` a form, or `commits` a change. `never`
   * keeps it out of recipes.
   */
  step: StepKind | 'never' | ((input: z.output<z.ZodObject<Shape>>) => StepKind | 'never');
  /** The call to record in a recipe instead of this one. */
  asStep?(input: z.output<z.ZodObject<Shape>>): Pick<ToolCall, 'tool' | 'input'>;
  /** The refusal that a cloud app gets, if the tool is not for those. */
  localOnly?: { error: ErrorCode; message: string };
  input: Shape;
  /** The inputs that the call log may store: `true` keeps a valid value as it is, and a function filters it. */
  logged: { [Name in keyof NoInfer<Shape>]?: true | LogFilter };
  output: Output;
  /** The outputs that hold a page's text, which answers mark as untrusted. */
  pageWords?: { [Name in keyof NoInfer<Output>]?: PageWords<z.output<Output[Name]>> };
  /** How long the call may take, if not `LIMITS.callMs`. */
  waitMs?(input: z.output<z.ZodObject<Shape>>, navigationTimeoutMs: number): number;
  run(input: z.output<z.ZodObject<Shape>>, context: ToolContext): NoInfer<Answer<Output> | Promise<Answer<Output>>>;
  /** Reshapes any failure of the call into the tool's own format. */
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

export function logRulesOf({ logged, input }: Tool): [string, LogFilter][] {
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
