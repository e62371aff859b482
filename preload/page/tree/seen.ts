/** Whether the user can see an element or its text, and what is shown in place of a hidden field. */
import { flatParent, focusedElement, selfAndAncestors } from '../dom/elements.ts';
import { StyleFacts } from './style-facts.ts';
import { isUnreachable, nearestDescendants, visibilityOf, type Visibility } from './visibility.ts';

export const FIELD_BOX_LEVELS = 4;
const FIELD = 'input:not([type=hidden], [aria-hidden=true]), textarea, select, [role=combobox]';
const TRANSPARENT = /^rgba\(.*, 0\)$/;
const OVERLAID = 'select, input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox])';

/** Whether the element and all its descendants are invisible. */
export function hidesSubtree(element: Element, computed: CSSStyleDeclaration): boolean {
  if (computed.display === 'none') return true;
  const style = new StyleFacts(element);
  if (!style.displaced && !style.limitsOverflow && !style.transparent && !style.masked) return style.skipsContent;
  const visibility = visibilityOf(element);
  return style.skipsContent || (!visibility.shown && !hasUnclippedDescendant(visibility));
}

/** A positioned descendant may escape the clipping, as dialogs in empty portal containers do. */
function hasUnclippedDescendant(visibility: Visibility): boolean {
  if (visibility.invisible) return false;
  return nearestDescendants(visibility.element).some(
    (each) =>
      /absolute|fixed/.test(getComputedStyle(each).position) && each.checkVisibility() && visibilityOf(each).shown,
  );
}

/** Whether the element's own text is invisible or illegible, although the element is rendered. */
export function hidesText({ element, style }: Pick<Visibility, 'element' | 'style'>): boolean {
  return (style.hidesText ??= !style.visible || isIllegible(element, style.computed));
}

function isIllegible(element: Element, computed: CSSStyleDeclaration): boolean {
  if (parseFloat(computed.fontSize) < 2 || parseFloat(computed.textIndent) < -900) return true;
  const { color } = computed;
  if (TRANSPARENT.test(color))
    return !selfAndAncestors(element).some((each) => getComputedStyle(each).backgroundClip === 'text');
  return (color === 'rgb(255, 255, 255)' || color === computed.backgroundColor) && matchesBackground(element, color);
}

function matchesBackground(element: Element, color: string): boolean {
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
    const parent = flatParent(element);
    return getComputedStyle(element).display === 'contents' && !!parent && isSeen(parent);
  }
  const visibility = visibilityOf(element);
  return visibility.shown || isOverlaidField(visibility) || hasUnclippedDescendant(visibility);
}

/** Custom checkboxes and file pickers often put a transparent native field over their own drawing. */
function isOverlaidField({ element, style, parent }: Visibility): boolean {
  if (!style.transparent || !parent || isUnreachable(parent) || !parent.shown || !element.matches(OVERLAID))
    return false;
  const box = element.getBoundingClientRect();
  return box.width > 1 && box.height > 1 && box.right + scrollX > 0;
}

function imageOf(area: HTMLAreaElement): Element | undefined {
  const name = area.closest('map')?.name;
  return [...document.images].find((image) => image.useMap === `#${name}` && isSeen(image));
}

/** The visible element that represents a control: the control itself, or what the page draws for a hidden field. */
export function visibleElementFor(element: Element): Element | undefined {
  if (element instanceof HTMLAreaElement) return imageOf(element);
  if (isSeen(element)) return element;
  const label = element.matches('input:is([type=checkbox], [type=radio], [type=file])')
    ? [...((element as HTMLInputElement).labels ?? [])].find(isSeen)
    : undefined;
  return label ?? (isHiddenKeyTarget(element) ? surfaceAround(element) : undefined);
}

/** Custom sliders, dropdowns and terminals keep a hidden field to receive keystrokes. */
function isHiddenKeyTarget(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true }) || element.ariaHidden === 'true') return false;
  return (
    element.matches('input[type=range], input[role=combobox], textarea[tabindex="0"][aria-label]') ||
    (element.localName === 'textarea' && element === focusedElement())
  );
}

function surfaceAround(field: Element): Element | undefined {
  const around = selfAndAncestors(flatParent(field)).take(3);
  // A dropdown's input may be hidden by a wrapper, which is then skipped.
  const isSurface = (each: Element): boolean =>
    each.clientWidth > 1 && each.clientHeight > 1 && (field.role !== 'combobox' || isSeen(each));
  const surface = around.find(isSurface);
  return surface && isSeen(surface) ? surface : undefined;
}

/** The bordered box that looks like the field. The input inside may be only a sliver next to the chosen values. */
export function fieldBoxOf(field: Element): Element {
  let plain = field;
  const candidates = [...selfAndAncestors(field).take(FIELD_BOX_LEVELS + 1)];
  for (const [level, each] of candidates.entries()) {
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
