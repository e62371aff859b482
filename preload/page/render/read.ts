/** Reads the page, or one element, in each of the read modes. */
import type { Reading, ReadMode } from '#app/contract/page-reading.ts';
import { pickArticle } from '../structure/article.ts';
import { elementAt, encloses, refOf } from '../dom/elements.ts';
import { visibleElementFor } from '../tree/seen.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { gapsIn } from './gaps.ts';
import { frameMark, headingMark, markdownOf, nameIn, richTextOf, statesIn } from './markdown.ts';
import { markup } from './markup.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { eachNode, type Control, type PageNode } from '../tree/node.ts';
import { markedTextOf } from '../tree/text.ts';
import { MAX_NAME_CHARS } from '../tree/names.ts';
import { isEditingHost } from '../tree/roles.ts';
import { MAX_VALUE_CHARS } from '../tree/states.ts';

const LANDMARKS: Record<string, string> = {
  nav: 'navigation',
  main: 'main',
  header: 'banner',
  footer: 'contentinfo',
  aside: 'complementary',
  form: 'form',
  table: 'table',
  dialog: 'dialog',
  article: 'article',
  search: 'search',
};
const LANDMARK_ROLES = new Set([...Object.values(LANDMARKS), 'region', 'alertdialog', 'grid', 'treegrid']);

export function read(mode: ReadMode, root: Element | undefined): Reading {
  const start = root ?? (document.documentElement as Element | null);
  if (!start) return { text: '', gaps: [] };
  if (mode === 'html') return { text: markup(start), gaps: [] };
  const article = mode === 'article' && !root ? pickArticle() : undefined;
  const nodes = (article?.roots ?? (root ? sectionOf(root) : [start])).flatMap((each) => nodeOf(each) ?? []);
  const gaps = gapsIn(nodes);
  if (mode === 'a11y') return { text: controlLines(nodes), gaps };
  if (mode === 'outline') return { text: outlineLines(nodes), gaps };
  if (mode === 'text') return { text: (root && wholeValue(nodes[0])) ?? markdownOf(nodes), gaps };
  if (!article && !root) gaps.unshift('No article was found, so this is the whole page.');
  return { text: markdownOf(nodes, { plainLinks: true, skips: article && ((each) => article.skip(each)) }), gaps };
}

/** When a single field is read, returns a long or multi-line value in full. */
function wholeValue(node: PageNode | undefined): string | undefined {
  if (!node?.control) return undefined;
  const value = node.kind === 'field' ? node.ownText : isEditingHost(node.element) ? richTextOf(node) : '';
  if (value.includes('\n')) return `${markdownOf([node]).replace(/ ="[^]*/, ']')}\n${value}`;
  return value.length > MAX_VALUE_CHARS ? value : undefined;
}

/** Expands a heading or <dt> to its section: everything up to the next of the same or a higher level. */
function sectionOf(root: Element): Element[] {
  const rank = /^h([1-6])$/.exec(root.localName)?.[1];
  if (!rank && root.localName !== 'dt') return [root];
  const ends = rank ? ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].slice(0, Number(rank)).join() : 'dd + dt';
  let first = root;
  // Some sites wrap a heading together with its anchor or edit link.
  while (
    first.parentElement &&
    first.parentElement !== document.body &&
    !first.parentElement.querySelector('p, ul, ol, table') &&
    first.parentElement.textContent.length < root.textContent.length + 20
  ) {
    first = first.parentElement;
  }
  const section = [first];
  for (
    let next = first.nextElementSibling;
    next && !next.matches(ends) && !next.querySelector(`:scope > :is(${rank ? ends : 'h1'})`);
    next = next.nextElementSibling
  ) {
    section.push(next);
  }
  return section;
}

function controlLines(roots: PageNode[]): string {
  const lines: string[] = [];
  const list = (node: PageNode): boolean => {
    const { control } = node;
    if (node.kind === 'frame' && node.shown) lines.push(frameMark(node.element));
    if (control) lines.push(controlLine(node, control));
    if (!control || control.isContainer || isEditingHost(node.element)) return true;
    for (const inner of control.inner) eachNode(inner, list);
    return false;
  };
  for (const root of roots) eachNode(root, list);
  return lines.join('\n');
}

function controlLine(node: PageNode, control: Control): string {
  const { element, role } = control;
  const words = control.name || (control.isContainer && node.kind !== 'editor' ? markedTextOf(node) : '');
  const name = nameIn({ ...control, name: shorten(words, MAX_NAME_CHARS) });
  const covered = isCovered(visibleElementFor(element) ?? element, element) ? 'covered' : '';
  return [role, name, ...statesIn(node, control), covered, refOf(element)].filter(Boolean).join(' ');
}

function isCovered(visible: Element, control: Element): boolean {
  const box = visible.getClientRects()[0];
  const hit =
    box && box.bottom > 0 && box.top < innerHeight ? elementAt(box.x + box.width / 2, box.y + box.height / 2) : null;
  if (!hit) return document.querySelector('dialog:modal')?.contains(control) === false;
  return !encloses(visible, hit) && !encloses(hit, visible) && hit.closest('label')?.control !== control;
}

function outlineLines(roots: PageNode[]): string {
  const lines: string[] = [];
  const list = (node: PageNode): void => {
    const { element, kind, role, tag } = node;
    if (!node.shown) return;
    const landmark = role && LANDMARK_ROLES.has(role) ? role : Object.hasOwn(LANDMARKS, tag) && LANDMARKS[tag];
    const name = landmark ? oneLine(element.ariaLabel ?? '') : kind === 'heading' ? markedTextOf(node) : '';
    if (landmark) lines.push(`${landmark} ${name && `"${shorten(name, MAX_NAME_CHARS)}" `}${refOf(element)}`);
    else if (name) lines.push(`${headingMark(node)} ${shorten(name, MAX_NAME_CHARS)} ${refOf(element)}`);
    else if (kind === 'frame') lines.push(frameMark(element));
  };
  for (const root of roots) eachNode(root, list);
  return lines.join('\n');
}
