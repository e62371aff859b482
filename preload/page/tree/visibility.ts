/** Whether scrolling can bring an element on screen, by the browser's rules of clipping and containing blocks. */
import { flatParent } from '../dom/elements.ts';
import { StyleFacts, scrollsBack, type Axes } from './style-facts.ts';

/** In the viewport's coordinates. */
interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

type Box = Area & { width: number; height: number };

export interface Visibility {
  element: Element;
  style: StyleFacts;
  parent: Visibility | undefined;
  /** The area within which its in-flow content can be scrolled into view. */
  reachable: Area;
  /** Its own box can be brought into view. */
  shown: boolean;
  /** Some of its content may be clipped away, so each child and text node must be measured. */
  clipped: boolean;
  /** It is transparent or masked. So are its descendants, except those in the top layer. */
  invisible: boolean;
  rotated: boolean;
  /** The result depends on geometry, which can change without any change to markup or style. */
  measured: boolean;
  /** It is or is inside a canvas, whose child elements describe the drawing and have no boxes. */
  inCanvas: boolean;
}

const TOP_LAYER = ':modal, :popover-open';
const NOWHERE: Area = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
const EVERYWHERE: Area = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
const CONTAINING_BLOCK_PROPERTIES = [
  'transform',
  'translate',
  'rotate',
  'scale',
  'perspective',
  'filter',
  'backdrop-filter',
];
const NEAREST_DESCENDANTS = 40;

export function visibilityIn(parent: Visibility | undefined, element: Element, style: StyleFacts): Visibility {
  const visibility: Visibility = {
    element,
    style,
    parent,
    reachable: NOWHERE,
    shown: false,
    clipped: true,
    invisible: true,
    rotated: style.rotated || (parent?.rotated ?? false),
    measured: false,
    inCanvas: parent?.inCanvas || element instanceof HTMLCanvasElement,
  };
  if (style.display !== 'none') measure(visibility);
  return visibility;
}

let cache: Map<Element, Visibility> | undefined;
let inTree: ((element: Element) => Visibility | undefined) | undefined;

/** Runs `work`, which must not change the page, with results cached. `known` looks up those already in the tree. */
export function withVisibilityCache<Result>(known: typeof inTree, work: () => Result): Result {
  cache = new Map();
  inTree = known;
  try {
    return work();
  } finally {
    cache = inTree = undefined;
  }
}

export function visibilityOf(element: Element): Visibility {
  const unknown: Element[] = [];
  let visibility: Visibility | undefined;
  for (let at: Element | null = element; at && !(visibility = cache?.get(at) ?? inTree?.(at)); at = flatParent(at))
    unknown.push(at);
  for (const each of unknown.reverse()) {
    visibility = visibilityIn(visibility, each, new StyleFacts(each));
    cache?.set(each, visibility);
  }
  return visibility as Visibility;
}

/** Recomputes visibility for the current parent and layout. The element's style must be unchanged. */
export function remeasure(visibility: Visibility, parent: Visibility | undefined): void {
  visibility.parent = parent;
  visibility.rotated = visibility.style.rotated || (parent?.rotated ?? false);
  if (visibility.style.display !== 'none') measure(visibility);
}

