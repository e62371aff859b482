/** The rows that a selector's elements give, as far as the page draws them. */
import type { Row } from '../../../app/contract/page-reading.ts';
import { shorten } from '../dom/words.ts';
import { holdsText } from './by-text.ts';
import { compileCss } from './css.ts';
import { controlsIn } from './model/control-parts.ts';
import { partOf } from './model/model.ts';
import { outermost, type Part } from './model/part.ts';
import { markedTextOf, textOf } from './model/text.ts';
import { isNativeField } from './roles.ts';
import { secretAttributeTest } from './secret-attributes.ts';
import { valueOf } from './states.ts';
import { Columns, isHeader, isTable, rowsOf } from './tables.ts';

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
  const part = partOf(element);
  const text = part && cellText(part);
  return text || part?.shown ? text : undefined;
}

/** A cell with no words means what its checkbox or its icon says. */
function cellText(part: Part): string {
  const words = markedTextOf(part);
  if (words) return shorten(words, MAX_CELL_CHARS);
  const controls = part.control ? [part] : controlsIn(part);
  const meanings = controls.flatMap(({ control, element }) => {
    if (!control) return [];
    const state = control.states.find((each) => TICK.test(each) || /^=".*"$/.test(each));
    return state?.replace(/^="(.*)"$/, '$1') ?? (control.isHint || isNativeField(element) ? [] : control.name);
  });
  return shorten(meanings.join(' '), MAX_CELL_CHARS);
}

/** The words of a cell's checkboxes and radio buttons do not say which of them are chosen. */
function ticksIn(cell: Part): string {
  if (!cell.holdsControl) return '';
  const words = textOf(cell);
  const boxes = controlsIn(cell).flatMap(({ control }) =>
    control?.name && words.includes(control.name) && control.states.some((state) => TICK.test(state)) ? control : [],
  );
  if (boxes.length <= 1) return boxes[0] ? ` (${boxes[0].states.find((state) => TICK.test(state))})` : '';
  const chosen = boxes.filter(({ states }) => states.includes('checked')).map(({ name }) => name);
  return chosen.length > 0 ? ` (checked: ${shorten(chosen.join(', '), MAX_CELL_CHARS)})` : ' (unchecked)';
}

/** The table that a part is, or the grid that it only wraps. */
export function tableIn(part: Part): Part | undefined {
  if (isTable(part)) return part;
  const [grid, other] = outermost(part, (each) => each.role !== undefined && isTable(each));
  return grid && !other && textOf(grid).length > 0.8 * textOf(part).length ? grid : undefined;
}

export function drawnRows(source: Element, fields: Field[] | undefined): DrawnRow[] {
  if (fields)
    return [{ element: source, cells: () => Object.fromEntries(fields.map(([name, read]) => [name, read(source)])) }];
  const part = source.firstElementChild || source.shadowRoot ? partOf(source) : undefined;
  const table = part && tableIn(part);
  if (table) return tableRows(table);
  const href = source instanceof HTMLAnchorElement ? { href: shorten(source.href, MAX_CELL_CHARS) } : undefined;
  return [{ element: source, cells: () => ({ text: wordsOf(source) ?? '', ...href }) }];
}

function tableRows(table: Part): DrawnRow[] {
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
