import { listen } from '../dom/channel.ts';

/** A script may keep a field's default in step with its value, so only the events tell what was changed. */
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

/** Whether it held something before it was first edited. */
export function hadText(field: Element): boolean {
  return wereFilled.has(field);
}
