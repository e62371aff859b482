/** The words around an element by which it can be told from its like. */
import { selectorString, type Anchor } from '#app/contract/page-recipes.ts';
import { ROW } from '../structure/rows.ts';
import { columnOf } from '../structure/tables.ts';
import { wasEdited } from '../tree/edits.ts';
import { isSeen } from '../tree/seen.ts';
import { folded, oneLine } from '../dom/words.ts';
import { allText, childrenOf, partsOf, rowTest, shownText, type RowTerms } from './by-row.ts';

const MOST = { anchors: 40, elements: 400, chars: 200, height: 14 };
/** Around an element with no rival, anything larger is the page and no longer its row. */
const LARGEST_ROW_CHARS = 600;
const TITLE = 'h1, h2, h3, h4, h5, h6, legend, caption, th, dt, summary, [role=heading], [role=rowheader]';
const WORDLESS = 'button, select, textarea, script, style, time, [role=button], [contenteditable]';
const FIELD =
  'textarea, select, input:not([type=checkbox], [type=radio], [type=hidden]), [contenteditable], [role=combobox]';
const REGION_TAGS = /^(dialog|nav|main|header|footer|aside|form)$/;
const REGION_ROLES = /^((alert)?dialog|menu|listbox|navigation|search|toolbar|tabpanel)$/;

interface Words {
  terms: RowTerms;
  text: string;
  rank: number;
  isEntered: boolean;
}

/** From the element's parent upwards, through shadow hosts. */
export function* ancestorsOf(element: Element): Generator<Element> {
  const parent = element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
  if (!parent) return;
  yield parent;
  yield* ancestorsOf(parent);
}

/** With `isOwnRow`, the words are those inside the element. `echoes` only repeat what the job has typed. */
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
  /** Much quicker than the test of a row, which few rows then need. */
  const mayHold = (row: Element, words: string): boolean => {
    if (!texts.has(row)) texts.set(row, folded(allText(row) + row.textContent).replaceAll(' ', ''));
    return texts.get(row)?.includes(words) ?? false;
  };
  const rivalsWhere = (fits: (row: Element) => boolean): number[] => [
    ...new Set([...rivalsIn].flatMap(([row, numbers]) => (fits(row) ? numbers : []))),
  ];

  const rows = around(element).slice(0, MOST.height);
  const passed = new Set([element, ...rows, ...rivalsIn.keys(), ...rivals, ...echoes]);
  const budget = { elements: MOST.elements };
  const anchors: (Anchor & { rank: number })[] = [];
  const ownRow = rows.findIndex((row) => row.matches(ROW));
  for (const [height, row] of rows.entries()) {
    const isPage = row.matches('main, body, html') || row.textContent.length > 10 * LARGEST_ROW_CHARS;
    if (rivals.length === 0 && height > ownRow && !isOwnRow && (isPage || shownText(row).length > LARGEST_ROW_CHARS))
      break;
    const place = { height, isRow: height <= ownRow };
    const region = isOwnRow ? undefined : regionOf(row);
    if (region) anchors.push({ ...region, ...place, rivals: rivalsWhere((each) => each.matches(region.step)) });
    for (const { terms, ...said } of wordsIn(row, passed, budget).take(Math.max(0, MOST.anchors - anchors.length))) {
      const [fits, words] = [rowTest(terms), folded(said.text).replaceAll(' ', '')];
      if (!fits(row)) continue;
      const left = rivalsWhere((each) => each.localName === row.localName && mayHold(each, words) && fits(each));
      anchors.push({ step: stepOf(row, terms), ...said, ...place, rivals: left });
    }
  }
  return anchors.sort((one, other) => one.rank - other.rank).map(({ rank: _, ...anchor }) => anchor);
}

function regionOf(row: Element): { step: string; text: string; rank: number } | undefined {
  const [role, label] = [row.getAttribute('role') ?? '', row.getAttribute('aria-label')];
  if (label && label === oneLine(label))
    return { step: `${row.localName}[aria-label=${selectorString(label)}]`, text: label, rank: 1 };
  const step = REGION_ROLES.test(role) ? `[role=${role}]` : REGION_TAGS.exec(row.localName)?.[0];
  return step ? { step, text: '', rank: step.includes('dialog') ? 0 : 3 } : undefined;
}

function stepOf(row: Element, { text, part, column, cell, at = [] }: RowTerms): string {
  const terms = { text, part, column, cell, at: at.join(' ') || ((column ?? cell) ? undefined : '.') };
  const written = Object.entries(terms).map(([key, value]) => (value ? `[${key}=${selectorString(value)}]` : ''));
  return `row=${row.localName}${written.join('')}`;
}

/** What a row says, leaving out its parts that are in `passed`. */
function* wordsIn(row: Element, passed: Set<Element>, budget: { elements: number }): Generator<Words> {
  function* visit(element: Element, place: RowTerms, above: string, inTitle: boolean): Generator<Words> {
    const isTitle = inTitle || element.matches(TITLE);
    // In a table, a field may hold the record's own name.
    const holdsField = !element.closest('td, th') && (element.matches(FIELD) || element.querySelector(FIELD) !== null);
    const words = (key: 'text' | 'part', text: string): Words[] =>
      /[\p{L}\p{N}]/u.test(text) && text.length <= MOST.chars
        ? [
            {
              terms: { ...place, [key]: text },
              text,
              isEntered: holdsField && key === 'text',
              rank:
                holdsField && key === 'text' ? 6 : /^\P{L}*$|\d.*\d|\(\d\)|\bago\b/u.test(text) ? 4 : isTitle ? 1 : 2,
            },
          ]
        : [];
    // What the job has typed is no part of the page, and is something else in the next run.
    const isTyped = [element, ...element.querySelectorAll('input, textarea')].slice(0, 20).some(wasEdited);
    const isLarge = element === row || isTyped || element.textContent.length > 10 * MOST.chars;
    const whole = isLarge ? '' : oneLine(shownText(element));
    const children = childrenOf(element);
    const parts = partsOf(element)
      .map(oneLine)
      .filter((part) => part && part !== whole);
    const found = [...(whole === above ? [] : words('text', whole)), ...parts.flatMap((part) => words('part', part))];
    // The words of several elements together change with any of them.
    if (children.length <= 1) yield* found;
    for (const child of children) {
      if (passed.has(child) || child.matches(WORDLESS) || budget.elements-- <= 0 || !isSeen(child)) continue;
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
      yield* found.map((each) => (each.terms.text ? { ...each, rank: Math.max(5, each.rank) } : each));
  }
  yield* visit(row, { at: [] }, '', false);
}
