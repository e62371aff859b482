/** Which part of a page is its article. Readability judges a copy of what shows; the text comes from the page itself. */
import type { Readability as Library } from '@mozilla/readability';
import { drawnChildren, drawnParent, selfAndAncestors } from '../dom/elements.ts';
import { hidesSubtree } from '../tree/seen.ts';

declare const Readability: typeof Library;

const UNCOPIED = /^(script|style|noscript|template|svg|iframe|frame|embed|object|canvas|textarea|select)$/;
const JUDGED_ATTRIBUTES = ['class', 'id', 'role', 'href', 'itemprop', 'rel', 'summary', 'colspan', 'rowspan'];
/** These have a meaning though they hold no words. */
const STRUCTURE = 'br, td, th';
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
  if (words.reduce((sum, { data }) => sum + data.trim().length, 0) < SHORTEST_ARTICLE_CHARS) return undefined;

  const kept = new Set<Element>();
  for (const text of words) for (let at = drawnParent(text); at && !kept.has(at); at = drawnParent(at)) kept.add(at);
  const root = commonAncestor(words, body);
  const headline = headlineOf(words[0] as Text);
  const inHeadline = (element: Element): boolean => headline?.contains(element) === true;
  if (headline && root.contains(headline)) for (const each of selfAndAncestors(headline)) kept.add(each);
  return {
    roots: headline && !root.contains(headline) ? [headline, root] : [root],
    skip: (element) => !kept.has(element) && !inHeadline(element) && !isPartOfText(element),
  };
}

/** What Readability takes for empty, such as a space, a line break or a formula, is still part of a sentence or a row. */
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
  // Readability starts a second try from saved markup, which would lose track of the nodes, and which a site may forbid.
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
  for (const child of drawnChildren(source)) {
    if (child instanceof Text) originals.set(target.appendChild(copy.createTextNode(child.data)), child);
    if (!(child instanceof Element) || UNCOPIED.test(child.localName)) continue;
    if (hidesSubtree(child, getComputedStyle(child))) continue;
    const twin = copy.createElement(/^[a-z][a-z\d]*$/.test(child.localName) ? child.localName : 'div');
    for (const name of JUDGED_ATTRIBUTES) {
      const value = child.getAttribute(name);
      if (value !== null) twin.setAttribute(name, value);
    }
    copyShown(child, target.appendChild(twin), originals);
  }
}

function commonAncestor(words: Text[], body: Element): Element {
  const [first = [], last = []] = [words[0], words.at(-1)].map((text) => [
    ...selfAndAncestors(drawnParent(text as Text)),
  ]);
  return first.find((element) => last.includes(element)) ?? body;
}

/** Readability leaves out a heading that repeats the title. */
function headlineOf(start: Text): Element | undefined {
  return [...document.querySelectorAll('h1')].findLast(
    (heading) =>
      heading.compareDocumentPosition(start) & Node.DOCUMENT_POSITION_FOLLOWING &&
      heading.checkVisibility({ opacityProperty: true }) &&
      !heading.closest('nav, body > header, [role=banner]'),
  );
}
