/** Finds anchors: the text and regions around an element that distinguish it from other matches of its selector. */
import { selectorString, type Anchor } from '#app/contract/page-recipes.ts';
import { ROW } from '../structure/rows.ts';
import { columnOf } from '../structure/tables.ts';
import { wasEdited } from '../tree/edits.ts';
import { isSeen } from '../tree/seen.ts';
import { folded, oneLine } from '../dom/words.ts';
import { allText, childrenOf, partsOf, rowTest, shownText, type RowTerms } from './by-row.ts';

const MAX = { anchors: 40, elements: 400, chars: 200, height: 14 };
/** For an element with no rivals, an ancestor with more text than this is the page rather than its row. */
const LARGEST_ROW_CHARS = 600;
const TITLE = 'h1, h2, h3, h4, h5, h6, legend, caption, th, dt, summary, [role=heading], [role=rowheader]';
const WORDLESS = 'button, select, textarea, script, style, time, [role=button], [contenteditable]';
const FIELD =
  'textarea, select, input:not([type=checkbox], [type=radio], [type=hidden]), [contenteditable], [role=combobox]';
const REGION_TAGS = /^(dialog|nav|main|header|footer|aside|form)$/;
const REGION_ROLES = /^((alert)?dialog|menu|listbox|navigation|search|toolbar|tabpanel)$/;
/** Numbers, counts, dates and relative times, which are likely to change. */
const VOLATILE_TEXT = /^\P{L}*$|\d.*\d|\(\d\)|\bago\b/u;
/** Anchors with a lower rank are preferred. */
const RANK = { dialog: 0, title: 1, text: 2, region: 3, volatile: 4, combined: 5, entered: 6 };

interface Words {
  terms: RowTerms;
  text: string;
  rank: number;
  isEntered: boolean;
}

/** Yields ancestors from the parent upwards, crossing shadow roots. */
export function* ancestorsOf(element: Element): Generator<Element> {
  const parent = element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
  if (!parent) return;
  yield parent;
  yield* ancestorsOf(parent);
}

/**
 * `rivals` are the selector's other matches. With `isOwnRow`, the element's own text is searched. `echoes` are elements
 * that only repeat typed text, and are ignored.
 */
export function anchorsOf(element: Element, rivals: Element[], isOwnRow: boolean, echoes: Element[]): Anchor[] {
  const around = (each: Element): Element[] => (isOwnRow ? [each] : [...ancestorsOf(each)]);
  const rivalsIn = new Map<Element, number[]>();
  rivals.forEach((rival, number) => {
    for (const row of around(rival)) {
      if (!rivalsIn.has(row)) rivalsIn.set(row, []);
      rivalsIn.get(row)?.push(number);
    }
  });
  const texts = new Map<Element, string>();
  /** A fast pre-filter, so that few rows need the full row test. */
  const mayHold = (row: Element, words: string): boolean => {
    if (!texts.has(row)) texts.set(row, folded(allText(row) + row.textContent).replaceAll(' ', ''));
    return texts.get(row)?.includes(words) ?? false;
  };
  const rivalsWhere = (fits: (row: Element) => boolean): number[] => [
    ...new Set([...rivalsIn].flatMap(([row, numbers]) => (fits(row) ? numbers : []))),
  ];

  const rows = around(element).slice(0, MAX.height);
  const skipped = new Set([element, ...rows, ...rivalsIn.keys(), ...rivals, ...echoes]);
  const budget = { elements: MAX.elements };
  const anchors: (Anchor & { rank: number })[] = [];
  const ownRow = rows.findIndex((row) => row.matches(ROW));
  for (const [height, row] of rows.entries()) {
    const isPage = row.matches('main, body, html') || row.textContent.length > 10 * LARGEST_ROW_CHARS;
    if (rivals.length === 0 && height > ownRow && !isOwnRow && (isPage || shownText(row).length > LARGEST_ROW_CHARS))
      break;
    const place = { height, isRow: height <= ownRow };
    const region = isOwnRow ? undefined : regionOf(row);
    if (region) anchors.push({ ...region, ...place, rivals: rivalsWhere((each) => each.matches(region.step)) });
    for (const { terms, ...said } of wordsIn(row, skipped, budget).take(Math.max(0, MAX.anchors - anchors.length))) {
      const [fits, words] = [rowTest(terms), folded(said.text).replaceAll(' ', '')];
      if (!fits(row)) continue;
      const remaining = rivalsWhere((each) => each.localName === row.localName && mayHold(each, words) && fits(each));
      anchors.push({ step: stepOf(row, terms), ...said, ...place, rivals: remaining });
    }
  }
  return anchors.sort((one, other) => one.rank - other.rank).map(({ rank: _, ...anchor }) => anchor);
}

