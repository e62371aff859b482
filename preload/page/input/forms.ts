/** Tracks form submissions during an action: validation failures, and submissions that are stopped or repeated. */
import { listen } from '../dom/channel.ts';
import { focusedElement } from '../dom/elements.ts';
import { withhold } from './input-blocker.ts';

export const SUBMITTER = 'button:not([type=button], [type=reset]), [type=submit], [type=image]';

let lastSubmit: { form: HTMLFormElement; submitter: HTMLElement | null; handlersRan: boolean } | undefined;
let skipsHandlers = false;
let guarded: { field: HTMLInputElement; value: string; stopped: boolean } | undefined;
/**
 * State since the last click or Enter. A script's `checkValidity()` also fires `invalid`, but does not move the focus.
 */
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

/**
 * Repeats a submission that was stopped. The page's handlers run only once in total, since they may send requests too.
 */
export function resubmit(): boolean {
  if (!lastSubmit?.form.isConnected) return false;
  skipsHandlers = lastSubmit.handlersRan;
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
    lastSubmit = { form: event.target as HTMLFormElement, submitter, handlersRan: !guarded?.stopped };
  });
}
