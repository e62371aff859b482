import { drawnParent, focusedElement, selfAndAncestors } from '../dom/elements.ts';
import { StyleFacts } from './style-facts.ts';
import { isClosedOff, nearestDescendants, visibilityOf, type Visibility } from './visibility.ts';

export const SHELL_LEVELS = 4;
const FIELD = 'input:not([type=hidden], [aria-hidden=true]), textarea, select, [role=combobox]';
const TRANSPARENT = /^rgba\(.*, 0\)$/;
const OVERLAID = 'select, input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox])';

/** Whether the element and all below it are hidden from a person. */
export function hidesSubtree(element: Element, computed: CSSStyleDeclaration): boolean {
  if (computed.display === 'none') return true;
  const style = new StyleFacts(element);
  if (!style.moves && !style.bounds && !style.transparent && !style.masked) return style.stops;
  const visibility = visibilityOf(element);
  return style.stops || (!visibility.shown && !holdsEscapee(visibility));
}

/** A positioned descendant may escape the clipping, as dialogs in empty portal containers do. */
function holdsEscapee(visibility: Visibility): boolean {
  if (visibility.veiled) return false;
  return nearestDescendants(visibility.element).some(
    (each) =>
      /absolute|fixed/.test(getComputedStyle(each).position) && each.checkVisibility() && visibilityOf(each).shown,
  );
}

/** Whether text directly in this element cannot be seen, although the element is drawn. */
export function hidesText({ element, style }: Pick<Visibility, 'element' | 'style'>): boolean {
  return (style.hidesText ??= !style.visible || isIllegible(element, style.computed));
}

function isIllegible(element: Element, computed: CSSStyleDeclaration): boolean {
  if (parseFloat(computed.fontSize) < 2 || parseFloat(computed.textIndent) < -900) return true;
  const { color } = computed;
  if (TRANSPARENT.test(color))
    return !selfAndAncestors(element).some((each) => getComputedStyle(each).backgroundClip === 'text');
  return (color === 'rgb(255, 255, 255)' || color === computed.backgroundColor) && blendsIn(element, color);
}

function blendsIn(element: Element, color: string): boolean {
  for (const ancestor of selfAndAncestors(element)) {
    const computed = getComputedStyle(ancestor);
    if (computed.backgroundImage !== 'none' || computed.textShadow !== 'none' || ancestor instanceof SVGElement)
      return false;
    if (!TRANSPARENT.test(computed.backgroundColor)) return computed.backgroundColor === color;
    // Something else, such as a photograph, may lie behind it.
    if (computed.position !== 'static' || computed.display === 'grid' || computed.colorScheme.includes('dark'))
      return false;
  }
  return window === top;
}

export function isSeen(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true })) {
    const parent = drawnParent(element);
    return getComputedStyle(element).display === 'contents' && !!parent && isSeen(parent);
  }
  const visibility = visibilityOf(element);
  return visibility.shown || isOverlaidField(visibility) || holdsEscapee(visibility);
}

/** A transparent field over a drawing of one is how custom checkboxes and file pickers are made. */
function isOverlaidField({ element, style, parent }: Visibility): boolean {
  if (!style.transparent || !parent || isClosedOff(parent) || !parent.shown || !element.matches(OVERLAID)) return false;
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

/** A slider's thumb, a dropdown and a terminal are drawn by the page, and keep a field out of sight for the keyboard. */
function takesKeysUnseen(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true }) || element.ariaHidden === 'true') return false;
  return (
    element.matches('input[type=range], input[role=combobox], textarea[tabindex="0"][aria-label]') ||
    (element.localName === 'textarea' && element === focusedElement())
  );
}

function surfaceAround(field: Element): Element | undefined {
  const around = selfAndAncestors(drawnParent(field)).take(3);
  // A dropdown may hide its input by a wrapper.
  const isSurface = (each: Element): boolean =>
    each.clientWidth > 1 && each.clientHeight > 1 && (field.role !== 'combobox' || isSeen(each));
  const surface = around.find(isSurface);
  return surface && isSeen(surface) ? surface : undefined;
}

/** The box that a person takes for the field. The input in it may be a sliver beside the chosen values. */
export function shellOf(field: Element): Element {
  let plain = field;
  for (const [level, each] of selfAndAncestors(field)
    .take(SHELL_LEVELS + 1)
    .toArray()
    .entries()) {
    const holdsOthers = [...each.querySelectorAll(FIELD)].some(
      (other) => !other.contains(field) && !field.contains(other) && other.checkVisibility(),
    );
    if (each.matches('form, body') || holdsOthers) break;
    if (isDrawnAsBox(each) && visibilityOf(each).shown) return each;
    if (level <= 2) plain = each;
  }
  return plain;
}

function isDrawnAsBox(element: Element): boolean {
  const { borderBottomWidth, boxShadow, opacity } = getComputedStyle(element);
  return opacity !== '0' && (parseFloat(borderBottomWidth) > 0 || boxShadow !== 'none');
}
