/** Caches the tree of a large page from one read to the next. */
import { Builder, MAX_ELEMENTS } from '../builder.ts';
import { ChangeWatch } from './change-watch.ts';
import { hasFewerRules } from './sheets.ts';
import { Updater } from './updater.ts';

/** A smaller page is read afresh as quickly as its changes are found. */
const FEWEST_ELEMENTS = 400;
/** Going through the sheets is put off until a second read, unless it saves the first more than it costs. */
const ELEMENTS_PER_RULE = 3;

let watch: ChangeWatch | undefined;
let last: Builder | undefined;
let readCount = 0;

export function isCached(): boolean {
  return last !== undefined;
}

/** Brings the whole page's nodes up to date. */
export function wholePage(root: Element, pass: number): Builder {
  const previous = last;
  // A read that is cut short leaves nothing to build on.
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
  if (size < FEWEST_ELEMENTS || document.readyState === 'loading') return false;
  return readCount > 0 || hasFewerRules(size / ELEMENTS_PER_RULE);
}
