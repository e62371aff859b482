import { MAX_CANDIDATES, type Match, type Matches } from '#app/contract/page-reading.ts';
import type { Refusal } from '#app/contract/page.ts';
import { idOf } from '../dom/elements.ts';
import { rowWordsAround } from '../structure/rows.ts';
import { pathTo } from '../tree/node.ts';
import { visibleElementFor } from '../tree/seen.ts';
import { folded, shorten } from '../dom/words.ts';
import { isExact, rankByText, visibleText } from './by-text.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { textOf } from '../tree/text.ts';
import { accessibleName, hintOf } from '../tree/names.ts';
import { CELL, isField, NATIVE_CONTROLS, roleOf } from '../tree/roles.ts';
import { select, type Selection } from './selector.ts';

const CONTEXT_CHARS = 60;

export const INVALID_SELECTOR: Refusal = {
  refused: 'invalid_selector',
  why: 'is not a ref, valid CSS, text=Words or role=button[name="Words"]',
};

/** Describes a selector's visible matches or, if there are none, its hidden ones. */
export function match(selector: string, root: Document | Element, limit: number): Matches | Refusal {
  const selection = select(selector, root);
  if (!selection) return INVALID_SELECTOR;
  const { elements, words } = selection;
  const seen = elements.filter(visibleElementFor);
  const best = seen.length > 0 ? seen : elements;
  const inPart = (element: Element): string | undefined =>
    words !== undefined && !isExact(element, words)
      ? shorten(visibleText(element) || accessibleName(element), 80)
      : undefined;
  const matches = best.slice(0, limit).map((element) => ({
    ...describe(element, undefined, best.length > 1 && limit <= MAX_CANDIDATES),
    inPart: inPart(element),
  }));
  return { count: best.length, matches, onward: onwardOf(selection) };
}

/** Matches a query as a selector, falling back to a substring search of the text. */
export function find(query: string, root: Document | Element, limit: number): Matches {
  if (query === '' && root instanceof Element) return { count: 1, matches: [describe(root)], onward: [] };
  const selection = select(query, root);
  const isText = selection?.words !== undefined && !query.includes('>>');
  let found = isText
    ? []
    : (selection?.elements.filter(
        (each) => visibleElementFor(each) ?? (each.closest('canvas') && nodeOf(each)?.shown),
      ) ?? []);
  let words = selection?.words;
  // A bare word such as "code" or "table" is as likely to be text as a tag.
  if (found.length === 0 || /^[a-z]+$/i.test(query)) {
    if (!isText) words = folded(query);
    found = [...new Set([...(query === query.toLowerCase() ? found : []), ...rankByText(words ?? '', root)])];
  }
  const matches = found.slice(0, limit).map((element) => describe(element, words));
  return { count: found.length, matches, onward: onwardOf(selection) };
}

/** Whether a selector looks like plain text rather than tag names, as when `text=` was forgotten. */
export function isWords(selector: string): boolean {
  if (!/^[\p{L}\p{N} '’!?…]+[.…]*$/u.test(selector)) return false;
  const isTag = (word: string): boolean =>
    /^[a-z][a-z\d]*$/.test(word) &&
    (!(document.createElement(word) instanceof HTMLUnknownElement) || /^(svg|path|circle|math)$/.test(word));
  return !selector.split(/ +/).every(isTag) && !select(selector)?.elements.length;
}

export function onwardOf(selection: Selection | undefined): Matches['onward'] {
  return (
    selection?.onward
      .filter(({ frame }) => visibleElementFor(frame))
      .map(({ frame, rest }) => ({ id: idOf(frame), rest })) ?? []
  );
}

/** Describes an element for an answer. Context needs the whole-page tree, so pass `false` if nobody will read it. */
export function describe(element: Element, words?: string, withContext = true): Match {
  const role = roleOf(element);
  const node = nodeOf(element);
  const own = node ? textOf(node) : '';
  const isNamed = !own || isField(element) || element.matches('[aria-label], [aria-labelledby]');
  const name = isNamed ? accessibleName(element) : '';
  const hint = !own && !name && (role || node?.control) ? hintOf(element) : '';
  const result: Match = {
    id: idOf(element),
    visible: visibleElementFor(element) !== undefined,
    tag: element.localName,
    text: excerpt(own, words),
  };
  const isBare = own.length < 30 && (role || (words && own.length < words.length + 5));
  if (withContext && (isBare || (own.length < CONTEXT_CHARS && element.closest(CELL)))) {
    // A "Delete" button means nothing without its row.
    const around = contextOf(element, own, role);
    if (around) result.text = `${own} (in: ${around})`.trim();
  }
  if (name && name !== own) result.name = name;
  else if (hint) result.name = `hint:${hint}`;
  if (element.matches(NATIVE_CONTROLS) && element.hasAttribute('type'))
    result.type = (element as HTMLInputElement).type;
  if (element instanceof HTMLAnchorElement && element.href)
    result.href = shorten(samePage(element) ? element.hash : element.href, 300);
  return result;
}

/** The text of the element's row or, outside rows, the nearest surrounding text. */
function contextOf(element: Element, own: string, role: string | undefined): string | undefined {
  const [page, node] = [nodeOf(document), nodeOf(element)];
  const path = page && node ? pathTo(page, node) : [];
  const row = path.length > 0 ? rowWordsAround(path).filter((text) => text !== own) : [];
  if (row.length > 0) return shorten([...new Set(row)].join(' '), role ? CONTEXT_CHARS : 2 * CONTEXT_CHARS);
  const around = path
    .slice(-5, -1)
    .map((each) => (each.size < 100 ? textOf(each) : ''))
    .findLast((text) => text.length > own.length);
  return around && excerpt(around, folded(own), CONTEXT_CHARS / 2);
}

function samePage(link: HTMLAnchorElement): boolean {
  return link.hash !== '' && link.href.split('#')[0] === location.href.split('#')[0];
}

function excerpt(text: string, words: string | undefined, margin = CONTEXT_CHARS): string {
  const start = Math.max(0, (words ? folded(text).indexOf(words) : 0) - margin);
  return (start > 0 ? '…' : '') + shorten(text.slice(start), 2 * margin + (words?.length ?? 0));
}
