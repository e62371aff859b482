import type { Match } from '../../../app/contract/page-reading.ts';
import type { Refusal } from '../../../app/contract/page.ts';
import { isField, nameOf, NATIVE_CONTROLS, roleOf } from './controls.ts';
import { EDITOR } from '../dom/editors.ts';
import { drawnChildren, drawnParent, idOf, queryDeep, selfAndAncestors, shadowOf, treesOf } from '../dom/elements.ts';
import { faceOf, hidesText, isSeen } from '../dom/visibility.ts';
import { folded, oneLine, shorten } from '../dom/words.ts';

const CONTEXT_CHARS = 60;
/** Of scripts that put spaces between words. */
const SPACED_LETTER = '[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}]';
const NAMED = 'input, select, textarea, [aria-label], [aria-labelledby], [title], img[alt]';

export function match(
  query: string,
  purpose: 'find' | 'target',
  limit: number,
): { count: number; matches: Match[] } | Refusal {
  const text = /^text\s*=\s*(["']?)([^]*)\1$/i.exec(query)?.[2];
  const selected = text === undefined ? byCss(query) : undefined;
  let found: Element[];
  let words: string | undefined;
  if (purpose === 'target') {
    if (text === undefined && !selected)
      return { refused: 'invalid_selector', why: 'is not a ref, valid CSS, or text=…' };
    found = selected ?? bestByText(folded(text ?? ''));
  } else {
    found = selected?.filter(faceOf) ?? [];
    // A bare word such as "code" or "table" is as likely to be text as a tag.
    if (found.length === 0 || /^[a-z]+$/i.test(query)) {
      words = folded(text ?? query);
      found = [...new Set([...(query === query.toLowerCase() ? found : []), ...rankByText(words)])];
    }
  }
  const seen = purpose === 'target' ? found.filter(faceOf) : found;
  const best = seen.length > 0 ? seen : found;
  const inPart = (element: Element): string | undefined =>
    purpose === 'target' && text !== undefined && !isExact(element, folded(text))
      ? shorten(oneLine(visibleText(element)) || statedName(element), 80)
      : undefined;
  const matches = best.slice(0, limit).map((element) => ({ ...describe(element, words), inPart: inPart(element) }));
  return { count: best.length, matches };
}

export function byCss(css: string, root: Document | Element = document): HTMLElement[] | undefined {
  try {
    return queryDeep(css, root);
  } catch {
    return undefined;
  }
}

/** The smallest visible elements that hold the words, and controls named by them. */
function byText(words: string, root: Document | Element = document): Element[] {
  const found = new Set<Element>();
  const holds = (element: Element): boolean => folded(element.textContent).includes(words);
  const descend = (element: Element): void => {
    if (element.matches('script, style, noscript, head, textarea, select')) return;
    const deeper = [...element.children].filter(holds);
    deeper.forEach(descend);
    const ownWords =
      deeper.length === 0 ||
      [...element.childNodes].some((node) => node instanceof Text && folded(node.data).includes(words));
    if (
      ownWords &&
      isSeen(element) &&
      !hidesText(element, getComputedStyle(element)) &&
      folded(visibleText(element)).includes(words)
    )
      found.add(element);
  };
  if (words === '') return [];
  for (const tree of treesOf(root)) {
    for (const top of tree instanceof Element ? [tree] : tree.children) if (holds(top)) descend(top);
    if (
      tree instanceof ShadowRoot &&
      [...tree.childNodes].some((node) => node instanceof Text && folded(node.data).includes(words)) &&
      isSeen(tree.host)
    )
      found.add(tree.host);
    for (const element of tree.querySelectorAll(NAMED)) {
      if (folded(statedName(element)).includes(words) && faceOf(element)) found.add(element);
    }
  }
  return [...found];
}

/** Like `byText`, but "subscribe" is not found in "Unsubscribe". */
export function byWords(words: string, root: Document | Element = document): Element[] {
  const atWordStart = new RegExp(`(?<!${SPACED_LETTER})${RegExp.escape(words)}`, 'u');
  const all = byText(words, root);
  if (!new RegExp(`^${SPACED_LETTER}`, 'u').test(words)) return all;
  return all.filter((element) => atWordStart.test(folded(`${visibleText(element)} ${statedName(element)}`)));
}

function statedName(element: Element): string {
  if (isField(element) || element.hasAttribute('aria-labelledby')) return `${nameOf(element)}`;
  return element.ariaLabel ?? element.getAttribute('alt') ?? element.getAttribute('title') ?? '';
}

function visibleText(element: Element): string {
  if (isField(element) && element.matches('input, textarea, select')) return '';
  if (shadowOf(element) || element.querySelector('slot') || element instanceof HTMLSlotElement) {
    return drawnChildren(element)
      .map((child) =>
        child instanceof Element
          ? child.localName === 'style'
            ? ''
            : visibleText(child)
          : child instanceof Text
            ? child.data
            : '',
      )
      .join('');
  }
  return element instanceof HTMLElement ? element.innerText : element.textContent;
}

/** The control that a piece of text belongs to, or else its own element. */
function owner(element: Element): Element {
  for (const each of selfAndAncestors(element).take(6)) {
    if (each instanceof HTMLLabelElement && each.control && faceOf(each.control)) return each.control;
    if (roleOf(each)) return each;
  }
  return element;
}

function isExact(element: Element, words: string): boolean {
  const same = (text: string): boolean => folded(text).replace(/ ?[:*]$/, '') === words;
  return same(visibleText(element)) || same(statedName(element));
}

function bestByText(words: string): Element[] {
  const all = byWords(words);
  const exact = all.filter((element) => isExact(element, words));
  const owners = [...new Set((exact.length > 0 ? exact : all).map(owner))];
  // "Sign in" means the button, not the heading over it.
  const controls = owners.filter((element) => roleOf(element));
  return controls.length > 0 ? controls : owners;
}

/** Headings and terms come first: on a long page, they are where a thing is explained. */
function rankByText(words: string): Element[] {
  const all = [
    ...new Set(
      byText(words).map((element) =>
        roleOf(owner(element))
          ? owner(element)
          : (element.closest('h1, h2, h3, h4, h5, h6, dt, tr') ?? blockOf(element)),
      ),
    ),
  ];
  const defines = (element: Element): number => Number(element.matches('h1, h2, h3, h4, h5, h6, dt'));
  return all.sort((a, b) => defines(b) - defines(a));
}

function blockOf(element: Element): Element {
  const block = selfAndAncestors(element).find((each) => getComputedStyle(each).display !== 'inline');
  return block &&
    block.textContent.length < 2000 &&
    !element.matches(`${NAMED}, ${EDITOR}`) &&
    getComputedStyle(element).cursor !== 'pointer'
    ? block
    : element;
}

export function describe(element: Element, words?: string): Match {
  const role = roleOf(element);
  const own = oneLine(visibleText(element).slice(0, 20_000));
  const name = !own || isField(element) || element.ariaLabel ? nameOf(element) : '';
  const result: Match = {
    id: idOf(element),
    visible: faceOf(element) !== undefined,
    tag: element.localName,
    text: excerpt(own, words),
  };
  if (own.length < 30 && (role || (words && own.length < words.length + 5))) {
    // A "Delete" button means nothing without the row that it is in.
    const around = selfAndAncestors(drawnParent(element))
      .take(4)
      .map((each) => (each.textContent.length < 3000 ? oneLine(visibleText(each)) : ''))
      .find((text) => text.length > own.length);
    if (around) result.text = `${own} (in: ${excerpt(around, folded(own), CONTEXT_CHARS / 2)})`.trim();
  }
  if (name && name !== own) result.name = name;
  if (element.matches(NATIVE_CONTROLS) && element.hasAttribute('type'))
    result.type = (element as HTMLInputElement).type;
  if (element instanceof HTMLAnchorElement && element.href)
    result.href = shorten(samePage(element) ? element.hash : element.href, 300);
  return result;
}

function samePage(link: HTMLAnchorElement): boolean {
  return link.hash !== '' && link.href.split('#')[0] === location.href.split('#')[0];
}

function excerpt(text: string, words: string | undefined, margin = CONTEXT_CHARS): string {
  const start = Math.max(0, (words ? folded(text).indexOf(words) : 0) - margin);
  return (start > 0 ? '…' : '') + shorten(text.slice(start), 2 * margin + (words?.length ?? 0));
}
