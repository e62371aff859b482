/** The rows that a selector's elements give, as far as the page draws them. */
import type { Row } from '../../../app/contract/page-reading.ts';
import { shorten } from '../dom/words.ts';
import { holdsText } from '../select/by-text.ts';
import { compileCss } from '../select/css.ts';
import { controlsIn } from '../tree/controls.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { outermost, type PageNode } from '../tree/node.ts';
import { markedTextOf, textOf } from '../tree/text.ts';
import { isNativeField } from '../tree/roles.ts';
import { secretAttributeTest } from '../tree/secret-attributes.ts';
import { valueOf } from '../tree/states.ts';
import { Columns, isHeader, isTable, rowsOf } from '../structure/tables.ts';

const MAX_CELL_CHARS = 2000;
const TICK = /^((un)?checked|mixed)$/;

export type Field = [name: string, read: (row: Element) => string];

export interface DrawnRow {
  element: Element;
  /** A table's cells go by the numbers of their columns, until `withHeaders` names them. */
  cells(): Row;
  isHeader?: boolean;
}

/** `undefined` unless the path is valid. */
export function compileField(path: string): Field[1] | undefined {
  const [, source = '', attribute] = /^([^]*?)(?:@([\w:-]+))?$/.exec(path.trim()) ?? [];
  const css = compileCss(source.trim().replace(/^\.?$/, ':scope'), holdsText);
  if (!css) return undefined;
  const isSecretAttribute = secretAttributeTest();
  return (row) => {
    const all = css.all(row);
    if (all.length === 0 && css.fits(row)) all.push(row);
    const [element] = all;
    if (!element) return '';
    if (!attribute)
      return (
        all
          .values()
          .map(wordsOf)
          .find((words) => words !== undefined) ?? ''
      );
    const name = attribute.toLowerCase();
    if (name === 'value' && element.matches('input:not([type=checkbox], [type=radio]), textarea'))
      return shorten(valueOf(element as HTMLInputElement), MAX_CELL_CHARS);
    const value = isSecretAttribute?.(element, attribute) ? '' : (element.getAttribute(attribute) ?? '');
    const isAddress = value !== '' && (name === 'href' || name === 'src');
    return shorten(isAddress ? (URL.parse(value, element.baseURI)?.href ?? value) : value, MAX_CELL_CHARS);
  };
}

/** These are never drawn, and are asked for by name. */
export function isData(element: Element): boolean {
  return element.localName === 'option' || element.closest('head') !== null;
}

/** `undefined` if it cannot be seen. */
function wordsOf(element: Element): string | undefined {
  if (isData(element)) return shorten(element.textContent.replace(/\s+/g, ' ').trim(), MAX_CELL_CHARS);
  const node = nodeOf(element);
  const text = node && cellText(node);
  return text || node?.shown ? text : undefined;
}

/** A cell with no words means what its checkbox or its icon says. */
function cellText(node: PageNode): string {
  const words = markedTextOf(node);
  if (words) return shorten(words, MAX_CELL_CHARS);
  const controls = node.control ? [node] : controlsIn(node);
  const meanings = controls.flatMap(({ control, element }) => {
    if (!control) return [];
    const state = control.states.find((each) => TICK.test(each) || /^=".*"$/.test(each));
    return state?.replace(/^="(.*)"$/, '$1') ?? (control.isHint || isNativeField(element) ? [] : control.name);
  });
  return shorten(meanings.join(' '), MAX_CELL_CHARS);
}

/** The words of a cell's checkboxes and radio buttons do not say which of them are chosen. */
function ticksIn(cell: PageNode): string {
  if (!cell.holdsControl) return '';
  const words = textOf(cell);
  const boxes = controlsIn(cell).flatMap(({ control }) =>
    control?.name && words.includes(control.name) && control.states.some((state) => TICK.test(state)) ? control : [],
  );
  if (boxes.length <= 1) return boxes[0] ? ` (${boxes[0].states.find((state) => TICK.test(state))})` : '';
  const chosen = boxes.filter(({ states }) => states.includes('checked')).map(({ name }) => name);
  return chosen.length > 0 ? ` (checked: ${shorten(chosen.join(', '), MAX_CELL_CHARS)})` : ' (unchecked)';
}

/** The table that a node is, or the grid that it only wraps. */
export function tableIn(node: PageNode): PageNode | undefined {
  if (isTable(node)) return node;
  const [grid, other] = outermost(node, (each) => each.role !== undefined && isTable(each));
  return grid && !other && textOf(grid).length > 0.8 * textOf(node).length ? grid : undefined;
}

export function drawnRows(source: Element, fields: Field[] | undefined): DrawnRow[] {
  if (fields)
    return [{ element: source, cells: () => Object.fromEntries(fields.map(([name, read]) => [name, read(source)])) }];
  const node = source.firstElementChild || source.shadowRoot ? nodeOf(source) : undefined;
  const table = node && tableIn(node);
  if (table) return tableRows(table);
  const href = source instanceof HTMLAnchorElement ? { href: shorten(source.href, MAX_CELL_CHARS) } : undefined;
  return [{ element: source, cells: () => ({ text: wordsOf(source) ?? '', ...href }) }];
}

function tableRows(table: PageNode): DrawnRow[] {
  const columns = new Columns();
  let inHead = true;
  return rowsOf(table).flatMap((row) => {
    const [first] = row.pieces;
    if (!first || row.cells.length === 0) return [];
    const placed = columns.place(first, row.cells, true);
    inHead &&= isHeader(row);
    const cells = (): Row =>
      Object.fromEntries(placed.flatMap((cell, column) => (cell ? [[column, cellText(cell) + ticksIn(cell)]] : [])));
    return { element: first.element, cells, isHeader: inHead };
  });
}

/** Keys a table's rows by its headers. */
export function withHeaders(headers: Row[], rows: Row[]): Row[] {
  const columns = [...new Set([...headers, ...rows].flatMap((row) => Object.keys(row)))]
    .map(Number)
    .sort((a, b) => a - b);
  const keys = new Map<string, number>();
  for (const column of columns) {
    const words =
      [...new Set(headers.map((header) => header[column] ?? ''))].join(' ').trim() || `column ${column + 1}`;
    keys.set(keys.has(words) ? `${words} ${column + 1}` : words, column);
  }
  return rows.map((row) => Object.fromEntries([...keys].map(([key, column]) => [key, row[column] ?? ''])));
}
