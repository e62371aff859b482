/** Whether scrolling can bring an element on screen, by the browser's rules of clipping and containing blocks. */
import { drawnParent } from '../dom/elements.ts';
import { StyleFacts, scrollsBack, type Ways } from './style-facts.ts';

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
  /** Where its content in the flow can be scrolled into view. */
  reach: Area;
  /** Its own box can be brought into view. */
  shown: boolean;
  /** Some of its content may be out of reach, so each piece has to be measured. */
  cut: boolean;
  /** Transparent or masked, as is all in it but the top layer. */
  veiled: boolean;
  turned: boolean;
  /** The verdict rests on its geometry, which can change while its markup and style do not. */
  measured: boolean;
  /** It is a canvas, or in one: there, elements stand for what is painted, and have no boxes. */
  painted: boolean;
}

const TOP_LAYER = ':modal, :popover-open';
const NOWHERE: Area = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
const EVERYWHERE: Area = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
const HOLDERS_OF_FIXED = ['transform', 'translate', 'rotate', 'scale', 'perspective', 'filter', 'backdrop-filter'];
const NEAREST_DESCENDANTS = 40;

export function visibilityIn(parent: Visibility | undefined, element: Element, style: StyleFacts): Visibility {
  const visibility: Visibility = {
    element,
    style,
    parent,
    reach: NOWHERE,
    shown: false,
    cut: true,
    veiled: true,
    turned: style.turned || (parent?.turned ?? false),
    measured: false,
    painted: parent?.painted || element instanceof HTMLCanvasElement,
  };
  if (style.display !== 'none') measure(visibility);
  return visibility;
}

let remembered: Map<Element, Visibility> | undefined;
let inTree: ((element: Element) => Visibility | undefined) | undefined;

/** For work during which the page cannot change. */
export function cachingVisibility<Result>(known: typeof inTree, work: () => Result): Result {
  remembered = new Map();
  inTree = known;
  try {
    return work();
  } finally {
    remembered = inTree = undefined;
  }
}

export function visibilityOf(element: Element): Visibility {
  const unknown: Element[] = [];
  let visibility: Visibility | undefined;
  for (
    let at: Element | null = element;
    at && !(visibility = remembered?.get(at) ?? inTree?.(at));
    at = drawnParent(at)
  )
    unknown.push(at);
  for (const each of unknown.reverse()) {
    visibility = visibilityIn(visibility, each, new StyleFacts(each));
    remembered?.set(each, visibility);
  }
  return visibility as Visibility;
}

/** For an element whose style has not changed: brings its verdicts up to date with the parent's, and with the layout. */
export function moveInto(visibility: Visibility, parent: Visibility | undefined): void {
  visibility.parent = parent;
  visibility.turned = visibility.style.turned || (parent?.turned ?? false);
  if (visibility.style.display !== 'none') measure(visibility);
}

function measure(visibility: Visibility): void {
  const { element, style, parent } = visibility;
  const onTop = style.lifted && element.matches(TOP_LAYER);
  visibility.measured = style.transparent || style.lifted;
  visibility.veiled = (!onTop && !!parent?.veiled) || style.masked || (style.transparent && !willFadeIn(visibility));
  if (visibility.veiled) return settle(visibility, NOWHERE, false, true);
  if (!parent) return settle(visibility, pageArea(element), true, false);
  if (parent.painted) return settle(visibility, parent.reach, parent.shown, !parent.shown);
  if (style.display === 'contents') return settle(visibility, parent.reach, parent.reach !== NOWHERE, parent.cut);
  if (!parent.cut && !style.moves && !style.bounds) return settle(visibility, parent.reach, true, false);

  const outer = style.lifted ? reachOfLifted(visibility, onTop) : parent.reach;
  if (outer === NOWHERE) return settle(visibility, NOWHERE, false, true);
  visibility.measured = true;
  const box = boxOf(element);
  const bounds = style.bounds && !givesOverflowToViewport(visibility);
  const reach = bounds ? reachInside(visibility, box, outer) : outer;
  const isFlat = box.width === 0 || box.height === 0;
  const shown = reach !== NOWHERE && (isFlat ? touches(outer, box) && !isShrunk(element, box) : overlaps(outer, box));
  const isWithin = (reach !== outer && reach instanceof ScrollArea) || holds(reach, box);
  const mayBeCut = parent.cut || style.position === 'fixed' || style.across === 'clips' || style.down === 'clips';
  settle(visibility, reach, shown, isFlat || !isWithin || (mayBeCut && spills(element, box, reach)));
}

