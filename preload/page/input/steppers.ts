/** Sliders and spinbuttons that are set with arrow keys, and dates that are typed in segments. */
import type { Stepper } from '#app/contract/page-acting.ts';
import { flatParent, idOf, queryDeep, selfAndAncestors } from '../dom/elements.ts';
import { isSeen } from '../tree/seen.ts';
import { oneLine } from '../dom/words.ts';

export const STEPPER = ':is([role=slider], [role=spinbutton]):not(input)';
const PART = '[role=spinbutton]:not(input)';

export function stepperOf(element: HTMLElement): Stepper {
  const input = element instanceof HTMLInputElement ? element : undefined;
  const number = (text: string | null | undefined): number | null =>
    text && Number.isFinite(Number(text)) ? Number(text) : null;
  return {
    id: idOf(element),
    now: number(input?.value ?? element.ariaValueNow),
    min: number(input?.min || element.ariaValueMin),
    max: number(input?.max || element.ariaValueMax),
    name: element.ariaLabel ?? '',
    text: oneLine(element.textContent),
  };
}

/** The segments of a date or time: those inside the element, or next to the hidden input that stores the value. */
export function partsIn(element: HTMLElement): HTMLElement[] {
  if (element.matches(PART)) return element.isContentEditable ? [element] : [];
  const isStandIn = element instanceof HTMLInputElement && (element.ariaHidden === 'true' || !isSeen(element));
  const parts = queryDeep(PART, (isStandIn && flatParent(element)) || element).filter(isSeen);
  const groups = new Set(parts.map((part) => selfAndAncestors(part).find((each) => each.role === 'group')));
  return parts.length > 1 && groups.size === 1 ? parts : [];
}
