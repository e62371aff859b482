/** Makes the nodes of a page, in one pass during which the page cannot change. */
import { drawnEditorText, editorInput, isEditor, wholeEditorText } from '../dom/editors.ts';
import { drawnChildren, isFrame, selfAndAncestors, shadowOf } from '../dom/elements.ts';
import { watchTree } from '../dom/mutations.ts';
import { looksLikeDialog, mayBeDialog } from './dialogs.ts';
import { marksOf } from './marks.ts';
import type { StyleFacts } from './style-facts.ts';
import { visibilityIn, reachesText, type Visibility } from './visibility.ts';
import { faceOf, hidesText } from './seen.ts';
import { oneLine, printable, shorten } from '../dom/words.ts';
import { formulaOf } from './formulas.ts';
import { generatedWords, generatingElements } from './generated.ts';
import { accessibleName, givenName, MAX_NAME_CHARS } from './names.ts';
import { customRoleOf, isNativeField, dependsOnSiblings, roleOf, statedRole } from './roles.ts';
import { isButton, isToggle, statesOf, valueOf } from './states.ts';
import { controlOf, finishLabel } from './controls.ts';
import { StyleCache, type StyleKeys } from './style-cache.ts';
import { childNodesOf, hasOutsideDependencies, type Kind, type PageNode } from './node.ts';
import { markedTextOf } from './text.ts';

const UNREAD = new Set(['script', 'style', 'noscript', 'template', 'head', 'title', 'desc', 'defs', 'datalist']);
const PHRASING = new Set('a b button code em i img input label select small span strong svg time'.split(' '));
const KINDS = new Map<string, Kind>(
  Object.entries({
    break: 'br',
    heading: 'h1 h2 h3 h4 h5 h6 role=heading',
    row: 'role=row',
    code: 'pre',
    dialog: 'dialog role=dialog role=alertdialog',
    frame: 'iframe frame',
    picture: 'img svg canvas video audio embed object role=img role=image',
    gauge: 'progress meter role=progressbar role=meter',
    formula: 'math',
    field: 'input select textarea',
  }).flatMap(([kind, names]) => names.split(' ').map((name) => [name, kind as Kind] as const)),
);
const STRUCTURES = new Set<Kind>(['heading', 'row', 'code', 'dialog', 'frame', 'editor']);
const CHILDLESS = new Set(
  'br iframe frame img video audio embed object progress meter math input select textarea'.split(' '),
);
/** These do not always draw their own children. */
const INDIRECT = new Set(['slot', 'details']);
export const MAX_ELEMENTS = 400_000;
/** Below this the tree is kept flat, as the browser's own parser keeps it, so that no view of it runs out of stack. */
const MAX_DEPTH = 300;
const NEAREST_ANCESTORS = 6;
const FEWEST_ROWS = 4;
const MAX_FORMULA_CHARS = 1000;

export class Builder {
  readonly pass: number;
  readonly nodes: WeakMap<Element, PageNode>;
  readonly #styles: StyleCache;
  readonly #generating = new Map<Node, Set<Element>>();
  /** How many elements it has come upon. */
  size = 0;
  isFlattened = false;

  constructor(pass: number, keys?: StyleKeys, nodes = new WeakMap<Element, PageNode>()) {
    this.pass = pass;
    this.#styles = new StyleCache(keys);
    this.nodes = nodes;
  }

  visit(element: Element, around: Visibility | undefined, depth: number): PageNode {
    return this.nodes.get(element) ?? this.build(element, around, depth);
  }

  protected cachedStyle(_element: Element): StyleFacts | undefined {
    return undefined;
  }

  protected build(element: Element, around: Visibility | undefined, depth: number): PageNode {
    const node = this.#begin(element, around);
    if (node.visibility.style.display === 'none') return node;
    if (hasContent(node)) {
      if (depth < MAX_DEPTH) this.#addChildren(node, depth);
      else this.#addDescendants(node);
    }
    finish(node, around);
    node.isVolatile ||= hasOutsideDependencies(node);
    return node;
  }

