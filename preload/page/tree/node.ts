import { isUnreachable, type Visibility } from './visibility.ts';

/** Nodes of kind `picture`, `gauge`, `formula`, `field` and `editor` keep their text in `ownText`. */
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
  /** The node's own element, or the hidden field that a label stands in for. */
  element: Element;
  role: string;
  name: string;
  /** The control is unnamed, and `name` is only a guess at its purpose. */
  isHint: boolean;
  states: string[];
  /** Its children are rendered after its tag. Otherwise its text is in its name or value, and only `inner` follows. */
  isContainer: boolean;
  inner: PageNode[];
}

/** An element as the user sees it. Nodes are immutable apart from their caches: a DOM change produces a new node. */
export interface PageNode {
  element: Element;
  tag: string;
  /** Its explicit `role` attribute. */
  role: string | undefined;
  visibility: Visibility;
  kind: Kind;
  /** What separates its text from its siblings' text. */
  separator: 'none' | 'space' | 'line';
  shown: boolean;
  /** In reading order, without invisible text. */
  children: (PageNode | string)[];
  ownText: string;
  /** An annotation for what it shows without text, such as a sort order or an icon. */
  marks: string;
  control: Control | undefined;
  /** It is a label whose text is already printed as its control's name. */
  isLabelText: boolean;
  hasControl: boolean;
  /** It is or contains something that does not fit on one line, such as a heading, row or list. */
  hasStructure: boolean;
  /** What else can invalidate the cached node, besides its own markup and style. */
  dependencies: Dependencies | undefined;
  /** It or a descendant must be revalidated on every read. */
  isVolatile: boolean;
  /** The number of elements in its subtree. */
  size: number;
  /** The last read pass that visited it. */
  pass: number;
  /** This and the remaining fields are caches, filled on first use. */
  text: string | undefined;
  folded: string | undefined;
  names: string[] | undefined;
  markdown: CachedMarkdown | undefined;
}

export interface Dependencies {
  /** It depends on something whose changes cannot be observed, so it is rebuilt on every read. */
  always?: boolean;
  /** Returns false once some state, such as a field's value, has changed. */
  isUnchanged?: () => boolean;
  /** The elements that labelled its control. */
  labellers?: readonly Element[];
  /** Other elements whose content it depends on. */
  sources?: Element[];
}

/**
 * Part of a Markdown line. If `ref` is set, it is a control's tag, printed as `text`, the element's ref, then `tail`.
 */
export interface Span {
  node: PageNode;
  text: string;
  ref?: Element;
  tail?: string;
}

export interface Line {
  /** A list bullet or heading marker. */
  lead: string;
  spans: Span[];
}

/** The rendered lines of a block. */
export interface CachedMarkdown {
  listDepth: number;
  lines: Line[];
}

/** Whether the node can change without any change to its markup or style. */
export function hasOutsideDependencies({ visibility, dependencies }: PageNode): boolean {
  if (visibility.measured || (visibility.clipped && !isUnreachable(visibility))) return true;
  return (
    dependencies !== undefined &&
    (dependencies.always === true || dependencies.isUnchanged !== undefined || !!dependencies.sources?.length)
  );
}

export function childNodesOf({ children }: PageNode): PageNode[] {
  return children.filter((child) => typeof child !== 'string');
}

/** Visits the node and its descendants in reading order. Returning `false` skips a node's descendants. */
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

/** The nodes from `root` down to `node`. */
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
