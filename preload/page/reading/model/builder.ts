/** Makes the parts of a page, in one pass during which the page cannot change. */
import { drawnEditorText, editorInput, isEditor, wholeEditorText } from '../../dom/editors.ts';
import { drawnChildren, isFrame, selfAndAncestors, shadowOf } from '../../dom/elements.ts';
import type { Look } from '../../dom/look.ts';
import { placeIn, reachesText, type Place } from '../../dom/place.ts';
import { faceOf, hidesText } from '../../dom/visibility.ts';
import { oneLine, printable, shorten } from '../../dom/words.ts';
import { watchTree } from '../../loading/activity.ts';
import { formulaOf } from '../formulas.ts';
import { generatedWords, generatingElements } from '../generated.ts';
import { accessibleName, givenName, MAX_NAME_CHARS } from '../names.ts';
import { customRoleOf, isNativeField, restsOnSiblings, roleOf, statedRole } from '../roles.ts';
import { ariaStates, isButton, isToggle, statesOf, valueOf } from '../states.ts';
import { controlOf, finishLabel } from './control-parts.ts';
import { Looks, type StyleKeys } from './looks.ts';
import { partsIn, restsOnMore, type Kind, type Part } from './part.ts';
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
  readonly parts: WeakMap<Element, Part>;
  readonly #looks: Looks;
  #generating: Set<Element> | undefined;
  /** How many elements it has come upon. */
  size = 0;
  isFlattened = false;

  constructor(pass: number, keys?: StyleKeys, parts = new WeakMap<Element, Part>()) {
    this.pass = pass;
    this.#looks = new Looks(keys);
    this.parts = parts;
  }

  visit(element: Element, around: Place | undefined, depth: number): Part {
    return this.parts.get(element) ?? this.build(element, around, depth);
  }

  protected keptLook(_element: Element): Look | undefined {
    return undefined;
  }

  protected build(element: Element, around: Place | undefined, depth: number): Part {
    const part = this.#begin(element, around);
    if (part.place.look.display === 'none') return part;
    if (hasContent(part)) {
      if (depth < MAX_DEPTH) this.#addChildren(part, depth);
      else this.#addDescendants(part);
    }
    finish(part, around);
    part.isLively ||= restsOnMore(part);
    return part;
  }

  #begin(element: Element, around: Place | undefined): Part {
    const tag = element.localName;
    const role = statedRole(element);
    const shadow = shadowOf(element);
    const look = this.keptLook(element) ?? this.#looks.of(element, tag, shadow !== null, around?.look);
    const place = placeIn(around, element, look);
    const part: Part = {
      element,
      tag,
      role,
      place,
      kind: look.display === 'none' ? 'plain' : kindOf(element, tag, role, look),
      edge: edgeOf(tag, look, around),
      shown: place.shown && look.visible,
      children: [],
      says: '',
      marks: '',
      control: undefined,
      isQuiet: false,
      holdsControl: false,
      holdsStructure: false,
      rests: undefined,
      isLively: false,
      size: 1,
      pass: this.pass,
      text: undefined,
      folded: undefined,
      names: undefined,
      written: undefined,
    };
    if (shadow) watchTree(shadow);
    this.size++;
    this.parts.set(element, part);
    return part;
  }

  #addChildren(part: Part, depth: number): void {
    const { element, place, children } = part;
    const generates = (this.#generating ??= generatingElements()).has(element) && part.shown;
    if (generates) children.push(generatedWords(element, '::before'));
    let previous: Part | undefined;
    // Each text node that a script touches costs an object, and most elements hold nothing else.
    const isOnlyText = !place.cut && !element.firstElementChild && !INDIRECT.has(part.tag) && !shadowOf(element);
    if (isOnlyText) addText(part, place, element.textContent);
    for (const node of isOnlyText ? [] : contentOf(part)) {
      if (node.nodeType === Node.TEXT_NODE) {
        addText(part, place, (node as Text).data, node as Text);
        previous = undefined;
      } else if (this.#isRead(node)) {
        const child = this.visit(node, place, depth + 1);
        // Only a margin keeps their words apart.
        if (previous?.edge === 'none' && child.edge === 'none' && isSetApart(previous, child)) children.push(' ');
        adopt(part, (previous = child));
      }
    }
    if (generates) children.push(generatedWords(element, '::after'));
    if (previous?.place.look.lifted || children.length >= FEWEST_ROWS) putInDrawnOrder(part);
  }

  #addDescendants(part: Part): void {
    this.isFlattened = true;
    const work = (owner: Part): [Node, Place][] => contentOf(owner).map((node): [Node, Place] => [node, owner.place]);
    const stack = work(part).reverse();
    for (let next; (next = stack.pop());) {
      const [node, around] = next;
      if (node instanceof Text) addText(part, around, node.data, node);
      else if (this.#isRead(node)) {
        const isLeaf = !node.querySelector(':scope > * > *') && !shadowOf(node);
        const child = isLeaf ? this.build(node, around, 0) : this.#begin(node, around);
        adopt(part, child);
        if (!isLeaf && hasContent(child)) for (const each of work(child).reverse()) stack.push(each);
      }
    }
  }

  #isRead(node: Node): node is Element {
    return node.nodeType === Node.ELEMENT_NODE && !UNREAD.has((node as Element).localName) && this.size < MAX_ELEMENTS;
  }
}