  #begin(element: Element, around: Visibility | undefined): PageNode {
    const tag = element.localName;
    const role = statedRole(element);
    const shadow = shadowOf(element);
    const style = this.cachedStyle(element) ?? this.#styles.of(element, tag, shadow !== null, around?.style);
    const visibility = visibilityIn(around, element, style);
    const node: PageNode = {
      element,
      tag,
      role,
      visibility,
      kind: style.display === 'none' ? 'plain' : kindOf(element, tag, role, style),
      edge: edgeOf(tag, style, around),
      shown: visibility.shown && style.visible,
      children: [],
      says: '',
      marks: '',
      control: undefined,
      isLabelText: false,
      holdsControl: false,
      holdsStructure: false,
      dependencies: undefined,
      isVolatile: false,
      size: 1,
      pass: this.pass,
      text: undefined,
      folded: undefined,
      names: undefined,
      written: undefined,
    };
    if (shadow) watchTree(shadow);
    this.size++;
    this.nodes.set(element, node);
    return node;
  }

  #addChildren(node: PageNode, depth: number): void {
    const { element, visibility, children } = node;
    const generates = node.shown && this.#generates(element);
    if (generates) children.push(generatedWords(element, '::before'));
    let previous: PageNode | undefined;
    // Each text node that a script touches costs an object, and most elements hold nothing else.
    const isOnlyText = !visibility.cut && !element.firstElementChild && !INDIRECT.has(node.tag) && !shadowOf(element);
    if (isOnlyText) addText(node, visibility, element.textContent);
    for (const domNode of isOnlyText ? [] : contentOf(node)) {
      if (domNode.nodeType === Node.TEXT_NODE) {
        addText(node, visibility, (domNode as Text).data, domNode as Text);
        previous = undefined;
      } else if (this.#isRead(domNode)) {
        const child = this.visit(domNode, visibility, depth + 1);
        // Only a margin keeps their words apart.
        if (previous?.edge === 'none' && child.edge === 'none' && isSetApart(previous, child)) children.push(' ');
        adopt(node, (previous = child));
      }
    }
    if (generates) children.push(generatedWords(element, '::after'));
    if (previous?.visibility.style.lifted || children.length >= FEWEST_ROWS) putInDrawnOrder(node);
  }

  #addDescendants(node: PageNode): void {
    this.isFlattened = true;
    const work = (owner: PageNode): [Node, Visibility][] =>
      contentOf(owner).map((domNode): [Node, Visibility] => [domNode, owner.visibility]);
    const stack = work(node).reverse();
    for (let next; (next = stack.pop());) {
      const [domNode, around] = next;
      if (domNode instanceof Text) addText(node, around, domNode.data, domNode);
      else if (this.#isRead(domNode)) {
        const isLeaf = !domNode.querySelector(':scope > * > *') && !shadowOf(domNode);
        const child = isLeaf ? this.build(domNode, around, 0) : this.#begin(domNode, around);
        adopt(node, child);
        if (!isLeaf && hasContent(child)) for (const each of work(child).reverse()) stack.push(each);
      }
    }
  }

  #generates(element: Element): boolean {
    const tree = element.getRootNode() as Document | ShadowRoot;
    if (!this.#generating.has(tree)) this.#generating.set(tree, new Set(generatingElements(tree)));
    return this.#generating.get(tree)?.has(element) === true;
  }

  #isRead(domNode: Node): domNode is Element {
    return (
      domNode.nodeType === Node.ELEMENT_NODE && !UNREAD.has((domNode as Element).localName) && this.size < MAX_ELEMENTS
    );
  }
}

function kindOf(element: Element, tag: string, role: string | undefined, { display }: StyleFacts): Kind {
  const native = KINDS.get(tag);
  if (native === 'field') return native;
  if (native && isFrame(element)) return 'frame';
  if (tag === 'div' && isEditor(element)) return 'editor';
  if (display === 'table-row') return 'row';
  return (role && KINDS.get(`role=${role}`)) || native || (tag === 'li' && display === 'list-item' ? 'item' : 'plain');
}

function edgeOf(tag: string, { display }: StyleFacts, around: Visibility | undefined): PageNode['edge'] {
  if (tag === 'br' && display !== 'none') return 'line';
  if (display === 'inline' || display === 'contents' || display === 'none') return 'none';
  return /^(inline|ruby|math)/.test(display) || (around?.style.laysOutRow && PHRASING.has(tag)) ? 'space' : 'line';
}

function hasContent({ element, tag, kind, visibility }: PageNode): boolean {
  if (visibility.style.stops || CHILDLESS.has(tag) || kind === 'editor') return false;
  // Bare words in a canvas are for browsers that cannot draw one.
  return tag !== 'canvas' || element.querySelector(':scope > :not(p), a, button') !== null;
}

function contentOf({ element, tag }: PageNode): Node[] {
  const nodes = drawnChildren(element);
  if (tag !== 'details' || (element as HTMLDetailsElement).open) return nodes;
  return nodes.filter((domNode) => domNode.nodeName === 'SUMMARY').slice(0, 1);
}

function addText({ children }: PageNode, visibility: Visibility, data: string, text?: Text): void {
  if (data === '') return;
  const isSpace = !/\S/.test(data);
  if (!isSpace && (hidesText(visibility) || (visibility.cut && text && !reachesText(visibility, text)))) return;
  const isPlain = !/\s\s|[^\S ]/.test(data);
  children.push(
    printable(isPlain || (!visibility.veiled && visibility.style.keepsSpace) ? data : data.replace(/\s+/g, ' ')),
  );
}

function adopt(node: PageNode, child: PageNode): void {
  node.children.push(child);
  node.size += child.size;
  node.isVolatile ||= child.isVolatile;
  node.holdsControl ||= child.holdsControl || child.control !== undefined;
  node.holdsStructure ||= child.holdsStructure || (child.kind === 'item' && child.shown);
}

function isSetApart({ visibility: { style: left } }: PageNode, { visibility: { style: right } }: PageNode): boolean {
  return left.display === 'inline' && right.display !== 'none' && (left.gapAfter || right.gapBefore);
}

