/** Finds words in the tree. */
import { encloses, queryDeep, selfAndAncestors } from '../dom/elements.ts';
import { visibleElementFor } from '../tree/seen.ts';
import { folded, foldedWithAccents } from '../dom/words.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { eachNode, childNodesOf, type PageNode } from '../tree/node.ts';
import { foldedTextOf, SPACED_LETTER, textOf } from '../tree/text.ts';
import { accessibleName, nameOf } from '../tree/names.ts';
import { CELL, isField, roleOf, takesOwnClick } from '../tree/roles.ts';
import { isButton } from '../tree/states.ts';

type Root = Document | Element;

/** Words that an element shows or, if `isName`, goes by. Both are folded. */
interface Hit {
  element: Element;
  text: string;
  isName: boolean;
  /** They are what a field holds. */
  isValue?: boolean;
  /** They are the tooltip of something that goes by other words, as a file's name on its Delete button. */
  isAside?: boolean;
  /** They are only a guess at a nameless field's label. */
  isHint?: boolean;
}

/** The smallest nodes that show the words, and the controls that a read names by them. */
function hitsOf(words: string, root: Root): Hit[] {
  const hits: Hit[] = [];
  const top = words === '' ? undefined : nodeOf(root);
  if (!top) return hits;
  const holds = (node: PageNode): boolean => foldedTextOf(node).includes(words);
  eachNode(top, (node) => {
    if (!holds(node)) return false;
    const own = node.children.some((child) => typeof child === 'string' && folded(child).includes(words));
    const isValue = node.kind === 'field' && !isButton(node.element as HTMLInputElement);
    if (own || !childNodesOf(node).some(holds))
      hits.push({ element: node.element, text: foldedTextOf(node), isName: node.kind === 'picture', isValue });
    return true;
  });
  eachNode(top, (node) => {
    const { control } = node;
    const isNamed = control && (!control.isHint || node.kind === 'field');
    if (isNamed && !holds(node) && folded(control.name).includes(words))
      hits.push({ element: control.element, text: folded(control.name), isName: true, isHint: control.isHint });
    return node.hasControl;
  });
  return hits;
}

/** Adds the tooltips and labels that a read has no need to show. */
function hitsWithTooltips(words: string, root: Root): Hit[] {
  const tipped = queryDeep('[aria-label], [title], [placeholder]', root).flatMap((element) =>
    ['aria-label', 'title', 'placeholder'].flatMap((name) => {
      const text = folded(element.getAttribute(name) ?? '');
      return text.includes(words) && visibleElementFor(element)
        ? { element, text, isName: true, isAside: goesByOthers(element, words) }
        : [];
    }),
  );
  return words === '' ? [] : [...hitsOf(words, root), ...tipped];
}

function goesByOthers(element: Element, words: string): boolean {
  const named = owner(element);
  const names = namesOf(named).filter(Boolean);
  return !isField(named) && names.length > 0 && !names.some((name) => name.includes(words));
}

/** "subscribe" is not in "Unsubscribe", and a name that is not shown fits only by whole words. */
function byWords(hits: Hit[], words: string): Hit[] {
  const start = new RegExp(`^${SPACED_LETTER}`, 'u').test(words) ? `(?<!${SPACED_LETTER})` : '';
  const atWordStart = new RegExp(start + RegExp.escape(words), 'u');
  const whole = new RegExp(`${start}${RegExp.escape(words)}(?!(?<=${SPACED_LETTER})${SPACED_LETTER})`, 'u');
  return hits.filter(({ text, isName }) => (isName ? whole : atWordStart).test(text));
}

/** Whether a read would have the words. */
export function showsWords(words: string, root: Root): boolean {
  return byWords(hitsOf(words, root), words).length > 0;
}

export function holdsText(element: Element, words: string): boolean {
  const node = nodeOf(element);
  return node !== undefined && foldedTextOf(node).includes(words);
}

function bare(text: string): string {
  return text.replace(/ ?[:*]$/, '');
}

/** What it goes by, folded: its accessible name, the name that a read gives it, and the words that it shows. */
export function namesOf(element: Element): string[] {
  const node = nodeOf(element);
  if (node?.names) return node.names;
  const given = new Set([nameOf(element), node?.control?.name ?? '', visibleText(element)]);
  const names = [...given].map(folded).flatMap((name) => [name, bare(name)]);
  // Only a control's node is made again when its name changes.
  if (node?.control?.element === element) node.names = names;
  return names;
}

