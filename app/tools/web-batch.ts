import * as z from 'zod';
import type { ErrorCode } from '#app/contract/errors.ts';
import { LIMITS } from '#app/contract/limits.ts';
import { Failure } from '#app/base/failure.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { multiStepDefaults, step } from './fields.ts';
import { logEach, logIfMatches } from './log-filters.ts';
import { defineTool, type StepAnswer, type Tool } from './tool.ts';

/** Errors that can end a step after its input was sent. */
const INTERRUPTIONS = new Set<unknown>([
  'paused',
  'timeout',
  'cancelled',
  'page_crashed',
  'person_has_control',
  'internal_error',
]);

/** Many clients time out at 60 s. They cancel the call, and never see its answer. */
const CLIENT_TIMEOUT_MS = 55_000;

interface Stop {
  error: ErrorCode;
  why: string;
}

function stopAfter(answer: StepAnswer): Stop | undefined {
  if (!answer.ok) {
    const why = (answer.message ?? answer.reason ?? 'the page has a bad status.') as string;
    return { error: (answer.error as ErrorCode | undefined) ?? 'http_error', why: `failed: ${why}` };
  }
  const { navigation, refused_form } = answer as Effects;
  if (navigation?.ok === false)
    return {
      error: navigation.error ?? 'nav_failed',
      why: `ran, but its page did not load as it should: ${navigation.message}`,
    };
  if (refused_form)
    return {
      error: 'form_refused',
      why: 'ran, but the browser refused the form and did not send it. Mend what its changes name, then submit it again.',
    };
  return undefined;
}

/** A tool that returns an image, or `results` of its own, cannot be a step. */
function cannotBeStep(tool: Tool | undefined): boolean {
  return tool !== undefined && (tool.output === 'image' || 'results' in tool.output);
}

function whichRan(completed: number): string {
  return ['No step has run', 'Step 1 has run'][completed] ?? `Steps 1 to ${completed} have run`;
}

export default defineTool({
  ...multiStepDefaults,
  name: 'web_batch',
  title: 'Run several calls',
  verbPhrase: 'take several steps',
  description:
    'Run up to 25 calls in order, such as filling a form and sending it. Stops at the first failure. Steps inherit session and tab. brief: only the last tells its changes.',
  input: {
    steps: z.array(step).min(1),
    brief: z.boolean().optional(),
  },
  output: { completed: z.number(), results: z.array(z.looseObject({ tool: z.string(), ok: z.boolean() })) },
  step: 'never',
  logged: {
    steps: logEach((sent) => logIfMatches(/^[a-z_]{1,40}$/)((sent as { tool?: unknown } | null)?.tool)),
    brief: true,
  },
  async run({ steps, brief }, { call, savedProgress: bookmark, job, scope, toolNamed }) {
    const onlyReads = (tool: string): boolean => toolNamed(tool)?.effect === 'reads';
    if (steps.length > LIMITS.batchSteps)
      throw new Failure('limit_exceeded', `A batch has at most ${LIMITS.batchSteps} steps. Split it.`);
    const invalid = steps.find(({ tool }) => cannotBeStep(toolNamed(tool)));
    if (invalid) throw new Failure('invalid_arguments', `${invalid.tool} cannot be a step. Call it by itself.`);

    const startedAt = Date.now();
    const results = bookmark.take<StepAnswer[]>() ?? [];
    // If the client timed out and resends the batch, report the failed step that it missed instead of running it again.
    const missed = results.at(-1)?.ok === false ? results.pop() : undefined;
    job.soFar = () => ({ completed: results.length, results: [...results] });
    if (results.length > 0) scope.notes.push(`${whichRan(results.length)} in an earlier call, and not again.`);
    for (const { tool, arguments: input = {} } of steps.slice(results.length)) {
      const number = results.length + 1;
      const isFull = JSON.stringify(results).length > LIMITS.longestAnswerChars;
      const answer = isFull
        ? undefined
        : (missed ?? { tool, ...(await call(tool, input, { onlyAlerts: brief && number < steps.length })) });
      const stop: Stop | undefined = answer
        ? stopAfter(answer)
        : { error: 'limit_exceeded', why: 'was not run, as the answer is full.' };
      if (answer) results.push(answer);
      if (!stop) continue;
      if (stop.error === 'cancelled' && Date.now() - startedAt > CLIENT_TIMEOUT_MS) bookmark.keep([...results]);

      const completed = answer?.ok ? number : number - 1;
      let next =
        completed < steps.length && completed > 0 ? `To go on, send only the steps from ${completed + 1}.` : '';
      if (stop.error === 'waiting_for_person' || (stop.error === 'paused' && onlyReads(tool))) {
        bookmark.keep(results.slice(0, completed));
        next = `The same batch, sent again, goes on from step ${number}.`;
      } else if (!answer?.ok && INTERRUPTIONS.has(stop.error) && !onlyReads(tool))
        next = `Step ${number} may have taken effect: check with web_read, then send only the steps that are still to do.`;
      const ran = completed > 0 ? `${whichRan(completed)}; no later step was run.` : 'No later step was run.';
      const message = `Step ${number} (${tool}) ${stop.why} ${ran} ${next}`.trim();
      return { error: stop.error, message, completed, results };
    }
    return { completed: results.length, results };
  },
  failure: (answer) => ({ ...answer, ...(!('results' in answer) && { completed: 0, results: [] }) }),
});
