/** Reads the state of the checkbox, radio button or switch that a click should change. */
import type { ToggleState } from '#app/contract/page-acting.ts';
import { idOf, queryDeep } from '../dom/elements.ts';
import { DIALOG } from '../tree/dialogs.ts';
import { visibleElementFor, isSeen } from '../tree/seen.ts';
import { checkedStateOf, TOGGLE, toggleOf } from '../tree/states.ts';
import { controlAround } from './hit-target.ts';

/**
 * Unless `loosely`, only elements with an explicit checked state count, since a click on one is surely meant to change
 * it.
 */
export function toggleStateOf(target: Element, loosely: boolean): ToggleState | null {
  const own = toggleOf(target);
  if (!loosely && !own?.matches('input, [aria-checked]:is([role=checkbox], [role=radio], [role=switch])')) return null;
  const inner = own ? [] : queryDeep(TOGGLE, target);
  const sole = inner.length === 1 ? inner[0] : undefined;
  const element = own ?? sole ?? controlAround(target) ?? target;
  const isOn = checkedStateOf(element);
  if (isOn === undefined) return null;
  return {
    id: idOf(element),
    isOn,
    isRadio: element.matches('[type=radio], [role$=radio]'),
    isInside: sole !== undefined && visibleElementFor(sole) !== undefined,
    dialogs: queryDeep(DIALOG).filter(isSeen).length,
  };
}
