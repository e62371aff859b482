/** The one model of the page. Reading, finding, extracting, waiting and `text=` are views of it. */
import { drawnParent } from '../../dom/elements.ts';
import { placeOf, rememberingPlaces } from '../../dom/place.ts';
import { indexingLabels } from '../names.ts';
import { Builder } from './builder.ts';
import type { Part } from './part.ts';

const parts = new WeakMap<Element, Part>();
let passes = 0;
let builder: Builder | undefined;

/** Runs work that looks at the page and does not change it. All that it asks of the model is from one moment. */
export function looking<Result>(work: (builder: Builder) => Result): Result {
  if (builder) return work(builder);
  const present = (builder = new Builder(++passes, parts));
  try {
    return rememberingPlaces(() => indexingLabels(() => work(present)));
  } finally {
    builder = undefined;
  }
}

/** `undefined` for an element that is not laid out. */
export function partOf(root: Element | Document): Part | undefined {
  const element = root instanceof Document ? (root.documentElement as Element | null) : root;
  if (!element) return undefined;
  return looking((present) => {
    const known = present.known(element);
    if (known) return known;
    const parent = drawnParent(element);
    return !parent || isLaidOut(element) ? present.visit(element, parent ? placeOf(parent) : undefined, 0) : undefined;
  });
}

function isLaidOut(element: Element): boolean {
  for (let at: Element | null = element; at; at = drawnParent(at)) {
    if (at.checkVisibility()) return true;
    const { display } = getComputedStyle(at);
    if (display === 'none' || (display !== 'contents' && !at.closest('canvas'))) return false;
  }
  return false;
}
