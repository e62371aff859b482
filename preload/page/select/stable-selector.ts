/** Names an element as a person would, and checks which other elements each name fits. */
import { getRole } from 'dom-accessibility-api';
import { SAME_LINK, selectorString, type Anchor, type Lasting, type Naming } from '#app/contract/page-recipes.ts';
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
/** Words that a person would write, with no counter or hash among them. */
const HAND_WRITTEN = /^(?!.*[^aeiouy\W_]{6})(?!.*[A-Z]{2})[a-zA-Z_][a-zA-Z_.[\]-]+$/;

export function shownBy(selector: string): Element[] {
  return select(selector)?.elements.filter(visibleElementFor) ?? [];
}

export function lasting(element: Element, purpose: 'act' | 'look', echoes: Element[]): Lasting {
  const isControl = roleOf(element) !== undefined;
  const ways = purpose === 'look' && !isControl ? waysToLookAt(element) : waysToActOn(element);
  let [target, fitted] = [element.localName, [element]];
  for (const way of [...ways, element.localName]) {
    [target, fitted] = [way, shownBy(way || element.localName)];
    if (fitted.includes(element)) break;
  }
  return {
    ...namingBy(target, element, echoes, fitted),
    byMarkup: byMarkup(element),
    loose: purpose === 'act' || isControl ? looseNaming(element, target, fitted, echoes) : undefined,
    secret: isSecret(element),
    checked: tickOf(element),
  };
}

export function namingBy(
  target: string,
  element: Element,
  echoes: Element[],
  fitted = shownBy(target || element.localName),
): Naming {
  const rivals = fitted.filter((each) => each !== element);
  return {
    target,
    rivals: [...rivals.slice(0, MAX_RIVALS).keys()],
    anchors:
      rivals.length > MAX_RIVALS
        ? []
        : [
            ...anchorsOf(element, rivals, target === '', echoes),
            ...byChoice(element, rivals),
            ...byDestination(element, rivals),
          ],
  };
}

function looseNaming(element: Element, target: string, fitted: Element[], echoes: Element[]): Lasting['loose'] {
  const role = /^role=([\w-]+)\[name=/.exec(target)?.[1];
  if (!role) return undefined;
  const around = [...ancestorsOf(element)];
  const height = around.findIndex((each) => each.matches(ROW));
  const [row, name, base] = [around[height], nameOf(element), nameWithoutCount(element)];
  if (base && base !== name) {
    const counted = `role=${role}[basename=${selectorString(base)}]`;
    const alike = shownBy(counted);
    // Beside "Invoice (14)", the number in "Invoice (13)" is what tells them apart.
    const differs = (each: Element): boolean => nameOf(each) !== name && (row !== undefined || nameOf(each) !== base);
    const within = alike.some(differs) ? height : undefined;
    return alike.includes(element) ? { ...namingBy(counted, element, echoes, alike), within } : undefined;
  }
  if (row && isNamedByData(element, row, fitted.length > 1)) {
    const field = element.getAttribute('name') ?? '';
    const byField = HAND_WRITTEN.test(field) ? [`${element.localName}[name=${selectorString(field)}]`] : [];
    const way = [`role=${role}`, ...byField].find(
      (each) => select(each, row)?.elements.filter(visibleElementFor).length === 1,
    );
    if (way) return { ...namingBy(way, element, echoes), within: height };
  }
  return textsIn(element).length > 1 ? { ...namingBy('', element, echoes), within: 0 } : undefined;
}

/** A button's words say what it does, so they stay even where they quote the row. */
function isNamedByData(element: Element, row: Element, isShared: boolean): boolean {
  const name = nameOf(element);
  if (!isField(element) && !/^(checkbox|radio|switch)$/.test(roleOf(element) ?? ''))
    return !isShared && /^#?\d+$/.test(name);
  const cells = [...row.children].filter((cell) => !cell.contains(element)).map((cell) => oneLine(visibleText(cell)));
  if (!accessibleName(element)) return isShared ? cells.includes(name) : allText(row).includes(name);
  const data = [...cells, element.matches('[type=checkbox], [type=radio]') ? element.getAttribute('value') : ''];
  return !isShared && data.some((text) => text && new RegExp(`(?<!\\w)${RegExp.escape(text)}(?!\\w)`).test(name));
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

function byDestination(element: Element, rivals: Element[]): Anchor[] {
  const left = rivals.flatMap((rival, number) => (isSameLink(element, rival) ? [] : number));
  return left.length < rivals.length ? [{ step: SAME_LINK, text: '', height: -1, isRow: false, rivals: left }] : [];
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
  if (role) yield* named(role, oneLine(explicitName(element)));
  if (!/^(div|span)$/.test(element.localName) && shownBy(element.localName).length === 1) yield element.localName;
  if (role === 'heading') yield* named(role, oneLine(visibleText(element)));
  if (element.hasAttribute('role')) yield `role=${role}`;
}

/** A number after its words, as in "Invoice 13" or "Inbox (3)", is a part of one name. */
function hasSeveralTexts(element: Element): boolean {
  const [, second, third] = textsIn(element);
  if (!second || third) return second !== undefined;
  const isNumber = /^[([#]?\d+[)\]]?$/.test(oneLine(second.textContent));
  const isInLine = getComputedStyle(second).display.startsWith('inline');
  return !(isNumber && isInLine) && nameWithoutCount(element) === nameOf(element);
}

/** The first few elements in it that have words of their own. */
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
      const [only, ...others] = shownBy(selector);
      return only === element && others.length === 0;
    });
}
