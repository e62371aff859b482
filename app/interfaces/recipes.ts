/** The recipe operations that tools use. `app/recipes` implements them. */
import type { RunAnswer } from '#app/contract/recipes.ts';
import type { CallerSession, CallScope, StepOptions } from './browser.ts';
import type { JobState } from './oversight.ts';
import type { ToolCall } from '#app/steps/call-history.ts';

type Fields = Record<string, unknown>;

export interface RecipeContext {
  scope: CallScope;
  callerSession: CallerSession;
  tab: string | undefined;
  job: JobState;
  call(this: void, tool: string, input: Fields, options?: StepOptions): Promise<Fields & { ok: boolean }>;
  /** Parses a step's arguments. Throws if they are invalid, or if the tool cannot be a step. */
  checkStep(this: void, tool: string, input: Fields): ToolCall;
}

export interface SaveRequest {
  name: string;
  description: string;
  parameters?: Record<string, string>;
  steps?: { tool: string; arguments?: Fields; as?: string; expect?: Fields }[];
  /** How many of the tab's last navigations the job spans. */
  navigations?: number;
}

export interface RunRequest {
  name: string;
  /** The values of the single item, or values shared by all items of the list. */
  arguments?: Fields;
  each?: Fields[];
  eachFrom?: { name: string; arguments?: Fields };
  startAt?: number;
  keepGoing?: boolean;
  dryRun?: boolean;
}

export interface RecipeSummary {
  name: string;
  description?: string;
  parameters?: string[];
  last_run?: string;
  problem?: string;
  steps?: { tool: string; arguments: Fields; as?: string }[];
}

export interface RecipeService {
  save(
    request: SaveRequest,
    context: RecipeContext,
  ): Promise<Required<Pick<RecipeSummary, 'name' | 'parameters' | 'steps'>>>;
  run(request: RunRequest, context: RecipeContext): Promise<RunAnswer>;
  list(name: string | undefined, context: RecipeContext): RecipeSummary[];
}
