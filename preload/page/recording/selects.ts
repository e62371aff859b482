/** Records choices in a `<select>`. */
import { oneLine } from '../dom/words.ts';
import { onTrusted, captureContext, reportGesture, type InputContext } from './gestures.ts';
import { kit } from './kit.ts';

/** The last <select> used, as it was before the choice: an unnamed one is identified by the value that it showed. */
let used: { select: HTMLSelectElement; context: InputContext } | undefined;

/** Records opening a <select> as a step, but only if the page draws its own list and `target` is an option in it. */
export function reportOpening(target: Element): void {
  const last = used;
  used = undefined;
  if (!last?.select.isConnected) return;
  const label = oneLine(target.textContent);
  const floats = (each: Element): boolean =>
    /absolute|fixed/.test(getComputedStyle(each).position) && !kit.encloses(each, last.select);
  const isOption = label !== '' && [...last.select.options].some((option) => oneLine(option.label) === label);
  if (isOption && kit.selfAndAncestors(target).some(floats)) reportGesture(last.context, { did: 'click' });
}

export function watchSelects(): void {
  onTrusted(['pointerdown', 'keydown'], (event) => {
    const select = (event.composedPath()[0] as Partial<Element>).closest?.('select');
    if (select && select !== used?.select) used = { select, context: captureContext(select) };
  });
  onTrusted(['input'], (event) => {
    const [select] = event.composedPath();
    if (!(select instanceof HTMLSelectElement)) return;
    const values = [...select.selectedOptions].map(({ label, value }) => oneLine(label) || value);
    reportGesture(used?.select === select ? used.context : captureContext(select), { did: 'choose', values });
  });
}
