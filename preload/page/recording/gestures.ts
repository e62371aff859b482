/** Tells the main process of the person's input. A page can make none of it: only events that the browser vouches for count. */
import { RECORDING_BINDING, type Deed, type Gesture, type RecordingReport } from '#app/contract/page-recording.ts';
import { kit } from './kit.ts';
import { subjectOf } from './subjects.ts';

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
