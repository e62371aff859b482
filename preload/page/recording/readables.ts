/**
 * Lists the tables and values that a recipe can read, and builds selectors for them that work for other records too.
 */
import { selectorString, type StableSelector, type SelectorParts } from '#app/contract/page-recipes.ts';
import type { ReadableKind } from '#app/contract/page-recording.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { kit } from './kit.ts';

const TABLE = 'table, [role=table], [role=grid], [role=treegrid]';
const CELL = 'td, th, [role=cell], [role=gridcell]';
const HEADER = 'th, [role=columnheader]';
const FIELD = 'input:not([type=hidden], [type=submit], [type=button], [type=file]), select, textarea';
const NO_VALUE = 'button, label, option, script, style, nav *, thead *, dt, [role=button]';
const MAX_OFFERED = 500;

export function textOf(element: Element): string {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(', ');
  if (element.matches(FIELD)) return (element as HTMLInputElement).value;
  return oneLine((element as HTMLElement).innerText ?? element.textContent);
}

function isValue(element: Element): boolean {
  if (element.matches(FIELD)) return !kit.isSecret(element) && !element.matches('[type=checkbox], [type=radio]');
  const hasWords = [...element.childNodes].some((node) => node instanceof Text && node.data.trim() !== '');
  return hasWords && !element.matches('html, body');
}

export function readableAt(hit: Element | null, kind: ReadableKind): Element | undefined {
  if (kind === 'table') return kit.selfAndAncestors(hit).find((each) => each.matches(TABLE));
  return hit && (isValue(hit) || hit.matches(CELL)) ? hit : undefined;
}

function isInLinkOrButton(element: Element): boolean {
  return element.closest('a, button, [role=button]') !== null;
}

/** The visible tables or values, with the text of links and buttons last. */
export function readables(kind: ReadableKind): Element[] {
  const all =
    kind === 'table'
      ? kit.queryDeep(TABLE).filter((each) => !each.querySelector('table') || each.role)
      : kit.queryDeep('body *, :host *').filter((each) => isValue(each) && !each.matches(NO_VALUE));
  return all
    .values()
    .filter((each) => kit.isSeen(each) && textOf(each) !== '')
    .take(MAX_OFFERED)
    .toArray()
    .sort((one, other) => Number(isInLinkOrButton(one)) - Number(isInLinkOrButton(other)));
}

function headersOf(table: Element): string[] {
  const row = table.querySelector(HEADER)?.parentElement ?? table.querySelector('tr, [role=row]');
  return [...(row?.children ?? [])].map(textOf).filter(Boolean);
}

/** A value's label: its field's name, its column header, or the text just before it. */
export function labelOf(element: Element): string {
  const cell = element.closest(CELL);
  const before = (element.previousElementSibling ?? element.parentElement?.previousElementSibling) || undefined;
  const isLabel = before && (before.matches('dt, th, label, b, strong') || textOf(before).endsWith(':'));
  const name = element.matches(FIELD) ? kit.describeControl(element).name : '';
  return shorten(name || (cell && kit.columnOf(cell)) || (isLabel ? textOf(before) : ''), 40).replace(/[\s:*]+$/, '');
}

export function wordsFor(element: Element, kind: ReadableKind): string {
  const words =
    kind === 'table' ? headersOf(element).join(', ') : [labelOf(element), textOf(element)].filter(Boolean).join(': ');
  return shorten(words, 100);
}

function* candidateSelectors(element: Element, kind: ReadableKind): Generator<string> {
  const tag = element.localName;
  if (kind === 'table') {
    const own = tag === 'table' ? tag : `[role=${element.role}]`;
    const titles = [...element.querySelectorAll(HEADER)].map((each) => oneLine(each.textContent));
    for (const title of titles.filter((each) => /^\D{2,40}$/.test(each)).slice(0, 4))
      yield `${own}:has(:is(${HEADER}):has-text(${selectorString(title)}))`;
    return yield own;
  }
  const label = element.previousElementSibling;
  if (label?.matches('dt, th, label, b, strong') && /^\D{2,40}$/.test(oneLine(label.textContent)))
    yield `${label.localName}:has-text(${selectorString(oneLine(label.textContent))}) + ${tag}`;
  for (const each of kit.selfAndAncestors(element).take(3)) {
    const below = each === element ? '' : ` ${tag}`;
    // Skip a class that repeats the value, such as "paid", since it changes with the value.
    const words = textOf(element).toLowerCase().split(/\W+/);
    const lasts = (name: string): boolean =>
      /^[a-z][a-z_-]+$/.test(name) && !name.split(/[-_]/).some((part) => words.includes(part));
    for (const name of [...each.classList].filter(lasts).slice(0, 2)) yield `${each.localName}.${name}${below}`;
    if (each.matches(CELL))
      yield `${each.localName}:nth-child(${[...(each.parentElement?.children ?? [])].indexOf(each) + 1})${below}`;
  }
  yield tag;
}

/** Builds a selector from the element's markup and surrounding text, never from its own text. */
export function selectorToRead(element: Element, kind: ReadableKind): StableSelector | null {
  const usual = kit.stableSelector(kit.idOf(element), 'look');
  if (!usual || element.matches(FIELD)) return usual;
  const { byMarkup, secret } = usual;
  const byOwnName = byMarkup?.includes('[title=') ? undefined : byMarkup;
  const namings = [
    ...(byOwnName && !element.closest('tr, li') ? [byOwnName] : []),
    ...candidateSelectors(element, kind),
  ]
    .filter((selector) => kit.visibleMatches(selector).includes(element))
    .map((selector) => kit.namingBy(selector, element, []));
  const isUnambiguous = ({ rivals, anchors }: SelectorParts): boolean =>
    rivals.every((rival) => anchors.some((anchor) => !anchor.rivals.includes(rival)));
  const best = namings.find(({ rivals }) => rivals.length === 0) ?? namings.find(isUnambiguous) ?? namings[0];
  return best ? { ...best, byMarkup: byOwnName, secret } : null;
}
