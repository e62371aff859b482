/** Tracks which subtrees the debugger must scan again for click listeners and closed shadow roots. */
import type { PendingScan } from '#app/contract/page-reading.ts';
import { ask } from '../dom/channel.ts';
import { idOf } from '../dom/elements.ts';
import { takeWantedSheets } from './incremental/style-rules.ts';

const MAX_ADDED = 200;
const MAX_ROOTS = 4;
/** On a smaller page, a full scan is as fast as a partial one. */
const MIN_ELEMENTS = 1000;

/** Elements added since the last scan, or `undefined` if there were too many. */
let added: Set<Element> | undefined;
let listenerCount: string | null = null;

export function noteAdded(records: MutationRecord[]): void {
  for (const { target, addedNodes, attributeName } of records) {
    if (!added) return;
    if (attributeName?.startsWith('on')) added.add(target as Element);
    for (const node of addedNodes) if (node instanceof Element) added.add(node);
    if (added.size > MAX_ADDED) added = undefined;
  }
}

export function pendingScan(): PendingScan {
  const [elements, before] = [added, listenerCount];
  // Mutations are not observed until parsing ends.
  added = document.readyState === 'loading' ? undefined : new Set();
  listenerCount = ask('wiring');
  const roots = elements && listenerCount !== null && listenerCount === before ? rootsOf(elements) : undefined;
  return { roots: roots?.map(idOf) ?? null, sheets: takeWantedSheets() };
}

function rootsOf(elements: Set<Element>): Element[] | undefined {
  const present = [...new Set([...elements].filter((each) => each.isConnected).map(inDocumentTree))];
  const roots = present.filter((each) => !present.some((other) => other !== each && other.contains(each)));
  if (roots.length === 0) return roots;
  return roots.length <= MAX_ROOTS && document.getElementsByTagName('*')[MIN_ELEMENTS] ? roots : undefined;
}

function inDocumentTree(element: Element): Element {
  const tree = element.getRootNode();
  return tree instanceof ShadowRoot ? inDocumentTree(tree.host) : element;
}
