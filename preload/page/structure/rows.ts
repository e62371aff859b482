/** What a row is: an item of a list, a table or a set of cards, known by its words. */
import { childNodesOf, eachNode, type PageNode } from '../tree/node.ts';
import { textOf } from '../tree/text.ts';
import { holdsBlocks } from './tables.ts';

export const ROW = 'tr, li, article, [role=row], [role=listitem], [role=treeitem]';
const ITEM_ROLES = /^(row|listitem|treeitem|option|tab|article)$/;
/** Between a name and what is said of it, as in "Tea × 3" or "Inbox (3)". */
const SEPARATOR = /[—–|·•×()]|[:,;](?=\s|$)|\s[-x]\s/;
const MOST_WORDS = 40;
/** Anything larger is a part of the page's layout, unless its markup calls it a row. */
const LARGEST_CARD = 300;

export class Row {
  readonly node: PageNode;
  /** The rows of its list, itself included. */
  readonly list: readonly Row[];
  readonly index: number;
  #words: { texts: string[]; extras: string[] } | undefined;

  constructor(node: PageNode, list: Row[]) {
    this.node = node;
    this.list = list;
    this.index = list.push(this) - 1;
  }

  /** Its pieces of text, without those of its buttons and of the rows in it. */
  get texts(): string[] {
    return (this.#words ??= wordsIn(this.node)).texts;
  }

  /** What its fields hold and its buttons are called, which is all that tells some rows apart. */
  get extras(): string[] {
    return (this.#words ??= wordsIn(this.node)).extras;
  }
}

/** Kinds of card that the page has shown side by side. One of them is still a row when it is the last one left. */
const cardShapes = new Set<string>();
let known = new WeakMap<PageNode, Map<PageNode, Row>>();

/** The children of a node that are rows. */
export function rowsIn(parent: PageNode): Map<PageNode, Row> {
  let rows = known.get(parent);
  if (rows) return rows;
  const children = childNodesOf(parent).filter(({ children }) => children.length > 0);
  const shapes = children.map((child) => (isMarkedRow(child) ? 'row' : cardShapeOf(child, parent)));
  const seen = new Set<string>();
  for (const shape of shapes) {
    if (!shape || shape === 'row') continue;
    if (seen.has(shape) && !cardShapes.has(shape)) {
      cardShapes.add(shape);
      known = new WeakMap();
    }
    seen.add(shape);
  }
  const list: Row[] = [];
  const chosen = children.filter((_, index) => shapes[index] === 'row' || cardShapes.has(shapes[index] ?? ''));
  known.set(parent, (rows = new Map(chosen.map((node) => [node, new Row(node, list)]))));
  return rows;
}

function isMarkedRow(node: PageNode): boolean {
  if (node.kind === 'row') return !node.children.some((cell) => typeof cell !== 'string' && holdsBlocks(cell));
  return node.tag === 'li' || node.tag === 'article' || (!!node.role && ITEM_ROLES.test(node.role));
}

/** Plain blocks are rows if they are alike in their markup and in their kinds of control. */
function cardShapeOf(node: PageNode, parent: PageNode): string | undefined {
  const isPlain = node.kind === 'plain' && parent.kind !== 'row' && node.size <= LARGEST_CARD;
  if (!isPlain || !node.holdsControl || node.edge === 'none') return undefined;
  const roles = new Set<string>();
  eachNode(node, ({ control, holdsControl }) => {
    if (control) roles.add(control.role);
    return holdsControl;
  });
  return [parent, node].map(({ tag, element }) => `${tag}.${element.classList[0]}`).join() + [...roles].join();
}

function wordsIn(row: PageNode): { texts: string[]; extras: string[] } {
  const [texts, extras]: [string[], string[]] = [[], []];
  const add = (text: string): void => {
    if (/\S/.test(text)) texts.push(...text.split(SEPARATOR).flatMap((piece) => piece.trim() || []));
  };
  const visit = (node: PageNode): void => {
    const { control, kind, children } = node;
    if (kind === 'field' || (control && /^(button|combobox|textbox)$/.test(control.role)))
      return void extras.push(textOf(node) || (control?.name ?? ''));
    add(node.says);
    const inner = node.size > 2 ? rowsIn(node) : undefined;
    for (const child of children) {
      if (texts.length >= MOST_WORDS) return;
      if (typeof child === 'string') add(child);
      else if (!inner?.has(child) || !isMarkedRow(child)) visit(child);
    }
  };
  visit(row);
  // A card may keep all its words in a list of its own.
  if (texts.length === 0 && extras.length === 0) add(textOf(row).slice(0, 200));
  return { texts, extras };
}

/** The rows along a path from the root, the innermost first. */
export function rowsAlong(path: PageNode[]): Row[] {
  return path.flatMap((node, depth) => (depth > 0 && rowsIn(path[depth - 1] as PageNode).get(node)) || []).reverse();
}

/** The words that say which row a node is in. A row that has only the node's own words, as in a menu, says nothing. */
export function rowWordsAround(path: PageNode[]): string[] {
  const own = textOf(path.at(-1) as PageNode);
  return rowsAlong(path).find(({ texts }) => texts.some((text) => !own.includes(text)))?.texts ?? [];
}
