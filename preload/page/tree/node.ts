import { isClosedOff, type Visibility } from './visibility.ts';

/** `picture`, `gauge`, `formula`, `field` and `editor` have their words in `says`. */
export type Kind =
  | 'plain'
  | 'break'
  | 'heading'
  | 'item'
  | 'row'
  | 'code'
  | 'dialog'
  | 'frame'
  | 'picture'
  | 'gauge'
  | 'formula'
  | 'field'
  | 'editor';

export interface Control {
  /** The node's own element, or the hidden field that a label is drawn for. */
  element: Element;
  role: string;
  name: string;
  /** It has no name, and `name` is only a guess at its purpose. */
  isHint: boolean;
  states: string[];
  /** Its content is laid out after it. Otherwise its words are in its name or value, and only `inner` follows. */
  isContainer: boolean;
  inner: PageNode[];
}

/** An element as a person sees it. A node is never changed but for its caches: a change makes a new one. */
export interface PageNode {
  element: Element;
  tag: string;
  /** The role that it states. */
  role: string | undefined;
  visibility: Visibility;
  kind: Kind;
  /** What sets it off from its neighbours. */
  edge: 'none' | 'space' | 'line';
  shown: boolean;
  /** In reading order. Text that cannot be seen is left out. */
  children: (PageNode | string)[];
  says: string;
  /** What it shows without words, such as a sorted column or an icon. */
  marks: string;
  control: Control | undefined;
  /** A label whose words are told as its control's name. */
  isLabelText: boolean;
  holdsControl: boolean;
  /** It is, or holds, something that cannot be put in one line. */
  holdsStructure: boolean;
  /** What it rests on besides its own markup and style. */
  dependencies: Dependencies | undefined;
  /** It, or something in it, has to be checked at every read. */
  isVolatile: boolean;
  /** How many elements it is made of. */
  size: number;
  /** The last read that came to it. */
  pass: number;
  text: string | undefined;
  folded: string | undefined;
  names: string[] | undefined;
  written: Written | undefined;
}

export interface Dependencies {
  /** On something that gives no sign of changing, so that it is read again every time. */
  always?: boolean;
  /** On something that this tells to be as it was, such as a field's value. */
  holds?: () => boolean;
  /** On which elements label its control. */
  labellers?: readonly Element[];
  /** On the content of these. */
  sources?: Element[];
}

/** A piece of a line of Markdown. With `ref`, it is a tag, and that element's ref goes between `text` and `tail`. */
export interface Span {
  node: PageNode;
  text: string;
  ref?: Element;
  tail?: string;
}

export interface Line {
  /** A list's bullet, or a heading's mark. */
  lead: string;
  spans: Span[];
}

/** A block's Markdown. */
export interface Written {
  listDepth: number;
  lines: Line[];
}

/** Whether the node itself can change with no sign in its markup or style. */
export function hasOutsideDependencies({ visibility, dependencies }: PageNode): boolean {
  if (visibility.measured || (visibility.cut && !isClosedOff(visibility))) return true;
  return (
    dependencies !== undefined &&
    (dependencies.always === true || dependencies.holds !== undefined || !!dependencies.sources?.length)
  );
}

export function childNodesOf({ children }: PageNode): PageNode[] {
  return children.filter((child) => typeof child !== 'string');
}

/** Calls `visit` on the node and all below it, in reading order, but not below a node for which it gives `false`. */
export function eachNode(node: PageNode, visit: (node: PageNode) => boolean | void): void {
  if (visit(node) === false) return;
  for (const child of node.children) if (typeof child !== 'string') eachNode(child, visit);
}

/** The outermost nodes below this one that pass the test. */
export function outermost(node: PageNode, fits: (node: PageNode) => boolean): PageNode[] {
  const found: PageNode[] = [];
  eachNode(node, (each) => each === node || !fits(each) || (found.push(each), false));
  return found;
}

const childIndexes = new WeakMap<PageNode, Map<Element, PageNode>>();

/** The nodes from the root of a tree down to one of its own. */
export function pathTo(root: PageNode, node: PageNode): PageNode[] {
  const elements: Element[] = [];
  for (let at: Visibility | undefined = node.visibility; at; at = at.parent) elements.push(at.element);
  const path = [root];
  for (const element of elements.reverse()) {
    const parent = path.at(-1) as PageNode;
    if (!childIndexes.has(parent))
      childIndexes.set(parent, new Map(childNodesOf(parent).map((each) => [each.element, each])));
    const child = childIndexes.get(parent)?.get(element);
    if (child) path.push(child);
  }
  return path;
}