function measure(visibility: Visibility): void {
  const { element, style, parent } = visibility;
  const onTop = style.outOfFlow && element.matches(TOP_LAYER);
  visibility.measured = style.transparent || style.outOfFlow;
  visibility.invisible =
    (!onTop && !!parent?.invisible) || style.masked || (style.transparent && !willFadeIn(visibility));
  if (visibility.invisible) return setResult(visibility, NOWHERE, false, true);
  if (!parent) return setResult(visibility, pageArea(element), true, false);
  if (parent.inCanvas) return setResult(visibility, parent.reachable, parent.shown, !parent.shown);
  if (style.display === 'contents')
    return setResult(visibility, parent.reachable, parent.reachable !== NOWHERE, parent.clipped);
  if (!parent.clipped && !style.displaced && !style.limitsOverflow)
    return setResult(visibility, parent.reachable, true, false);

  const outer = style.outOfFlow ? reachOfPositioned(visibility, onTop) : parent.reachable;
  if (outer === NOWHERE) return setResult(visibility, NOWHERE, false, true);
  visibility.measured = true;
  const box = boxOf(element);
  const limitsOverflow = style.limitsOverflow && !givesOverflowToViewport(visibility);
  const reachable = limitsOverflow ? reachInside(visibility, box, outer) : outer;
  const isFlat = box.width === 0 || box.height === 0;
  const shown =
    reachable !== NOWHERE && (isFlat ? touches(outer, box) && !isShrunk(element, box) : overlaps(outer, box));
  const isWithin = (reachable !== outer && reachable instanceof ScrollArea) || containsBox(reachable, box);
  const mayBeCut = parent.clipped || style.position === 'fixed' || style.across === 'clips' || style.down === 'clips';
  setResult(visibility, reachable, shown, isFlat || !isWithin || (mayBeCut && overflows(element, box, reachable)));
}

/** Copies the rectangle, since reading each side of a `DOMRect` is a call into the browser. */
function boxOf(element: Element): Box {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { left, top, right: left + width, bottom: top + height, width, height };
}

function setResult(visibility: Visibility, reachable: Area, shown: boolean, clipped: boolean): void {
  visibility.reachable = reachable;
  visibility.shown = shown;
  visibility.clipped = clipped;
}

/** Whether a text node in a `clipped` element can be scrolled into view. */
export function reachesText({ reachable }: Visibility, text: Text): boolean {
  if (reachable === NOWHERE) return false;
  const range = new Range();
  range.selectNode(text);
  return [...range.getClientRects()].some((box) => overlaps(reachable, box));
}

export function isUnreachable({ reachable }: Visibility): boolean {
  return reachable === NOWHERE;
}

function viewport(): Area {
  return { left: 0, top: 0, right: Math.min(innerWidth, visualViewport?.width ?? Infinity), bottom: innerHeight };
}

/** A positioned element is clipped only by its containing block, and by what clips that. */
function reachOfPositioned(visibility: Visibility, onTop: boolean): Area {
  const isFixed = visibility.style.position === 'fixed';
  let at = visibility;
  while (at.parent) {
    at = at.parent;
    if (!onTop && ((!isFixed && at.style.position !== 'static') || containsFixed(at))) return at.reachable;
  }
  return isFixed ? viewport() : pageArea(at.element);
}

function containsFixed({ element, style }: Visibility): boolean {
  if (style.display === 'inline' || style.display === 'contents') return false;
  const computed = getComputedStyle(element);
  return (
    style.skippable ||
    CONTAINING_BLOCK_PROPERTIES.some((name) => computed.getPropertyValue(name) !== 'none') ||
    /paint|layout|strict|content/.test(computed.contain) ||
    /transform|translate|rotate|scale|perspective|filter/.test(computed.willChange)
  );
}

/** Whether it is the body, and its `overflow` applies to the viewport instead of to itself. */
export function givesOverflowToViewport({ element, parent }: Visibility): boolean {
  return !parent?.parent && element === document.body && !parent?.style.limitsOverflow;
}

function reachInside(visibility: Visibility, box: Box, outer: Area): Area {
  const { element, style } = visibility;
  const seen = {
    left: Math.max(outer.left, style.across === 'shows' ? -Infinity : box.left),
    right: Math.min(outer.right, style.across === 'shows' ? Infinity : box.right),
    top: Math.max(outer.top, style.down === 'shows' ? -Infinity : box.top),
    bottom: Math.min(outer.bottom, style.down === 'shows' ? Infinity : box.bottom),
  };
  const isThin = (from: number, to: number): boolean => to - from <= 1;
  if ((style.skippable || box.height <= 1) && touches(outer, box) && awaitsLayout(visibility)) {
    if (style.skippable && isThin(seen.left, seen.right) && isAuto(element, 'width')) seen.right = Infinity;
    seen.bottom = Infinity;
  }
  if (isThin(seen.left, seen.right) || isThin(seen.top, seen.bottom)) return NOWHERE;
  if (style.across !== 'scrolls' && style.down !== 'scrolls') return seen;
  if (visibility.rotated) return EVERYWHERE;
  // Smooth-scrolling libraries keep the content in a fixed container, and move it as the window scrolls.
  const isFrame = style.position === 'fixed' && box.height >= innerHeight;
  return new ScrollArea(isFrame ? { ...box, top: box.top - scrollY } : box, element, style.scrollsBack);
}

