/** Matches `role=` selectors, such as `role=button[name="Save"]`. */
import { getRole } from 'dom-accessibility-api';
import { isEditor } from '../dom/editors.ts';
import { queryDeep } from '../dom/elements.ts';
import { visibleElementFor } from '../tree/seen.ts';
import { folded, foldedWithAccents } from '../dom/words.ts';
import { holdsText, namesOf } from './by-text.ts';
import { nameWithoutCount } from './counts.ts';
import { roleOf, takesOwnClick } from '../tree/roles.ts';
import { statesOf } from '../tree/states.ts';

type Test = (element: Element) => boolean;

const VALUE = String.raw`(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|([^"'\])]*))`;
const CONDITION = new RegExp(
  String.raw`\s*(?:\[\s*([a-z]+)\s*(?:(\*?=)\s*${VALUE}\s*[is]?\s*)?\]|:has-text\(\s*${VALUE}\s*\))`,
  'giy',
);
const STATES = new Set(['checked', 'disabled', 'expanded', 'pressed', 'selected', 'required', 'readonly']);
/** For common roles, the elements that can have the role implicitly. */
const TAGS = new Map(
  Object.entries({
    button: 'button, summary, input',
    link: 'a, area, link',
    checkbox: 'input',
    radio: 'input',
    textbox: 'input, textarea, [contenteditable]',
    combobox: 'input, select',
    select: 'select',
    heading: 'h1, h2, h3, h4, h5, h6',
  }),
);

/** Returns `undefined` if the selector is invalid. */
export function compileRole(source: string): { all(root: Document | Element): Element[] } | undefined {
  const [, named, conditions = ''] = /^([a-z-]+)([^]*)$/i.exec(source) ?? [];
  const found = [...conditions.matchAll(CONDITION)];
  const tests = found.map(testOf);
  if (!named || found.map(([text]) => text).join('') !== conditions || !tests.every((test) => test !== undefined))
    return undefined;
  const role = named.toLowerCase();
  const candidates = TAGS.has(role) ? `[role], ${TAGS.get(role)}` : '*';
  return {
    all: (root) =>
      queryDeep(candidates, root).filter(
        (each) => hasRole(each, role) && tests.every((test) => test(each)) && visibleElementFor(each),
      ),
  };
}

/** Accepts either the role that a read shows or the ARIA role. */
function hasRole(element: Element, role: string): boolean {
  const shown = roleOf(element);
  if (role === 'editor') return isEditor(element);
  if (role === 'clickable') return !shown && takesOwnClick(element);
  if (role === 'textbox' && shown === 'password') return true;
  return shown === role || getRole(element) === (role === 'image' ? 'img' : role);
}

function testOf([, key, operator, ...values]: RegExpExecArray): Test | undefined {
  const given = (values as (string | undefined)[]).find((value) => value !== undefined);
  const words = given?.replace(/\\(.)/g, '$1') ?? '';
  const value = folded(words);
  const name = key?.toLowerCase();
  if (name === undefined) return (element) => holdsText(element, value);
  if (name === 'name' && operator === '*=') return (element) => namesOf(element).some((each) => each.includes(value));
  if (name === 'name' && operator) return (element) => namesOf(element).includes(value);
  if (name === 'basename' && operator === '=')
    return (element) => foldedWithAccents(nameWithoutCount(element)) === foldedWithAccents(words);
  if (name === 'level') return (element) => (element.ariaLevel ?? element.localName.slice(1)) === value;
  if (!STATES.has(name) || !/^(true|false|)$/.test(value)) return undefined;
  return (element) => statesOf(element).includes(name) === (value !== 'false');
}
