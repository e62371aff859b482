import { LIMITS } from '#app/contract/limits.ts';
import type { RecipeContext } from '#app/interfaces/recipes.ts';
import { isErrorMessage, saysNothingFound } from '#app/steps/site-messages.ts';
import type { Replay, ToolCall } from '#app/steps/call-history.ts';
import { ignore } from '#app/base/async.ts';
import { signInStop, type StepAnswer } from './stops.ts';

const MAX_ROWS_A_CALL = 1000;

/** Runs a reading step, and fetches every part of a long answer, since no caller is there to ask for the next. */
export async function readAll(call: ToolCall, replay: Replay, context: RecipeContext): Promise<StepAnswer> {
  const stop = await signInStop(context);
  if (stop) return { ok: false, error: stop.error, message: stop.why };
  const { input } = call;
  const largestPart =
    call.tool === 'web_extract'
      ? { limit: MAX_ROWS_A_CALL }
      : call.tool === 'web_read'
        ? { max_chars: LIMITS.longestAnswerChars }
        : {};
  const part = (more: object): Promise<StepAnswer> =>
    context.call(call.tool, { ...largestPart, ...input, ...more }, { replay }) as Promise<StepAnswer>;
  const whole = await part({});
  const readsRows = call.tool === 'web_extract' || call.tool === 'web_collect';
  if (readsRows && whole.error === 'not_found' && (await showsNoRows(context))) return { ok: true, rows: [] };
  // An explicit limit in the recipe is intended, as in "the first ten rows".
  while (whole.next_offset !== undefined && (input.limit ?? input.max_chars) === undefined) {
    const next = await part({ offset: whole.next_offset });
    if (!next.ok) return next;
    if (readsRows) whole.rows = [whole.rows, next.rows].flat();
    else whole.content = `${whole.content as string}${next.content as string}`;
    whole.next_offset = next.next_offset;
  }
  return whole;
}

/** A missing list counts as empty only if the page says so, or shows neither another list nor an error. */
async function showsNoRows({ callerSession, tab }: RecipeContext): Promise<boolean> {
  const found = callerSession.withPage({ tab }, async (page) => {
    const { text } = await page.read('text', undefined, false);
    const { count } = await page.find('tr + tr, [role=row] + [role=row]', 1);
    const isTrouble = text.length < 500 && (isErrorMessage({ text }) || /maintenance|unavailable/i.test(text));
    return saysNothingFound(text) ? !/page not found/i.test(text) : count === 0 && !isTrouble;
  });
  return (await found.catch(ignore)) ?? false;
}
