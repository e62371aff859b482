/** Which control the pointer is on, where controls hold other controls or are drawn by their neighbours. */
import { flatChildren, flatParent, encloses, selfAndAncestors, shadowOf } from '../dom/elements.ts';
import { roleOf, takesOwnClick } from '../tree/roles.ts';
import { FIELD_BOX_LEVELS, fieldBoxOf } from '../tree/seen.ts';

const MAX_VISITED = 2000;

export function controlAround(element: Element | null): Element | undefined {
  return selfAndAncestors(element).find(takesOwnClick);
}

/** Whether a click on this control inside the target would do something other than a click on the target. */
function isSeparate(inner: Element, target: Element): boolean {
  if (!takesOwnClick(inner)) return false;
  if ((target as HTMLLabelElement).control === inner) return false;
  const role = roleOf(target);
  if (role === 'combobox' && inner instanceof HTMLInputElement) return false;
  return !(role && inner.getRootNode() === shadowOf(target));
}

/** Whether a press on `hit` is a press on the target, and on no control inside it. */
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

/** Whether what is hit is how the page draws the target: a label's shape, or the chosen value over a combobox's input. */
function standsIn(hit: Element, target: Element): boolean {
  if (target instanceof HTMLInputElement && roleOf(target) === 'combobox') {
    const shell = fieldBoxOf(target);
    const control = controlAround(hit);
    return encloses(shell, hit) && (!control || encloses(control, target));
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

/** The outermost controls inside an element, and the text that is its own. */
export function partsOf(target: Element): { controls: Element[]; texts: Text[] } {
  const parts = { controls: [] as Element[], texts: [] as Text[] };
  let visited = 0;
  const visit = (parent: Element): void => {
    for (const node of flatChildren(parent)) {
      if (visited++ > MAX_VISITED) return;
      if (node instanceof Text && node.data.trim() !== '') parts.texts.push(node);
      if (!(node instanceof Element) || getComputedStyle(node).display === 'none') continue;
      if (isSeparate(node, target)) parts.controls.push(node);
      else if (!node.matches('[role=group], [role=menu]') || !roleOf(target)) visit(node);
      else parts.controls.push(node);
    }
  };
  visit(target);
  return parts;
}

/** Whether a page that draws itself anew could have put one in the other's place. */
export function isTwin(one: Element, other: Element): boolean {
  return (
    one.localName === other.localName &&
    ['id', 'name', 'type', 'role', 'aria-label', 'placeholder'].every(
      (name) => one.getAttribute(name) === other.getAttribute(name),
    )
  );
}
