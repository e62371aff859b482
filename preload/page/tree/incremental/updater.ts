/** Makes the nodes of a page from those of the last read, and asks the browser only about what may have changed. */
import { selfAndAncestors } from '#preload/page/dom/elements.ts';
import type { StyleFacts } from '../style-facts.ts';
import { isClosedOff, moveInto, type Visibility } from '../visibility.ts';
import { Builder } from '../builder.ts';
import type { StyleKeys } from '../style-cache.ts';
import { eachNode, childNodesOf, hasOutsideDependencies, type Control, type PageNode } from '../node.ts';
import { labellersOf } from '../names.ts';
import { isSameList, type Changes } from './change-watch.ts';

export class Updater extends Builder {
  readonly #changes: Changes;
  /** Inside an element of which nothing is kept. */
  #isAfresh = false;

  constructor(pass: number, keys: StyleKeys, last: Builder, changes: Changes) {
    super(pass, keys, last.nodes);
    this.#changes = changes;
  }

  override visit(element: Element, around: Visibility | undefined, depth: number): PageNode {
    return this.#update(element, this.nodes.get(element), around, depth);
  }

  protected override cachedStyle(element: Element): StyleFacts | undefined {
    const isSame = !this.#isAfresh && !this.#changes.touched.has(element);
    return isSame ? this.nodes.get(element)?.visibility.style : undefined;
  }

  #update(element: Element, old: PageNode | undefined, around: Visibility | undefined, depth: number): PageNode {
    if (old?.pass === this.pass) return old;
    const isTouched = this.#changes.touched.has(element);
    const wasAfresh = this.#isAfresh;
    if (!old || wasAfresh || (isTouched && this.#changes.restyled.has(element))) {
      if (old) this.#forget(old);
      this.#isAfresh = true;
      const node = this.build(element, around, depth);
      this.#isAfresh = wasAfresh;
      return node;
    }
    if (!isTouched && this.#stands(old, around, depth)) {
      old.pass = this.pass;
      return old;
    }
    const node = this.build(element, around, depth);
    for (const child of childNodesOf(old))
      if (child.pass !== this.pass && this.nodes.get(child.element) === child) this.#forget(child);
    if (isTouched || !readsAlike(old, node)) return node;
    // Keeping the old one spares its ancestors, and what has been written of it.
    const { visibility, dependencies, isVolatile, pass } = node;
    this.nodes.set(element, Object.assign(old, { visibility, dependencies, isVolatile, pass, names: undefined }));
    return old;
  }

  #forget(old: PageNode): void {
    eachNode(old, (node) => {
      if (this.nodes.get(node.element) === node) this.nodes.delete(node.element);
    });
  }

  #stands(old: PageNode, around: Visibility | undefined, depth: number): boolean {
    const { visibility, children } = old;
    const { shown, cut, veiled } = visibility;
    const wasClosedOff = isClosedOff(visibility);
    moveInto(visibility, around);
    if (visibility.shown !== shown || visibility.cut !== cut || visibility.veiled !== veiled) return false;
    // Where only some of its content is in reach, each piece of text has to be measured.
    if (cut && !(wasClosedOff && isClosedOff(visibility))) return false;
    const looksInside = old.isVolatile || this.#changes.relabelled;
    old.isVolatile = hasOutsideDependencies(old);
    if (!looksInside) return true;
    if (old.dependencies && !this.#dependenciesHold(old)) return false;
    for (const child of children) {
      if (typeof child === 'string') continue;
      if (this.#update(child.element, this.nodes.get(child.element), visibility, depth + 1) !== child) return false;
      old.isVolatile ||= child.isVolatile;
    }
    return true;
  }

  #dependenciesHold({ element, tag, dependencies }: PageNode): boolean {
    const { always, holds, labellers, sources = [] } = dependencies ?? {};
    const { touched, restyled, relabelled } = this.#changes;
    if (always || holds?.() === false) return false;
    if (relabelled && labellers && (tag === 'label' || !isSameList(labellers, labellersOf(element)))) return false;
    const isRestyled = (source: Element): boolean => selfAndAncestors(source).some((each) => restyled.has(each));
    return !sources.some((source) => touched.has(source) || (restyled.size > 0 && isRestyled(source)));
  }
}

function readsAlike(old: PageNode, node: PageNode): boolean {
  return (
    old.kind === node.kind &&
    old.edge === node.edge &&
    old.shown === node.shown &&
    old.says === node.says &&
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
