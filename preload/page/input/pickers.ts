import { listen } from '../dom/channel.ts';
import { elementAt, focusedElement } from '../dom/elements.ts';
import { withhold } from './input-blocker.ts';

const PICKER = 'input:is([type=color], [type=date], [type=time], [type=datetime-local], [type=month], [type=week])';

let acting = false;

/** Whether it is a <select> with a drop-down menu. With `multiple`, the default size is four rows. */
function isMenu(element: Element | null | undefined): element is HTMLSelectElement {
  if (element?.localName !== 'select') return false;
  const { size, multiple } = element as HTMLSelectElement;
  return size === 1 || (size === 0 && !multiple);
}

export function setActing(now: boolean): void {
  acting = now;
}

/** Stops actions from opening native menus and pickers, which appear on the user's screen even from a hidden window. */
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
  // Trusted clipboard events would use the user's clipboard. The caller's private clipboard fires untrusted ones.
  for (const type of ['copy', 'cut', 'paste']) listen(type, (event) => acting && event.isTrusted && withhold(event));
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