/** The words that it shows, unless they are a field's value. */
export function visibleText(element: Element): string {
  const node = nodeOf(element);
  return node && node.kind !== 'field' ? textOf(node) : '';
}

/** The control that a piece of text belongs to, or else its own element. */
function owner(element: Element): Element {
  for (const each of selfAndAncestors(element).take(6)) {
    if (each instanceof HTMLLabelElement && each.control && visibleElementFor(each.control)) return each.control;
    if (roleOf(each)) return each;
  }
  return element;
}

export function isExact(element: Element, words: string): boolean {
  const names = [visibleText(element), accessibleName(element)];
  return names.some((name) => bare(folded(name)) === bare(words)) || namesOf(element).includes(words);
}

/** What `text=` names. What was typed into a field is not what the field is called. */
export function bestByText(asked: string, root: Root): Element[] {
  const words = folded(asked);
  const all = byWords(hitsWithTooltips(words, root), words).filter(({ isValue }) => !isValue);
  const exact = all.filter(({ text }) => text === words || bare(text) === words);
  const isDirect = ({ isAside }: Hit): boolean => !isAside;
  if (exact.some(isDirect)) return bestByAccents(exact.filter(isDirect), foldedWithAccents(asked));
  // Neither a whole tooltip nor a part of what is shown is surely the one that was meant.
  const either = new Set([...bestOf(all.filter(isDirect)), ...bestOf(exact)]);
  return either.size > 0 ? [...either] : bestOf(all);
}

/** Accents that were written tell "rené" from "rene". Words without any may stand for either, as people leave them out. */
function bestByAccents(hits: Hit[], asked: string): Element[] {
  const best = bestOf(hits);
  if (asked === folded(asked)) return best;
  const isSpelledSo = ({ element }: Hit): boolean =>
    [visibleText(element), accessibleName(element), nodeOf(element)?.control?.name ?? ''].some(
      (name) => bare(foldedWithAccents(name)) === bare(asked),
    );
  const same = bestOf(hits.filter(isSpelledSo));
  // A control with other accents, beside plain text with these, leaves it open which was meant.
  return same.some((each) => best.includes(each)) ? same : [...new Set([...best, ...same])];
}

function bestOf(hits: Hit[]): Element[] {
  const ownersOf = (some: Hit[]): Element[] => [...new Set(some.map(({ element }) => owner(element)))];
  const shown = ownersOf(hits.filter(({ isHint }) => !isHint));
  // A box that ticks a row is not called by the words in the row's next cell.
  const isBeside = (field: Element): boolean =>
    !field.matches('[type=checkbox], [type=radio]') ||
    shown.every((each) => each.closest(CELL) === field.closest(CELL));
  const isClickable = (element: Element): boolean =>
    selfAndAncestors(element)
      .take(3)
      .some((each) => takesOwnClick(each) && !nodeOf(each)?.hasControl);
  // "Sign in" means the button, not the heading over it.
  const tiers = [
    () => shown.filter((element) => roleOf(element)),
    () => shown.filter(isClickable),
    () => ownersOf(hits.filter(({ isHint }) => isHint)).filter(isBeside),
  ];
  const best =
    tiers
      .values()
      .map((tier) => tier())
      .find((found) => found.length > 0) ?? shown;
  return best.length === 2 && encloses(best[1] as Element, best[0] as Element) ? best.slice(0, 1) : best;
}

/** Headings and terms come first: on a long page, they are where a thing is explained. */
export function rankByText(words: string, root: Root): Element[] {
  const found = hitsWithTooltips(words, root).map(({ element, isName }) => {
    const control = owner(element);
    if (roleOf(control) || nodeOf(control)?.control) return control;
    return element.closest('h1, h2, h3, h4, h5, h6, dt') ?? (isName ? element : blockOf(element));
  });
  const defines = (element: Element): number => Number(element.matches('h1, h2, h3, h4, h5, h6, dt'));
  return [...new Set(found)].sort((a, b) => defines(b) - defines(a));
}

/** The sentence that it is part of. A block of like items stands for none of them: a click on it would hit another. */
function blockOf(element: Element): Element {
  const block = selfAndAncestors(element).find((each) => getComputedStyle(each).display !== 'inline');
  const isProse = [...(block?.childNodes ?? [])].some((each) => each instanceof Text && /\p{L}/u.test(each.data));
  return block && isProse && block.textContent.length < 2000 && getComputedStyle(element).cursor !== 'pointer'
    ? block
    : element;
}
