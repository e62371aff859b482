/** Finds elements by their visible text or name. */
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

/** An element whose text or, if `isName`, whose name contains the query. `text` is folded. */
interface Hit {
  element: Element;
  text: string;
  isName: boolean;
  /** The text is a field's value. */
  isValue?: boolean;
  /** The text is a tooltip on a control with a different name, such as a file name on its Delete button. */
  isTooltipOnly?: boolean;
  /** The text is only a guess at an unnamed field's label. */
  isHint?: boolean;
}

/** The innermost nodes that show the words, and the controls whose names contain them. */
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

/** Also searches tooltips, placeholders and ARIA labels, which a read may not show. */
function hitsWithTooltips(words: string, root: Root): Hit[] {
  const tipped = queryDeep('[aria-label], [title], [placeholder]', root).flatMap((element) =>
    ['aria-label', 'title', 'placeholder'].flatMap((name) => {
      const text = folded(element.getAttribute(name) ?? '');
      return text.includes(words) && visibleElementFor(element)
        ? { element, text, isName: true, isTooltipOnly: hasOtherName(element, words) }
        : [];
    }),
  );
  return words === '' ? [] : [...hitsOf(words, root), ...tipped];
}

function hasOtherName(element: Element, words: string): boolean {
  const named = ownerOf(element);
  const names = namesOf(named).filter(Boolean);
  return !isField(named) && names.length > 0 && !names.some((name) => name.includes(words));
}

/** Text must match at a word start, so "subscribe" misses "Unsubscribe". A name must match whole words. */
function byWords(hits: Hit[], words: string): Hit[] {
  const start = new RegExp(`^${SPACED_LETTER}`, 'u').test(words) ? `(?<!${SPACED_LETTER})` : '';
  const atWordStart = new RegExp(start + RegExp.escape(words), 'u');
  const whole = new RegExp(`${start}${RegExp.escape(words)}(?!(?<=${SPACED_LETTER})${SPACED_LETTER})`, 'u');
  return hits.filter(({ text, isName }) => (isName ? whole : atWordStart).test(text));
}

/** Whether a read would contain the words. */
export function showsWords(words: string, root: Root): boolean {
  return byWords(hitsOf(words, root), words).length > 0;
}

export function holdsText(element: Element, words: string): boolean {
  const node = nodeOf(element);
  return node !== undefined && foldedTextOf(node).includes(words);
}

function withoutLabelSuffix(text: string): string {
  return text.replace(/ ?[:*]$/, '');
}

/** The element's folded names: its accessible name, its name in a read, and its visible text. */
export function namesOf(element: Element): string[] {
  const node = nodeOf(element);
  if (node?.names) return node.names;
  const given = new Set([nameOf(element), node?.control?.name ?? '', visibleText(element)]);
  const names = [...given].map(folded).flatMap((name) => [name, withoutLabelSuffix(name)]);
  // Cached only for controls, since other nodes are not rebuilt when their name changes.
  if (node?.control?.element === element) node.names = names;
  return names;
}

/** The element's visible text. Empty for a field. */
export function visibleText(element: Element): string {
  const node = nodeOf(element);
  return node && node.kind !== 'field' ? textOf(node) : '';
}

/** The control that a piece of text belongs to, or else its own element. */
function ownerOf(element: Element): Element {
  for (const each of selfAndAncestors(element).take(6)) {
    if (each instanceof HTMLLabelElement && each.control && visibleElementFor(each.control)) return each.control;
    if (roleOf(each)) return each;
  }
  return element;
}

export function isExact(element: Element, words: string): boolean {
  const names = [visibleText(element), accessibleName(element)];
  return (
    names.some((name) => withoutLabelSuffix(folded(name)) === withoutLabelSuffix(words)) ||
    namesOf(element).includes(words)
  );
}

/** The best matches for `text=`. Field values never match. */
export function bestByText(asked: string, root: Root): Element[] {
  const words = folded(asked);
  const all = byWords(hitsWithTooltips(words, root), words).filter(({ isValue }) => !isValue);
  const exact = all.filter(({ text }) => text === words || withoutLabelSuffix(text) === words);
  const isDirect = ({ isTooltipOnly }: Hit): boolean => !isTooltipOnly;
  if (exact.some(isDirect)) return bestByAccents(exact.filter(isDirect), foldedWithAccents(asked));
  // An exact tooltip match and a partial text match are equally plausible, so both are returned.
  const either = new Set([...bestOf(all.filter(isDirect)), ...bestOf(exact)]);
  return either.size > 0 ? [...either] : bestOf(all);
}

/** A query with accents prefers the same accents. One without matches either way, since people often omit them. */
function bestByAccents(hits: Hit[], asked: string): Element[] {
  const best = bestOf(hits);
  if (asked === folded(asked)) return best;
  const isSpelledSo = ({ element }: Hit): boolean =>
    [visibleText(element), accessibleName(element), nodeOf(element)?.control?.name ?? ''].some(
      (name) => withoutLabelSuffix(foldedWithAccents(name)) === withoutLabelSuffix(asked),
    );
  const same = bestOf(hits.filter(isSpelledSo));
  // A control with different accents, next to plain text with these accents, is ambiguous.
  return same.some((each) => best.includes(each)) ? same : [...new Set([...best, ...same])];
}

function bestOf(hits: Hit[]): Element[] {
  const ownersOf = (some: Hit[]): Element[] => [...new Set(some.map(({ element }) => ownerOf(element)))];
  const shown = ownersOf(hits.filter(({ isHint }) => !isHint));
  // Text in one cell does not name a checkbox in another.
  const isBeside = (field: Element): boolean =>
    !field.matches('[type=checkbox], [type=radio]') ||
    shown.every((each) => each.closest(CELL) === field.closest(CELL));
  const isClickable = (element: Element): boolean =>
    selfAndAncestors(element)
      .take(3)
      .some((each) => takesOwnClick(each) && !nodeOf(each)?.hasControl);
  // Prefer controls: "Sign in" means the button, not the heading above it.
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

/** All matches, with headings and terms first, since on a long page they lead to the explanation. */
export function rankByText(words: string, root: Root): Element[] {
  const found = hitsWithTooltips(words, root).map(({ element, isName }) => {
    const control = ownerOf(element);
    if (roleOf(control) || nodeOf(control)?.control) return control;
    return element.closest('h1, h2, h3, h4, h5, h6, dt') ?? (isName ? element : blockOf(element));
  });
  const defines = (element: Element): number => Number(element.matches('h1, h2, h3, h4, h5, h6, dt'));
  return [...new Set(found)].sort((a, b) => defines(b) - defines(a));
}

/** Widens a match to its paragraph. A block of similar items is not used, since clicking it could hit another item. */
function blockOf(element: Element): Element {
  const block = selfAndAncestors(element).find((each) => getComputedStyle(each).display !== 'inline');
  const isProse = [...(block?.childNodes ?? [])].some((each) => each instanceof Text && /\p{L}/u.test(each.data));
  return block && isProse && block.textContent.length < 2000 && getComputedStyle(element).cursor !== 'pointer'
    ? block
    : element;
}
