/** Where a click listener or a closed shadow root may have come since the debugger last looked for them. */
import type { Unrevealed } from '#app/contract/page-reading.ts';
import { ask } from '../dom/channel.ts';
import { idOf } from '../dom/elements.ts';
import { takeWantedSheets } from './incremental/style-rules.ts';

const MOST_ADDED = 200;
const MOST_ROOTS = 4;
/** A smaller page is searched whole as quickly as in parts. */
const FEWEST_ELEMENTS = 1000;

/** `undefined` for too many to keep. */
let added: Set<Element> | undefined;
let wiring: string | null = null;

export function noteAdded(records: MutationRecord[]): void {
  for (const { target, addedNodes, attributeName } of records) {
    if (!added) return;
    if (attributeName?.startsWith('on')) added.add(target as Element);
    for (const node of addedNodes) if (node instanceof Element) added.add(node);
    if (added.size > MOST_ADDED) added = undefined;
  }
}

export function unrevealed(): Unrevealed {
  const [elements, before] = [added, wiring];
  // Changes are not watched until the document is parsed.
  added = document.readyState === 'loading' ? undefined : new Set();
  wiring = ask('wiring');
  const roots = elements && wiring !== null && wiring === before ? rootsOf(elements) : undefined;
  return { roots: roots?.map(idOf) ?? null, sheets: takeWantedSheets() };
}

function rootsOf(elements: Set<Element>): Element[] | undefined {
  const present = [...new Set([...elements].filter((each) => each.isConnected).map(inDocumentTree))];
  const roots = present.filter((each) => !present.some((other) => other !== each && other.contains(each)));
  if (roots.length === 0) return roots;
  return roots.length <= MOST_ROOTS && document.getElementsByTagName('*')[FEWEST_ELEMENTS] ? roots : undefined;
}

function inDocumentTree(element: Element): Element {
  const tree = element.getRootNode();
  return tree instanceof ShadowRoot ? inDocumentTree(tree.host) : element;
}
