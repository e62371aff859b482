import { listen } from '../dom/channel.ts';

/** Scripts may keep `defaultValue` equal to `value`, so only input events show which fields were edited. */
const edited = new WeakSet<EventTarget>();
const wereFilled = new WeakSet<EventTarget>();

export function watchEdits(): void {
  listen('beforeinput', (event) => {
    const field = event.composedPath()[0] as HTMLInputElement;
    if (!edited.has(field) && (field.value ?? field.textContent)) wereFilled.add(field);
  });
  listen('input', (event) => edited.add(event.composedPath()[0] ?? window));
}

export function wasEdited(field: Element): boolean {
  return edited.has(field);
}

/** Whether the field had a value before its first edit. */
export function hadText(field: Element): boolean {
  return wereFilled.has(field);
}
