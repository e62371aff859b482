import { listen } from '../dom/channel.ts';
import { elementAt, focusedElement } from '../dom/elements.ts';

const MENU = 'select:not([multiple], [size])';
const PICKER = 'input:is([type=color], [type=date], [type=time], [type=datetime-local], [type=month], [type=week])';

let acting = false;

export function setActing(now: boolean): void {
  acting = now;
}

/** Native menus and pickers open on the person's screen even from a hidden window, so no action may open one. */
export function watchPickers(): void {
  const pointedAt = (event: Event): Element | null =>
    elementAt((event as MouseEvent).clientX, (event as MouseEvent).clientY);
  listen('mousedown', (event) => {
    const menu = acting ? pointedAt(event)?.closest<HTMLElement>(MENU) : null;
    if (!menu) return;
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
    const arrow =
      key.startsWith('Arrow') && (altKey || (navigator.platform.startsWith('Mac') && focused?.matches(MENU)));
    const opens =
      key === ' ' || key === 'F4' || arrow || (key === 'Enter' && focused?.matches(`${MENU}, [type=color]`));
    if (opens && focused?.matches(`${MENU}, ${PICKER}`)) event.preventDefault();
  });
}
