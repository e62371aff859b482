/** Finds rows: the items of a list, a table or a set of cards. A row is identified by its text. */
import { childNodesOf, eachNode, type PageNode } from '../tree/node.ts';
import { textOf } from '../tree/text.ts';
import { holdsBlocks } from './tables.ts';

export const ROW = 'tr, li, article, [role=row], [role=listitem], [role=treeitem]';
const ITEM_ROLES = /^(row|listitem|treeitem|option|tab|article)$/;
/** Separates a name from its details, as in "Tea × 3" or "Inbox (3)". */
const SEPARATOR = /[—–|·•×()]|[:,;](?=\s|$)|\s[-x]\s/;
const MAX_WORDS = 40;
/** In elements. Anything larger is page layout, unless it is marked up as a row. */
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

  /** Its pieces of text, excluding buttons, fields and nested rows. */
  get texts(): string[] {
    return (this.#words ??= wordsIn(this.node)).texts;
  }

  /** Its field values and button names, which are all that distinguishes some rows. */
  get extras(): string[] {
    return (this.#words ??= wordsIn(this.node)).extras;
  }
}

/** Card shapes that have appeared more than once in a parent. Remembered so that the last card left is still a row. */
const cardShapes = new Set<string>();
let cache = new WeakMap<PageNode, Map<PageNode, Row>>();

/** The children of a node that are rows. */
export function rowsIn(parent: PageNode): Map<PageNode, Row> {
  let rows = cache.get(parent);
  if (rows) return rows;
  const children = childNodesOf(parent).filter(({ children }) => children.length > 0);
  const shapes = children.map((child) => (isMarkedRow(child) ? 'row' : cardShapeOf(child, parent)));
  const seen = new Set<string>();
  for (const shape of shapes) {
    if (!shape || shape === 'row') continue;
    if (seen.has(shape) && !cardShapes.has(shape)) {
      cardShapes.add(shape);
      cache = new WeakMap();
    }
    seen.add(shape);
  }
  const list: Row[] = [];
  const chosen = children.filter((_, index) => shapes[index] === 'row' || cardShapes.has(shapes[index] ?? ''));
  cache.set(parent, (rows = new Map(chosen.map((node) => [node, new Row(node, list)]))));
  return rows;
}

function isMarkedRow(node: PageNode): boolean {
  if (node.kind === 'row') return !node.children.some((cell) => typeof cell !== 'string' && holdsBlocks(cell));
  return node.tag === 'li' || node.tag === 'article' || (!!node.role && ITEM_ROLES.test(node.role));
}

/** A signature of a block's markup and control roles. Siblings with the same signature are cards. */
function cardShapeOf(node: PageNode, parent: PageNode): string | undefined {
  const isPlain = node.kind === 'plain' && parent.kind !== 'row' && node.size <= LARGEST_CARD;
  if (!isPlain || !node.hasControl || node.separator === 'none') return undefined;
  const roles = new Set<string>();
  eachNode(node, ({ control, hasControl }) => {
    if (control) roles.add(control.role);
    return hasControl;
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
    add(node.ownText);
    const inner = node.size > 2 ? rowsIn(node) : undefined;
    for (const child of children) {
      if (texts.length >= MAX_WORDS) return;
      if (typeof child === 'string') add(child);
      else if (!inner?.has(child) || !isMarkedRow(child)) visit(child);
    }
  };
  visit(row);
  // A card's text may all be in a nested list.
  if (texts.length === 0 && extras.length === 0) add(textOf(row).slice(0, 200));
  return { texts, extras };
}

/** The rows along a path from the root, the innermost first. */
export function rowsAlong(path: PageNode[]): Row[] {
  return path.flatMap((node, depth) => (depth > 0 && rowsIn(path[depth - 1] as PageNode).get(node)) || []).reverse();
}

/** The texts of the innermost row around a node that has more than the node's own text. */
export function rowWordsAround(path: PageNode[]): string[] {
  const own = textOf(path.at(-1) as PageNode);
  return rowsAlong(path).find(({ texts }) => texts.some((text) => !own.includes(text)))?.texts ?? [];
}
