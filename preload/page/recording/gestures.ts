/** Tells the main process of the person's input. A page can make none of it: only events that the browser vouches for count. */
import {
  RECORDING_BINDING,
  type Deed,
  type Gesture,
  type RecordingReport,
  type Subject,
} from '../../../app/contract/page-recording.ts';
import type { recordingKit } from '../recording-kit.ts';

export const kit = (globalThis as { perch?: { recordingKit: unknown } }).perch?.recordingKit as typeof recordingKit;

const TYPED =
  'textarea, input:not([type=hidden], [type=checkbox], [type=radio], [type=button], [type=submit], [type=reset], [type=image], [type=file])';

/** An element and its page, before an input changes them. */
export type Scene = Pick<Gesture, 'subject' | 'facts'> | 'sign-in';

export function tell(report: RecordingReport): void {
  kit.report(RECORDING_BINDING, JSON.stringify(report));
}

export function onInput<Type extends keyof WindowEventMap>(
  types: Type[],
  listener: (event: WindowEventMap[Type]) => void,
): void {
  for (const type of types) kit.listen(type, (event) => event.isTrusted && listener(event as WindowEventMap[Type]));
}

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

function subjectOf(element: Element): Subject | undefined {
  const id = kit.idOf(element);
  const lasting = kit.lasting(id, 'act');
  if (!lasting) return undefined;
  const { role, name } = kit.describeControl(element);
  return {
    id,
    lasting,
    role,
    name,
    isField: fieldAround(element) === element,
    isDropdown: role === 'combobox' || element.ariaHasPopup === 'listbox',
    isOption: role === 'option' && !element.closest('[aria-multiselectable=true]'),
  };
}

/** Nothing is taken of a sign-in, not even the user's name. */
export function sceneOf(element: Element | undefined): Scene {
  return kit.inReadPass(() => {
    const form = element?.closest('form, dialog, [role=dialog]');
    if (kit.showsSignIn() || (form && kit.isSignInForm(form))) return 'sign-in';
    return { subject: element && subjectOf(element), facts: kit.facts(false) };
  });
}

export function tellGesture(scene: Scene, deed: Deed, more: Partial<Gesture> = {}): void {
  if (scene === 'sign-in') return tell({ is: 'sign-in' });
  tell({ is: 'gesture', gesture: { ...scene, deed, counts: 'always', version: kit.markAction(), ...more } });
}

export function modifiersOf({ ctrlKey, metaKey, altKey, shiftKey }: MouseEvent | KeyboardEvent): string[] {
  const isMac = navigator.userAgent.includes('Macintosh');
  const held = { Mod: isMac ? metaKey : ctrlKey, Control: isMac && ctrlKey, Alt: altKey, Shift: shiftKey };
  return Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? name : []));
}
