/** `row=tr[text="Ann"][column="Name"]` and `whole="Ann"`, which match whole values only: Ann is not Anna. */
import { queryDeep, shadowOf } from '../dom/elements.ts';
import { columnOf, lettersOf } from '../structure/tables.ts';
import { isSecret } from '../tree/secrets.ts';
import { folded } from '../dom/words.ts';
import { namesOf, visibleText } from './by-text.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { textOf } from '../tree/text.ts';

interface Compiled {
  all(root: Document | Element): Element[];
}

export interface RowTerms {
  /** The tags from the row down to the element with the words. Without it, any element in the row will do. */
  at?: string[];
  column?: string;
  text?: string;
  part?: string;
}

const STRING = String.raw`"((?:\\.|[^"\\])*)"`;
const TERM = new RegExp(String.raw`\s*\[\s*(text|part|at|column)\s*=\s*${STRING}\s*\]`, 'gy');
const SEPARATOR = String.raw`(?:[—–|·•()\n]|[:,;](?=\s|$)|\s-\s)`;

function unescaped(text = ''): string {
  return text.replace(/\\(.)/g, '$1');
}

/** `undefined` unless it is valid. */
export function compileRow(source: string): Compiled | undefined {
  const [, tag, rest = ''] = /^([a-z][a-z\d-]*)([^]*)$/.exec(source) ?? [];
  const found = [...rest.matchAll(TERM)];
  const { at, ...words } = Object.fromEntries(found.map(([, key = '', value]) => [key, unescaped(value)]));
  if (!tag || found.map(([text]) => text).join('') !== rest || !(words.text ?? words.part)) return undefined;
  const fits = rowTest({ ...words, at: at?.split(/[\s.>]+/).filter(Boolean) });
  return {
    all: (root) =>
      [...(root instanceof Element && root.localName === tag ? [root] : []), ...queryDeep(tag, root)].filter(fits),
  };
}

/** Keeps what the selector has found so far only if it, or an element in it, says just these words. */
export function compileWhole(source: string): Compiled {
  const words = unescaped(new RegExp(`^${STRING}$`).exec(source)?.[1] ?? source);
  const tests = [rowTest({ text: words }), rowTest({ part: words })];
  const fits = (element: Element): boolean =>
    [...namesOf(element), folded(allText(element))].includes(folded(words)) || tests.some((test) => test(element));
  return { all: (root) => (root instanceof Element && fits(root) ? [root] : []) };
}

export function rowTest({ at, column, text, part }: RowTerms): (row: Element) => boolean {
  const words = folded(text ?? part ?? '');
  const asPart = new RegExp(`(?:^|${SEPARATOR})\\s*${RegExp.escape(words)}\\s*(?:$|${SEPARATOR})`);
  const asWord = new RegExp(`(?<![\\p{L}\\p{N}])${RegExp.escape(words)}(?![\\p{L}\\p{N}])`, 'u');
  const says = (element: Element): boolean =>
    text === undefined
      ? ownTexts(element).some((own) => asPart.test(folded(own))) && !runsOn(element, asWord)
      : folded(shownText(element)) === words;
  return (row) => {
    const cells = column === undefined ? [row] : [...row.children].filter((cell) => isUnder(cell, column));
    const below = at
      ? at.reduce((level, tag) => level.flatMap(childrenOf).filter((each) => each.localName === tag), cells)
      : cells.flatMap((cell) => [cell, ...(column === undefined ? queryDeep('*', cell).filter(isOutermost) : [])]);
    return below.some(says);
  };
}

/** A search may mark "Ann" in "Anna", which makes an element of it but no value. */
function isOutermost(element: Element): boolean {
  return !element.matches('mark') && !/[\p{L}\p{N}]/u.test(element.nextSibling?.nodeValue?.[0] ?? '');
}

function runsOn(element: Element, asWord: RegExp): boolean {
  return element.querySelector('mark, b, em, strong') !== null && !asWord.test(folded(visibleText(element)));
}

export function childrenOf(element: Element): Element[] {
  return [...(shadowOf(element)?.children ?? []), ...element.children];
}

/** In a table, a field's value is its cell's text. */
export function shownText(element: Element): string {
  const isCell = element instanceof HTMLInputElement && element.type === 'text' && element.closest('td, th');
  return isCell && !isSecret(element) ? element.value : visibleText(element);
}

/** Also of a field. */
export function allText(element: Element): string {
  const part = nodeOf(element);
  return part ? textOf(part) : '';
}

/** The runs of text that stand directly in an element. */
function ownTexts(element: Element): string[] {
  return Array.from(element.childNodes, (node) =>
    node instanceof Text ? node.data : node instanceof Element ? '\0' : '',
  )
    .join('')
    .split('\0');
}

export function partsOf(element: Element): string[] {
  return ownTexts(element).flatMap((own) => own.replace(/\s+/g, ' ').split(new RegExp(SEPARATOR)));
}

function isUnder(cell: Element, column: string): boolean {
  return folded(columnOf(cell) ?? '') === folded(lettersOf(column));
}
