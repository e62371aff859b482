/** The one model of the page. Reading, finding, extracting, waiting and `text=` are views of it. */
import { drawnParent } from '../../dom/elements.ts';
import { placeOf, rememberingPlaces, type Place } from '../../dom/place.ts';
import { isKept, wholePage } from '../kept/kept-page.ts';
import { indexingLabels } from '../names.ts';
import { Builder } from './builder.ts';
import type { Part } from './part.ts';

/** What one look has built: the whole page if it was asked for, and otherwise only the elements that were. */
interface Moment {
  builder: Builder;
  isWhole: boolean;
  /** How many elements have been built by themselves. */
  singles: number;
}

/** With more than these, it is quicker to bring a kept page up to date. */
const MOST_SINGLES = 40;

let passes = 0;
let moment: Moment | undefined;

/** Runs work that looks at the page and does not change it. All that it asks of the model is from one moment. */
export function looking<Result>(work: (moment: Moment) => Result): Result {
  if (moment) return work(moment);
  const present = (moment = { builder: new Builder(++passes), isWhole: false, singles: 0 });
  const placeInModel = (element: Element): Place | undefined =>
    present.isWhole ? present.builder.parts.get(element)?.place : undefined;
  try {
    return rememberingPlaces(placeInModel, () => indexingLabels(() => work(present)));
  } finally {
    moment = undefined;
  }
}

/** `undefined` for an element that is not laid out. */
export function partOf(root: Element | Document): Part | undefined {
  const element = root instanceof Document ? (root.documentElement as Element | null) : root;
  if (!element) return undefined;
  return looking((present) => {
    if (!present.isWhole && (element === document.documentElement || (present.singles > MOST_SINGLES && isKept())))
      Object.assign(present, { builder: wholePage(document.documentElement, passes), isWhole: true });
    const known = present.builder.parts.get(element);
    if (known) return known;
    present.singles++;
    const parent = drawnParent(element);
    if (parent && !isLaidOut(element)) return undefined;
    // What the whole page leaves out must not get into the parts that are kept.
    const builder = present.isWhole ? new Builder(passes) : present.builder;
    return builder.visit(element, parent ? placeOf(parent) : undefined, 0);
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
