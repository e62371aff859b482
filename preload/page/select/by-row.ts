/**
 * Matches `row=tr[text="Ann"][column="Name"]` and `whole="Ann"`. Only whole values match: Ann is not Anna, and Müller
 * is not Muller.
 */
import { queryDeep, shadowOf } from '../dom/elements.ts';
import { columnName, columnOf } from '../structure/tables.ts';
import { isSecret } from '../tree/secrets.ts';
import { oneLine, foldedWithAccents } from '../dom/words.ts';
import { visibleText } from './by-text.ts';
import { nameOf } from '../tree/names.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { textOf } from '../tree/text.ts';

interface Compiled {
  all(root: Document | Element): Element[];
}

export interface RowTerms {
  /** The tag path from the row to the element with the text. If absent, any element in the row can match. */
  at?: string[];
  column?: string;
  /** The cell's 1-based position, for tables without column names. */
  cell?: string;
  text?: string;
  part?: string;
}

const STRING = String.raw`"((?:\\.|[^"\\])*)"`;
const TERM = new RegExp(String.raw`\s*\[\s*(text|part|at|column|cell)\s*=\s*${STRING}\s*\]`, 'gy');
const SEPARATOR = String.raw`(?:[—–|·•()\n]|[:,;](?=\s|$)|\s-\s)`;

function unescaped(text = ''): string {
  return text.replace(/\\(.)/g, '$1');
}

/** Returns `undefined` if the selector is invalid. */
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

/** A filter step: keeps an earlier step's match only if it, or an element inside it, has exactly this text. */
export function compileWhole(source: string): Compiled {
  const words = unescaped(new RegExp(`^${STRING}$`).exec(source)?.[1] ?? source);
  const inElement = rowTest({ text: words });
  const names = (element: Element): string[] => [
    nameOf(element),
    nodeOf(element)?.control?.name ?? '',
    allText(element),
  ];
  const fits = (element: Element): boolean =>
    names(element).some(
      (name) => foldedWithAccents(name).replace(/ ?[:*]$/, '') === foldedWithAccents(words).replace(/ ?[:*]$/, ''),
    ) || inElement(element);
  return { all: (root) => (root instanceof Element && fits(root) ? [root] : []) };
}

export function rowTest({ at, column, cell: place, text, part }: RowTerms): (row: Element) => boolean {
  const words = foldedWithAccents(text ?? part ?? '');
  const asPart = new RegExp(`(?:^|${SEPARATOR})\\s*${RegExp.escape(words)}\\s*(?:$|${SEPARATOR})`);
  const asWord = new RegExp(`(?<![\\p{L}\\p{N}])${RegExp.escape(words)}(?![\\p{L}\\p{N}])`, 'u');
  const hasText = (element: Element): boolean =>
    text === undefined
      ? ownTexts(element).some((own) => asPart.test(foldedWithAccents(own))) && !isPartOfLongerWord(element, asWord)
      : foldedWithAccents(shownText(element)) === words;
  return (row) => {
    const isWholeRow = column === undefined && place === undefined;
    const cells = isWholeRow
      ? [row]
      : column
        ? cellsUnder(row, column)
        : [...row.children].slice(Number(place) - 1, Number(place));
    const below = at
      ? at.reduce((level, tag) => level.flatMap(childrenOf).filter((each) => each.localName === tag), cells)
      : cells.flatMap((cell) => [cell, ...(isWholeRow ? queryDeep('*', cell).filter(isWholeWord) : [])]);
    return below.some(hasText);
  };
}

/** Excludes fragments of a word, such as "Ann" highlighted in "Anna" by a search. */
function isWholeWord(element: Element): boolean {
  return !element.matches('mark') && !/[\p{L}\p{N}]/u.test(element.nextSibling?.nodeValue?.[0] ?? '');
}

function isPartOfLongerWord(element: Element, asWord: RegExp): boolean {
  return element.querySelector('mark, b, em, strong') !== null && !asWord.test(foldedWithAccents(visibleText(element)));
}

export function childrenOf(element: Element): Element[] {
  return [...(shadowOf(element)?.children ?? []), ...element.children];
}

/** Visible text, where the value of a text field in a table cell counts too. */
export function shownText(element: Element): string {
  const isCell = element instanceof HTMLInputElement && element.type === 'text' && element.closest('td, th');
  return isCell && !isSecret(element) ? element.value : visibleText(element);
}

/** Visible text, including any field's value. */
export function allText(element: Element): string {
  const part = nodeOf(element);
  return part ? textOf(part) : '';
}

/** The runs of text that are direct children of the element. */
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

/** The row's cells in a named column. A header may gain or lose a sort-order number, but Q1 never matches Q2. */
function cellsUnder(row: Element, column: string): Element[] {
  const wanted = foldedWithAccents(columnName(column));
  const named = [...row.children].map((cell) => ({ cell, name: foldedWithAccents(columnOf(cell) ?? '') }));
  const letters = (name: string): string => oneLine(name.replace(/\d/g, ''));
  const same = named.filter(({ name }) => name === wanted);
  const alike = named.filter(({ name }) => name && (letters(name) === wanted || name === letters(wanted)));
  return (same.length === 0 && alike.length === 1 ? alike : same).map(({ cell }) => cell);
}
