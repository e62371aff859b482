/** Turns matched elements and tables into rows of data. Only rows that are currently rendered are covered. */
import type { Row } from '#app/contract/page-reading.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { holdsText } from '../select/by-text.ts';
import { compileCss } from '../select/css.ts';
import { select } from '../select/selector.ts';
import { headerTableOf, isFrozenCopy } from '../structure/split-tables.ts';
import { controlsIn } from '../tree/controls.ts';
import { nameOf } from '../tree/names.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { eachNode, outermost, type PageNode } from '../tree/node.ts';
import { isSecret } from '../tree/secrets.ts';
import { visibleElementFor } from '../tree/seen.ts';
import { isStruck, markedTextOf, textOf } from '../tree/text.ts';
import { isNativeField } from '../tree/roles.ts';
import { secretAttributeTest } from '../tree/secret-attributes.ts';
import { isToggle, valueOf } from '../tree/states.ts';
import { Columns, isHeader, isTable, rowsOf, type TableRow } from '../structure/tables.ts';

const MAX_CELL_CHARS = 20_000;
const MAX_ATTRIBUTE_CHARS = 2000;
const HIDDEN = '[hidden: a secret field]';
/** A placeholder in a header row, for a column that the previous column's header cell spans. */
const SAME_HEADER = '\0';
const CHECKED_STATE = /^((un)?checked|mixed)$/;

export type Field = [name: string, read: (row: Element) => string | undefined];

export interface DrawnRow {
  element: Element;
  /** A table's cells are keyed by column number until `withHeaders` names them. */
  cells(): Row;
  isHeader?: boolean;
}

function truncate(text: string, maxChars = MAX_CELL_CHARS): string {
  return text.length > maxChars ? `${shorten(text, maxChars)} (cut from ${text.length} characters)` : text;
}

/**
 * Compiles `selector` or `selector@attribute` into a reader, which returns `undefined` for a row with no match. Returns
 * `undefined` if the path is invalid.
 */
export function compileField(path: string): Field[1] | undefined {
  const [, given = '', attribute] = /^([^]*?)(?:@([\w:-]+))?$/.exec(path.trim()) ?? [];
  const source = given.trim().replace(/^\.?$/, ':scope');
  const css = compileCss(source, holdsText);
  const isSelector = /^(text|role)\s*=|>>/i.test(source);
  if (isSelector ? !select(source, document.createElement('p')) : !css) return undefined;
  const isSecretAttribute = secretAttributeTest();
  return (row) => {
    const all = (isSelector ? select(source, row)?.elements : css?.all(row)) ?? [];
    if (all.length === 0 && css?.fits(row)) all.push(row);
    const [element] = all;
    if (!element || !attribute)
      return all
        .values()
        .map(wordsOf)
        .find((words) => words !== undefined);
    const name = attribute.toLowerCase();
    if (name === 'value' && element.matches('input:not([type=checkbox], [type=radio]), textarea'))
      return isFilledSecret(element) ? HIDDEN : truncate(valueOf(element as HTMLInputElement));
    const value = isSecretAttribute?.(element, attribute) ? '' : (element.getAttribute(attribute) ?? '');
    const isAddress = value !== '' && (name === 'href' || name === 'src');
    return truncate(isAddress ? (URL.parse(value, element.baseURI)?.href ?? value) : value, MAX_ATTRIBUTE_CHARS);
  };
}

function isFilledSecret(element: Element): boolean {
  return isSecret(element) && (element as HTMLInputElement).value !== '';
}

/** Options and <head> elements are never rendered, but can be extracted when a selector asks for them. */
export function isData(element: Element): boolean {
  return element.localName === 'option' || element.closest('head') !== null;
}

/** The element's text, or `undefined` if it is invisible. */
function wordsOf(element: Element): string | undefined {
  if (isData(element)) return truncate(oneLine(element.textContent));
  if (isNativeField(element) && isToggle(element) && visibleElementFor(element)) return valueOf(element);
  const node = nodeOf(element);
  const text = node && cellText(node);
  return text || node?.shown ? text : undefined;
}

/** A cell's text. A cell without any is described by its checkbox, control or icon. */
function cellText(cell: PageNode): string {
  const words = markedTextOf(cell);
  const meanings: string[] = [];
  eachNode(cell, ({ control, element, marks }) => {
    if (marks && (!words || marks.startsWith('spans'))) meanings.push(CHECKED_STATE.test(marks) ? marks : `[${marks}]`);
    if (!control) return true;
    const state = control.states.find((each) => CHECKED_STATE.test(each) || /^(=".*"|looks:(on|off))$/.test(each));
    const name = control.isHint || isNativeField(element) ? '' : control.name;
    if (isFilledSecret(element)) meanings.push(HIDDEN);
    else if (!words) meanings.push(state?.replace(/^="(.*)"$/, '$1') ?? name);
    return !!words;
  });
  const isUnmarked = words !== '' && isStruck(cell) && !cell.visibility.style.struck;
  return [truncate(isUnmarked ? `~~${words}~~` : words), ...meanings].filter(Boolean).join(' ');
}