function regionOf(row: Element): { step: string; text: string; rank: number } | undefined {
  const [role, label] = [row.getAttribute('role') ?? '', row.getAttribute('aria-label')];
  if (label && label === oneLine(label))
    return { step: `${row.localName}[aria-label=${selectorString(label)}]`, text: label, rank: RANK.title };
  const step = REGION_ROLES.test(role) ? `[role=${role}]` : REGION_TAGS.exec(row.localName)?.[0];
  return step ? { step, text: '', rank: step.includes('dialog') ? RANK.dialog : RANK.region } : undefined;
}

function stepOf(row: Element, { text, part, column, cell, at = [] }: RowTerms): string {
  const terms = { text, part, column, cell, at: at.join(' ') || ((column ?? cell) ? undefined : '.') };
  const written = Object.entries(terms).map(([key, value]) => (value ? `[${key}=${selectorString(value)}]` : ''));
  return `row=${row.localName}${written.join('')}`;
}

/** Yields a row's candidate texts, leaving out the elements in `skipped`. */
function* wordsIn(row: Element, skipped: Set<Element>, budget: { elements: number }): Generator<Words> {
  function* visit(element: Element, place: RowTerms, above: string, inTitle: boolean): Generator<Words> {
    const isTitle = inTitle || element.matches(TITLE);
    // In a table cell, a field may contain the record's name, and so counts as ordinary text.
    const holdsField = !element.closest('td, th') && (element.matches(FIELD) || element.querySelector(FIELD) !== null);
    const words = (key: 'text' | 'part', text: string): Words[] => {
      if (!/[\p{L}\p{N}]/u.test(text) || text.length > MAX.chars) return [];
      const isEntered = holdsField && key === 'text';
      const textRank = VOLATILE_TEXT.test(text) ? RANK.volatile : isTitle ? RANK.title : RANK.text;
      return [{ terms: { ...place, [key]: text }, text, isEntered, rank: isEntered ? RANK.entered : textRank }];
    };
    // Typed text will be different in the next run.
    const isTyped = [element, ...element.querySelectorAll('input, textarea')].slice(0, 20).some(wasEdited);
    const isLarge = element === row || isTyped || element.textContent.length > 10 * MAX.chars;
    const whole = isLarge ? '' : oneLine(shownText(element));
    const children = childrenOf(element);
    const parts = partsOf(element)
      .map(oneLine)
      .filter((part) => part && part !== whole);
    const found = [...(whole === above ? [] : words('text', whole)), ...parts.flatMap((part) => words('part', part))];
    // The combined text of several children comes last, since it changes with any of them.
    if (children.length <= 1) yield* found;
    for (const child of children) {
      if (skipped.has(child) || child.matches(WORDLESS) || budget.elements-- <= 0 || !isSeen(child)) continue;
      const column = element === row ? columnOf(child) : undefined;
      const isCell = element === row && child.matches('td, th, [role$=cell]');
      const cell = isCell ? String([...row.children].indexOf(child) + 1) : undefined;
      const below = column
        ? { column, at: [] }
        : cell
          ? { cell, at: [] }
          : { ...place, at: [...(place.at ?? []), child.localName] };
      yield* visit(child, below, whole, isTitle);
    }
    if (children.length > 1)
      yield* found.map((each) => (each.terms.text ? { ...each, rank: Math.max(RANK.combined, each.rank) } : each));
  }
  yield* visit(row, { at: [] }, '', false);
}
