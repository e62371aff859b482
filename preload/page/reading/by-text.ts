import { EDITOR } from '../dom/editors.ts';
import { drawnChildren, selfAndAncestors, shadowOf, treesOf } from '../dom/elements.ts';
import { faceOf, hidesText, isSeen } from '../dom/visibility.ts';
import { folded } from '../dom/words.ts';
import { isField, nameOf, roleOf } from './controls.ts';

/** Of scripts that put spaces between words. */
const SPACED_LETTER = '[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}]';
const NAMED = 'input, select, textarea, [aria-label], [aria-labelledby], [title], img[alt]';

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
  const start = new RegExp(`^${SPACED_LETTER}`, 'u').test(words) ? `(?<!${SPACED_LETTER})` : '';
  const atWordStart = new RegExp(start + RegExp.escape(words), 'u');
  const whole = new RegExp(`${start}${RegExp.escape(words)}(?!(?<=${SPACED_LETTER})${SPACED_LETTER})`, 'u');
  return byText(words, root).filter(
    (element) => atWordStart.test(folded(visibleText(element))) || whole.test(folded(statedName(element))),
  );
}

export function holdsText(element: Element, words: string): boolean {
  return folded(visibleText(element)).includes(words);
}

/** What it goes by, folded: its accessible name, and the words that it shows. */
export function namesOf(element: Element): string[] {
  return [nameOf(element), visibleText(element)].map(folded).flatMap((name) => [name, name.replace(/ ?[:*]$/, '')]);
}

export function statedName(element: Element): string {
  if (isField(element) || element.hasAttribute('aria-labelledby')) return `${nameOf(element)}`;
  return element.ariaLabel ?? element.getAttribute('alt') ?? element.getAttribute('title') ?? '';
}

export function visibleText(element: Element): string {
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

export function isExact(element: Element, words: string): boolean {
  const same = (text: string): boolean => folded(text).replace(/ ?[:*]$/, '') === words;
  return same(visibleText(element)) || same(statedName(element));
}

export function bestByText(words: string, root: Document | Element): Element[] {
  const all = byWords(words, root);
  const exact = all.filter((element) => isExact(element, words));
  const owners = [...new Set((exact.length > 0 ? exact : all).map(owner))];
  // "Sign in" means the button, not the heading over it.
  const controls = owners.filter((element) => roleOf(element));
  return controls.length > 0 ? controls : owners;
}

/** Headings and terms come first: on a long page, they are where a thing is explained. */
export function rankByText(words: string, root: Document | Element): Element[] {
  const all = [
    ...new Set(
      byText(words, root).map((element) =>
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
