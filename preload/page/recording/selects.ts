/** Choices in a `<select>`. */
import { oneLine } from '../dom/words.ts';
import { onInput, sceneOf, tellGesture, type Scene } from './gestures.ts';
import { kit } from './kit.ts';

/** The one that the person last went to, as it was then: a list with no name is known by what it showed. */
let used: { select: HTMLSelectElement; scene: Scene } | undefined;

/** Opening a `<select>` is a step only where the page draws a list of its own for it, in which the target then lies. */
export function tellOpening(target: Element): void {
  const last = used;
  used = undefined;
  if (!last?.select.isConnected) return;
  const label = oneLine(target.textContent);
  const floats = (each: Element): boolean =>
    /absolute|fixed/.test(getComputedStyle(each).position) && !kit.encloses(each, last.select);
  const isOption = label !== '' && [...last.select.options].some((option) => oneLine(option.label) === label);
  if (isOption && kit.selfAndAncestors(target).some(floats)) tellGesture(last.scene, { did: 'click' });
}

export function watchSelects(): void {
  onInput(['pointerdown', 'keydown'], (event) => {
    const select = (event.composedPath()[0] as Partial<Element>).closest?.('select');
    if (select && select !== used?.select) used = { select, scene: sceneOf(select) };
  });
  onInput(['input'], (event) => {
    const [select] = event.composedPath();
    if (!(select instanceof HTMLSelectElement)) return;
    const values = [...select.selectedOptions].map(({ label, value }) => oneLine(label) || value);
    tellGesture(used?.select === select ? used.scene : sceneOf(select), { did: 'choose', values });
  });
}
