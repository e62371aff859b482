import { SHORTEST_SECRET_CHARS } from '#app/contract/page-secrets.ts';
import { shadowOf } from '../dom/elements.ts';
import { holdsSecret, isSecret, secretFields } from './secrets.ts';

/** Pages never copy values into these, and hiding `type="password"` would reveal that the password is "password". */
const STRUCTURAL = new Set(['type', 'name', 'id', 'class', 'for', 'role', 'autocomplete', 'placeholder']);

/**
 * Returns a test for attributes that contain a secret field's value, or `undefined` if the page has no secret field.
 */
export function secretAttributeTest(): ((element: Element, name: string) => boolean) | undefined {
  const fields = secretFields();
  if (fields.length === 0) return undefined;
  const wraps = (element: Element): boolean =>
    element.localName.includes('-') &&
    fields.some((field) => element.contains(field) || shadowOf(element)?.contains(field));
  return (element, anyCase) => {
    const name = anyCase.toLowerCase();
    if (name === 'value' && (isSecret(element) || wraps(element))) return true;
    const attribute = element.getAttributeNode(anyCase);
    if (STRUCTURAL.has(name) || !attribute) return false;
    return (
      holdsSecret(attribute) ||
      fields.some(({ value }) => value.length >= SHORTEST_SECRET_CHARS && value === attribute.value)
    );
  };
}
