import * as z from 'zod';
import type { ErrorCode } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import { Failure } from '../core/failure.ts';
import { each, matching } from './logged.ts';
import { defineTool } from './tool.ts';

const UNBATCHED = ['web_batch', 'web_screenshot'];

export default defineTool({
  name: 'web_batch',
  title: 'Run several calls',
  deed: 'take several steps',
  description:
    'Run up to 25 calls in order, such as filling a form and sending it. Stops at the first failure. Steps inherit session and tab.',
  runsSteps: true,
  access: 'read',
  target: 'page',
  effect: 'destroys',
  openWorld: true,
  input: {
    steps: z.array(z.strictObject({ tool: z.string().trim(), arguments: z.looseObject({}).optional() })).min(1),
  },
  output: { completed: z.number(), results: z.array(z.looseObject({ tool: z.string(), ok: z.boolean() })) },
  logged: { steps: each((step) => matching(/^[a-z_]{1,40}$/)((step as { tool?: unknown } | null)?.tool)) },
  waitMs: () => LIMITS.longestCallMs,
  async run({ steps }, context) {
    if (steps.length > LIMITS.batchSteps)
      throw new Failure('limit_exceeded', `A batch has at most ${LIMITS.batchSteps} steps. Split it.`);
    const unfit = steps.find(({ tool }) => UNBATCHED.includes(tool));
    if (unfit) throw new Failure('invalid_arguments', `${unfit.tool} cannot be a step. Call it by itself.`);
    const results: { tool: string; ok: boolean }[] = [];
    for (const { tool, arguments: input = {} } of steps) {
      const completed = results.length;
      const stop = (
        error: unknown,
        why: string,
      ): { error: ErrorCode; message: string; completed: number; results: typeof results } => ({
        error: error as ErrorCode,
        message: `Step ${completed + 1} (${tool}) ${why} No later step was run.`,
        completed,
        results,
      });
      if (JSON.stringify(results).length > LIMITS.longestAnswerChars)
        return stop('limit_exceeded', 'was not run, as the answer is full. Send the rest as another batch.');
      const answer = await context.call(tool, input);
      results.push({ tool, ...answer });
      if (!answer.ok)
        return stop(
          answer.error ?? 'http_error',
          `failed: ${(answer.message ?? answer.reason ?? 'the page has a bad status.') as string}`,
        );
    }
    return { completed: results.length, results };
  },
});
