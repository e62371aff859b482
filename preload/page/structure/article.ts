/**
 * Finds the page's article. Readability runs on a copy of the visible DOM, and its choice is mapped back to the page.
 */
import type { Readability as Library } from '@mozilla/readability';
import { flatChildren, flatParent, selfAndAncestors } from '../dom/elements.ts';
import { folded } from '../dom/words.ts';
import { hidesSubtree } from '../tree/seen.ts';

declare const Readability: typeof Library;

const UNCOPIED = /^(script|style|noscript|template|svg|iframe|frame|embed|object|canvas|textarea|select)$/;
const JUDGED_ATTRIBUTES = ['class', 'id', 'role', 'href', 'itemprop', 'rel', 'summary', 'colspan', 'rowspan'];
/** Elements that matter even when they contain no text. */
const STRUCTURE = 'br, td, th';
const HEADING = 'h1, h2, h3, h4, h5, h6';
const COMMENTS =
  ':is(div, section, ol, ul, form):is(#comments, .comments, #respond, [class|=comment], [class|=comments]):not(pre *)';
const SMALLEST_PICTURE_PX = 64;
const SHORTEST_ARTICLE_CHARS = 140;
const MAX_ELEMENTS = 60_000;

export interface Article {
  roots: Element[];
  skip(this: void, element: Element): boolean;
}

export function pickArticle(): Article | undefined {
  const body = document.body as Element | null;
  if (!body || document.getElementsByTagName('*').length > MAX_ELEMENTS) return undefined;
  const words = keptWords(body);
  // A trailing heading belongs to something that was left out, such as a comment form.
  while (words.at(-1)?.parentElement?.closest(HEADING)) words.pop();
  if (words.reduce((sum, { data }) => sum + data.trim().length, 0) < SHORTEST_ARTICLE_CHARS) return undefined;

  const kept = new Set<Element>();
  for (const text of words) for (let at = flatParent(text); at && !kept.has(at); at = flatParent(at)) kept.add(at);
  const headline = headlineOf(words[0] as Text);
  const pictures = picturesBetween(headline ?? (words[0] as Text), words.at(-1) as Text);
  for (const each of [headline ?? null, ...pictures]) for (const above of selfAndAncestors(each)) kept.add(above);
  const root = commonAncestor(words, body);
  const outside = [...(headline ? [headline] : []), ...pictures].filter((each) => !root.contains(each));
  return {
    roots: [...outside, root],
    skip: (element) => !kept.has(element) && !headline?.contains(element) && !isPartOfText(element),
  };
}

function picturesBetween(first: Node, last: Node): Element[] {
  const follows = (one: Node, other: Node): boolean =>
    !!(one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);
  const post = first.parentElement?.closest('article');
  return [...document.images].filter(
    (image) =>
      (post?.contains(image) || (follows(first, image) && follows(image, last))) &&
      !image.closest(`nav, aside, footer, ${COMMENTS}`) &&
      !(image.clientWidth < SMALLEST_PICTURE_PX && (image.naturalWidth > 0 || image.hasAttribute('width'))),
  );
}

/** Keeps elements that Readability drops as empty but that belong to a sentence or row: spaces, breaks and formulas. */
function isPartOfText(element: Element): boolean {
  if (element.matches(STRUCTURE) || element.closest('pre, math')) return true;
  return element.childElementCount === 0 && element.textContent !== '' && element.textContent.trim() === '';
}

/** The page's own text nodes that Readability keeps. */
function keptWords(body: Element): Text[] {
  const copy = document.implementation.createHTMLDocument(document.title);
  const originals = new Map<Node, Text>();
  const fill = (): void => {
    copy.body.replaceChildren();
    copyShown(body, copy.body, originals);
  };
  fill();
  // Readability retries by resetting `innerHTML`, which would lose the node mapping and which a site may forbid.
  Object.defineProperty(copy.body, 'innerHTML', { get: () => '', set: fill });
  const content = new Readability(copy, { serializer: (node) => node, disableJSONLD: true }).parse()?.content;
  if (!content) return [];
  const words: Text[] = [];
  for (const walker = copy.createTreeWalker(content, NodeFilter.SHOW_TEXT); walker.nextNode();) {
    const original = originals.get(walker.currentNode);
    if (original && /\S/.test(original.data)) words.push(original);
  }
  return words;
}

function copyShown(source: Element, target: Element, originals: Map<Node, Text>): void {
  const copy = target.ownerDocument;
  for (const child of flatChildren(source)) {
    if (child instanceof Text) originals.set(target.appendChild(copy.createTextNode(child.data)), child);
    if (!(child instanceof Element) || UNCOPIED.test(child.localName)) continue;
    if (
      hidesSubtree(child, getComputedStyle(child)) ||
      (child.matches(COMMENTS) && !child.querySelector('h1, article > h2'))
    )
      continue;
    const clone = copy.createElement(/^[a-z][a-z\d]*$/.test(child.localName) ? child.localName : 'div');
    for (const name of JUDGED_ATTRIBUTES) {
      const value = child.getAttribute(name);
      if (value !== null) clone.setAttribute(name, value);
    }
    copyShown(child, target.appendChild(clone), originals);
  }
}

function commonAncestor(words: Text[], body: Element): Element {
  const [first = [], last = []] = [words[0], words.at(-1)].map((text) => [
    ...selfAndAncestors(flatParent(text as Text)),
  ]);
  return first.find((element) => last.includes(element)) ?? body;
}

/** Readability leaves out a heading that repeats the title. */
function headlineOf(start: Text): Element | undefined {
  const before = [...document.querySelectorAll('h1, h2, h3')].filter(
    (heading) =>
      heading.compareDocumentPosition(start) & Node.DOCUMENT_POSITION_FOLLOWING &&
      heading.checkVisibility({ opacityProperty: true }) &&
      !heading.closest('nav, aside') &&
      /\S/.test(heading.textContent),
  );
  const isTitle = (heading: Element): boolean => folded(document.title).includes(folded(heading.textContent));
  const own = before.filter((heading) => !heading.closest('body > header, [role=banner]'));
  const isInPost = (heading: Element): boolean => heading.closest('article')?.contains(start) === true;
  return (
    own.findLast(isTitle) ??
    own.findLast((each) => each.localName === 'h1') ??
    own.find(isInPost) ??
    before.findLast(isTitle)
  );
}
