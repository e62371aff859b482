import type { Step } from '#app/contract/recipes.ts';
import { PAGE_NUMBER } from '#app/steps/call-history.ts';

const NEXT_PAGE = /next|more|older|weiter|suivant|siguiente|[›»→]|"\s*>+\s*"/i;

/** The step's selector, if the step clicks a link to a further page. */
function pagerOf(step: Step | undefined): string | undefined {
  const selector = step?.tool === 'web_click' ? String(step.arguments.selector) : '';
  return PAGE_NUMBER.test(selector) || NEXT_PAGE.test(selector) ? selector : undefined;
}

/** Merges "extract, click Next, extract again" into one `web_collect`, which reads however many pages there are now. */
export function withPagesJoined(steps: Step[]): Step[] {
  const joined: Step[] = [];
  for (let index = 0; index < steps.length; index++) {
    const step = steps[index] as Step;
    const { selector, fields } = step.arguments;
    const isSameExtract = (other: Step | undefined): boolean =>
      step.tool === 'web_extract' &&
      other?.tool === 'web_extract' &&
      JSON.stringify([other.arguments.selector, other.arguments.fields]) === JSON.stringify([selector, fields]);
    const next = isSameExtract(steps[index + 2]) && pagerOf(steps[index + 1]);
    // Drop repeated extracts with an offset: a run reads the whole table in one step.
    while (isSameExtract(steps[index + 1]) && steps[index + 1]?.arguments.offset) index++;
    if (!next || next.includes('{{')) {
      joined.push(step);
      continue;
    }
    while (isSameExtract(steps[index + 2]) && pagerOf(steps[index + 1])) index += 2;
    joined.push({ tool: 'web_collect', arguments: { selector, ...(fields !== undefined && { fields }), next } });
  }
  return joined;
}
