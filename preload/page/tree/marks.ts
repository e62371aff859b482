/** Annotations for what a non-control node shows without text: a state, an icon, or the columns that it spans. */
import { hintOf } from './names.ts';
import { childNodesOf, outermost, type PageNode } from './node.ts';
import { CELL } from './roles.ts';
import { ariaStates } from './states.ts';
import { textOf } from './text.ts';

const SMALLEST_PICTURE_PX = 8;
const ICON_CLASS = /icon|\b(fa|bi|mdi)\b/i;

/** Unnamed icons are numbered, so that a tick and a cross can be told apart. */
const namelessIcons: string[] = [];

export function marksOf(node: PageNode): string {
  const { element, control, tag } = node;
  const states = control || !element.hasAttributes() ? [] : ariaStates(element);
  const marks = states.filter((state) => /^(sorted|current|selected|(un)?checked|mixed)/.test(state)).join(' ');
  return marks || (tag === 'img' && !control ? fileMark(element) : iconMark(node) || spanMark(node));
}

function isCell({ tag, role }: PageNode): boolean {
  return tag === 'td' || role === 'cell' || role === 'gridcell';
}

/** Uses the file name as a hint for an image with no `alt`. An empty `alt` marks the image as decorative. */
function fileMark(image: Element): string {
  const isSpacer = ['width', 'height'].some((side) => parseInt(image.getAttribute(side) ?? '') < SMALLEST_PICTURE_PX);
  if (image.hasAttribute('alt') || image.ariaLabel || image.ariaHidden === 'true' || isSpacer) return '';
  const address = URL.parse(image.getAttribute('src') ?? '', image.baseURI);
  const file = address?.protocol.startsWith('http') && /[\w.%-]{1,60}$/.exec(address.pathname)?.[0];
  return file ? `image hint:"${file}"` : '';
}

function iconMark(cell: PageNode): string {
  if (cell.size === 1 || !isCell(cell) || cell.hasControl || /[^\s\ue000-\uf8ff]/.test(textOf(cell))) return '';
  const isIcon = ({ kind, element, shown }: PageNode): boolean =>
    shown && (kind === 'picture' || ICON_CLASS.test(element.getAttribute('class') ?? ''));
  const [icon] = outermost(cell, isIcon);
  if (!icon || outermost(cell, ({ marks }) => marks !== '').length > 0) return '';
  const hint = icon.element.querySelector('title')?.textContent ?? hintOf(icon.element);
  if (hint) return `icon hint:"${hint.trim().slice(0, 40)}"`;
  const drawing = icon.element.innerHTML || icon.element.outerHTML;
  if (!namelessIcons.includes(drawing)) namelessIcons.push(drawing);
  return `icon ${namelessIcons.indexOf(drawing) + 1}`;
}

/** Detects a bar, as in a calendar or Gantt chart, that belongs to one cell but is drawn across several. */
function spanMark(node: PageNode): string {
  const { element, separator, visibility } = node;
  const isBlockInCell = separator !== 'none' && visibility.parent?.style.display === 'table-cell';
  const cell = (visibility.style.displaced || isBlockInCell) && element.parentElement?.closest(CELL);
  if (!cell || !cell.nextElementSibling || childNodesOf(node).some(({ marks }) => marks.startsWith('spans'))) return '';
  const [bar, first] = [element.getBoundingClientRect(), cell.getBoundingClientRect()];
  if (bar.width <= first.width || bar.top < first.top - 1 || bar.bottom > first.bottom + 1) return '';
  const covered = [...(cell.parentElement?.children ?? [])].filter((each) => {
    const { left, width } = each.getBoundingClientRect();
    return left + width / 2 > bar.left && left + width / 2 < bar.right;
  });
  return covered.length > 1 ? `spans ${covered.length} columns` : '';
}
