/** Builds the page's tree of nodes from the DOM, in one synchronous pass. */
import { drawnEditorText, editorInput, isEditor, wholeEditorText } from '../dom/editors.ts';
import { flatChildren, isFrame, selfAndAncestors, shadowOf } from '../dom/elements.ts';
import { watchTree } from '../dom/mutations.ts';
import { looksLikeDialog, mayBeDialog } from './dialogs.ts';
import { marksOf } from './marks.ts';
import type { StyleFacts } from './style-facts.ts';
import { visibilityIn, reachesText, type Visibility } from './visibility.ts';
import { visibleElementFor, hidesText } from './seen.ts';
import { oneLine, printable, shorten } from '../dom/words.ts';
import { formulaOf } from './formulas.ts';
import { generatedWords, generatingElements } from './generated.ts';
import { accessibleName, explicitName, MAX_NAME_CHARS } from './names.ts';
import { customRoleOf, isNativeField, dependsOnSiblings, roleOf, explicitRole } from './roles.ts';
import { isButton, isToggle, statesOf, valueOf } from './states.ts';
import { controlOf, finishLabel } from './controls.ts';
import { StyleCache, type StyleKeys } from './style-cache.ts';
import { childNodesOf, hasOutsideDependencies, type Kind, type PageNode } from './node.ts';
import { markedTextOf } from './text.ts';

const SKIPPED_TAGS = new Set(['script', 'style', 'noscript', 'template', 'head', 'title', 'desc', 'defs', 'datalist']);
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
/** These may render something other than their DOM children. */
const INDIRECT = new Set(['slot', 'details']);
export const MAX_ELEMENTS = 400_000;
/** Deeper content is flattened, as the HTML parser does, so that recursive walks cannot overflow the stack. */
const MAX_DEPTH = 300;
const NEAREST_ANCESTORS = 6;
const MIN_ROWS = 4;
const MAX_FORMULA_CHARS = 1000;

export class Builder {
  readonly pass: number;
  readonly nodes: WeakMap<Element, PageNode>;
  readonly #styles: StyleCache;
  readonly #generating = new Map<Node, Set<Element>>();
  /** The number of elements visited. */
  size = 0;
  isFlattened = false;

  constructor(pass: number, keys?: StyleKeys, nodes = new WeakMap<Element, PageNode>()) {
    this.pass = pass;
    this.#styles = new StyleCache(keys);
    this.nodes = nodes;
  }

  visit(element: Element, parent: Visibility | undefined, depth: number): PageNode {
    return this.nodes.get(element) ?? this.build(element, parent, depth);
  }

  protected cachedStyle(_element: Element): StyleFacts | undefined {
    return undefined;
  }

  protected build(element: Element, parent: Visibility | undefined, depth: number): PageNode {
    const node = this.#begin(element, parent);
    if (node.visibility.style.display === 'none') return node;
    if (hasContent(node)) {
      if (depth < MAX_DEPTH) this.#addChildren(node, depth);
      else this.#addDescendants(node);
    }
    finish(node, parent);
    node.isVolatile ||= hasOutsideDependencies(node);
    return node;
  }

  #begin(element: Element, parent: Visibility | undefined): PageNode {
    const tag = element.localName;
    const role = explicitRole(element);
    const shadow = shadowOf(element);
    const style = this.cachedStyle(element) ?? this.#styles.of(element, tag, shadow !== null, parent?.style);
    const visibility = visibilityIn(parent, element, style);
    const node: PageNode = {
      element,
      tag,
      role,
      visibility,
      kind: style.display === 'none' ? 'plain' : kindOf(element, tag, role, style),
      separator: separatorOf(tag, style, parent),
      shown: visibility.shown && style.visible,
      children: [],
      ownText: '',
      marks: '',
      control: undefined,
      isLabelText: false,
      hasControl: false,
      hasStructure: false,
      dependencies: undefined,
      isVolatile: false,
      size: 1,
      pass: this.pass,
      text: undefined,
      folded: undefined,
      names: undefined,
      markdown: undefined,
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
    // Fast path: touching a text node allocates a wrapper object, and most elements contain only text.
    const isOnlyText =
      !visibility.clipped && !element.firstElementChild && !INDIRECT.has(node.tag) && !shadowOf(element);
    if (isOnlyText) addText(node, visibility, element.textContent);
    for (const domNode of isOnlyText ? [] : contentOf(node)) {
      if (domNode.nodeType === Node.TEXT_NODE) {
        addText(node, visibility, (domNode as Text).data, domNode as Text);
        previous = undefined;
      } else if (this.#isRead(domNode)) {
        const child = this.visit(domNode, visibility, depth + 1);
        // Inline neighbours that only a margin separates need a space between their words.
        if (previous?.separator === 'none' && child.separator === 'none' && hasGapBetween(previous, child))
          children.push(' ');
        appendNode(node, (previous = child));
      }
    }
    if (generates) children.push(generatedWords(element, '::after'));
    if (previous?.visibility.style.outOfFlow || children.length >= MIN_ROWS) sortByPosition(node);
  }