function kindOf(element: Element, tag: string, role: string | undefined, { display }: Look): Kind {
  const native = KINDS.get(tag);
  if (native === 'field') return native;
  if (native && isFrame(element)) return 'frame';
  if (tag === 'div' && isEditor(element)) return 'editor';
  if (display === 'table-row') return 'row';
  return (role && KINDS.get(`role=${role}`)) || native || (tag === 'li' && display === 'list-item' ? 'item' : 'plain');
}

function edgeOf(tag: string, { display }: Look, around: Place | undefined): Part['edge'] {
  if (tag === 'br' && display !== 'none') return 'line';
  if (display === 'inline' || display === 'contents' || display === 'none') return 'none';
  return /^(inline|ruby|math)/.test(display) || (around?.look.laysOutRow && PHRASING.has(tag)) ? 'space' : 'line';
}

function hasContent({ element, tag, kind, place }: Part): boolean {
  if (place.look.stops || CHILDLESS.has(tag) || kind === 'editor') return false;
  // Bare words in a canvas are for browsers that cannot draw one.
  return tag !== 'canvas' || element.querySelector(':scope > :not(p), a, button') !== null;
}

function contentOf({ element, tag }: Part): Node[] {
  const nodes = drawnChildren(element);
  if (tag !== 'details' || (element as HTMLDetailsElement).open) return nodes;
  return nodes.filter((node) => node.nodeName === 'SUMMARY').slice(0, 1);
}

function addText({ children }: Part, place: Place, data: string, text?: Text): void {
  if (data === '') return;
  const isSpace = !/\S/.test(data);
  if (!isSpace && (hidesText(place) || (place.cut && text && !reachesText(place, text)))) return;
  const isPlain = !/\s\s|[^\S ]/.test(data);
  children.push(printable(isPlain || (!place.veiled && place.look.keepsSpace) ? data : data.replace(/\s+/g, ' ')));
}

function adopt(part: Part, child: Part): void {
  part.children.push(child);
  part.size += child.size;
  part.isLively ||= child.isLively;
  part.holdsControl ||= child.holdsControl || child.control !== undefined;
  part.holdsStructure ||= child.holdsStructure || (child.kind === 'item' && child.shown);
}

function isSetApart({ place: { look: left } }: Part, { place: { look: right } }: Part): boolean {
  return left.display === 'inline' && right.display !== 'none' && (left.gapAfter || right.gapBefore);
}

/** A virtual list reuses a few rows, and places each by its coordinates. */
function putInDrawnOrder(part: Part): void {
  const isPlaced = (child: Part | string): boolean =>
    typeof child === 'string' ? child.trim() === '' : child.place.look.position === 'absolute';
  if (!part.children.every(isPlaced)) return;
  const rows = part.children.flatMap((row) =>
    typeof row === 'string' ? [] : { row, box: row.element.getBoundingClientRect() },
  );
  if (rows.length < FEWEST_ROWS) return;
  part.rests = { always: true };
  if (rows.every(({ box }) => box.left === rows[0]?.box.left))
    part.children = rows.sort((a, b) => a.box.top - b.box.top).map(({ row }) => row);
}

