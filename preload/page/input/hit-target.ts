/** Decides which control a point belongs to, when controls are nested or drawn by neighbouring elements. */
import { flatChildren, flatParent, encloses, selfAndAncestors, shadowOf } from '../dom/elements.ts';
import { roleOf, takesOwnClick } from '../tree/roles.ts';
import { FIELD_BOX_LEVELS, fieldBoxOf } from '../tree/seen.ts';

const MAX_VISITED = 2000;

export function controlAround(element: Element | null): Element | undefined {
  return selfAndAncestors(element).find(takesOwnClick);
}

/** Whether clicking this element inside the target would do something different from clicking the target. */
function isSeparate(inner: Element, target: Element): boolean {
  if (!takesOwnClick(inner)) return false;
  if ((target as HTMLLabelElement).control === inner) return false;
  const role = roleOf(target);
  if (role === 'combobox' && inner instanceof HTMLInputElement) return false;
  return !(role && inner.getRootNode() === shadowOf(target));
}

/** Whether pressing `hit` presses the target, rather than a control inside it. */
export function belongsTo(hit: Element | null, target: Element): boolean {
  if (!hit) return false;
  const label = selfAndAncestors(hit).find((each) => (each as HTMLLabelElement).control === target);
  const whole = encloses(target, hit) ? target : label;
  if (!whole) return (target as HTMLLabelElement).control === hit || standsIn(hit, target);
  for (const each of selfAndAncestors(hit)) {
    if (each === whole) break;
    if (isSeparate(each, whole)) return false;
  }
  return true;
}

/**
 * Whether `hit` visually stands in for the target, like the shape under an SVG label or the value over a combobox
 * input.
 */
function standsIn(hit: Element, target: Element): boolean {
  if (target instanceof HTMLInputElement && roleOf(target) === 'combobox') {
    const fieldBox = fieldBoxOf(target);
    const control = controlAround(hit);
    return encloses(fieldBox, hit) && (!control || encloses(control, target));
  }
  if (getComputedStyle(target).pointerEvents !== 'none' || roleOf(target)) return false;
  if (target instanceof SVGElement && hit instanceof SVGGraphicsElement && hit.ownerSVGElement)
    return (
      hit.ownerSVGElement === target.ownerSVGElement &&
      (target.compareDocumentPosition(hit) & Node.DOCUMENT_POSITION_PRECEDING) !== 0
    );
  const control = controlAround(hit);
  return (
    control !== undefined &&
    !control.matches('html, body') &&
    selfAndAncestors(target)
      .take(FIELD_BOX_LEVELS)
      .some((each) => each === control || (each === flatParent(target) && each === flatParent(control)))
  );
}

/** The outermost controls inside an element, and the text nodes outside them. */
export function partsOf(target: Element): { controls: Element[]; texts: Text[] } {
  const parts = { controls: [] as Element[], texts: [] as Text[] };
  let visited = 0;
  const visit = (parent: Element): void => {
    for (const node of flatChildren(parent)) {
      if (visited++ > MAX_VISITED) return;
      if (node instanceof Text && node.data.trim() !== '') parts.texts.push(node);
      if (!(node instanceof Element) || getComputedStyle(node).display === 'none') continue;
      if (isSeparate(node, target) || (node.matches('[role=group], [role=menu]') && roleOf(target)))
        parts.controls.push(node);
      else visit(node);
    }
  };
  visit(target);
  return parts;
}

/** Whether one element could be a re-render of the other. */
export function mayBeRerender(one: Element, other: Element): boolean {
  return (
    one.localName === other.localName &&
    ['id', 'name', 'type', 'role', 'aria-label', 'placeholder'].every(
      (name) => one.getAttribute(name) === other.getAttribute(name),
    )
  );
}
