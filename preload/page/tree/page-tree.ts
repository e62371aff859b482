/** The one tree of the page. Reading, finding, extracting, waiting and `text=` are views of it. */
import { drawnParent } from '../dom/elements.ts';
import { visibilityOf, cachingVisibility, type Visibility } from './visibility.ts';
import { isCached, wholePage } from './incremental/cached-tree.ts';
import { indexingLabels } from './names.ts';
import { Builder } from './builder.ts';
import type { PageNode } from './node.ts';

/** What one read has built: the whole page if it was asked for, and otherwise only the elements that were. */
interface ReadPass {
  builder: Builder;
  isWhole: boolean;
  /** How many elements have been built by themselves. */
  singles: number;
}

/** With more than these, it is quicker to bring a cached page up to date. */
const MOST_SINGLES = 40;

let passes = 0;
let readPass: ReadPass | undefined;

/** Runs work that looks at the page and does not change it. All that it asks of the tree is from one moment. */
export function inReadPass<Result>(work: (readPass: ReadPass) => Result): Result {
  if (readPass) return work(readPass);
  const present = (readPass = { builder: new Builder(++passes), isWhole: false, singles: 0 });
  const visibilityInTree = (element: Element): Visibility | undefined =>
    present.isWhole ? present.builder.nodes.get(element)?.visibility : undefined;
  try {
    return cachingVisibility(visibilityInTree, () => indexingLabels(() => work(present)));
  } finally {
    readPass = undefined;
  }
}

let onWholePage: ((root: PageNode) => void) | undefined;

/** The listener hears of each tree of the whole page, before anything is written of it. */
export function watchWholePage(listener: (root: PageNode) => void): void {
  onWholePage = listener;
}

function readWholePage(present: ReadPass): void {
  Object.assign(present, { builder: wholePage(document.documentElement, passes), isWhole: true });
  onWholePage?.(present.builder.nodes.get(document.documentElement) as PageNode);
}

/** `undefined` for an element that is not laid out. */
export function nodeOf(root: Element | Document): PageNode | undefined {
  const element = root instanceof Document ? (root.documentElement as Element | null) : root;
  if (!element) return undefined;
  return inReadPass((present) => {
    if (!present.isWhole && (element === document.documentElement || (present.singles > MOST_SINGLES && isCached())))
      readWholePage(present);
    const known = present.builder.nodes.get(element);
    if (known) return known;
    present.singles++;
    const parent = drawnParent(element);
    if (parent && !isLaidOut(element)) return undefined;
    // What the whole page leaves out must not get into the cached nodes.
    const builder = present.isWhole ? new Builder(passes) : present.builder;
    return builder.visit(element, parent ? visibilityOf(parent) : undefined, 0);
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
