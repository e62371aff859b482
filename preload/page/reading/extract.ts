import type { Row, Rows } from '../../../app/contract/page-reading.ts';
import type { Refusal } from '../../../app/contract/page.ts';
import { isSecret } from '../dom/secrets.ts';
import { isSeen } from '../dom/visibility.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { holdsText } from './by-text.ts';
import { valueOf } from './controls.ts';
import { compileCss } from './css.ts';
import { INVALID_SELECTOR, onwardOf } from './match.ts';
import { secretAttributeTest } from './secret-attributes.ts';
import { select } from './selector.ts';

const MAX_CELL_CHARS = 2000;

export function extract(
  selector: string,
  root: Document | Element,
  fields: Row | null,
  offset: number,
  limit: number,
): Rows | Refusal {
  const selection = selector === '' ? { elements: [root as Element], onward: [] } : select(selector, root);
  if (!selection) return INVALID_SELECTOR;
  const columns: [string, (row: Element) => string][] = [];
  for (const [name, path] of Object.entries(fields ?? {})) {
    const column = compileField(path);
    if (!column)
      return { refused: 'invalid_selector', why: `has a field, “${path}”, that is not css or css@attribute` };
    columns.push([name, column]);
  }
  const shown = selection.elements.filter(
    (source) => source.closest('head') || source.localName === 'option' || isSeen(source),
  );
  const readers = shown.flatMap((source): (() => Row)[] => {
    if (fields) return [() => Object.fromEntries(columns.map(([name, column]) => [name, column(source)]))];
    return source instanceof HTMLTableElement ? tableRows(source) : [() => plainRow(source)];
  });
  return {
    count: readers.length,
    rows: readers.slice(offset, offset + limit).map((row) => row()),
    onward: onwardOf(selection),
  };
}

function compileField(path: string): ((row: Element) => string) | undefined {
  const [, source = '', attribute] = /^([^]*?)(?:@([\w:-]+))?$/.exec(path.trim()) ?? [];
  const css = compileCss(source.trim().replace(/^\.?$/, ':scope'), holdsText);
  if (!css) return undefined;
  const isSecretAttribute = secretAttributeTest();
  return (row) => {
    const element = css.all(row)[0] ?? (css.fits(row) ? row : undefined);
    if (!element) return '';
    const name = attribute?.toLowerCase();
    if (!attribute || (name === 'value' && element.matches('input, textarea'))) return textOf(element);
    const value = isSecretAttribute?.(element, attribute) ? '' : (element.getAttribute(attribute) ?? '');
    const isAddress = value !== '' && (name === 'href' || name === 'src');
    return shorten(isAddress ? (URL.parse(value, element.baseURI)?.href ?? value) : value, MAX_CELL_CHARS);
  };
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
