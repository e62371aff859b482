import { listen } from '../dom/channel.ts';
import { elementAt, focusedElement } from '../dom/elements.ts';

const PICKER = 'input:is([type=color], [type=date], [type=time], [type=datetime-local], [type=month], [type=week])';

let acting = false;

/** A select of one row drops a menu down. With `multiple` it has four rows, unless it says otherwise. */
function isMenu(element: Element | null | undefined): element is HTMLSelectElement {
  if (element?.localName !== 'select') return false;
  const { size, multiple } = element as HTMLSelectElement;
  return size === 1 || (size === 0 && !multiple);
}

export function setActing(now: boolean): void {
  acting = now;
}

/** Native menus and pickers open on the person's screen even from a hidden window, so no action may open one. */
export function watchPickers(): void {
  const pointedAt = (event: Event): Element | null =>
    elementAt((event as MouseEvent).clientX, (event as MouseEvent).clientY);
  listen('mousedown', (event) => {
    const menu = acting ? pointedAt(event)?.closest('select') : null;
    if (!isMenu(menu)) return;
    event.preventDefault();
    menu.focus();
  });
  listen('click', (event) => {
    if (acting && (event.composedPath()[0] as Element).matches?.(PICKER)) event.preventDefault();
  });
  // These would use the person's clipboard. The caller's own raises events that are not trusted.
  for (const type of ['copy', 'cut', 'paste']) {
    listen(type, (event) => {
      if (!acting || !event.isTrusted) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }
  listen('keydown', (event) => {
    const { key, altKey } = event as KeyboardEvent;
    const focused = acting ? focusedElement() : null;
    const onMenu = isMenu(focused);
    const arrow = key.startsWith('Arrow') && (altKey || (navigator.platform.startsWith('Mac') && onMenu));
    const opens =
      key === ' ' || key === 'F4' || arrow || (key === 'Enter' && (onMenu || focused?.matches('[type=color]')));
    if (opens && (onMenu || focused?.matches(PICKER))) event.preventDefault();
  });
}
