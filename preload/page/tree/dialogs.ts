/** Detects dialogs, including those without a dialog role. */
import { outermost, type PageNode } from './node.ts';

export const DIALOG = 'dialog, [role=dialog], [role=alertdialog], [aria-modal=true]';
const DIALOG_CLASS = /modal|dialog|lightbox/i;
const COVERED_SHARE = 0.8;

/** Whether the element is positioned over most of the viewport. */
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

/** A cheap first test for a dialog without a role: it is out of flow and contains a control. */
export function mayBeDialog({ visibility, hasControl, kind }: PageNode): boolean {
  return kind === 'plain' && hasControl && visibility.style.outOfFlow;
}

/** Whether its class or id says "dialog", or it is or adjoins a backdrop that dims the page. */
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
