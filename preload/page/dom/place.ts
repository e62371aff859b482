/** Whether scrolling can bring an element on screen, by the browser's rules of clipping and containing blocks. */
import { drawnParent } from './elements.ts';
import { Look, scrollsBack, type Ways } from './look.ts';

/** In the viewport's coordinates. */
interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

type Box = Area & { width: number; height: number };

export interface Place {
  element: Element;
  look: Look;
  parent: Place | undefined;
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

export function placeIn(parent: Place | undefined, element: Element, look: Look): Place {
  const place: Place = {
    element,
    look,
    parent,
    reach: NOWHERE,
    shown: false,
    cut: true,
    veiled: true,
    turned: look.turned || (parent?.turned ?? false),
    measured: false,
    painted: parent?.painted || element instanceof HTMLCanvasElement,
  };
  if (look.display !== 'none') measure(place);
  return place;
}

let remembered: Map<Element, Place> | undefined;
let inModel: ((element: Element) => Place | undefined) | undefined;

/** For work during which the page cannot change. */
export function rememberingPlaces<Result>(known: typeof inModel, work: () => Result): Result {
  remembered = new Map();
  inModel = known;
  try {
    return work();
  } finally {
    remembered = inModel = undefined;
  }
}

export function placeOf(element: Element): Place {
  const unknown: Element[] = [];
  let place: Place | undefined;
  for (let at: Element | null = element; at && !(place = remembered?.get(at) ?? inModel?.(at)); at = drawnParent(at))
    unknown.push(at);
  for (const each of unknown.reverse()) {
    place = placeIn(place, each, new Look(each));
    remembered?.set(each, place);
  }
  return place as Place;
}

/** For a place whose look has not changed: brings its verdicts up to date with the parent's, and with the layout. */
export function moveInto(place: Place, parent: Place | undefined): void {
  place.parent = parent;
  place.turned = place.look.turned || (parent?.turned ?? false);
  if (place.look.display !== 'none') measure(place);
}

function measure(place: Place): void {
  const { element, look, parent } = place;
  const onTop = look.lifted && element.matches(TOP_LAYER);
  place.measured = look.transparent || look.lifted;
  place.veiled = (!onTop && !!parent?.veiled) || look.masked || (look.transparent && !willFadeIn(place));
  if (place.veiled) return settle(place, NOWHERE, false, true);
  if (!parent) return settle(place, pageArea(element), true, false);
  if (parent.painted) return settle(place, parent.reach, parent.shown, !parent.shown);
  if (look.display === 'contents') return settle(place, parent.reach, parent.reach !== NOWHERE, parent.cut);
  if (!parent.cut && !look.moves && !look.bounds) return settle(place, parent.reach, true, false);

  const outer = look.lifted ? reachOfLifted(place, onTop) : parent.reach;
  if (outer === NOWHERE) return settle(place, NOWHERE, false, true);
  place.measured = true;
  const box = boxOf(element);
  const bounds = look.bounds && !givesOverflowToViewport(place);
  const reach = bounds ? reachInside(place, box, outer) : outer;
  const isFlat = box.width === 0 || box.height === 0;
  const shown = reach !== NOWHERE && (isFlat ? touches(outer, box) && !isShrunk(element, box) : overlaps(outer, box));
  const isWithin = (reach !== outer && reach instanceof ScrollArea) || holds(reach, box);
  const mayBeCut = parent.cut || look.position === 'fixed' || look.across === 'clips' || look.down === 'clips';
  settle(place, reach, shown, isFlat || !isWithin || (mayBeCut && spills(element, box, reach)));
}

/** Each side of a `DOMRect` is a call into the browser. */
function boxOf(element: Element): Box {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { left, top, right: left + width, bottom: top + height, width, height };
}

function settle(place: Place, reach: Area, shown: boolean, cut: boolean): void {
  place.reach = reach;
  place.shown = shown;
  place.cut = cut;
}

/** For text in a place that is `cut`. */
export function reachesText({ reach }: Place, text: Text): boolean {
  if (reach === NOWHERE) return false;
  const range = new Range();
  range.selectNode(text);
  return [...range.getClientRects()].some((box) => overlaps(reach, box));
}

export function isClosedOff({ reach }: Place): boolean {
  return reach === NOWHERE;
}

function viewport(): Area {
  return { left: 0, top: 0, right: Math.min(innerWidth, visualViewport?.width ?? Infinity), bottom: innerHeight };
}

/** A positioned element is clipped only by its containing block, and by what clips that. */
function reachOfLifted(place: Place, onTop: boolean): Area {
  const isFixed = place.look.position === 'fixed';
  let at = place;
  while (at.parent) {
    at = at.parent;
    if (!onTop && ((!isFixed && at.look.position !== 'static') || holdsFixed(at))) return at.reach;
  }
  return isFixed ? viewport() : pageArea(at.element);
}

function holdsFixed({ element, look }: Place): boolean {
  if (look.display === 'inline' || look.display === 'contents') return false;
  const style = getComputedStyle(element);
  return (
    look.skippable ||
    HOLDERS_OF_FIXED.some((name) => style.getPropertyValue(name) !== 'none') ||
    /paint|layout|strict|content/.test(style.contain) ||
    /transform|translate|rotate|scale|perspective|filter/.test(style.willChange)
  );
}

function givesOverflowToViewport({ element, parent }: Place): boolean {
  return !parent?.parent && element === document.body && !parent?.look.bounds;
}

function reachInside(place: Place, box: Box, outer: Area): Area {
  const { element, look } = place;
  const seen = {
    left: Math.max(outer.left, look.across === 'shows' ? -Infinity : box.left),
    right: Math.min(outer.right, look.across === 'shows' ? Infinity : box.right),
    top: Math.max(outer.top, look.down === 'shows' ? -Infinity : box.top),
    bottom: Math.min(outer.bottom, look.down === 'shows' ? Infinity : box.bottom),
  };
  const isThin = (from: number, to: number): boolean => to - from <= 1;
  if ((look.skippable || box.height <= 1) && touches(outer, box) && awaitsLayout(place)) {
    if (look.skippable && isThin(seen.left, seen.right) && isAuto(element, 'width')) seen.right = Infinity;
    seen.bottom = Infinity;
  }
  if (isThin(seen.left, seen.right) || isThin(seen.top, seen.bottom)) return NOWHERE;
  if (look.across !== 'scrolls' && look.down !== 'scrolls') return seen;
  if (place.turned) return EVERYWHERE;
  // A page that scrolls smoothly keeps its content in a fixed frame, and moves it as the window scrolls.
  const isFrame = look.position === 'fixed' && box.height >= innerHeight;
  return new ScrollArea(isFrame ? { ...box, top: box.top - scrollY } : box, element, look.scrollsBack);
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
function awaitsLayout({ element, look }: Place): boolean {
  if (!isAuto(element, 'height') || getComputedStyle(element).maxHeight !== 'none') return false;
  return (
    look.skippable ||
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
function willFadeIn({ element, look }: Place): boolean {
  if (element.getAnimations().some((animation) => animation.playState === 'running')) return true;
  return (
    !look.lifted &&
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
