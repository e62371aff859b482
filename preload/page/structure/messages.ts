/** What a page says of the last thing that was done in it. */
import type { Message } from '#app/contract/page-recipes.ts';
import { queryDeep } from '../dom/elements.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { isSeen } from '../tree/seen.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { nameOf } from '../tree/names.ts';
import { textOf } from '../tree/text.ts';

const MOST = { looked: 200, messages: 30, chars: 300 };
const INVALID = '[aria-invalid=true]';
const ANNOUNCED = '[role=alert], [role=status], [role=alertdialog], [aria-live=assertive], [aria-live=polite], output';
const NOTICE = ['alert', 'flash', 'toast', 'snackbar', 'notice', 'success', 'error', 'invalid', 'negative', 'danger'];
const ANY = [INVALID, ANNOUNCED, ...NOTICE.map((word) => `[class*=${word} i]`), '[id*=error i]'].join();
/** In these, a colour is a record's status or a button's look, and no message. */
const ORNAMENTED =
  'a, button, label, td, th, pre, code, [role=button], [role=gridcell], [contenteditable], [class*=badge i]';

function isBad(element: Element): boolean {
  const names = `${element.id} ${element.getAttribute('class')}`;
  return (
    /(?<!no-?|:\S*)(error|invalid)(?!\S*:)/i.test(names) ||
    (/danger|negative|fail/i.test(names) &&
      (/alert|message|flash|toast|snackbar|noti/i.test(names) || element.matches(ANNOUNCED)))
  );
}

/** Whether the page marks it as a message: by a role, by a word such as "toast", or as a field's complaint. */
export function isMessage(element: Element): boolean {
  if (!element.matches(ANY) || element.matches(INVALID)) return false;
  const isTold =
    element.matches(ANNOUNCED) ||
    ((isBad(element) || !/danger|negative|error|invalid/i.test(element.getAttribute('class') ?? '')) &&
      !element.closest(ORNAMENTED));
  // What holds a field is that field's frame, or a whole form.
  return (
    isTold &&
    element.textContent.length <= 10 * MOST.chars &&
    !element.querySelector('input:not([type=hidden]), select, textarea')
  );
}

/** The fields that are marked as wrong, and the elements in which they say why. */
export function complaints(): Element[] {
  return queryDeep(INVALID).flatMap((field) => [
    field,
    ...(field.ariaErrorMessageElements ?? []),
    ...(field.ariaDescribedByElements ?? []),
  ]);
}

function messageOf(element: Element): Message | undefined {
  if (element.matches(INVALID)) return { text: `${nameOf(element)} is invalid`.trim(), bad: true };
  const node = isMessage(element) ? nodeOf(element) : undefined;
  const text = node && node.kind !== 'field' && shorten(oneLine(textOf(node)), MOST.chars);
  return text ? { text, bad: isBad(element) } : undefined;
}

export function messages(): Message[] {
  return queryDeep(ANY)
    .slice(0, MOST.looked)
    .filter(isSeen)
    .flatMap((element) => messageOf(element) ?? [])
    .slice(0, MOST.messages);
}
