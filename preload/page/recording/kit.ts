import type { recordingKit } from '../recording-kit.ts';

export const kit = (globalThis as { perch?: { recordingKit: unknown } }).perch?.recordingKit as typeof recordingKit;

const TYPED =
  'textarea, input:not([type=hidden], [type=checkbox], [type=radio], [type=button], [type=submit], [type=reset], [type=image], [type=file])';

/** The field or the editor that takes text where the element is. */
export function fieldAround(element: Element | null): HTMLElement | undefined {
  if (!element) return undefined;
  const editor = element.closest<HTMLElement>(kit.EDITOR);
  if (editor && kit.isEditor(editor)) return editor;
  if (element.matches(TYPED)) return element as HTMLElement;
  let host: HTMLElement | undefined;
  for (let at: Element | null = element; (at as HTMLElement | null)?.isContentEditable; at = host.parentElement)
    host = at as HTMLElement;
  return host;
}