/** Adds what depends on the part's content. */
function finish(part: Part, around: Place | undefined): void {
  const { element, kind, place } = part;
  if (kind === 'field' && !part.shown) {
    const face = faceOf(element);
    part.shown = face !== undefined && !(face instanceof HTMLLabelElement);
    part.rests = { always: true };
  }
  if (kind === 'frame') {
    part.shown &&= element.clientWidth > 1 && element.clientHeight > 1;
    part.rests = { always: true };
  }
  // It turns into a frame when its document comes.
  if (part.tag === 'object') part.rests = { always: true };
  if (!part.shown) return;
  part.holdsStructure ||= STRUCTURES.has(kind);
  if (kind === 'editor') return finishEditor(part);
  if (kind !== 'plain') part.says = wordsFor(part);
  else if (part.children.length <= 5) takeDrawnFormula(part);
  if (element instanceof HTMLLabelElement) finishLabel(part, element);
  if (part.control) return;
  const role =
    roleOf(element, part.role, part.tag) ??
    (kind === 'row' && element.matches('[aria-expanded], [aria-selected]') ? 'row' : undefined) ??
    customRoleOf(element, place.look.cursor, around?.element, around?.look.cursor ?? '');
  part.control = role ? controlOf(part, role) : undefined;
  if (around && part.kind !== 'field' && restsOnSiblings(element, around.element))
    part.rests = { ...part.rests, sources: [...(part.rests?.sources ?? []), around.element] };
  if (!part.control && element.hasAttributes())
    part.marks = ariaStates(element)
      .filter((state) => /^(sorted|current|selected)/.test(state))
      .join(' ');
}

function wordsFor(part: Part): string {
  const { element, kind } = part;
  if (isNativeField(element))
    return isToggle(element) ? '' : isButton(element) ? accessibleName(element) : valueOf(element);
  if (kind === 'formula') return oneLine(element.getAttribute('alttext') ?? formulaOf(element));
  if (kind === 'gauge') return gaugeWords(part);
  if (kind !== 'picture') return '';
  const words = element.getAttribute('alt') ?? (element.ariaHidden === 'true' ? '' : element.ariaLabel) ?? '';
  return shorten(oneLine(words), MAX_NAME_CHARS);
}

/** A formula that is typeset in boxes keeps its meaning in MathML, out of sight beside them. */
function takeDrawnFormula(part: Part): void {
  const holdsMath = (child: Part | string): child is Part =>
    typeof child !== 'string' && !child.shown && child.element.firstElementChild?.localName === 'math';
  const math = part.children.find(holdsMath)?.element.firstElementChild;
  if (!math || !partsIn(part).some(({ element, shown }) => shown && element.ariaHidden === 'true')) return;
  if (part.element.childElementCount !== 2 || part.children.some((each) => typeof each === 'string' && each.trim()))
    return;
  const says = shorten(oneLine(formulaOf(math)), MAX_FORMULA_CHARS);
  Object.assign(part, { kind: 'formula', says, children: [], holdsControl: false, holdsStructure: false });
}

function gaugeWords(part: Part): string {
  const { element } = part;
  const name = givenName(element);
  part.rests = { always: true };
  const native = element instanceof HTMLProgressElement || element instanceof HTMLMeterElement ? element : undefined;
  const now = native?.hasAttribute('value') ? String(native.value) : element.ariaValueNow;
  const value = element.ariaValueText ?? (now && `${now} of ${native?.max ?? element.ariaValueMax ?? 100}`);
  return `${name && `"${name}" `}${shorten(oneLine(value ?? (markedTextOf(part) ? '' : 'busy')), MAX_NAME_CHARS)}`.trim();
}

function finishEditor(part: Part): void {
  const { element } = part;
  const whole = wholeEditorText(element);
  const drawn = whole === null ? drawnEditorText(element) : { text: whole, whole: true };
  const own = editorInput(element)?.ariaLabel;
  const around = selfAndAncestors(element).take(NEAREST_ANCESTORS);
  const name = oneLine(own || (around.find((each) => each.ariaLabel)?.ariaLabel ?? '')).slice(0, 40);
  const isHint = !own && name !== '';
  const role = drawn.whole ? 'editor' : 'editor (partial)';
  part.says = printable(drawn.text);
  part.control = { element, role, name, isHint, states: statesOf(element), isContainer: true, inner: [] };
  part.rests = { always: true };
}
