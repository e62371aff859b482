import { queryDeep } from '../dom/elements.ts';
import { isSeen } from '../tree/seen.ts';
import { oneLine } from '../dom/words.ts';
import { SURROUNDINGS } from './main.ts';

const SIGN_IN =
  /\b(sign|log)[ -]?(in|on)\b|welcome back|authenticat|two[- ](step|factor)|verification|anmeld|einloggen|connexion|se connecter|iniciar? sesi|entrar|accedi|inloggen|войти|вход|ログイン|サインイン|登录|登入|로그인/i;
/** A heading that is only a demand to sign in, as on a page that links to its form instead of showing it. */
const SIGN_IN_DEMAND =
  /^\W*(?:(?:(?:sign|log)[ -]?in|authentication) (?:is )?required|(?:please|you (?:must|need to)) (?:sign|log)[ -]?in(?: first| to continue)?|(?:you are )?not (?:signed|logged) in|anmeldung erforderlich|connexion n[ée]cessaire)\W*$/i;
const OTHER_FORM = /subscribe|newsletter|search|sign[ -]?up|register|create (an |your )?account/i;
const IDENTITY = /user|login|e-?mail|identifier|account|phone|otp|code/i;
/** With more text than this outside the form, the page merely includes a sign-in box. */
const MAX_OTHER_CHARS = 700;

/** Whether the page's main content is a sign-in form, or a demand to sign in with a way to one. */
export function showsSignIn(): boolean {
  if (SIGN_IN_DEMAND.test(textOf('h1')) && SIGN_IN.test(textOf('a, button')) && otherChars(null) < MAX_OTHER_CHARS)
    return true;
  const fields = (queryDeep('input, textarea') as HTMLInputElement[]).filter(
    (field) => /^(text|email|tel|number|password|textarea)$/.test(field.type) && isMain(field),
  );
  const passwords = fields.filter(
    (field) => field.type === 'password' || field.autocomplete.includes('current-password'),
  );
  const [first] = passwords.length > 0 ? passwords : fields;
  const hasSignInHeading = (): boolean => SIGN_IN.test(`${document.title} ${textOf('h1, h2, h3, legend')}`);
  if (!first)
    return (
      hasSignInHeading() &&
      /(continue|(sign|log) ?in) with/i.test(textOf('a, button')) &&
      otherChars(null) < MAX_OTHER_CHARS
    );

  const form = first.form ?? first.closest('dialog, [role=dialog]');
  const buttons = textOf('button, input[type=submit]', form ?? document);
  if (passwords.length > 0) {
    const choosesPassword =
      passwords.every((field) => field.autocomplete.includes('new-password')) || passwords.length > 1;
    if (choosesPassword && !SIGN_IN.test(buttons)) return false;
  } else {
    const asksForIdentity =
      first.type === 'email' || IDENTITY.test(`${first.autocomplete} ${first.name} ${first.id} ${first.placeholder}`);
    const mentionsSignIn =
      hasSignInHeading() || SIGN_IN.test(buttons) || /username|one-time-code/.test(first.autocomplete);
    if (fields.length > 1 || !asksForIdentity || !mentionsSignIn || (OTHER_FORM.test(buttons) && !hasSignInHeading()))
      return false;
  }
  const isModal = first.closest('dialog:modal, [aria-modal=true]') !== null;
  return isModal || otherChars(form) < MAX_OTHER_CHARS * (SIGN_IN.test(`${document.title} ${textOf('h1')}`) ? 4 : 1);
}

/** Whether a form or dialog is for signing in, regardless of the rest of the page. */
export function isSignInForm(form: Element): boolean {
  const passwords = queryDeep('input[type=password]:not([autocomplete*=new-password])', form).filter(isSeen);
  return passwords.length === 1 && SIGN_IN.test(textOf('button, input[type=submit]', form));
}

function isMain(element: Element): boolean {
  return !element.closest('nav, body > header, body > footer, aside, [role=banner], [role=search]') && isSeen(element);
}

function textOf(css: string, root: Document | Element = document): string {
  return queryDeep(css, root)
    .slice(0, 40)
    .filter(isSeen)
    .map((element) => (element instanceof HTMLInputElement ? element.value : element.textContent))
    .join(' ');
}

function otherChars(form: Element | null): number {
  const length = (element: Element | null): number => oneLine((element as HTMLElement | null)?.innerText ?? '').length;
  // A <select>, such as a language list, has much text but shows only one option.
  const around = [...document.querySelectorAll(`${SURROUNDINGS}, select`)].filter(
    (each) => !each.parentElement?.closest(SURROUNDINGS) && !form?.contains(each),
  );
  return around.reduce((rest, each) => rest - length(each), length(document.body) - length(form));
}
