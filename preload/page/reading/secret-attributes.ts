import { queryDeep, shadowOf } from '../dom/elements.ts';
import { isSecret } from '../dom/secrets.ts';

/** No page copies a value into these, and to hide `type="password"` would give a poor password away. */
const STRUCTURAL = new Set(['type', 'name', 'id', 'class', 'for', 'role', 'autocomplete', 'placeholder']);

/** Tells the attributes into which frameworks copy a secret field's value. `undefined` if the page has no such field. */
export function secretAttributeTest(): ((element: Element, name: string) => boolean) | undefined {
  const fields = queryDeep('input, textarea').filter(isSecret) as HTMLInputElement[];
  if (fields.length === 0) return undefined;
  const wraps = (element: Element): boolean =>
    element.localName.includes('-') &&
    fields.some((field) => element.contains(field) || shadowOf(element)?.contains(field));
  return (element, anyCase) => {
    const name = anyCase.toLowerCase();
    if (name === 'value' && (isSecret(element) || wraps(element))) return true;
    const text = element.getAttribute(anyCase) ?? '';
    return !STRUCTURAL.has(name) && fields.some(({ value }) => value.length >= 4 && text.includes(value));
  };
}
