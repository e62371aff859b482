/** What a page shows of its record and of the last thing that was done in it, for a recipe to check. */
import type { PageFacts } from '#app/contract/page-recipes.ts';
import { focusedElement, queryDeep } from '../dom/elements.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { wasEdited } from '../tree/edits.ts';
import { isSecret } from '../tree/secrets.ts';
import { isSeen } from '../tree/seen.ts';
import { messages } from './messages.ts';

const MOST = { headings: 40, chars: 300, elements: 3000 };
const HEADING = 'h1, h2, h3, [role=heading], legend, caption';

/** What has been typed into a field says nothing of the record, and a search box only repeats the question. */
function ownValues(): string[] {
  return (queryDeep('input:not([type]), input[type=text], input[type=email]') as HTMLInputElement[])
    .filter((field) => !wasEdited(field) && !/^(q|s|query)$|search/i.test(field.name) && !isSecret(field))
    .map(({ value }) => value);
}

export function pageFacts(whole: boolean): PageFacts {
  const focused = focusedElement();
  const isSmall = document.getElementsByTagName('*')[MOST.elements] === undefined;
  return {
    messages: messages(),
    headings: queryDeep(HEADING)
      .slice(0, MOST.headings)
      .filter(isSeen)
      .map(({ innerText }) => shorten(oneLine(innerText ?? ''), MOST.chars)),
    ...((whole || isSmall) && { text: [document.body?.innerText ?? '', ...ownValues()].join('\n') }),
    secretHasFocus: focused !== null && isSecret(focused),
  };
}
