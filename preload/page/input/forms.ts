/** What becomes of a form that an action sends. */
import { listen } from '../dom/channel.ts';
import { focusedElement } from '../dom/elements.ts';
import { withhold } from './gate.ts';

export const SUBMITTER = 'button:not([type=button], [type=reset]), [type=submit], [type=image]';

let lastSubmit: { form: HTMLFormElement; submitter: HTMLElement | null; wasHeard: boolean } | undefined;
let skipsHandlers = false;
let guarded: { field: HTMLInputElement; value: string; stopped: boolean } | undefined;
/** Since the last click or Enter. A script's own check raises `invalid` too, but moves no focus. */
let attempt: { sends: boolean; from: Element | null; invalid: Element[] } | undefined;

export function forgetForms(): void {
  guarded = attempt = undefined;
}

export function formWasRefused(): boolean {
  if (!attempt) return false;
  const { sends, from, invalid } = attempt;
  return invalid.some((field) => sends || (field === focusedElement() && field !== from));
}

export function guardSubmit(field: Element | null): void {
  guarded = field instanceof HTMLInputElement ? { field, value: field.value, stopped: false } : undefined;
}

export function submitWasStopped(): boolean {
  const stopped = guarded?.stopped ?? false;
  guarded = undefined;
  return stopped;
}

/** Sends a form that was stopped on its way. The page's handlers run once in all, since they may send something too. */
export function resubmit(): boolean {
  if (!lastSubmit?.form.isConnected) return false;
  skipsHandlers = lastSubmit.wasHeard;
  HTMLFormElement.prototype.requestSubmit.call(lastSubmit.form, lastSubmit.submitter);
  skipsHandlers = false;
  return true;
}

export function watchForms(): void {
  listen('click', (event) => {
    const submitter = event.composedPath().find((each) => each instanceof Element && each.matches(SUBMITTER));
    const sends = Boolean((submitter as HTMLButtonElement | undefined)?.form);
    if (sends || event.isTrusted) attempt = { sends, from: focusedElement(), invalid: [] };
  });
  listen('keydown', (event) => {
    const from = focusedElement();
    const sends = from instanceof HTMLInputElement && from.form !== null;
    attempt = (event as KeyboardEvent).key === 'Enter' ? { sends, from, invalid: [] } : undefined;
  });
  listen('invalid', (event) => attempt?.invalid.push(event.target as Element));
  listen('submit', (event) => {
    attempt = undefined;
    if (skipsHandlers) return event.stopImmediatePropagation();
    if (guarded && ![guarded.value, ''].includes(guarded.field.value)) {
      guarded.stopped = true;
      withhold(event);
    }
    const { submitter } = event as SubmitEvent;
    lastSubmit = { form: event.target as HTMLFormElement, submitter, wasHeard: !guarded?.stopped };
  });
}
