/** Collects the messages, headings and text that a recipe checks after a step. */
import type { PageFacts } from '#app/contract/page-recipes.ts';
import { focusedElement, queryDeep } from '../dom/elements.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { wasEdited } from '../tree/edits.ts';
import { isSecret } from '../tree/secrets.ts';
import { isSeen } from '../tree/seen.ts';
import { messages } from './messages.ts';

const MAX = { headings: 40, chars: 300, elements: 3000 };
const HEADING = 'h1, h2, h3, [role=heading], legend, caption';

/** The values that the page itself put in its text fields. Typed text and search boxes say nothing about the record. */
function prefilledValues(): string[] {
  return (queryDeep('input:not([type]), input[type=text], input[type=email]') as HTMLInputElement[])
    .filter((field) => !wasEdited(field) && !/^(q|s|query)$|search/i.test(field.name) && !isSecret(field))
    .map(({ value }) => value);
}

export function pageFacts(whole: boolean): PageFacts {
  const focused = focusedElement();
  const isSmall = document.getElementsByTagName('*')[MAX.elements] === undefined;
  return {
    messages: messages(),
    headings: queryDeep(HEADING)
      .slice(0, MAX.headings)
      .filter(isSeen)
      .map(({ innerText }) => shorten(oneLine(innerText ?? ''), MAX.chars)),
    ...((whole || isSmall) && { text: [document.body?.innerText ?? '', ...prefilledValues()].join('\n') }),
    secretHasFocus: focused !== null && isSecret(focused),
  };
}
