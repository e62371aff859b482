/** Predicts from the markup what a click or key would submit, so that the user can be asked first. */
import { TOKEN_NAME, type PredictedEffect, type PageField, type Trigger } from '#app/contract/page-acting.ts';
import { encloses, focusedElement, idOf, queryDeep, selfAndAncestors } from '../dom/elements.ts';
import { hadText, wasEdited } from '../tree/edits.ts';
import { isSecret } from '../tree/secrets.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { accessibleName, nameOf } from '../tree/names.ts';
import { roleOf } from '../tree/roles.ts';
import { SUBMITTER } from './forms.ts';
import { controlAround } from './hit-target.ts';

const MAX_NAME_CHARS = 80;
const MAX_VALUE_CHARS = 20_000;
const RICH_TEXT = '[contenteditable]:not([contenteditable=false])';
const FIELDS = `input:not([type=submit], [type=button], [type=reset], [type=image]), textarea, select, ${RICH_TEXT}, iframe`;
const MAX_SELECTED = 10;
const SELECTED =
  ':is(tr, li, [role=row], [role=treeitem]):is([aria-selected=true], [class$=selected i], [class*="selected " i]):not([role=tab], [class*=unselected i]), tr:has(> :first-child :checked[type=checkbox])';
const OPENS_MORE = /modal|dialog|confirm|popover|commandfor|aria-haspopup/;

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** A control's role and name, such as `button` and `Delete`. Never includes typed text. */
export function describeControl(element: Element): { role: string; name: string; secret: boolean } {
  const around = controlAround(element);
  const control = around && roleOf(around) ? around : element;
  const role = roleOf(control) ?? '';
  const secret = isSecret(control);
  const words = (control as HTMLElement).isContentEditable || secret ? '' : (control as HTMLElement).innerText;
  const shown = control.matches('html, body, select') || control.querySelector(RICH_TEXT) ? '' : words;
  // Visible text is a better name than a guess from an icon.
  const name = role ? accessibleName(control) || shown || nameOf(control) : control.ariaLabel || shown;
  return { role, name: shorten(oneLine(name ?? ''), MAX_NAME_CHARS), secret };
}

function submission(element: Element, trigger: Trigger): { form?: HTMLFormElement; submitter?: HTMLButtonElement } {
  const clicked = selfAndAncestors(element).find((each) => each.matches(SUBMITTER)) as HTMLButtonElement | undefined;
  const form = clicked?.form ?? (trigger === 'Enter' && element instanceof HTMLInputElement ? element.form : null);
  if (!form) return {};
  return {
    form,
    submitter: clicked ?? (queryDeep(SUBMITTER) as HTMLButtonElement[]).find((each) => each.form === form),
  };
}

export function formSentBy(target: Element | null, trigger: Trigger): PredictedEffect['form'] | null {
  const element = target ?? focusedElement();
  const { form, submitter } = element ? submission(element, trigger) : {};
  if (!form) return null;
  const attribute = (name: string): string => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? '';
  return {
    posts: attribute('method').toLowerCase() === 'post',
    address: URL.parse(attribute('action') || document.URL, document.baseURI)?.href ?? '',
    button: submitter ? describeControl(submitter).name : '',
  };
}

export function commitmentOf(target: Element | null, trigger: Trigger): PredictedEffect | null {
  const element = target ?? focusedElement();
  if (!element) return null;
  const control = controlAround(element) ?? element;
  const { form, submitter } = submission(element, trigger);
  const isTyped =
    element.matches('textarea, select, input:not([type=button], [type=submit], [type=image])') ||
    (element as HTMLElement).isContentEditable;
  // The browser will not submit an invalid form. If a script sends it anyway, that request is held for approval.
  const isInvalid = form && !form.hasAttribute('novalidate') && !submitter?.formNoValidate && form.matches(':invalid');
  const { role, name } = describeControl(element);
  const link = selfAndAncestors(element).find((each) => each instanceof HTMLAnchorElement);
  const leads =
    link && link.href.startsWith('http') && !link.getAttribute('href')?.startsWith('#') && !link.dataset.method;
  const row = control.closest<HTMLElement>('tr, [role=row], li');
  const rowText = row && !row.querySelector(RICH_TEXT) ? shorten(oneLine(row.innerText), 200) : '';
  const all = queryDeep(FIELDS).flatMap((each) => {
    const field = fieldOf(each);
    return field ? [{ element: each, field }] : [];
  });
  const fields = around(all, form ?? control.closest('form'), row ?? control);
  if (submitter?.name)
    fields.push({ label: submitter.name, name: submitter.name, value: submitter.value, hidden: true, secret: false });
  return {
    id: idOf(control),
    role,
    name: isTyped || isInvalid ? '' : name,
    form: (!isInvalid && formSentBy(element, trigger)) || undefined,
    ...(leads && { link: link.href }),
    opensMore: [...control.attributes].some(({ name, value }) =>
      OPENS_MORE.test(/^data-|^class$/.test(name) ? `${name} ${value}` : name),
    ),
    row: rowText === name ? '' : rowText,
    selected: rowText && rowText !== name ? '' : selectedRows(),
    fields,
    entered: all.map(({ field }) => field.value).join('\0'),
  };
}

