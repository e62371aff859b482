/** Suggests what a selector with no matches may have meant. */
import type { Match } from '#app/contract/page-reading.ts';
import { folded } from '../dom/words.ts';
import { eachNode } from '../tree/node.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { describe } from './match.ts';
import { select, splitSteps } from './selector.ts';

const MAX = { matches: 3, chars: 80 };
const MIN_SIMILARITY = 0.45;

function bigramsOf(text: string): Set<string> {
  const padded = ` ${folded(text)
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;
  return new Set(Array.from(padded.slice(1), (_, at) => padded.slice(at, at + 2)));
}

/** Ranks controls and short texts by bigram similarity (Dice coefficient) to the first step that matches nothing. */
export function nearestTo(selector: string): Match[] {
  const steps = splitSteps(selector);
  const step = steps.find((_, at) => !select(steps.slice(0, at + 1).join(' >> '))?.elements.length) ?? '';
  const wanted = bigramsOf(/(["'])(.+?)\1/.exec(step)?.[2] ?? step.replace(/^(text=|.*[#.])/i, ''));
  const found = new Map<Element, number>();
  const page = nodeOf(document);
  if (page)
    eachNode(page, ({ control, children, element, shown, isLabelText }) => {
      const words = control?.name || children.filter((child) => typeof child === 'string').join('');
      if (shown && !isLabelText && words.length <= MAX.chars && /\S/.test(words)) {
        const pairs = bigramsOf(words);
        const similarity = (2 * pairs.intersection(wanted).size) / (pairs.size + wanted.size);
        if (similarity >= MIN_SIMILARITY) found.set(control?.element ?? element, similarity + (control ? 0.1 : 0));
      }
      return !control || control.isContainer || control.inner.length > 0;
    });
  const best = [...found].sort(([, a], [, b]) => b - a).slice(0, MAX.matches);
  return best.map(([element]) => describe(element));
}
