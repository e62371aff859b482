/** Names an element as a person would, and checks which other elements each name fits. */
import { getRole } from 'dom-accessibility-api';
import { selectorString, type Anchor, type Lasting } from '../../../app/contract/page-recipes.ts';
import { isEditor } from '../dom/editors.ts';
import { isSecret } from '../tree/secrets.ts';
import { faceOf } from '../tree/seen.ts';
import { oneLine } from '../dom/words.ts';
import { allText, compileWhole } from './by-row.ts';
import { visibleText } from './by-text.ts';
import { isField, roleOf, takesOwnClick } from '../tree/roles.ts';
import { givenName, MAX_NAME_CHARS, nameOf } from '../tree/names.ts';
import { statesOf } from '../tree/states.ts';
import { select } from './selector.ts';
import { anchorsOf } from './anchors.ts';

const MAX_RIVALS = 5000;
/** Words that a person would write, with no counter or hash among them. */
const HAND_WRITTEN = /^(?!.*[^aeiouy\W_]{6})(?!.*[A-Z]{2})[a-zA-Z_][a-zA-Z_.[\]-]+$/;

export function shownBy(selector: string): Element[] {
  return select(selector)?.elements.filter(faceOf) ?? [];
}

export function lasting(element: Element, purpose: 'act' | 'look'): Lasting {
  const isControl = roleOf(element) !== undefined;
  const ways = purpose === 'look' && !isControl ? waysToLookAt(element) : waysToActOn(element);
  let [target, fitted] = [element.localName, [element]];
  for (const way of [...ways, element.localName]) {
    [target, fitted] = [way, shownBy(way || element.localName)];
    if (fitted.includes(element)) break;
  }
  const rivals = fitted.filter((each) => each !== element);
  return {
    target,
    rivals: [...rivals.slice(0, MAX_RIVALS).keys()],
    anchors:
      rivals.length > MAX_RIVALS ? [] : [...anchorsOf(element, rivals, target === ''), ...byChoice(element, rivals)],
    byMarkup: byMarkup(element),
    secret: isSecret(element),
    checked: tickOf(element),
  };
}

function tickOf(element: Element): boolean | undefined {
  const box = element instanceof HTMLLabelElement ? element.control : element;
  if (!box || !/checkbox$|^switch$/.test(roleOf(box) ?? '')) return undefined;
  return statesOf(box).includes('checked');
}

/** A dropdown with no name is known by what it shows before it is used. */
function byChoice(element: Element, rivals: Element[]): Anchor[] {
  const text =
    /^(combobox|select)$/.test(roleOf(element) ?? '') && !element.matches(':read-write') ? allText(element) : '';
  if (!text || text.length > MAX_NAME_CHARS || isSecret(element)) return [];
  const words = selectorString(text);
  const fits = compileWhole(words);
  const left = rivals.flatMap((rival, number) => (fits.all(rival).length > 0 ? number : []));
  return [{ step: `whole=${words}`, text, height: -1, isRow: false, rivals: left }];
}

function named(role: string, name: string): string[] {
  const isWhole = name !== '' && name.length < MAX_NAME_CHARS;
  return isWhole ? [`role=${role}[name=${selectorString(name)}]`] : [];
}

function* waysToActOn(element: Element): Generator<string> {
  // Its words are what the job replaces.
  if (isEditor(element)) return yield 'role=editor';
  const role = roleOf(element) ?? (takesOwnClick(element) ? 'clickable' : getRole(element));
  const text = isField(element) ? '' : oneLine(visibleText(element));
  // A card or a row is known by one of the things that it says; the others differ from item to item.
  if (text && !/^(button|combobox)$/.test(role ?? '') && !element.ariaLabel && hasSeveralTexts(element)) yield '';
  if (role && role !== 'generic') {
    yield* named(role, nameOf(element));
    yield* named(role, text);
  }
  if (text && text.length < MAX_NAME_CHARS) yield `row=${element.localName}[text=${selectorString(text)}][at="."]`;
  const markup = byMarkup(element);
  if (markup && isField(element)) yield markup;
  if (role && role !== 'generic') yield `role=${role}`;
}

/** What is read differs from item to item, so it is not known by its own words if anything else will do. */
function* waysToLookAt(element: Element): Generator<string> {
  const role = getRole(element);
  if (role) yield* named(role, oneLine(givenName(element)));
  if (!/^(div|span)$/.test(element.localName) && shownBy(element.localName).length === 1) yield element.localName;
  if (role === 'heading') yield* named(role, oneLine(visibleText(element)));
  if (element.hasAttribute('role')) yield `role=${role}`;
}

function hasSeveralTexts(element: Element): boolean {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const parents = new Set<Element | null>();
  while (parents.size < 2 && texts.nextNode()) {
    const { nodeValue, parentElement } = texts.currentNode;
    if (nodeValue?.trim() && parentElement?.checkVisibility() && !parentElement.matches('mark, b, em, i, strong'))
      parents.add(parentElement);
  }
  return parents.size > 1;
}

function byMarkup(element: Element): string | undefined {
  return ['name', 'data-testid', 'title', 'id']
    .values()
    .map((name) => ({ name, value: element.getAttribute(name) ?? '' }))
    .filter(({ name, value }) => (name === 'title' ? value !== '' : value.length < 60 && HAND_WRITTEN.test(value)))
    .map(({ name, value }) => `${element.localName}[${name}=${selectorString(value)}]`)
    .find((selector) => {
      const [only, ...others] = shownBy(selector);
      return only === element && others.length === 0;
    });
}