function selectedRows(): string {
  const rows = queryDeep(SELECTED).filter(
    (row) => !row.closest('thead, nav, [role=tablist], [role=menubar]') && row.checkVisibility(),
  );
  const lines = rows.slice(0, MAX_SELECTED).map((row) => shorten(oneLine(row.innerText), 200));
  return [...lines, rows.length > MAX_SELECTED && `and ${rows.length - MAX_SELECTED} more`].filter(Boolean).join('\n');
}

/** The fields that may be sent: a form's own or, without a form, all edited fields plus those nearest the control. */
function around(
  all: { element: HTMLElement; field: PageField }[],
  form: HTMLFormElement | null,
  from: Element,
): PageField[] {
  const isSearch = (element: Element): boolean =>
    element.matches('[type=search], [role=searchbox], [role=search] *, search *, [name=q]') ||
    /^search\b/i.test(nameOf(element));
  const seen = all.filter(({ element, field }) => !field.hidden && !isSearch(element));
  const holder =
    form ??
    (from.matches('tr, [role=row], li')
      ? from
      : selfAndAncestors(from).find(
          (each) => each.matches('dialog, [role$=dialog]') || seen.some(({ element }) => encloses(each, element)),
        ));
  return all
    .filter(({ element, field }) => {
      const isInside = holder !== undefined && encloses(holder, element);
      if (form) return isInside || (element as Field).form === form;
      return (wasEdited(element) || (isInside && !field.hidden)) && !isSearch(element);
    })
    .map(({ element, field }) => ({
      ...field,
      label: shorten(
        oneLine((!field.hidden && (nameOf(element) || element.title)) || field.name || 'Text').replace(/[\s:*]+$/, ''),
        MAX_NAME_CHARS,
      ),
    }));
}

function fieldOf(element: HTMLElement): PageField | undefined {
  const { name = '', type, disabled } = element as Partial<Field>;
  const hidden = type === 'hidden';
  const secret = isSecret(element);
  const content = disabled || (hidden && TOKEN_NAME.test(name)) ? undefined : contentOf(element);
  if (!content) return undefined;
  const [value, shown] = [content.value, content.shown].map((text) => text && shorten(text, MAX_VALUE_CHARS));
  return { label: '', name, value, shown, hidden, secret };
}

/** A field's value. `shown` is absent if the field is empty and was not cleared by an edit. */
function contentOf(element: HTMLElement): Pick<PageField, 'value' | 'shown'> | undefined {
  const text = (value: string, wasFilled: boolean, shown = value): Pick<PageField, 'value' | 'shown'> => ({
    value,
    shown: shown || (wasFilled || hadText(element) ? '' : undefined),
  });
  if (element instanceof HTMLIFrameElement) {
    const body = element.contentDocument?.body;
    return body?.isContentEditable ? text(body.innerText.trim(), false) : undefined;
  }
  if (element instanceof HTMLSelectElement)
    return text(element.value, false, [...element.selectedOptions].map(({ label }) => label).join(', '));
  if (element instanceof HTMLTextAreaElement) return text(element.value, element.defaultValue !== '');
  if (!(element instanceof HTMLInputElement))
    return element.parentElement?.isContentEditable ? undefined : text(element.innerText.trim(), false);
  const { type, value, files, checked } = element;
  if (files)
    return text([...files].map(({ name, size }) => `${name} (${size.toLocaleString('en')} bytes)`).join(', '), false);
  if (type !== 'checkbox' && type !== 'radio') return text(value, element.defaultValue !== '');
  if (checked) return { value, shown: type === 'radio' ? 'chosen' : value === 'on' ? 'ticked' : `ticked (${value})` };
  return { shown: type === 'checkbox' && (element.defaultChecked || wasEdited(element)) ? 'not ticked' : undefined };
}
