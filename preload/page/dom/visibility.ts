import { drawnParent, selfAndAncestors } from './elements.ts';

const TRANSPARENT = /^rgba\(.*, 0\)$/;

/** Whether this element's own style hides it and all below it from a person. */
export function hidesSubtree(element: Element, style: CSSStyleDeclaration, display = style.display): boolean {
  if (display === 'none') return true;
  if (display === 'contents') return false;
  if (style.opacity === '0' && !willFadeIn(element, style)) return true;
  const { position } = style;
  const lifted = position === 'absolute' || position === 'fixed';
  if (display === 'inline' && position === 'static') return false;
  if (style.contentVisibility === 'hidden') return true;
  if (/^inset\((50|100)%\)$|^circle\(0(px|%)/.test(style.clipPath)) return true;
  const clips = style.overflow !== 'visible';
  if (position === 'static' && !clips && style.transform === 'none') return false;
  if (element === document.body || element === document.documentElement) return false;

  const box = element.getBoundingClientRect();
  if (
    clips &&
    ((box.width <= 1 && style.overflowX !== 'visible') || (box.height <= 1 && style.overflowY !== 'visible'))
  ) {
    return !holdsFixedContent(element, box);
  }
  if (lifted && /^rect\([01]px, [01]px, [01]px, [01]px\)$/.test(style.clip)) return true;
  if (box.width === 0 && box.height === 0) return style.transform.startsWith('matrix(0,');
  if (box.width === 0 || box.height === 0) return false;
  if (position === 'fixed')
    return (
      box.right <= 0 ||
      box.bottom <= 0 ||
      box.left >= Math.min(innerWidth, visualViewport?.width ?? Infinity) ||
      box.top >= innerHeight
    );
  return (box.right <= 0 || box.bottom <= 0) && isBeyondScrolling(element, box);
}

/** A fixed child escapes its parent's clipping, as dialogs in empty portal containers do. */
function holdsFixedContent(element: Element, box: DOMRect): boolean {
  return box.height === 0 && [...element.children].some((child) => getComputedStyle(child).position === 'fixed');
}

function isBeyondScrolling(element: Element, box: DOMRect): boolean {
  let { right, bottom } = box;
  for (const ancestor of selfAndAncestors(drawnParent(element))) {
    const rightToLeft = getComputedStyle(ancestor).direction === 'rtl';
    right += rightToLeft ? ancestor.scrollWidth - ancestor.clientWidth : ancestor.scrollLeft;
    bottom += ancestor.scrollTop;
  }
  return right <= 0 || bottom <= 0;
}

/** Content that appears as it is scrolled to, or is appearing now, is content that a person sees. */
function willFadeIn(element: Element, style: CSSStyleDeclaration): boolean {
  if (element.getAnimations().some((animation) => animation.playState === 'running')) return true;
  const inFlow = style.position === 'static' || style.position === 'relative';
  return inFlow && style.transitionDuration !== '0s' && element.getBoundingClientRect().top > innerHeight;
}

/** Whether text directly in this element cannot be seen, although the element is drawn. */
export function hidesText(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.visibility !== 'visible' || parseFloat(style.fontSize) < 2) return true;
  if (parseFloat(style.textIndent) < -900) return true;
  const { color } = style;
  if (TRANSPARENT.test(color))
    return !selfAndAncestors(element).some((each) => getComputedStyle(each).backgroundClip === 'text');
  return (color === 'rgb(255, 255, 255)' || color === style.backgroundColor) && blendsIn(element, color);
}

function blendsIn(element: Element, color: string): boolean {
  for (const ancestor of selfAndAncestors(element)) {
    const style = getComputedStyle(ancestor);
    if (style.backgroundImage !== 'none' || style.textShadow !== 'none' || ancestor instanceof SVGElement) return false;
    if (!TRANSPARENT.test(style.backgroundColor)) return style.backgroundColor === color;
    // Something else, such as a photograph, may lie behind it.
    if (style.position !== 'static' || style.display === 'grid' || style.colorScheme.includes('dark')) return false;
  }
  return window === top;
}

export function isSeen(element: Element): boolean {
  const style = getComputedStyle(element);
  if (style.display !== 'contents' && !element.checkVisibility({ visibilityProperty: true })) return false;
  // A transparent field over a drawing of one is how custom checkboxes and file pickers are made.
  const start = isOverlaidField(element) ? drawnParent(element) : element;
  return !selfAndAncestors(start).some((each) => hidesSubtree(each, getComputedStyle(each)));
}

export function isOverlaidField(element: Element): boolean {
  if (!element.matches('select, input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox])'))
    return false;
  const box = element.getBoundingClientRect();
  return box.width > 1 && box.height > 1 && box.right + scrollX > 0 && getComputedStyle(element).opacity === '0';
}

function imageOf(area: HTMLAreaElement): Element | undefined {
  const name = area.closest('map')?.name;
  return [...document.images].find((image) => image.useMap === `#${name}` && isSeen(image));
}

/** The element that stands on screen for a control: itself, or the label that draws a hidden input. */
export function faceOf(element: Element): Element | undefined {
  if (element instanceof HTMLAreaElement) return imageOf(element);
  if (isSeen(element)) return element;
  if (!element.matches('input:is([type=checkbox], [type=radio], [type=file])')) return undefined;
  return [...((element as HTMLInputElement).labels ?? [])].find(isSeen);
}
