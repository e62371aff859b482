/** Selects a passage in rich text, so that typing replaces only it and the rest keeps its formatting. */
import { occurrences, type Passage } from '#app/contract/page-acting.ts';
import { selfAndAncestors } from '../dom/elements.ts';

function textOf(editor: HTMLElement): { text: string; pieces: { node: Text; start: number }[] } {
  const walker = document.createTreeWalker(editor, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  const pieces: { node: Text; start: number }[] = [];
  let text = '';
  let lastBlock: Element | undefined;
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof HTMLBRElement) text += '\n';
    if (!(node instanceof Text) || !node.parentElement?.checkVisibility()) continue;
    const block = selfAndAncestors(node.parentElement).find(
      (each) => !/^inline|contents/.test(getComputedStyle(each).display),
    );
    if (block !== lastBlock) text += '\n';
    lastBlock = block;
    pieces.push({ node, start: text.length });
    text += node.data;
  }
  return { text, pieces };
}

/** The length in characters of the words with which both lists begin. */
function commonPrefixLength(one: string[], other: string[]): number {
  const end = one.findIndex((word, index) => word !== other[index]);
  return (end < 0 ? one : one.slice(0, end)).join('').length;
}

export function selectPassage(editor: HTMLElement, find: string, replacement: string): Passage {
  const { text, pieces } = textOf(editor);
  const found = occurrences(text, find);
  const [only] = found;
  if (!only || found.length > 1) return { count: found.length, typed: '', whole: '' };
  // Leave unchanged words at either end unselected, since each may have its own formatting.
  const words = (part: string): string[] => part.replaceAll('\u00a0', ' ').split(/(?<=\s)|(?=\s)/);
  const old = text.slice(only.start, only.end);
  const head = commonPrefixLength(words(old), words(replacement));
  const tail = commonPrefixLength(words(old.slice(head)).reverse(), words(replacement.slice(head)).reverse());
  const [start, end] = [only.start + head, only.end - tail];
  const last = pieces.findLast((piece) => piece.start < end) ?? pieces[0];
  const first = start === end ? last : pieces.findLast((piece) => piece.start <= start);
  const offset = (piece: { node: Text; start: number }, at: number): number =>
    Math.max(0, Math.min(at - piece.start, piece.node.length));
  if (first && last) getSelection()?.setBaseAndExtent(first.node, offset(first, start), last.node, offset(last, end));
  return {
    count: 1,
    typed:
      start === end && head + tail === replacement.length ? null : replacement.slice(head, replacement.length - tail),
    whole: text.slice(0, only.start) + replacement + text.slice(only.end),
  };
}