/** A virtual list reuses a few rows, and places each by its coordinates. */
function putInDrawnOrder(node: PageNode): void {
  const isPlaced = (child: PageNode | string): boolean =>
    typeof child === 'string' ? child.trim() === '' : child.visibility.style.position === 'absolute';
  if (!node.children.every(isPlaced)) return;
  const rows = node.children.flatMap((row) =>
    typeof row === 'string' ? [] : { row, box: row.element.getBoundingClientRect() },
  );
  if (rows.length < FEWEST_ROWS) return;
  node.dependencies = { always: true };
  if (rows.every(({ box }) => box.left === rows[0]?.box.left))
    node.children = rows.sort((a, b) => a.box.top - b.box.top).map(({ row }) => row);
}

/** Adds what depends on the node's content. */
function finish(node: PageNode, around: Visibility | undefined): void {
  const { element, kind, visibility } = node;
  if (kind === 'field' && !node.shown) {
    const face = faceOf(element);
    node.shown = face !== undefined && !(face instanceof HTMLLabelElement);
    node.dependencies = { always: true };
  }
  if (kind === 'frame') {
    node.shown &&= element.clientWidth > 1 && element.clientHeight > 1;
    node.dependencies = { always: true };
  }
  // It turns into a frame when its document comes.
  if (node.tag === 'object') node.dependencies = { always: true };
  if (!node.shown) return;
  node.holdsStructure ||= STRUCTURES.has(kind);
  if (kind === 'editor') return finishEditor(node);
  if (mayBeDialog(node)) {
    node.dependencies = { always: true };
    if (looksLikeDialog(node)) return void Object.assign(node, { kind: 'dialog', holdsStructure: true });
  }
  if (kind !== 'plain') node.says = wordsFor(node);
  else if (node.children.length <= 5) takeDrawnFormula(node);
  if (element instanceof HTMLLabelElement) finishLabel(node, element);
  if (node.control) return;
  const role =
    roleOf(element, node.role, node.tag) ??
    (kind === 'row' && element.matches('[aria-expanded], [aria-selected]') ? 'row' : undefined) ??
    customRoleOf(element, visibility.style.cursor, around?.element, around?.style.cursor ?? '');
  node.control = role ? controlOf(node, role) : undefined;
  if (around && node.kind !== 'field' && dependsOnSiblings(element, around.element))
    node.dependencies = { ...node.dependencies, sources: [...(node.dependencies?.sources ?? []), around.element] };
  node.marks = marksOf(node);
}

function wordsFor(node: PageNode): string {
  const { element, kind } = node;
  if (isNativeField(element))
    return isToggle(element) ? '' : isButton(element) ? accessibleName(element) : valueOf(element);
  if (kind === 'formula') return oneLine(element.getAttribute('alttext') ?? formulaOf(element));
  if (kind === 'gauge') return gaugeWords(node);
  if (kind !== 'picture') return '';
  const words = element.getAttribute('alt') ?? (element.ariaHidden === 'true' ? '' : element.ariaLabel) ?? '';
  return shorten(oneLine(words), MAX_NAME_CHARS);
}

/** A formula that is typeset in boxes keeps its meaning in MathML, out of sight beside them. */
function takeDrawnFormula(node: PageNode): void {
  const holdsMath = (child: PageNode | string): child is PageNode =>
    typeof child !== 'string' && !child.shown && child.element.firstElementChild?.localName === 'math';
  const math = node.children.find(holdsMath)?.element.firstElementChild;
  if (!math || !childNodesOf(node).some(({ element, shown }) => shown && element.ariaHidden === 'true')) return;
  if (node.element.childElementCount !== 2 || node.children.some((each) => typeof each === 'string' && each.trim()))
    return;
  const says = shorten(oneLine(formulaOf(math)), MAX_FORMULA_CHARS);
  Object.assign(node, { kind: 'formula', says, children: [], holdsControl: false, holdsStructure: false });
}

function gaugeWords(node: PageNode): string {
  const { element } = node;
  const name = givenName(element);
  node.dependencies = { always: true };
  const native = element instanceof HTMLProgressElement || element instanceof HTMLMeterElement ? element : undefined;
  const now = native?.hasAttribute('value') ? String(native.value) : element.ariaValueNow;
  const value = element.ariaValueText ?? (now && `${now} of ${native?.max ?? element.ariaValueMax ?? 100}`);
  return `${name && `"${name}" `}${shorten(oneLine(value ?? (markedTextOf(node) ? '' : 'busy')), MAX_NAME_CHARS)}`.trim();
}

function finishEditor(node: PageNode): void {
  const { element } = node;
  const whole = wholeEditorText(element);
  const drawn = whole === null ? drawnEditorText(element) : { text: whole, whole: true };
  const own = editorInput(element)?.ariaLabel;
  const around = selfAndAncestors(element).take(NEAREST_ANCESTORS);
  const name = oneLine(own || (around.find((each) => each.ariaLabel)?.ariaLabel ?? '')).slice(0, 40);
  const isHint = !own && name !== '';
  const role = drawn.whole ? 'editor' : 'editor (partial)';
  node.says = printable(drawn.text);
  node.control = { element, role, name, isHint, states: statesOf(element), isContainer: true, inner: [] };
  node.dependencies = { always: true };
}
