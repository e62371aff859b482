/** Element ids, and DOM traversal that crosses shadow roots. */
import { REF_MARK, type ElementId, type Refusal } from '#app/contract/page.ts';
import { ask } from './channel.ts';
import { QueryCache } from './query-cache.ts';

const ids = new WeakMap<Element, ElementId>();
/** Indexed by id. Ids that now refer to the same element share a slot. */
const slots: { element?: WeakRef<Element> }[] = [];
const closedRoots = new WeakMap<Element, ShadowRoot>();
const hostCache = new QueryCache({ attributes: false });
const queryCache = new QueryCache({ attributes: true });

const STALE: Refusal = { refused: 'stale_ref', why: 'is no longer in the page' };

export function idOf(element: Element): ElementId {
  let id = ids.get(element);
  if (id === undefined) ids.set(element, (id = slots.push({ element: new WeakRef(element) }) - 1));
  return id;
}

export function hasId(element: Element): boolean {
  return ids.has(element);
}

/** Points a removed element's id at the element that replaced it. */
export function transferId(old: Element, successor: Element): void {
  const id = idOf(old);
  if (ids.has(successor)) slots[id] = slots[idOf(successor)] ?? {};
  else {
    ids.set(successor, id);
    Object.assign(slots[id] ?? {}, { element: new WeakRef(successor) });
  }
}

/** Invalidates an element's id. The next `idOf` gives the element a new one. */
export function retireId(element: Element): void {
  delete slots[idOf(element)]?.element;
  ids.delete(element);
}

export function refOf(element: Element): string {
  return `${REF_MARK}${idOf(element)}${REF_MARK}`;
}

export function elementOf(id: ElementId): HTMLElement | undefined {
  const element = slots[id]?.element?.deref();
  return element?.isConnected ? (element as HTMLElement) : undefined;
}

/**
 * Scripts cannot reach a closed shadow root, so the main process finds them with the debugger and registers them here.
 */
export function adoptClosedRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
  hostCache.forget();
}

export function shadowOf(element: Element): ShadowRoot | null {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

/** Children in the flat tree: a host's shadow content, or a slot's assigned nodes. */
export function flatChildren(element: Element): Node[] {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  // Several times faster than going through `childNodes`.
  const children: Node[] = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

export function flatParent(node: Node): Element | null {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = shadowOf(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

export function* selfAndAncestors(element: Element | null): Generator<Element> {
  for (let at = element; at; at = flatParent(at)) yield at;
}

export function encloses(outer: Element, inner: Element | null): boolean {
  return selfAndAncestors(inner).some((each) => each === outer);
}

/** Yields a root and every shadow root below it. */
export function* treesOf(root: Document | Element | ShadowRoot = document): Generator<Document | Element | ShadowRoot> {
  yield root;
  const own = root instanceof Element && shadowOf(root);
  if (own) yield* treesOf(own);
  for (const host of root === document ? documentHosts() : hostsIn(root)) yield* treesOf(shadowOf(host) as ShadowRoot);
}

function hostsIn(root: ParentNode): Element[] {
  const hosts: Element[] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) if (shadowOf(walker.currentNode as Element)) hosts.push(walker.currentNode as Element);
  return hosts;
}

/** The shadow hosts outside any shadow tree. */
export function documentHosts(): readonly Element[] {
  const attached = ask('shadows');
  return attached === null ? hostsIn(document) : hostCache.get(attached, () => hostsIn(document));
}

/** `querySelectorAll` that also searches shadow trees. */
export function queryDeep(css: string, root: Document | Element = document): HTMLElement[] {
  const query = (tree: ParentNode): Element[] => [...tree.querySelectorAll(css)];
  // A pseudo-class can match on state that causes no mutation, so such queries are not cached.
  const isCacheable = !/:(?!(is|not)\()/.test(css);
  const found = [...treesOf(root)].map((tree) =>
    tree === document && isCacheable ? queryCache.get(css, () => query(tree)) : query(tree),
  );
  return found.flat() as HTMLElement[];
}

export function elementAt(x: number, y: number): Element | null {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit;) {
    if (inner.getRootNode() !== shadowOf(hit)) break;
    hit = inner;
  }
  return hit;
}

export function focusedElement(): Element | null {
  let focused = document.activeElement;
  for (let inner; focused && (inner = shadowOf(focused)?.activeElement);) focused = inner;
  return focused;
}

const PICTURE = /^(data:)?image\/(?!svg)|\.(png|jpe?g|gif|webp|avif)([?#]|$)/i;

export function isFrame(element: Element): boolean {
  const tag = element.localName;
  if (tag === 'object') return (element as HTMLObjectElement).contentWindow !== null;
  // An <embed> does not expose its content, so anything but an image counts as a document.
  if (tag === 'embed') return !PICTURE.test((element as HTMLEmbedElement).type || (element as HTMLEmbedElement).src);
  return tag === 'iframe' || tag === 'frame';
}

/** Calls `act` with the element, or refuses if it has left the page. */
export function withElement<Result>(id: ElementId, act: (element: HTMLElement) => Result): Result | Refusal {
  const element = elementOf(id);
  return element ? act(element) : STALE;
}

/** Calls `act` with the element, or returns `fallback` if it has left the page. */
export function withElementOr<Result>(id: ElementId, fallback: Result, act: (element: HTMLElement) => Result): Result {
  const element = elementOf(id);
  return element ? act(element) : fallback;
}
