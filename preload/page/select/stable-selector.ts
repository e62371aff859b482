/**
 * Generates selectors that will still work in a later run, and finds the other elements ("rivals") that each matches.
 */
import { getRole } from 'dom-accessibility-api';
import {
  SAME_LINK,
  selectorString,
  type Anchor,
  type StableSelector,
  type SelectorParts,
} from '#app/contract/page-recipes.ts';
import { isEditor } from '../dom/editors.ts';
import { isSecret } from '../tree/secrets.ts';
import { visibleElementFor } from '../tree/seen.ts';
import { oneLine } from '../dom/words.ts';
import { allText, compileWhole } from './by-row.ts';
import { visibleText } from './by-text.ts';
import { isField, roleOf, takesOwnClick } from '../tree/roles.ts';
import { accessibleName, explicitName, MAX_NAME_CHARS, nameOf } from '../tree/names.ts';
import { statesOf } from '../tree/states.ts';
import { isSameLink } from './same-link.ts';
import { select } from './selector.ts';
import { ancestorsOf, anchorsOf } from './anchors.ts';
import { nameWithoutCount } from './counts.ts';
import { ROW } from '../structure/rows.ts';

const MAX_RIVALS = 5000;
/** An identifier that looks hand-written, with no counter or hash in it. */
const HAND_WRITTEN = /^(?!.*[^aeiouy\W_]{6})(?!.*[A-Z]{2})[a-zA-Z_][a-zA-Z_.[\]-]+$/;

export function visibleMatches(selector: string): Element[] {
  return select(selector)?.elements.filter(visibleElementFor) ?? [];
}

export function stableSelector(element: Element, purpose: 'act' | 'look', echoes: Element[]): StableSelector {
  const isControl = roleOf(element) !== undefined;
  const candidates = purpose === 'look' && !isControl ? readingSelectors(element) : actionSelectors(element);
  let [target, matches] = [element.localName, [element]];
  for (const candidate of [...candidates, element.localName]) {
    [target, matches] = [candidate, visibleMatches(candidate || element.localName)];
    if (matches.includes(element)) break;
  }
  return {
    ...namingBy(target, element, echoes, matches),
    byMarkup: byMarkup(element),
    loose: purpose === 'act' || isControl ? looseNaming(element, target, matches, echoes) : undefined,
    secret: isSecret(element),
    checked: isCheckedBox(element),
  };
}

export function namingBy(
  target: string,
  element: Element,
  echoes: Element[],
  matches = visibleMatches(target || element.localName),
): SelectorParts {
  const rivals = matches.filter((each) => each !== element);
  const anchors =
    rivals.length > MAX_RIVALS
      ? []
      : [
          ...anchorsOf(element, rivals, target === '', echoes),
          ...byChoice(element, rivals),
          ...byDestination(element, rivals),
        ];
  return { target, rivals: [...rivals.slice(0, MAX_RIVALS).keys()], anchors };
}

