import { listen } from '../dom/channel.ts';

/** A script may keep a field's default in step with its value, so only the events tell what was changed. */
const edited = new WeakSet<EventTarget>();

export function watchEdits(): void {
  listen('input', (event) => edited.add(event.composedPath()[0] ?? window));
}

export function wasEdited(field: Element): boolean {
  return edited.has(field);
}