/** Each side of a `DOMRect` is a call into the browser. */
function boxOf(element: Element): Box {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { left, top, right: left + width, bottom: top + height, width, height };
}

function settle(visibility: Visibility, reach: Area, shown: boolean, cut: boolean): void {
  visibility.reach = reach;
  visibility.shown = shown;
  visibility.cut = cut;
}

/** For text in an element that is `cut`. */
export function reachesText({ reach }: Visibility, text: Text): boolean {
  if (reach === NOWHERE) return false;
  const range = new Range();
  range.selectNode(text);
  return [...range.getClientRects()].some((box) => overlaps(reach, box));
}

export function isClosedOff({ reach }: Visibility): boolean {
  return reach === NOWHERE;
}

function viewport(): Area {
  return { left: 0, top: 0, right: Math.min(innerWidth, visualViewport?.width ?? Infinity), bottom: innerHeight };
}

/** A positioned element is clipped only by its containing block, and by what clips that. */
function reachOfLifted(visibility: Visibility, onTop: boolean): Area {
  const isFixed = visibility.style.position === 'fixed';
  let at = visibility;
  while (at.parent) {
    at = at.parent;
    if (!onTop && ((!isFixed && at.style.position !== 'static') || holdsFixed(at))) return at.reach;
  }
  return isFixed ? viewport() : pageArea(at.element);
}

function holdsFixed({ element, style }: Visibility): boolean {
  if (style.display === 'inline' || style.display === 'contents') return false;
  const computed = getComputedStyle(element);
  return (
    style.skippable ||
    HOLDERS_OF_FIXED.some((name) => computed.getPropertyValue(name) !== 'none') ||
    /paint|layout|strict|content/.test(computed.contain) ||
    /transform|translate|rotate|scale|perspective|filter/.test(computed.willChange)
  );
}

function givesOverflowToViewport({ element, parent }: Visibility): boolean {
  return !parent?.parent && element === document.body && !parent?.style.bounds;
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
  if (visibility.turned) return EVERYWHERE;
  // A page that scrolls smoothly keeps its content in a fixed frame, and moves it as the window scrolls.
  const isFrame = style.position === 'fixed' && box.height >= innerHeight;
  return new ScrollArea(isFrame ? { ...box, top: box.top - scrollY } : box, element, style.scrollsBack);
}

/**
 * Content before a scroller's start cannot be scrolled to. Content after it always can. The start is looked up only when
 * it is needed, which for most cells that merely cut their text short is never.
 */
class ScrollArea implements Area {
  readonly right = Infinity;
  readonly bottom = Infinity;
  readonly #box: Area;
  readonly #scroller: Element;
  readonly #back: Ways;
  #left: number | undefined;
  #top: number | undefined;

  constructor(box: Area, scroller: Element, back: Ways) {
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

/** Whether it will grow when content that the browser has skipped so far is scrolled near. */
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

/** Content that appears as it is scrolled to, or is appearing now, is content that a person sees. */
function willFadeIn({ element, style }: Visibility): boolean {
  if (element.getAnimations().some((animation) => animation.playState === 'running')) return true;
  return (
    !style.lifted &&
    getComputedStyle(element).transitionDuration !== '0s' &&
    element.getBoundingClientRect().top > innerHeight
  );
}

function isShrunk(element: Element, box: Box): boolean {
  return (box.width === 0 && element.clientWidth > 0) || (box.height === 0 && element.clientHeight > 0);
}

function spills(element: Element, box: Box, reach: Area): boolean {
  return (
    (reach.right < Infinity && box.left + element.scrollWidth > reach.right + 1) ||
    (reach.bottom < Infinity && box.top + element.scrollHeight > reach.bottom + 1)
  );
}

function holds(area: Area, box: Area): boolean {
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
