import { LIMITS } from '#app/contract/limits.ts';
import type { Step } from '#app/contract/recipes.ts';
import type { RecipeContext } from '#app/interfaces/recipes.ts';
import { isComplaint, saysNothingFound } from '#app/steps/site-messages.ts';
import { PAGE_NUMBER, type Replay, type ToolCall } from '#app/steps/call-history.ts';
import { ignore } from '#app/base/async.ts';
import { signInStop, type StepAnswer } from './running/stops.ts';

const MAX_ROWS_A_CALL = 1000;

function isExtract({ tool }: Pick<Step, 'tool'>): boolean {
  return tool === 'web_extract';
}

/** Merges "extract, click Next, extract again" into one `web_collect`, which reads however many pages there are now. */
export function withPagesJoined(steps: Step[]): Step[] {
  const joined: Step[] = [];
  for (let index = 0; index < steps.length; index++) {
    const step = steps[index] as Step;
    const { selector, fields } = step.arguments;
    const isAgain = (other: Step | undefined): boolean =>
      other !== undefined &&
      isExtract(other) &&
      JSON.stringify([other.arguments.selector, other.arguments.fields]) === JSON.stringify([selector, fields]);
    const turns = (click: Step | undefined): string | undefined => {
      const next = click?.tool === 'web_click' ? String(click.arguments.selector) : '';
      return PAGE_NUMBER.test(next) || /next|more|older|weiter|suivant|siguiente|[›»→]|"\s*>+\s*"/i.test(next)
        ? next
        : undefined;
    };
    const next = isExtract(step) && isAgain(steps[index + 2]) && turns(steps[index + 1]);
    // Drop repeated extracts with an offset: a run reads the whole table in one step.
    while (isExtract(step) && isAgain(steps[index + 1]) && steps[index + 1]?.arguments.offset) index++;
    if (!next || next.includes('{{')) {
      joined.push(step);
      continue;
    }
    while (isAgain(steps[index + 2]) && turns(steps[index + 1])) index += 2;
    joined.push({ tool: 'web_collect', arguments: { selector, ...(fields !== undefined && { fields }), next } });
  }
  return joined;
}

export async function readAll(call: ToolCall, replay: Replay, context: RecipeContext): Promise<StepAnswer> {
  const stop = await signInStop(context);
  if (stop) return { ok: false, error: stop.error, message: stop.why };
  const { input } = call;
  const most = isExtract(call)
    ? { limit: MAX_ROWS_A_CALL }
    : call.tool === 'web_read'
      ? { max_chars: LIMITS.longestAnswerChars }
      : {};
  const part = (more: object): Promise<StepAnswer> =>
    context.call(call.tool, { ...most, ...input, ...more }, { replay }) as Promise<StepAnswer>;
  const whole = await part({});
  const readsRows = isExtract(call) || call.tool === 'web_collect';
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
    const isTrouble = text.length < 500 && (isComplaint({ text, bad: false }) || /maintenance|unavailable/i.test(text));
    return saysNothingFound(text) ? !/page not found/i.test(text) : count === 0 && !isTrouble;
  });
  return (await found.catch(ignore)) ?? false;
}