  #addDescendants(node: PageNode): void {
    this.isFlattened = true;
    const pendingChildren = (owner: PageNode): [Node, Visibility][] =>
      contentOf(owner).map((domNode): [Node, Visibility] => [domNode, owner.visibility]);
    const stack = pendingChildren(node).reverse();
    for (let next; (next = stack.pop());) {
      const [domNode, parent] = next;
      if (domNode instanceof Text) addText(node, parent, domNode.data, domNode);
      else if (this.#isRead(domNode)) {
        const isLeaf = !domNode.querySelector(':scope > * > *') && !shadowOf(domNode);
        const child = isLeaf ? this.build(domNode, parent, 0) : this.#begin(domNode, parent);
        appendNode(node, child);
        if (!isLeaf && hasContent(child)) for (const each of pendingChildren(child).reverse()) stack.push(each);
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
      domNode.nodeType === Node.ELEMENT_NODE &&
      !SKIPPED_TAGS.has((domNode as Element).localName) &&
      this.size < MAX_ELEMENTS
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

function separatorOf(tag: string, { display }: StyleFacts, parent: Visibility | undefined): PageNode['separator'] {
  if (tag === 'br' && display !== 'none') return 'line';
  if (display === 'inline' || display === 'contents' || display === 'none') return 'none';
  return /^(inline|ruby|math)/.test(display) || (parent?.style.isFlexRow && PHRASING.has(tag)) ? 'space' : 'line';
}

function hasContent({ element, tag, kind, visibility }: PageNode): boolean {
  if (visibility.style.skipsContent || CHILDLESS.has(tag) || kind === 'editor') return false;
  // Plain text in a canvas is fallback content, which is not shown.
  return tag !== 'canvas' || element.querySelector(':scope > :not(p), a, button') !== null;
}

function contentOf({ element, tag }: PageNode): Node[] {
  const nodes = flatChildren(element);
  if (tag !== 'details' || (element as HTMLDetailsElement).open) return nodes;
  return nodes.filter((domNode) => domNode.nodeName === 'SUMMARY').slice(0, 1);
}

function addText({ children }: PageNode, visibility: Visibility, data: string, text?: Text): void {
  if (data === '') return;
  const isSpace = !/\S/.test(data);
  if (!isSpace && (hidesText(visibility) || (visibility.clipped && text && !reachesText(visibility, text)))) return;
  const isPlain = !/\s\s|[^\S ]/.test(data);
  children.push(
    printable(isPlain || (!visibility.invisible && visibility.style.keepsSpace) ? data : data.replace(/\s+/g, ' ')),
  );
}

function appendNode(node: PageNode, child: PageNode): void {
  node.children.push(child);
  node.size += child.size;
  node.isVolatile ||= child.isVolatile;
  node.hasControl ||= child.hasControl || child.control !== undefined;
  node.hasStructure ||= child.hasStructure || (child.kind === 'item' && child.shown);
}

function hasGapBetween({ visibility: { style: left } }: PageNode, { visibility: { style: right } }: PageNode): boolean {
  return left.display === 'inline' && right.display !== 'none' && (left.gapAfter || right.gapBefore);
}

/** Sorts absolutely positioned rows from top to bottom, since a virtual list recycles its row elements in any order. */
function sortByPosition(node: PageNode): void {
  const isPlaced = (child: PageNode | string): boolean =>
    typeof child === 'string' ? child.trim() === '' : child.visibility.style.position === 'absolute';
  if (!node.children.every(isPlaced)) return;
  const rows = node.children.flatMap((row) =>
    typeof row === 'string' ? [] : { row, box: row.element.getBoundingClientRect() },
  );
  if (rows.length < MIN_ROWS) return;
  node.dependencies = { always: true };
  if (rows.every(({ box }) => box.left === rows[0]?.box.left))
    node.children = rows.sort((a, b) => a.box.top - b.box.top).map(({ row }) => row);
}

/** Fills in the fields that depend on the node's children. */
function finish(node: PageNode, parent: Visibility | undefined): void {
  const { element, kind, visibility } = node;
  if (kind === 'field' && !node.shown) {
    const visible = visibleElementFor(element);
    node.shown = visible !== undefined && !(visible instanceof HTMLLabelElement);
    node.dependencies = { always: true };
  }
  if (kind === 'frame') {
    node.shown &&= element.clientWidth > 1 && element.clientHeight > 1;
    node.dependencies = { always: true };
  }
  // An <object> becomes a frame when its document loads, without any mutation.
  if (node.tag === 'object') node.dependencies = { always: true };
  if (!node.shown) return;
  node.hasStructure ||= STRUCTURES.has(kind);
  if (kind === 'editor') return finishEditor(node);
  if (mayBeDialog(node)) {
    node.dependencies = { always: true };
    if (looksLikeDialog(node)) return void Object.assign(node, { kind: 'dialog', hasStructure: true });
  }
  if (kind !== 'plain') node.ownText = ownTextOf(node);
  else if (node.children.length <= 5) replaceTypesetFormula(node);
  if (element instanceof HTMLLabelElement) finishLabel(node, element);
  if (node.control) return;
  const role =
    roleOf(element, node.role, node.tag) ??
    (kind === 'row' && element.matches('[aria-expanded], [aria-selected]') ? 'row' : undefined) ??
    customRoleOf(element, visibility.style.cursor, parent?.element, parent?.style.cursor ?? '');
  node.control = role ? controlOf(node, role) : undefined;
  if (parent && node.kind !== 'field' && dependsOnSiblings(element, parent.element))
    node.dependencies = { ...node.dependencies, sources: [...(node.dependencies?.sources ?? []), parent.element] };
  node.marks = marksOf(node);
}

function ownTextOf(node: PageNode): string {
  const { element, kind } = node;
  if (isNativeField(element))
    return isToggle(element) ? '' : isButton(element) ? accessibleName(element) : valueOf(element);
  if (kind === 'formula') return oneLine(element.getAttribute('alttext') ?? formulaOf(element));
  if (kind === 'gauge') return gaugeWords(node);
  if (kind !== 'picture') return '';
  const words = element.getAttribute('alt') ?? (element.ariaHidden === 'true' ? '' : element.ariaLabel) ?? '';
  return shorten(oneLine(words), MAX_NAME_CHARS);
}

/** Typeset maths is a visible layout next to hidden MathML. Replaces the pair with the MathML's text. */
function replaceTypesetFormula(node: PageNode): void {
  const holdsMath = (child: PageNode | string): child is PageNode =>
    typeof child !== 'string' && !child.shown && child.element.firstElementChild?.localName === 'math';
  const math = node.children.find(holdsMath)?.element.firstElementChild;
  if (!math || !childNodesOf(node).some(({ element, shown }) => shown && element.ariaHidden === 'true')) return;
  if (node.element.childElementCount !== 2 || node.children.some((each) => typeof each === 'string' && each.trim()))
    return;
  const ownText = shorten(oneLine(formulaOf(math)), MAX_FORMULA_CHARS);
  Object.assign(node, { kind: 'formula', ownText, children: [], hasControl: false, hasStructure: false });
}

function gaugeWords(node: PageNode): string {
  const { element } = node;
  const name = explicitName(element);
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
  const ancestors = selfAndAncestors(element).take(NEAREST_ANCESTORS);
  const name = oneLine(own || (ancestors.find((each) => each.ariaLabel)?.ariaLabel ?? '')).slice(0, 40);
  const isHint = !own && name !== '';
  const role = drawn.whole ? 'editor' : 'editor (partial)';
  node.ownText = printable(drawn.text);
  node.control = { element, role, name, isHint, states: statesOf(element), isContainer: true, inner: [] };
  node.dependencies = { always: true };
}
