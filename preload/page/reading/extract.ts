import type { Refusal } from '../../../app/contract/page.ts';
import { valueOf } from './controls.ts';
import { byCss } from './match.ts';
import { isSecret } from '../dom/secrets.ts';
import { isSeen } from '../dom/visibility.ts';
import { oneLine, shorten } from '../dom/words.ts';

type Row = Record<string, string>;

const MAX_CELL_CHARS = 2000;

export function extract(
  sources: Element[],
  fields: Record<string, string> | null,
  offset: number,
  limit: number,
): { count: number; rows: Row[] } | Refusal {
  const shown = sources.filter((source) => source.closest('head') || source.localName === 'option' || isSeen(source));
  const readers = shown.flatMap((source): (() => Row)[] => {
    if (fields)
      return [() => Object.fromEntries(Object.entries(fields).map(([name, path]) => [name, fieldOf(source, path)]))];
    return source instanceof HTMLTableElement ? tableRows(source) : [() => plainRow(source)];
  });
  const invalid = Object.values(fields ?? {}).find(
    (path) => !byCss(splitPath(path).css || '*', document.createElement('p')),
  );
  if (invalid)
    return { refused: 'invalid_selector', why: `has a field, “${invalid}”, that is not css or css@attribute` };
  return { count: readers.length, rows: readers.slice(offset, offset + limit).map((row) => row()) };
}

function splitPath(path: string): { css: string; attribute?: string } {
  const [, css = '', attribute] = /^([^]*?)(?:@([\w:-]+))?$/.exec(path.trim()) ?? [];
  return { css: css.trim().replace(/^\.$/, '').replace(/^>/, ':scope >'), attribute };
}

function fieldOf(row: Element, path: string): string {
  const { css, attribute } = splitPath(path);
  const element = css ? (byCss(css, row)?.[0] ?? (row.matches(css) ? row : undefined)) : row;
  if (!element) return '';
  if (!attribute || (attribute === 'value' && element.matches('input, textarea'))) return textOf(element);
  const value = element.getAttribute(attribute) ?? '';
  const isAddress = value !== '' && (attribute === 'href' || attribute === 'src');
  return shorten(isAddress ? (URL.parse(value, element.baseURI)?.href ?? value) : value, MAX_CELL_CHARS);
}

function textOf(element: Element): string {
  if (isSecret(element)) return '';
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.label).join(', ');
  return shorten(oneLine(element instanceof HTMLElement ? valueOf(element) : element.textContent), MAX_CELL_CHARS);
}

function plainRow(element: Element): Row {
  return element instanceof HTMLAnchorElement
    ? { text: textOf(element), href: element.href }
    : { text: textOf(element) };
}

function tableRows(table: HTMLTableElement): (() => Row)[] {
  const rows = [...table.rows].filter((row) => row.checkVisibility());
  const grid = rows.map((): HTMLTableCellElement[] => []);
  rows.forEach((row, top) => {
    let left = 0;
    for (const cell of row.cells) {
      if (!cell.checkVisibility()) continue;
      while (grid[top]?.[left]) left++;
      for (const line of grid.slice(top, top + Math.max(1, cell.rowSpan))) {
        for (let column = left; column < left + cell.colSpan; column++) line[column] = cell;
      }
    }
  });
  const isHeader = (row: HTMLTableRowElement): boolean =>
    row.parentElement === table.tHead || [...row.cells].every((cell) => cell.localName === 'th');
  const firstBody = rows.findIndex((row) => !isHeader(row));
  const headers = grid.slice(0, firstBody < 0 ? grid.length : firstBody);
  const keys: string[] = [];
  const width = grid.reduce((widest, line) => Math.max(widest, line.length), 0);
  for (let column = 0; column < width; column++) {
    const words =
      [...new Set(headers.flatMap((line) => line[column] ?? []))].map(textOf).join(' ').trim() ||
      `column ${column + 1}`;
    keys.push(keys.includes(words) ? `${words} ${column + 1}` : words);
  }
  return grid
    .slice(headers.length)
    .map(
      (line) => () => Object.fromEntries(keys.map((key, column) => [key, line[column] ? textOf(line[column]) : ''])),
    );
}
