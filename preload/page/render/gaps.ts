/** Notes on content that a read leaves out, each saying how to get it. */
import { refOf } from '../dom/elements.ts';
import { isBuildingItself } from '../loading/activity.ts';
import { MAX_ELEMENTS } from '../tree/builder.ts';
import { inReadPass } from '../tree/page-tree.ts';
import { eachNode, type PageNode } from '../tree/node.ts';
import { virtualListsIn, type VirtualList } from '../structure/virtual.ts';

/** A smaller canvas is an icon or a sparkline. */
const SMALLEST_CANVAS_PX = 100;
const MAX_VIRTUAL_LISTS = 3;

export function gapsIn(roots: PageNode[]): string[] {
  const gaps = new Set(roots.flatMap(virtualListsIn).slice(0, MAX_VIRTUAL_LISTS).map(virtualGap));
  const note = ({ element, tag, control, shown }: PageNode): void => {
    if (control?.role === 'editor (partial)')
      gaps.add('A code editor is partial: only its lines in view are here. web_scroll it for more.');
    if (tag === 'canvas' && shown && Math.min(element.clientWidth, element.clientHeight) >= SMALLEST_CANVAS_PX)
      gaps.add('What a canvas draws is not text. web_screenshot shows it.');
  };
  for (const root of roots) eachNode(root, note);
  if (inReadPass(({ builder }) => builder.size) >= MAX_ELEMENTS)
    gaps.add(`The page has over ${MAX_ELEMENTS} elements; the rest is left out. Read a node with selector.`);
  if (isBuildingItself()) gaps.add('The page is still building itself, so some of it may be missing. Read again.');
  return [...gaps];
}

function virtualGap({ holder, down, across, total }: VirtualList): string {
  const lacking = [down && 'rows', across && 'columns'].filter(Boolean).join(' and ');
  const size = total && down ? ` of ${total} rows` : '';
  return `A long list${size} draws only its ${lacking} in view. web_extract ${refOf(holder.element)} gathers whole rows; web_scroll shows others.`;
}