function looseNaming(element: Element, target: string, matches: Element[], echoes: Element[]): StableSelector['loose'] {
  const role = /^role=([\w-]+)\[name=/.exec(target)?.[1];
  if (!role) return undefined;
  const around = [...ancestorsOf(element)];
  const height = around.findIndex((each) => each.matches(ROW));
  const [row, name, base] = [around[height], nameOf(element), nameWithoutCount(element)];
  if (base && base !== name) {
    const counted = `role=${role}[basename=${selectorString(base)}]`;
    const alike = visibleMatches(counted);
    // Next to "Invoice (14)", the number in "Invoice (13)" identifies the record.
    const differs = (each: Element): boolean => nameOf(each) !== name && (row !== undefined || nameOf(each) !== base);
    const within = alike.some(differs) ? height : undefined;
    return alike.includes(element) ? { ...namingBy(counted, element, echoes, alike), within } : undefined;
  }
  if (row && isNamedByData(element, row, matches.length > 1)) {
    const field = element.getAttribute('name') ?? '';
    const byField = HAND_WRITTEN.test(field) ? [`${element.localName}[name=${selectorString(field)}]`] : [];
    const candidate = [`role=${role}`, ...byField].find(
      (each) => select(each, row)?.elements.filter(visibleElementFor).length === 1,
    );
    if (candidate) return { ...namingBy(candidate, element, echoes), within: height };
  }
  return textsIn(element).length > 1 ? { ...namingBy('', element, echoes), within: 0 } : undefined;
}

/**
 * Whether the name comes from the row's data. A button's text is kept even if it quotes the row, since it names the
 * action.
 */
function isNamedByData(element: Element, row: Element, isShared: boolean): boolean {
  const name = nameOf(element);
  if (!isField(element) && !/^(checkbox|radio|switch)$/.test(roleOf(element) ?? ''))
    return !isShared && /^#?\d+$/.test(name);
  const cells = [...row.children].filter((cell) => !cell.contains(element)).map((cell) => oneLine(visibleText(cell)));
  if (!accessibleName(element)) return isShared ? cells.includes(name) : allText(row).includes(name);
  const data = [...cells, element.matches('[type=checkbox], [type=radio]') ? element.getAttribute('value') : ''];
  return !isShared && data.some((text) => text && new RegExp(`(?<!\\w)${RegExp.escape(text)}(?!\\w)`).test(name));
}

function isCheckedBox(element: Element): boolean | undefined {
  const box = element instanceof HTMLLabelElement ? element.control : element;
  if (!box || !/checkbox$|^switch$/.test(roleOf(box) ?? '')) return undefined;
  return statesOf(box).includes('checked');
}

/** An unnamed dropdown is identified by the value that it shows before use. */
function byChoice(element: Element, rivals: Element[]): Anchor[] {
  const text =
    /^(combobox|select)$/.test(roleOf(element) ?? '') && !element.matches(':read-write') ? allText(element) : '';
  if (!text || text.length > MAX_NAME_CHARS || isSecret(element)) return [];
  const words = selectorString(text);
  const fits = compileWhole(words);
  const left = rivals.flatMap((rival, number) => (fits.all(rival).length > 0 ? number : []));
  return [{ step: `whole=${words}`, text, height: -1, isRow: false, rivals: left }];
}

function byDestination(element: Element, rivals: Element[]): Anchor[] {
  const left = rivals.flatMap((rival, number) => (isSameLink(element, rival) ? [] : number));
  return left.length < rivals.length ? [{ step: SAME_LINK, text: '', height: -1, isRow: false, rivals: left }] : [];
}

function named(role: string, name: string): string[] {
  const isWhole = name !== '' && name.length < MAX_NAME_CHARS;
  return isWhole ? [`role=${role}[name=${selectorString(name)}]`] : [];
}

function* actionSelectors(element: Element): Generator<string> {
  // An editor's text is what the recipe replaces, so it cannot identify the editor.
  if (isEditor(element)) return yield 'role=editor';
  const role = roleOf(element) ?? (takesOwnClick(element) ? 'clickable' : getRole(element));
  const text = isField(element) ? '' : oneLine(visibleText(element));
  // An empty target identifies a card or row by one of its texts, since the others vary between items.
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

/** Selectors for an element that is read. Its text varies between items, so that is used only as a last resort. */
function* readingSelectors(element: Element): Generator<string> {
  const role = getRole(element);
  if (role) yield* named(role, oneLine(explicitName(element)));
  if (!/^(div|span)$/.test(element.localName) && visibleMatches(element.localName).length === 1)
    yield element.localName;
  if (role === 'heading') yield* named(role, oneLine(visibleText(element)));
  if (element.hasAttribute('role')) yield `role=${role}`;
}

/** A trailing number, as in "Invoice 13" or "Inbox (3)", does not count as a separate text. */
function hasSeveralTexts(element: Element): boolean {
  const [, second, third] = textsIn(element);
  if (!second || third) return second !== undefined;
  const isNumber = /^[([#]?\d+[)\]]?$/.test(oneLine(second.textContent));
  const isInLine = getComputedStyle(second).display.startsWith('inline');
  return !(isNumber && isInLine) && nameWithoutCount(element) === nameOf(element);
}

/** The first three elements inside it that directly contain text. */
function textsIn(element: Element): Element[] {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const parents = new Set<Element>();
  while (parents.size < 3 && texts.nextNode()) {
    const { nodeValue, parentElement } = texts.currentNode;
    if (nodeValue?.trim() && parentElement?.checkVisibility() && !parentElement.matches('mark, b, em, i, strong'))
      parents.add(parentElement);
  }
  return [...parents];
}

function byMarkup(element: Element): string | undefined {
  return ['name', 'data-testid', 'title', 'id']
    .values()
    .map((name) => ({ name, value: element.getAttribute(name) ?? '' }))
    .filter(({ name, value }) => (name === 'title' ? value !== '' : value.length < 60 && HAND_WRITTEN.test(value)))
    .map(({ name, value }) => `${element.localName}[${name}=${selectorString(value)}]`)
    .find((selector) => {
      const [only, ...others] = visibleMatches(selector);
      return only === element && others.length === 0;
    });
}
