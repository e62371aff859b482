/** What a selector that fits nothing may have meant. */
import type { Match } from '#app/contract/page-reading.ts';
import { folded } from '../dom/words.ts';
import { eachNode } from '../tree/node.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { describe } from './match.ts';
import { select, sourcesOf } from './selector.ts';

const MOST = { matches: 3, chars: 80 };
const LEAST_LIKENESS = 0.45;

function pairsIn(text: string): Set<string> {
  const padded = ` ${folded(text)
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;
  return new Set(Array.from(padded.slice(1), (_, at) => padded.slice(at, at + 2)));
}

/** Controls and short texts, by the share of letter pairs that they have in common with the first step that fits nothing. */
export function nearestTo(selector: string): Match[] {
  const steps = sourcesOf(selector);
  const step = steps.find((_, at) => !select(steps.slice(0, at + 1).join(' >> '))?.elements.length) ?? '';
  const wanted = pairsIn(/(["'])(.+?)\1/.exec(step)?.[2] ?? step.replace(/^(text=|.*[#.])/i, ''));
  const found = new Map<Element, number>();
  const page = nodeOf(document);
  if (page)
    eachNode(page, ({ control, children, element, shown, isLabelText }) => {
      const words = control?.name || children.filter((child) => typeof child === 'string').join('');
      if (shown && !isLabelText && words.length <= MOST.chars && /\S/.test(words)) {
        const pairs = pairsIn(words);
        const likeness = (2 * pairs.intersection(wanted).size) / (pairs.size + wanted.size);
        if (likeness >= LEAST_LIKENESS) found.set(control?.element ?? element, likeness + (control ? 0.1 : 0));
      }
      return !control || control.isContainer || control.inner.length > 0;
    });
  const best = [...found].sort(([, a], [, b]) => b - a).slice(0, MOST.matches);
  return best.map(([element]) => describe(element));
}
