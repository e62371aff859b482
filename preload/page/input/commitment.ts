/** What a click or a key would set off, as far as the page says beforehand. */
import type { Commitment, Trigger } from '../../../app/contract/page-acting.ts';
import { encloses, focusedElement, idOf, queryDeep, selfAndAncestors } from '../dom/elements.ts';
import { isSecret } from '../tree/secrets.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { accessibleName, nameOf } from '../tree/names.ts';
import { roleOf } from '../tree/roles.ts';
import { SUBMITTER } from './forms.ts';
import { controlAround } from './ownership.ts';

const MAX_NAME_CHARS = 80;
const MAX_VALUE_CHARS = 2000;
const TOKEN = /token|csrf|xsrf|nonce|secret|viewstate|signature|session/i;
const ENTERED = 'input, textarea, select, [contenteditable]';
const ENTERED_TEXT = '[contenteditable]';
const OPENS_MORE = /modal|dialog|confirm|popover|commandfor|aria-haspopup/;

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** Such as `button` and `Delete`. Never what has been typed. */
export function describeControl(element: Element): { role: string; name: string } {
  const around = controlAround(element);
  const control = around && roleOf(around) ? around : element;
  const role = roleOf(control) ?? '';
  const words =
    (control as HTMLElement).isContentEditable || isSecret(control) ? '' : (control as HTMLElement).innerText;
  const shown = control.matches('html, body, select') || control.querySelector(ENTERED_TEXT) ? '' : words;
  // What it shows says more than a guess from its icon.
  const name = role ? accessibleName(control) || shown || nameOf(control) : control.ariaLabel || shown;
  return { role, name: shorten(oneLine(name ?? ''), MAX_NAME_CHARS) };
}

export function commitmentOf(target: Element | null, trigger: Trigger): Commitment | null {
  const element = target ?? focusedElement();
  if (!element) return null;
  const control = controlAround(element) ?? element;
  const submitter = selfAndAncestors(element).find((each) => each.matches(SUBMITTER)) as HTMLButtonElement | undefined;
  const isTyped =
    element.matches('textarea, select, input:not([type=button], [type=submit], [type=image])') ||
    (element as HTMLElement).isContentEditable;
  const sent = submitter?.form ?? (trigger === 'Enter' && element instanceof HTMLInputElement ? element.form : null);
  if (isTyped && !sent) return null;
  // The browser will refuse it; should a script send it all the same, the write is held.
  if (sent && !sent.hasAttribute('novalidate') && !submitter?.formNoValidate && sent.matches(':invalid')) return null;
  const { role, name } = describeControl(element);
  const link = selfAndAncestors(element).find((each) => each instanceof HTMLAnchorElement);
  const leads =
    link && link.href.startsWith('http') && !link.getAttribute('href')?.startsWith('#') && !link.dataset.method;
  const row = control.closest<HTMLElement>('tr, [role=row], li');
  const holder = sent ?? control.closest('form');
  const attribute = (name: string): string => submitter?.getAttribute(`form${name}`) ?? sent?.getAttribute(name) ?? '';
  const rowText = row ? shorten(oneLine(row.innerText), 200) : '';
  const address = URL.parse(attribute('action'), document.baseURI)?.href ?? '';
  return {
    id: idOf(control),
    role,
    name: isTyped ? '' : name,
    ...(sent && { form: { posts: attribute('method').toLowerCase() === 'post', address } }),
    ...(leads && { link: link.href }),
    opensMore: [...control.attributes].some(({ name, value }) =>
      OPENS_MORE.test(/^data-|^class$/.test(name) ? `${name} ${value}` : name),
    ),
    row: rowText === name ? '' : rowText,
    fields: holder ? fieldsOf(holder) : [],
    entered: queryDeep(ENTERED)
      .filter((each) => !isToken(each))
      .map((each) => (each.isContentEditable ? each.innerText : valueOf(each as Field)))
      .join('\0'),
  };
}

function isToken(field: Element): boolean {
  return field.matches('[type=hidden]') && TOKEN.test((field as Field).name);
}

function valueOf(field: Field): string | undefined {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map(({ label }) => label).join(', ');
  if (!(field instanceof HTMLInputElement)) return field.value;
  if (field.files) return [...field.files].map(({ name }) => name).join(', ');
  if (!/^(checkbox|radio)$/.test(field.type)) return field.value;
  return field.checked ? (field.value === 'on' ? 'checked' : field.value) : undefined;
}

/** Those that have a value: first what a person sees, then what the page adds. */
function fieldsOf(form: HTMLFormElement): Commitment['fields'] {
  const fields = queryDeep(
    'input:not([type=submit], [type=button], [type=reset], [type=image]), textarea, select',
  ) as Field[];
  return fields
    .filter(
      (field) => (field.form === form || encloses(form, field)) && !field.disabled && !isToken(field) && valueOf(field),
    )
    .sort((one, other) => Number(one.type === 'hidden') - Number(other.type === 'hidden'))
    .map((field) => ({
      name: shorten(oneLine((field.type !== 'hidden' && nameOf(field)) || field.name), MAX_NAME_CHARS),
      value: isSecret(field) ? '••••••' : shorten(valueOf(field) ?? '', MAX_VALUE_CHARS),
    }));
}
