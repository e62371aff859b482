/** The recorder's access to the main page script. See ../recording-kit.ts. */
import type { recordingKit } from '../recording-kit.ts';

export const kit = (globalThis as { perch?: { recordingKit: unknown } }).perch?.recordingKit as typeof recordingKit;

/** The text field, code editor or editable root that contains the element. */
export function fieldAround(element: Element | null): HTMLElement | undefined {
  if (!element) return undefined;
  const editor = element.closest<HTMLElement>(kit.EDITOR);
  if (editor && kit.isEditor(editor)) return editor;
  if (element.matches(kit.TEXT_FIELD)) return element as HTMLElement;
  let host: HTMLElement | undefined;
  for (let at: Element | null = element; (at as HTMLElement | null)?.isContentEditable; at = host.parentElement)
    host = at as HTMLElement;
  return host;
}
