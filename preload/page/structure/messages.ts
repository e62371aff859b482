/** Finds status and error messages: alerts, toasts and field validation errors. */
import { MESSAGES_BINDING, type Message } from '#app/contract/page-recipes.ts';
import { report } from '../dom/channel.ts';
import { queryDeep } from '../dom/elements.ts';
import { inReadPass, nodeOf } from '../tree/page-tree.ts';
import { isSeen } from '../tree/seen.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { nameOf } from '../tree/names.ts';
import { textOf } from '../tree/text.ts';

const MAX = { candidates: 200, messages: 30, chars: 300 };
const INVALID = '[aria-invalid=true]';
const ANNOUNCED = '[role=alert], [role=status], [role=alertdialog], [aria-live=assertive], [aria-live=polite], output';
const NOTICE = ['alert', 'flash', 'toast', 'snackbar', 'notice', 'success', 'error', 'invalid', 'negative', 'danger'];
const ANY = [INVALID, ANNOUNCED, ...NOTICE.map((word) => `[class*=${word} i]`), '[id*=error i]'].join();
/** Inside these, a class such as "success" or "danger" is a status colour or button style, not a message. */
const STYLED_ONLY =
  'a, button, label, td, th, pre, code, [role=button], [role=gridcell], [contenteditable], [class*=badge i]';

function isError(element: Element): boolean {
  const names = `${element.id} ${element.getAttribute('class')}`;
  return (
    /(?<!no-?|:\S*)(error|invalid)(?!\S*:)/i.test(names) ||
    (/danger|negative|fail/i.test(names) &&
      (/alert|message|flash|toast|snackbar|noti/i.test(names) || element.matches(ANNOUNCED)))
  );
}

function isInfo(element: Element): boolean {
  const names = element.getAttribute('class') ?? '';
  return /(?<![a-z])(info|notice|success)/i.test(names) && !/warn/i.test(names) && !isError(element);
}

/** Whether the element is marked up as a message, by its role or by a class such as "toast" or "error". */
export function isMessage(element: Element): boolean {
  if (!element.matches(ANY) || element.matches(INVALID)) return false;
  const looksLikeMessage =
    element.matches(ANNOUNCED) ||
    ((isError(element) || !/danger|negative|error|invalid/i.test(element.getAttribute('class') ?? '')) &&
      !element.closest(STYLED_ONLY));
  // An element that contains a field is that field's wrapper, or a whole form.
  return (
    looksLikeMessage &&
    element.textContent.length <= 10 * MAX.chars &&
    !element.querySelector('input:not([type=hidden]), select, textarea')
  );
}

/** The fields marked `aria-invalid`, and the elements that describe their errors. */
export function fieldErrors(): Element[] {
  return queryDeep(INVALID).flatMap((field) => [
    field,
    ...(field.ariaErrorMessageElements ?? []),
    ...(field.ariaDescribedByElements ?? []),
  ]);
}

function messageOf(element: Element): Message | undefined {
  if (element.matches(INVALID)) return { text: `${nameOf(element)} is invalid`.trim(), markedAsError: true };
  const node = isMessage(element) ? nodeOf(element) : undefined;
  const text = node && node.kind !== 'field' && shorten(oneLine(textOf(node)), MAX.chars);
  return text ? { text, markedAsError: isError(element), markedAsInfo: isInfo(element) } : undefined;
}

export function messages(): Message[] {
  return queryDeep(ANY)
    .slice(0, MAX.candidates)
    .filter(isSeen)
    .flatMap((element) => messageOf(element) ?? [])
    .slice(0, MAX.messages);
}

/** Tells the main process what is shown now, since it may be gone by the time that a step is judged. */
export function reportMessages(gone: Message['gone']): void {
  const shown = inReadPass(messages).map((message) => ({ ...message, gone }));
  if (shown.length > 0) report(MESSAGES_BINDING, JSON.stringify(shown));
}

export function reportMessagesOnLeaving(): void {
  navigation.addEventListener('navigate', ({ destination, formData }) => {
    // What a page says as it posts a form cannot be the site's answer to that form.
    if (!destination.sameDocument && !formData) reportMessages('left');
  });
}
