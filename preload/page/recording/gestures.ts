/** Reports the user's input to the main process. Only trusted events count, so a page cannot forge any. */
import {
  RECORDING_BINDING,
  type RecordedInput,
  type Gesture,
  type RecordingReport,
} from '#app/contract/page-recording.ts';
import { kit } from './kit.ts';
import { subjectOf } from './subjects.ts';

/** The target element and page facts, captured before the input changes them. */
export type InputContext = Pick<Gesture, 'subject' | 'facts'> | 'sign-in';

export function sendReport(message: RecordingReport): void {
  kit.report(RECORDING_BINDING, JSON.stringify(message));
}

export function onTrusted<Type extends keyof WindowEventMap>(
  types: Type[],
  listener: (event: WindowEventMap[Type]) => void,
): void {
  for (const type of types) kit.listen(type, (event) => event.isTrusted && listener(event as WindowEventMap[Type]));
}

/** Nothing is captured on a sign-in form, not even the user name. */
export function captureContext(element: Element | undefined): InputContext {
  return kit.inReadPass(() => {
    const form = element?.closest('form, dialog, [role=dialog]');
    if (kit.showsSignIn() || (form && kit.isSignInForm(form))) return 'sign-in';
    return { subject: element && subjectOf(element), facts: kit.facts(false) };
  });
}

export function reportGesture(context: InputContext, userInput: RecordedInput, more: Partial<Gesture> = {}): void {
  if (context === 'sign-in') return sendReport({ is: 'sign-in' });
  sendReport({
    is: 'gesture',
    gesture: { ...context, userInput, counts: 'always', version: kit.markAction(), ...more },
  });
}

export function modifiersOf({ ctrlKey, metaKey, altKey, shiftKey }: MouseEvent | KeyboardEvent): string[] {
  const isMac = navigator.userAgent.includes('Macintosh');
  const held = { Mod: isMac ? metaKey : ctrlKey, Control: isMac && ctrlKey, Alt: altKey, Shift: shiftKey };
  return Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? name : []));
}
