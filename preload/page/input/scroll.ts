import type { ScrollDirection, ScrollState } from '#app/contract/page-acting.ts';
import type { Point } from '#app/contract/page.ts';
import { elementAt, selfAndAncestors } from '../dom/elements.ts';
import { givesOverflowToViewport, visibilityOf } from '../tree/visibility.ts';

/** A fraction of the viewport, so that consecutive views overlap a little. */
const STEP = 0.85;
const FAR_PX = 1e7;

let last: { pane: Element; sideways: boolean; hasMoved(): boolean } | undefined;

/** Scrolls the element's pane. If wheel input is needed instead, does nothing and returns the wheel delta. */
export function scroll(
  element: Element | undefined,
  direction: ScrollDirection | null,
  byWheel: boolean,
): Point | null {
  const sideways = direction === 'left' || direction === 'right';
  const sign = direction === 'up' || direction === 'left' || direction === 'top' ? -1 : 1;
  const editor = direction && element?.closest('.monaco-editor');
  const pane = editor || paneFor(element?.querySelector(':scope > .cm-scroller') ?? element, sideways);
  const where = (): string => `${pane.scrollLeft},${pane.scrollTop},${element?.getBoundingClientRect().top}`;
  const before = where();
  last = { pane, sideways, hasMoved: () => where() !== before };
  const toEnd = direction === 'top' || direction === 'bottom';
  const by = sign * (toEnd ? FAR_PX : STEP * (sideways ? pane.clientWidth : pane.clientHeight));
  if (editor || byWheel) return sideways ? { x: by, y: 0 } : { x: 0, y: by };
  if (element && !direction) element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  else pane.scrollBy({ [sideways ? 'left' : 'top']: by, behavior: 'instant' });
  return null;
}

export function scrollState(): ScrollState {
  if (!last) return { moved: false, position: 'the top' };
  const { pane, sideways } = last;
  const at = Math.round(Math.abs(sideways ? pane.scrollLeft : pane.scrollTop));
  const most = sideways ? pane.scrollWidth - pane.clientWidth : pane.scrollHeight - pane.clientHeight;
  return { moved: last.hasMoved(), position: `${at} of ${most} px${at >= most - 1 ? ', the end' : ''}` };
}

/** The pane to scroll: the element's scroll container, else the page, else the central or largest pane. */
function paneFor(element: Element | undefined, sideways: boolean): Element {
  const page = document.scrollingElement ?? document.documentElement;
  const overflows = (each: Element): boolean =>
    sideways ? each.scrollWidth > each.clientWidth + 1 : each.scrollHeight > each.clientHeight + 1;
  const scrolls = (each: Element): boolean =>
    each !== document.documentElement &&
    overflows(each) &&
    !(each === document.body && givesOverflowToViewport(visibilityOf(each))) &&
    /auto|scroll/.test(getComputedStyle(each)[sideways ? 'overflowX' : 'overflowY']);
  if (element) return selfAndAncestors(element).find(scrolls) ?? page;
  if (overflows(page)) return page;
  const area = (each: Element): number => each.clientWidth * each.clientHeight;
  const central = selfAndAncestors(elementAt(innerWidth / 2, innerHeight / 2)).find(scrolls);
  return central ?? [...document.querySelectorAll('*')].filter(scrolls).sort((a, b) => area(b) - area(a))[0] ?? page;
}