/**
 * A scroll container's reachable area: everything after its scroll origin. The origin is computed lazily, since it is
 * rarely needed for cells that only truncate their text.
 */
class ScrollArea implements Area {
  readonly right = Infinity;
  readonly bottom = Infinity;
  readonly #box: Area;
  readonly #scroller: Element;
  readonly #back: Axes;
  #left: number | undefined;
  #top: number | undefined;

  constructor(box: Area, scroller: Element, back: Axes) {
    this.#box = box;
    this.#scroller = scroller;
    this.#back = back;
  }

  get left(): number {
    const it = this.#scroller;
    return (this.#left ??= this.#box.left - it.scrollLeft - (this.#back.across ? it.scrollWidth - it.clientWidth : 0));
  }

  get top(): number {
    const it = this.#scroller;
    return (this.#top ??= this.#box.top - it.scrollTop - (this.#back.down ? it.scrollHeight - it.clientHeight : 0));
  }
}

function pageArea(root: Element): Area {
  const scroller = document.scrollingElement ?? root;
  return new ScrollArea(
    viewport(),
    scroller,
    scrollsBack(getComputedStyle(document.querySelector(':root > body') ?? root)),
  );
}

/** Whether the element will grow once its `content-visibility: auto` content is laid out. */
function awaitsLayout({ element, style }: Visibility): boolean {
  if (!isAuto(element, 'height') || getComputedStyle(element).maxHeight !== 'none') return false;
  return (
    style.skippable ||
    nearestDescendants(element).some(
      (each) => getComputedStyle(each).contentVisibility === 'auto' && isAuto(each, 'height'),
    )
  );
}

export function* nearestDescendants(element: Element): Generator<Element> {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_ELEMENT);
  for (let count = 0; count < NEAREST_DESCENDANTS && walker.nextNode(); count++) yield walker.currentNode as Element;
}

function isAuto(element: Element, size: 'width' | 'height'): boolean {
  return element.computedStyleMap().get(size)?.toString() === 'auto';
}

/** Content that is fading in, or will when it is scrolled to, counts as visible. */
function willFadeIn({ element, style }: Visibility): boolean {
  if (element.getAnimations().some((animation) => animation.playState === 'running')) return true;
  return (
    !style.outOfFlow &&
    getComputedStyle(element).transitionDuration !== '0s' &&
    element.getBoundingClientRect().top > innerHeight
  );
}

function isShrunk(element: Element, box: Box): boolean {
  return (box.width === 0 && element.clientWidth > 0) || (box.height === 0 && element.clientHeight > 0);
}

function overflows(element: Element, box: Box, reachable: Area): boolean {
  return (
    (reachable.right < Infinity && box.left + element.scrollWidth > reachable.right + 1) ||
    (reachable.bottom < Infinity && box.top + element.scrollHeight > reachable.bottom + 1)
  );
}

function containsBox(area: Area, box: Area): boolean {
  return (
    box.left >= area.left - 1 && box.top >= area.top - 1 && box.right <= area.right + 1 && box.bottom <= area.bottom + 1
  );
}

function touches(area: Area, box: Area): boolean {
  return box.right >= area.left && box.left <= area.right && box.bottom >= area.top && box.top <= area.bottom;
}

function overlaps(area: Area, box: Area): boolean {
  return (
    Math.min(area.right, box.right) - Math.max(area.left, box.left) > 0.5 &&
    Math.min(area.bottom, box.bottom) - Math.max(area.top, box.top) > 0.5
  );
}