/** A suffix that says which of a cell's labelled checkboxes or radio buttons are checked. */
function checkedSuffix(cell: PageNode): string {
  if (!cell.hasControl) return '';
  const words = textOf(cell);
  const boxes = controlsIn(cell).flatMap(({ control }) =>
    control?.name && words.includes(control.name) && control.states.some((state) => CHECKED_STATE.test(state))
      ? control
      : [],
  );
  if (boxes.length <= 1) return boxes[0] ? ` (${boxes[0].states.find((state) => CHECKED_STATE.test(state))})` : '';
  const chosen = boxes.filter(({ states }) => states.includes('checked')).map(({ name }) => name);
  return chosen.length > 0 ? ` (checked: ${truncate(chosen.join(', '))})` : ' (unchecked)';
}

/** The table that the node is or merely wraps. A wrapper may also contain a separate header table or frozen copies. */
export function tableIn(node: PageNode): PageNode | undefined {
  if (isTable(node)) return node;
  const all = outermost(node, isTable);
  const [table, other] = mainTables(all.map(({ element }) => element)).flatMap((each) => nodeOf(each) ?? []);
  const isWrapped = table && !other && (table.role !== undefined || all.length > 1);
  return isWrapped && all.map(textOf).join(' ').length > 0.8 * textOf(node).length ? table : undefined;
}

/** Drops tables that are only the header or a frozen copy of another in the list. */
export function mainTables(elements: Element[]): Element[] {
  const tables = elements.filter((each) => each.localName === 'table');
  if (tables.length < 2) return elements;
  const parts = new Set([...tables.filter(isFrozenCopy), ...tables.map(headerTableOf)]);
  return elements.filter((each) => !parts.has(each));
}

/** Calls `onMiss` for each field that matches nothing in a row. */
export function drawnRows(source: Element, fields: Field[] | undefined, onMiss?: (name: string) => void): DrawnRow[] {
  const cellOf = ([name, read]: Field): [string, string] => [name, read(source) ?? (onMiss?.(name), '')];
  if (fields) return [{ element: source, cells: () => Object.fromEntries(fields.map(cellOf)) }];
  const node = source.firstElementChild || source.shadowRoot ? nodeOf(source) : undefined;
  const table = node && tableIn(node);
  if (table) return tableRows(table);
  const href = source instanceof HTMLAnchorElement && { href: truncate(source.href, MAX_ATTRIBUTE_CHARS) };
  const name = isNativeField(source) && { name: nameOf(source) };
  return [{ element: source, cells: () => ({ text: wordsOf(source) ?? '', ...href, ...name }) }];
}

function tableRows(table: PageNode): DrawnRow[] {
  const own = rowsOf(table).filter(({ cells }) => cells.length > 0);
  const wordsIn = ({ cells }: TableRow): string => cells.map(textOf).join('\n').trim();
  const headerTable = own[0] && isHeader(own[0]) && wordsIn(own[0]) ? undefined : headerTableOf(table.element);
  const above = headerTable && nodeOf(headerTable);
  const headers = above ? rowsOf(above) : own.slice(0, own.findIndex((row) => !isHeader(row)) >>> 0);
  const plain = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, '');
  // A long table may repeat its header at its foot, or every so many rows.
  const repeats = (row: TableRow): boolean =>
    (isHeader(row) || row.pieces[0]?.element.parentElement?.localName === 'tfoot') &&
    (wordsIn(row) === '' || headers.some((header) => plain(wordsIn(header)) === plain(wordsIn(row))));
  const columns = new Columns();
  return [...headers, ...own.filter((row) => !headers.includes(row) && !repeats(row))].map((row, at) => {
    const first = row.pieces[0] as PageNode;
    const placed = columns.place(first, row.cells, true);
    const isHead = at < headers.length;
    const textIn = (cell: PageNode, column: number): string =>
      isHead && cell === placed[column - 1]
        ? SAME_HEADER
        : isHead
          ? markedTextOf(cell) || cellText(cell)
          : cellText(cell) + checkedSuffix(cell);
    const cells = (): Row =>
      Object.fromEntries(placed.flatMap((cell, column) => (cell ? [[column, textIn(cell, column)]] : [])));
    return { element: first.element, cells, isHeader: isHead };
  });
}

/** Keys rows by header text. Merges columns under one header, and drops empty columns that have no header. */
export function withHeaders(headers: Row[], rows: Row[]): Row[] {
  const columns = [...new Set([...headers, ...rows].flatMap((row) => Object.keys(row)))]
    .map(Number)
    .sort((a, b) => a - b);
  const headingOf = (header: Row, column: number): string =>
    header[column] === SAME_HEADER ? headingOf(header, column - 1) : (header[column] ?? '');
  const continues = (column: number): boolean => headers.at(-1)?.[column] === SAME_HEADER;
  const isTitle = columns.slice(1).every(continues);
  const keys = new Map<string, number[]>();
  let last: number[] = [];
  for (const column of columns) {
    const words = [...new Set(headers.map((header) => headingOf(header, column)))].join(' ').trim();
    if (continues(column) && !isTitle) last.push(column);
    else
      keys.set(!words ? `column ${column + 1}` : keys.has(words) ? `${words} ${column + 1}` : words, (last = [column]));
  }
  const valueIn = (row: Row, group: number[]): string =>
    [...new Set(group.flatMap((column) => row[column] || []))].join(' ');
  const isEmptyColumn = ([key, group]: [string, number[]]): boolean =>
    headers.length > 0 && key === `column ${(group[0] ?? 0) + 1}` && rows.every((row) => !valueIn(row, group));
  const named = [...keys].filter((each) => !isEmptyColumn(each));
  return rows.map((row) => Object.fromEntries(named.map(([key, group]) => [key, valueIn(row, group)])));
}
