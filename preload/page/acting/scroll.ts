import type { ScrollDirection, ScrollState } from '../../../app/contract/page-acting.ts';
import { elementAt, selfAndAncestors } from '../dom/elements.ts';

/** Leaves a little of the last view in the next. */
const STEP = 0.85;

let last: { pane: Element; sideways: boolean } | undefined;

export function scroll(element: Element | undefined, direction: ScrollDirection | null): ScrollState {
  const sideways = direction === 'left' || direction === 'right';
  const sign = direction === 'up' || direction === 'left' || direction === 'top' ? -1 : 1;
  const editor = direction && element?.closest('.monaco-editor');
  if (editor) {
    const by = sign * (direction === 'top' || direction === 'bottom' ? 1e7 : STEP * editor.clientHeight);
    return { moved: true, wheelBy: sideways ? { x: by, y: 0 } : { x: 0, y: by } };
  }
  const pane = paneFor(element?.querySelector(':scope > .cm-scroller') ?? element, sideways);
  const where = (): string => `${pane.scrollLeft},${pane.scrollTop},${element?.getBoundingClientRect().top}`;
  const before = where();
  if (element && !direction) element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  else {
    const distance =
      direction === 'top' || direction === 'bottom'
        ? pane.scrollHeight
        : STEP * (sideways ? pane.clientWidth : pane.clientHeight);
    pane.scrollBy({ [sideways ? 'left' : 'top']: sign * distance, behavior: 'instant' });
  }
  last = { pane, sideways };
  return { moved: where() !== before };
}

export function scrollPosition(): string {
  if (!last) return 'the top';
  const { pane, sideways } = last;
  const at = Math.round(Math.abs(sideways ? pane.scrollLeft : pane.scrollTop));
  const most = sideways ? pane.scrollWidth - pane.clientWidth : pane.scrollHeight - pane.clientHeight;
  return `${at} of ${most} px${at >= most - 1 ? ', the end' : ''}`;
}

/** What scrolls: the element's own pane, else the page, else (in an app that fills the window) its largest pane. */
function paneFor(element: Element | undefined, sideways: boolean): Element {
  const page = document.scrollingElement ?? document.documentElement;
  const overflows = (each: Element): boolean =>
    sideways ? each.scrollWidth > each.clientWidth + 1 : each.scrollHeight > each.clientHeight + 1;
  const scrolls = (each: Element): boolean =>
    each !== document.documentElement &&
    overflows(each) &&
    /auto|scroll/.test(getComputedStyle(each)[sideways ? 'overflowX' : 'overflowY']);
  if (element) return selfAndAncestors(element).find(scrolls) ?? page;
  if (overflows(page)) return page;
  const area = (each: Element): number => each.clientWidth * each.clientHeight;
  const central = selfAndAncestors(elementAt(innerWidth / 2, innerHeight / 2)).find(scrolls);
  return central ?? [...document.querySelectorAll('*')].filter(scrolls).sort((a, b) => area(b) - area(a))[0] ?? page;
}
