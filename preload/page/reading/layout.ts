/** Meaning that is in how a page is drawn, rather than in its text. */
import { oneLine, printable } from '../dom/words.ts';

const MAX_REPEATED_CHARS = 40;
const MAX_SPAN = 50;
const SMALLEST_GAP_PX = 3;
const FEWEST_ROWS = 4;
const PSEUDO = /::?(before|after)\b/g;
/** Icons, bullets and quotation marks are generated too, but say nothing. */
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}%]/u;

/** Keeps each cell of a table under its own column, whatever spans rows or columns. */
export class Grid {
  readonly #carried = new Map<Element | null, { text: string; rows: number }[]>();

  place(row: Element, cells: { cell: Element; text: string }[]): string[] {
    const carried = this.#carried.get(row.parentElement) ?? [];
    this.#carried.set(row.parentElement, carried);
    const columns: string[] = [];
    const fillFromAbove = (): void => {
      for (let above; (above = carried[columns.length]) && above.rows-- > 0;) columns.push(above.text);
    };
    for (const { cell, text } of cells) {
      fillFromAbove();
      const { colSpan = 1, rowSpan = 1 } = cell as Partial<HTMLTableCellElement>;
      const repeated = text.length <= MAX_REPEATED_CHARS ? text : '〃';
      for (let column = 0; column < (cells.length === 1 ? 1 : Math.min(colSpan, MAX_SPAN)); column++) {
        carried[columns.length] = { text: repeated, rows: rowSpan - 1 };
        columns.push(column === 0 ? text : repeated);
      }
    }
    fillFromAbove();
    return columns;
  }
}

/** Whether only margins keep an inline element's words from running into the next one's. */
export function isSetApart(element: Element, style: CSSStyleDeclaration): boolean {
  const next = element.nextSibling;
  if (!(next instanceof Element)) return false;
  const { marginLeft, paddingLeft } = getComputedStyle(next);
  return [style.marginRight, style.paddingRight, marginLeft, paddingLeft].some(
    (gap) => parseFloat(gap) >= SMALLEST_GAP_PX,
  );
}

/** A virtual list reuses a few rows, and places each by its coordinates. */
export function inDrawnOrder(parent: Element, children: Node[]): { children: Node[]; isPartial: boolean } {
  const isPlaced = (node: Node): boolean =>
    !(node instanceof Element) || getComputedStyle(node).position === 'absolute';
  if (parent.childElementCount < FEWEST_ROWS || !children.every(isPlaced)) return { children, isPartial: false };
  const rows = children.flatMap((row) => (row instanceof Element ? { row, box: row.getBoundingClientRect() } : []));
  const isList = rows.every(({ box }) => box.left === rows[0]?.box.left);
  if (!isList || children.some((node) => node instanceof Text && /\S/.test(node.data)))
    return { children, isPartial: false };
  const drawnHeight = rows.reduce((sum, { box }) => sum + box.height, 0);
  return {
    children: rows.sort((a, b) => a.box.top - b.box.top).map(({ row }) => row),
    isPartial: parent.scrollHeight > 2 * drawnHeight && parent.scrollHeight > innerHeight,
  };
}

const generatingSelectors = new WeakMap<CSSStyleSheet, { rules: number; selectors: string[] }>();

/** The words that style sheets put before and after elements. Asking every element would double the time of a read. */
export function generatedText(): Map<Element, string[]> {
  const elements = [...document.styleSheets].flatMap(selectorsIn).flatMap((selector) => {
    try {
      return [...document.querySelectorAll(selector)];
    } catch {
      return [];
    }
  });
  return new Map(
    [...new Set(elements)].map((element) => [element, ['::before', '::after'].map((side) => wordsOf(element, side))]),
  );
}

function wordsOf(element: Element, side: string): string {
  const { content, display, visibility, opacity, position } = getComputedStyle(element, side);
  const words = /^"(.*)"$/.exec(content)?.[1]?.replace(/\\(["\\])/g, '$1') ?? '';
  const shown = display !== 'none' && visibility === 'visible' && opacity !== '0';
  if (!shown || !MEANINGFUL.test(words)) return '';
  return printable(display === 'inline' && position === 'static' ? words : ` ${words} `);
}

function selectorsIn(sheet: CSSStyleSheet): string[] {
  const search = (rules: CSSRuleList): string[] =>
    [...rules].flatMap((rule) => {
      if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorsIn(rule.styleSheet) : [];
      if (!(rule instanceof CSSStyleRule)) return rule instanceof CSSGroupingRule ? search(rule.cssRules) : [];
      const generates =
        rule.selectorText.includes('::') && /"[^"]*[\p{L}\p{N}\p{Sc}%]|attr\(/u.test(rule.style.content);
      return generates ? rule.selectorText.replace(PSEUDO, '') : [];
    });
  try {
    const { cssRules } = sheet;
    if (generatingSelectors.get(sheet)?.rules !== cssRules.length)
      generatingSelectors.set(sheet, { rules: cssRules.length, selectors: search(cssRules) });
  } catch {
    // Another origin's sheet cannot be read.
  }
  return generatingSelectors.get(sheet)?.selectors ?? [];
}

const JOINS: Record<string, string> = { mfrac: '/', msup: '^', msub: '_' };

export function formulaOf(element: Element): string {
  if (element.localName.startsWith('annotation')) return '';
  if (element.childElementCount === 0) return oneLine(element.textContent);
  const parts = [...element.children].map(formulaOf);
  const join = JOINS[element.localName];
  if (join) return parts.map((part) => (/^[\p{L}\p{N}.]+$/u.test(part) ? part : `(${part})`)).join(join);
  return element.localName === 'msqrt' ? `√(${parts.join('')})` : parts.join('');
}
