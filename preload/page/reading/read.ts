import type { Reading, ReadMode } from '../../../app/contract/page-reading.ts';
import { pickArticle } from '../article/pick.ts';
import { elementAt, encloses, refOf } from '../dom/elements.ts';
import { faceOf } from '../dom/visibility.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { gapsIn } from './gaps.ts';
import { frameMark, headingMark, markdownOf, nameIn, richTextOf, statesIn } from './markdown.ts';
import { markup } from './markup.ts';
import { partOf } from './model/model.ts';
import { eachPart, type Control, type Part } from './model/part.ts';
import { markedTextOf } from './model/text.ts';
import { MAX_NAME_CHARS } from './names.ts';
import { isEditingHost } from './roles.ts';
import { MAX_VALUE_CHARS } from './states.ts';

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
  const whole = (document.documentElement as Element | null) ?? undefined;
  const start = root ?? whole;
  if (!start) return { text: '', gaps: [] };
  if (mode === 'html') return { text: markup(start), gaps: [] };
  const article = mode === 'article' && !root ? pickArticle() : undefined;
  const parts = (article?.roots ?? (root ? sectionOf(root) : [start])).flatMap((each) => partOf(each) ?? []);
  const gaps = gapsIn(parts);
  if (mode === 'a11y') return { text: controlLines(parts), gaps };
  if (mode === 'outline') return { text: outlineLines(parts), gaps };
  if (mode === 'text') return { text: (root && wholeValue(parts[0])) ?? markdownOf(parts), gaps };
  if (!article && !root) gaps.unshift('No article was found, so this is the whole page.');
  return { text: markdownOf(parts, { plainLinks: true, skips: article && ((each) => article.skip(each)) }), gaps };
}

/** A field that is read by itself gives its value uncut, in its own lines. */
function wholeValue(part: Part | undefined): string | undefined {
  if (!part?.control) return undefined;
  const value = part.kind === 'field' ? part.says : isEditingHost(part.element) ? richTextOf(part) : '';
  if (value.includes('\n')) return `${markdownOf([part]).replace(/ ="[^]*/, ']')}\n${value}`;
  return value.length > MAX_VALUE_CHARS ? value : undefined;
}

/** A heading, or a term, stands for what follows it up to the next of its rank. */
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

function controlLines(roots: Part[]): string {
  const lines: string[] = [];
  const list = (part: Part): boolean => {
    const { control } = part;
    if (part.kind === 'frame' && part.shown) lines.push(frameMark(part.element));
    if (control) lines.push(controlLine(part, control));
    if (!control || control.isContainer || isEditingHost(part.element)) return true;
    for (const inner of control.inner) eachPart(inner, list);
    return false;
  };
  for (const root of roots) eachPart(root, list);
  return lines.join('\n');
}

function controlLine(part: Part, control: Control): string {
  const { element, role } = control;
  const words = control.name || (control.isContainer && part.kind !== 'editor' ? markedTextOf(part) : '');
  const name = nameIn({ ...control, name: shorten(words, MAX_NAME_CHARS) });
  const covered = isCovered(faceOf(element) ?? element, element) ? 'covered' : '';
  return [role, name, ...statesIn(part, control), covered, refOf(element)].filter(Boolean).join(' ');
}

function isCovered(face: Element, control: Element): boolean {
  const box = face.getClientRects()[0];
  const hit =
    box && box.bottom > 0 && box.top < innerHeight ? elementAt(box.x + box.width / 2, box.y + box.height / 2) : null;
  if (!hit) return document.querySelector('dialog:modal')?.contains(control) === false;
  return !encloses(face, hit) && !encloses(hit, face) && hit.closest('label')?.control !== control;
}

function outlineLines(roots: Part[]): string {
  const lines: string[] = [];
  const list = (part: Part): void => {
    const { element, kind, role, tag } = part;
    if (!part.shown) return;
    const landmark = role && LANDMARK_ROLES.has(role) ? role : Object.hasOwn(LANDMARKS, tag) && LANDMARKS[tag];
    const name = landmark ? oneLine(element.ariaLabel ?? '') : kind === 'heading' ? markedTextOf(part) : '';
    if (landmark) lines.push(`${landmark} ${name && `"${shorten(name, MAX_NAME_CHARS)}" `}${refOf(element)}`);
    else if (name) lines.push(`${headingMark(part)} ${shorten(name, MAX_NAME_CHARS)} ${refOf(element)}`);
    else if (kind === 'frame') lines.push(frameMark(element));
  };
  for (const root of roots) eachPart(root, list);
  return lines.join('\n');
}
