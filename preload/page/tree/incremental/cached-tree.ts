/** Caches the tree of a large page from one read to the next. */
import { Builder, MAX_ELEMENTS } from '../builder.ts';
import { ChangeWatch } from './change-watch.ts';
import { hasFewerRules } from './sheets.ts';
import { Updater } from './updater.ts';

/** On a smaller page, rebuilding is as fast as tracking changes. */
const MIN_ELEMENTS = 400;
/** Analysing the style sheets waits for a second read, unless there are so few rules that it speeds up the first. */
const ELEMENTS_PER_RULE = 3;

let watch: ChangeWatch | undefined;
let last: Builder | undefined;
let readCount = 0;

export function isCached(): boolean {
  return last !== undefined;
}

/** Builds or updates the tree of the whole page. */
export function wholePage(root: Element, pass: number): Builder {
  const previous = last;
  // Cleared first, so that a read that throws leaves no half-updated cache.
  last = undefined;
  const changes = previous && watch?.take();
  if (!changes) {
    watch?.[Symbol.dispose]();
    watch = isWorthWatching() ? ChangeWatch.start() : undefined;
  }
  readCount++;
  const keys = watch?.styleKeys();
  const builder = changes && keys ? new Updater(pass, keys, previous, changes) : new Builder(pass, keys);
  const { size } = builder.visit(root, undefined, 0);
  if (watch && size < MAX_ELEMENTS && !builder.isFlattened) last = builder;
  return builder;
}

function isWorthWatching(): boolean {
  const size = document.getElementsByTagName('*').length;
  if (size < MIN_ELEMENTS || document.readyState === 'loading') return false;
  return readCount > 0 || hasFewerRules(size / ELEMENTS_PER_RULE);
}
