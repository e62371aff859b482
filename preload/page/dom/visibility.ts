import { drawnParent, focusedElement, selfAndAncestors } from './elements.ts';
import { Look } from './look.ts';
import { isClosedOff, nearestDescendants, placeOf, type Place } from './place.ts';

const TRANSPARENT = /^rgba\(.*, 0\)$/;
const OVERLAID = 'select, input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox])';

/** Whether the element and all below it are hidden from a person. */
export function hidesSubtree(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.display === 'none') return true;
  const look = new Look(element);
  if (!look.moves && !look.bounds && !look.transparent && !look.masked) return look.stops;
  const place = placeOf(element);
  return look.stops || (!place.shown && !holdsEscapee(place));
}

/** A positioned descendant may escape the clipping, as dialogs in empty portal containers do. */
function holdsEscapee(place: Place): boolean {
  if (place.veiled) return false;
  return nearestDescendants(place.element).some(
    (each) => /absolute|fixed/.test(getComputedStyle(each).position) && each.checkVisibility() && placeOf(each).shown,
  );
}

/** Whether text directly in this element cannot be seen, although the element is drawn. */
export function hidesText({ element, look }: Pick<Place, 'element' | 'look'>): boolean {
  return (look.hidesText ??= !look.visible || isIllegible(element, look.style));
}

function isIllegible(element: Element, style: CSSStyleDeclaration): boolean {
  if (parseFloat(style.fontSize) < 2 || parseFloat(style.textIndent) < -900) return true;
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
  if (!element.checkVisibility({ visibilityProperty: true })) {
    const parent = drawnParent(element);
    return getComputedStyle(element).display === 'contents' && !!parent && isSeen(parent);
  }
  const place = placeOf(element);
  return place.shown || isOverlaidField(place) || holdsEscapee(place);
}

/** A transparent field over a drawing of one is how custom checkboxes and file pickers are made. */
function isOverlaidField({ element, look, parent }: Place): boolean {
  if (!look.transparent || !parent || isClosedOff(parent) || !parent.shown || !element.matches(OVERLAID)) return false;
  const box = element.getBoundingClientRect();
  return box.width > 1 && box.height > 1 && box.right + scrollX > 0;
}

function imageOf(area: HTMLAreaElement): Element | undefined {
  const name = area.closest('map')?.name;
  return [...document.images].find((image) => image.useMap === `#${name}` && isSeen(image));
}

/** The element that stands on screen for a control: itself, or what is drawn in place of a hidden field. */
export function faceOf(element: Element): Element | undefined {
  if (element instanceof HTMLAreaElement) return imageOf(element);
  if (isSeen(element)) return element;
  const label = element.matches('input:is([type=checkbox], [type=radio], [type=file])')
    ? [...((element as HTMLInputElement).labels ?? [])].find(isSeen)
    : undefined;
  return label ?? (takesKeysUnseen(element) ? surfaceAround(element) : undefined);
}

/** A slider's thumb and a terminal are drawn by the page, and keep a field out of sight for the keyboard. */
function takesKeysUnseen(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true }) || element.ariaHidden === 'true') return false;
  return (
    element.matches('input[type=range], textarea[tabindex="0"][aria-label]') ||
    (element.localName === 'textarea' && element === focusedElement())
  );
}

function surfaceAround(field: Element): Element | undefined {
  const around = selfAndAncestors(drawnParent(field)).take(3);
  const surface = around.find((each) => each.clientWidth > 1 && each.clientHeight > 1);
  return surface && isSeen(surface) ? surface : undefined;
}
