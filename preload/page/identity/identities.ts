/** Identifies each control as a user would: by its role and name, and the rows, dialog and section that contain it. */
import { rowsIn, type Row } from '../structure/rows.ts';
import { isMessage } from '../structure/messages.ts';
import type { PageNode } from '../tree/node.ts';
import { textOf } from '../tree/text.ts';
import { maskNumbers } from './same-row.ts';

const REGION = /^(nav|main|aside|section|fieldset|table)$/;
const LANDMARK = /^(nav|main|aside|header|footer)$/;
/** The parts of a heading that may contain counts, as in "Cart (3)", "Open: 3 of 9" and "3 results". */
const COUNTS = /[:(].*|^\d+(?= \p{Ll})/gu;
const RECORD_ID = /^data-(.*-)?(id|pk|uuid)$/;

export interface Identity {
  node: PageNode;
  element: Element;
  /** Its role and name. */
  label: string;
  /** The label plus everything else that must be equal in an element that replaces this one. */
  key: string;
  /** Its ancestors, from the root down. */
  path: PageNode[];
  /** The rows that contain it, innermost first. */
  rows: Row[];
  inDialog: boolean;
  /** The nearest text on each side, outside any row. `block` is its common ancestor with the preceding text. */
  before: { text: string; block: PageNode | undefined };
  after: { text: string };
}

interface Scope {
  landmark: string;
  /** Indexed by heading level. */
  headings: string[];
  rows: Row[];
  inDialog: boolean;
}

/** The text between one control and the next. */
interface Run {
  text: string;
  /** The path from the root to the run's last text. */
  path: PageNode[];
}

/** The identities of all controls in a tree, and of other nodes for which `isWanted` is true. */
export function identitiesIn(root: PageNode, isWanted: (node: PageNode) => boolean): Identity[] {
  const found: Identity[] = [];
  const path: PageNode[] = [];
  const newRun = (): Run => ({ text: '', path: [] });
  let [last, run] = [newRun(), newRun()];

  const add = (node: PageNode, { rows, headings, landmark, inDialog }: Scope): void => {
    const { control, element } = node;
    const isHolder = node.hasControl || node.hasStructure;
    const name = rows[0]?.node === node ? '' : (control?.name ?? (isHolder ? element.id : textOf(node)));
    const label = `${control?.role ?? node.tag} ${name}`;
    const records = rows.map((row) => `${row.texts[0]} ${recordIdOf(row.node.element)}`);
    const own = rows.length > 0 ? recordIdOf(element) + (element.getAttribute('href') ?? '') : '';
    const key = [label, landmark, ...headings, ...records, own].join('\n');
    if (control && run.text) [last, run] = [run, newRun()];
    const before = { text: last.text, block: last.path.findLast((each, depth) => path[depth] === each) };
    found.push({
      node,
      element: control?.element ?? element,
      label,
      key,
      path: [...path],
      rows,
      inDialog,
      before,
      after: run,
    });
  };

  const visit = (node: PageNode, outer: Scope, row: Row | undefined, inProse: boolean): void => {
    const { control, tag } = node;
    const scope = scopeIn(node, outer, row);
    if (node.shown && (control || isWanted(node))) add(node, scope);
    const isTitle = (node.kind === 'heading' || tag === 'legend' || tag === 'caption') && scope.rows.length === 0;
    if (isTitle) scope.headings.splice(0, 8, ...withHeading(scope.headings, node));
    if (isTitle || scope.inDialog !== outer.inDialog) [last, run] = [newRun(), newRun()];
    const isProse = inProse && !row && !isTitle && !node.isLabelText && (!control || control.isContainer);
    const rows = node.size > 1 ? rowsIn(node) : undefined;
    path.push(node);
    for (const child of node.children) {
      if (typeof child !== 'string') visit(child, scope, rows?.get(child), isProse);
      else if (isProse && /\S/.test(child) && !path.slice(-2).some(({ element }) => isMessage(element)))
        Object.assign(run, { text: run.text + child, path: [...path] });
    }
    path.pop();
  };
  visit(root, { landmark: '', headings: [], rows: [], inDialog: false }, undefined, true);
  return found;
}

/** A heading applies to everything after it until its region ends, even outside its own wrapper elements. */
function scopeIn({ kind, tag, shown }: PageNode, outer: Scope, row: Row | undefined): Scope {
  if (kind === 'dialog' && shown) return { ...outer, landmark: 'dialog', headings: [], inDialog: true };
  if (row) return { ...outer, rows: [row, ...outer.rows] };
  if (!REGION.test(tag) && !LANDMARK.test(tag)) return outer;
  const headings = /^(nav|footer)$/.test(tag) ? [] : REGION.test(tag) ? [...outer.headings] : outer.headings;
  return { ...outer, headings, landmark: LANDMARK.test(tag) ? tag : outer.landmark };
}

function withHeading(headings: string[], title: PageNode): string[] {
  const above = Array.from({ length: Number(title.tag[1]) || 7 }, (_, level) => headings[level] ?? '');
  return [...above, textOf(title).replace(COUNTS, maskNumbers)];
}

/** Attributes such as `data-id` distinguish records that have the same text. */
function recordIdOf(element: Element): string {
  const names = element.getAttributeNames().filter((name) => RECORD_ID.test(name));
  return names.map((name) => element.getAttribute(name)).join();
}
