/** Access to the page's tree of nodes, which reading, finding, extracting, waiting and `text=` all share. */
import { flatParent } from '../dom/elements.ts';
import { visibilityOf, withVisibilityCache, type Visibility } from './visibility.ts';
import { isCached, wholePage } from './incremental/cached-tree.ts';
import { withLabelIndex } from './names.ts';
import { Builder } from './builder.ts';
import type { PageNode } from './node.ts';

/** The state of one read. Only the requested subtrees are built, until the whole page is needed. */
interface ReadPass {
  builder: Builder;
  isWhole: boolean;
  /** The number of subtrees built separately. */
  subtrees: number;
}

/** Beyond this many separate subtrees, updating the cached whole-page tree is faster. */
const MAX_SUBTREES = 40;

let passes = 0;
let readPass: ReadPass | undefined;

/** Runs `work`, which must not change the page, with nodes, visibility and labels cached for its duration. */
export function inReadPass<Result>(work: (readPass: ReadPass) => Result): Result {
  if (readPass) return work(readPass);
  const current = (readPass = { builder: new Builder(++passes), isWhole: false, subtrees: 0 });
  const visibilityInTree = (element: Element): Visibility | undefined =>
    current.isWhole ? current.builder.nodes.get(element)?.visibility : undefined;
  try {
    return withVisibilityCache(visibilityInTree, () => withLabelIndex(() => work(current)));
  } finally {
    readPass = undefined;
  }
}

let onWholePage: ((root: PageNode) => void) | undefined;

/** Sets the listener that gets each whole-page tree before it is rendered. */
export function watchWholePage(listener: (root: PageNode) => void): void {
  onWholePage = listener;
}

function readWholePage(current: ReadPass): void {
  Object.assign(current, { builder: wholePage(document.documentElement, passes), isWhole: true });
  onWholePage?.(current.builder.nodes.get(document.documentElement) as PageNode);
}

/** The element's node, or `undefined` if it is not laid out. */
export function nodeOf(root: Element | Document): PageNode | undefined {
  const element = root instanceof Document ? (root.documentElement as Element | null) : root;
  if (!element) return undefined;
  return inReadPass((current) => {
    if (!current.isWhole && (element === document.documentElement || (current.subtrees > MAX_SUBTREES && isCached())))
      readWholePage(current);
    const known = current.builder.nodes.get(element);
    if (known) return known;
    current.subtrees++;
    const parent = flatParent(element);
    if (parent && !isLaidOut(element)) return undefined;
    // An element that the whole-page tree omits is built separately, to keep it out of the cache.
    const builder = current.isWhole ? new Builder(passes) : current.builder;
    return builder.visit(element, parent ? visibilityOf(parent) : undefined, 0);
  });
}

function isLaidOut(element: Element): boolean {
  for (let at: Element | null = element; at; at = flatParent(at)) {
    if (at.checkVisibility()) return true;
    const { display } = getComputedStyle(at);
    if (display === 'none' || (display !== 'contents' && !at.closest('canvas'))) return false;
  }
  return false;
}
