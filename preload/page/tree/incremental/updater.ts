/** Builds the tree from the previous one, reusing the nodes that cannot have changed. */
import { selfAndAncestors } from '#preload/page/dom/elements.ts';
import type { StyleFacts } from '../style-facts.ts';
import { isUnreachable, remeasure, type Visibility } from '../visibility.ts';
import { Builder } from '../builder.ts';
import type { StyleKeys } from '../style-cache.ts';
import { eachNode, childNodesOf, hasOutsideDependencies, type Control, type PageNode } from '../node.ts';
import { labellersOf } from '../names.ts';
import { isSameList, type Changes } from './change-watch.ts';

export class Updater extends Builder {
  readonly #changes: Changes;
  /** True while inside a subtree that is being rebuilt from scratch. */
  #isRebuilding = false;

  constructor(pass: number, keys: StyleKeys, last: Builder, changes: Changes) {
    super(pass, keys, last.nodes);
    this.#changes = changes;
  }

  override visit(element: Element, parent: Visibility | undefined, depth: number): PageNode {
    return this.#update(element, this.nodes.get(element), parent, depth);
  }

  protected override cachedStyle(element: Element): StyleFacts | undefined {
    const isSame = !this.#isRebuilding && !this.#changes.touched.has(element);
    return isSame ? this.nodes.get(element)?.visibility.style : undefined;
  }

  #update(element: Element, old: PageNode | undefined, parent: Visibility | undefined, depth: number): PageNode {
    if (old?.pass === this.pass) return old;
    const isTouched = this.#changes.touched.has(element);
    const wasRebuilding = this.#isRebuilding;
    if (!old || wasRebuilding || (isTouched && this.#changes.restyled.has(element))) {
      if (old) this.#forget(old);
      this.#isRebuilding = true;
      const node = this.build(element, parent, depth);
      this.#isRebuilding = wasRebuilding;
      return node;
    }
    if (!isTouched && this.#isStillValid(old, parent, depth)) {
      old.pass = this.pass;
      return old;
    }
    const node = this.build(element, parent, depth);
    for (const child of childNodesOf(old))
      if (child.pass !== this.pass && this.nodes.get(child.element) === child) this.#forget(child);
    if (isTouched || !isEquivalent(old, node)) return node;
    // Keeping the old node keeps its ancestors and its cached Markdown valid.
    const { visibility, dependencies, isVolatile, pass } = node;
    this.nodes.set(element, Object.assign(old, { visibility, dependencies, isVolatile, pass, names: undefined }));
    return old;
  }

  #forget(old: PageNode): void {
    eachNode(old, (node) => {
      if (this.nodes.get(node.element) === node) this.nodes.delete(node.element);
    });
  }

  #isStillValid(old: PageNode, parent: Visibility | undefined, depth: number): boolean {
    const { visibility, children } = old;
    const { shown, clipped, invisible } = visibility;
    const wasUnreachable = isUnreachable(visibility);
    remeasure(visibility, parent);
    if (visibility.shown !== shown || visibility.clipped !== clipped || visibility.invisible !== invisible)
      return false;
    // Partly clipped content must be measured again, text node by text node.
    if (clipped && !(wasUnreachable && isUnreachable(visibility))) return false;
    const checksChildren = old.isVolatile || this.#changes.relabelled;
    old.isVolatile = hasOutsideDependencies(old);
    if (!checksChildren) return true;
    if (old.dependencies && !this.#dependenciesHold(old)) return false;
    for (const child of children) {
      if (typeof child === 'string') continue;
      if (this.#update(child.element, this.nodes.get(child.element), visibility, depth + 1) !== child) return false;
      old.isVolatile ||= child.isVolatile;
    }
    return true;
  }

  #dependenciesHold({ element, tag, dependencies }: PageNode): boolean {
    const { always, isUnchanged, labellers, sources = [] } = dependencies ?? {};
    const { touched, restyled, relabelled } = this.#changes;
    if (always || isUnchanged?.() === false) return false;
    if (relabelled && labellers && (tag === 'label' || !isSameList(labellers, labellersOf(element)))) return false;
    const isRestyled = (source: Element): boolean => selfAndAncestors(source).some((each) => restyled.has(each));
    return !sources.some((source) => touched.has(source) || (restyled.size > 0 && isRestyled(source)));
  }
}

function isEquivalent(old: PageNode, node: PageNode): boolean {
  return (
    old.kind === node.kind &&
    old.separator === node.separator &&
    old.shown === node.shown &&
    old.ownText === node.ownText &&
    old.marks === node.marks &&
    old.isLabelText === node.isLabelText &&
    isSameList(old.children, node.children) &&
    (old.control && node.control ? isSameControl(old.control, node.control) : old.control === node.control)
  );
}

function isSameControl(old: Control, control: Control): boolean {
  return (
    (['element', 'role', 'name', 'isHint', 'isContainer'] as const).every((key) => old[key] === control[key]) &&
    isSameList(old.states, control.states) &&
    isSameList(old.inner, control.inner)
  );
}
