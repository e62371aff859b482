/** What is a dialog, whether or not its markup says so. */
import { outermost, type PageNode } from './node.ts';

export const DIALOG = 'dialog, [role=dialog], [role=alertdialog], [aria-modal=true]';
const DIALOG_CLASS = /modal|dialog|lightbox/i;
const COVERED_SHARE = 0.8;

/** Whether it lies over the whole window. */
export function fillsWindow(element: Element): boolean {
  if (element === document.body || !/fixed|absolute/.test(getComputedStyle(element).position)) return false;
  const { width, height } = element.getBoundingClientRect();
  return width >= COVERED_SHARE * innerWidth && height >= COVERED_SHARE * innerHeight;
}

function dimsPage(element: Element | null): boolean {
  if (!element?.checkVisibility({ opacityProperty: true, visibilityProperty: true }) || !fillsWindow(element))
    return false;
  const { backgroundColor, opacity } = getComputedStyle(element);
  return /(^rgba.*,|\/) 0\.\d+\)$/.test(backgroundColor) || opacity !== '1';
}

/** Whether a node could be one with no role: it floats, and has something to answer with. */
export function mayBeDialog({ visibility, holdsControl, kind }: PageNode): boolean {
  return kind === 'plain' && holdsControl && visibility.style.lifted;
}

/** It is called a dialog, or it stands in or beside a backdrop that dims the page. */
export function looksLikeDialog(node: PageNode): boolean {
  const { element } = node;
  const isBackdrop = (each: Element | null): boolean => each?.childElementCount === 0 && dimsPage(each);
  return (
    (element.ariaModal === 'true' ||
      DIALOG_CLASS.test(`${element.id} ${element.getAttribute('class')}`) ||
      dimsPage(element) ||
      [element.previousElementSibling, element.firstElementChild].some(isBackdrop)) &&
    !element.parentElement?.closest(DIALOG) &&
    outermost(node, ({ kind }) => kind === 'dialog').length === 0
  );
}
