/** Records what the user enters in a sign-in form, and replays it later. */
import { SIGN_IN_BINDING } from '#app/contract/page-secrets.ts';
import type { FormEntry, SignInApi, SignInForm } from '#app/contract/page-sign-in.ts';
import { listen, report } from '../dom/channel.ts';
import { queryDeep } from '../dom/elements.ts';
import { oneLine } from '../dom/words.ts';
import { showsSignIn } from '../structure/sign-in.ts';
import { isSecret } from '../tree/secrets.ts';
import { isSeen } from '../tree/seen.ts';

type Field = HTMLInputElement | HTMLSelectElement;
type Kind = SignInForm['fields'][number]['kind'];

const BUTTONS = 'button, a, [role=button], input[type=submit], input[type=button], input[type=image]';
const CAPTCHA = /captcha|turnstile|challenge|not a robot/i;

/** Remembered because "Show password" changes a field's type. */
const passwords = new WeakSet<Element>();

function kindOf(field: Field): Kind {
  if (field instanceof HTMLSelectElement) return 'choice';
  if (/^(checkbox|radio)$/.test(field.type)) return 'tick';
  const words = [field.name, field.id, field.placeholder, field.ariaLabel, field.labels?.[0]?.textContent].join(' ');
  if (CAPTCHA.test(words) || field.autocomplete.includes('one-time-code')) return 'check';
  if (field.type === 'password' || field.autocomplete.includes('current-password')) passwords.add(field);
  if (passwords.has(field)) return /\b([th]?otp|[2m]fa|one.time)\b/i.test(words) ? 'check' : 'password';
  // A label such as "User name or pass card" looks secret, but the field is still a user name.
  return isSecret(field) && !/user|login|mail|account/i.test(`${field.name} ${field.autocomplete}`) ? 'check' : 'text';
}

function isText(field: Field): field is HTMLInputElement {
  return /^(text|email|tel|number|password)$/.test(field.type);
}

/** Finds the form and fields that go with the password field, or else with the first text field. */
function locate(): { form: HTMLFormElement | null; fields: Field[] } {
  const all = (queryDeep('input, select') as Field[]).filter(
    (field) =>
      (isText(field) || /^(checkbox|radio|select-one)$/.test(field.type)) &&
      !field.matches(':disabled, [readonly]') &&
      !field.closest('nav, [role=search]') &&
      isSeen(field),
  );
  const first = all.find((field) => kindOf(field) === 'password') ?? all.find(isText);
  const form = first?.form ?? null;
  return { form, fields: first ? all.filter((field) => field.form === form && (form || isText(field))) : [] };
}

/** Reads attributes, because a field named `action` or `method` shadows the form's property. */
function describe({ form, fields }: ReturnType<typeof locate>, sender?: Element): SignInForm {
  const attribute = (name: string): string | null | undefined =>
    sender?.getAttribute(`form${name}`) ?? form?.getAttribute(name);
  const target = URL.parse(attribute('action') || location.href, document.baseURI);
  const action = target ? target.origin + target.pathname : 'nowhere';
  return {
    origin: window.origin,
    action,
    staysHere: action === location.origin + location.pathname,
    method: attribute('method')?.toLowerCase() ?? '',
    fields: fields.map((field) => ({ name: field.name, kind: kindOf(field) })),
  };
}

function wordsOf(button: Element): string {
  const value = button instanceof HTMLInputElement && (button.value || button.alt || button.type);
  return oneLine(value || (button as HTMLElement).innerText || button.ariaLabel || '').slice(0, 200);
}

function buttons(): HTMLElement[] {
  const { form } = locate();
  const all = queryDeep(BUTTONS).filter((button) => isSeen(button) && wordsOf(button));
  // Prefer the form's own buttons, since the page header often has a link with the same text.
  const rank = (button: HTMLElement): number => 2 * Number(form?.contains(button) ?? 0) + Number(!button.matches('a'));
  return all.sort((one, other) => rank(other) - rank(one));
}

function valueOf(field: Field): string {
  if (kindOf(field) === 'check') return '';
  return kindOf(field) === 'tick' ? String((field as HTMLInputElement).checked) : field.value;
}

function reportEntry(event: Event): void {
  if (!(SIGN_IN_BINDING in globalThis) || !event.isTrusted || window !== top) return;
  if (event instanceof KeyboardEvent && event.key !== 'Enter') return;
  const button = event.composedPath().find((each): each is Element => each instanceof Element && each.matches(BUTTONS));
  if ((event.type === 'click' && !button) || !showsSignIn()) return;
  const found = locate();
  const isTyped = found.fields.some((field) => isText(field) && field.value !== '');
  const entry: FormEntry = {
    ...describe(isTyped ? found : { form: null, fields: [] }),
    values: isTyped ? found.fields.map(valueOf) : [],
    button: (button && wordsOf(button)) || undefined,
  };
  if (isTyped || entry.button) report(SIGN_IN_BINDING, JSON.stringify(entry));
}

function isSameForm(wanted: SignInForm, sender?: Element): boolean {
  const facts = ({ origin, action, method, fields }: SignInForm): string =>
    JSON.stringify([origin, action, method, fields.map(({ name, kind }) => [name, kind])]);
  return facts(describe(locate(), sender)) === facts(wanted);
}

/** Types from inside the document, so that no navigation can happen between the origin check and the input. */
function enter(field: Field, value: string): void {
  if (valueOf(field) === value && !isText(field)) return;
  if (kindOf(field) === 'tick') return field.click();
  if (isText(field)) {
    field.focus();
    field.select();
    // If the page has moved the focus, the text would go to the wrong element.
    if (field.matches(':focus')) document.execCommand(value ? 'insertText' : 'delete', false, value);
    field.dispatchEvent(new KeyboardEvent('keyup', { bubbles: true, composed: true }));
  } else field.value = value;
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

export const signInApi: SignInApi = {
  signInForm() {
    const found = locate();
    const widgets = queryDeep('iframe, img, [data-sitekey]', found.form ?? document).filter(isSeen);
    const isCaptcha = (widget: Element): boolean =>
      widget.hasAttribute('data-sitekey') ||
      CAPTCHA.test(['src', 'title', 'alt'].map((name) => widget.getAttribute(name)).join(' '));
    return {
      ...describe(found),
      buttons: buttons().map(wordsOf),
      // An invisible CAPTCHA shows only a badge, and needs nothing from the user.
      hasCaptcha: widgets.some((each) => isCaptcha(each) && !each.matches('button, [src*="size=invisible"]')),
    };
  },
  async fillSignIn(form, values) {
    for (const [index, value] of values.entries()) {
      if (!isSameForm(form)) return false;
      enter(locate().fields[index] as Field, value);
      // A page may re-render its form after each entry.
      await new Promise(requestAnimationFrame);
    }
    const { fields } = locate();
    (fields.find((field) => kindOf(field) === 'password') ?? fields.findLast(isText))?.focus();
    return isSameForm(form) && fields.every((field, index) => valueOf(field) === values[index]);
  },
  pressSignIn(form, words) {
    const button = buttons().find((each) => wordsOf(each) === words);
    if (!button || button.matches(':disabled') || !isSameForm(form, button)) return false;
    button.click();
    return true;
  },
};

export function watchSignIn(): void {
  for (const type of ['input', 'click', 'keydown']) listen(type, reportEntry);
}
