/** Converts MathML to one line of unambiguous text. */
import { oneLine } from '../dom/words.ts';

const JOINS: Record<string, string[]> = {
  mfrac: ['/'],
  msup: ['^'],
  mover: ['^'],
  msub: ['_'],
  munder: ['_'],
  msubsup: ['_', '^'],
  munderover: ['_', '^'],
};
const LISTS: Record<string, string> = { mtable: '; ', mtr: ', ' };
const ONE_TERM = /^(?:[\d.]+|.|\([^()]*\))$/u;
const LOOSE_OPERATOR = /^[-+−±=≠≈<>≤≥,;()]$/;

export function formulaOf(element: Element): string {
  const tag = element.localName;
  if (/^(annotation|mphantom)/.test(tag)) return '';
  if (element.childElementCount === 0) return oneLine(element.textContent).replace(/[\u2061-\u2064]/g, '');
  const children = [...element.children];
  const terms = (): string[] => children.map(termOf);
  const joins = JOINS[tag];
  if (joins) {
    const whole = terms().reduce((text, term, index) => `${text}${joins[index - 1] ?? ''}${term}`);
    return needsBrackets(element) ? `(${whole})` : whole;
  }
  if (tag === 'mroot') return `root(${children.map(formulaOf).join(', ')})`;
  const inner = children.map(formulaOf).join(LISTS[tag] ?? '');
  return tag === 'msqrt' ? `√(${inner})` : tag === 'mtable' ? `[${inner}]` : inner;
}

function termOf(element: Element): string {
  const text = formulaOf(element);
  return element.childElementCount === 0 || ONE_TERM.test(text) ? text : `(${text})`;
}

/** Whether an adjacent term would be misread as part of this one, as in 1/2x or x^2y. */
function needsBrackets(element: Element): boolean {
  const parent = element.parentElement?.localName ?? '';
  if (parent in JOINS || parent === 'mroot') return false;
  const binds = (other: Element | null): boolean =>
    !!other && !other.localName.startsWith('annotation') && !LOOSE_OPERATOR.test(other.textContent.trim());
  return binds(element.nextElementSibling) || (element.localName === 'mfrac' && binds(element.previousElementSibling));
}
