/** Makes the parts of a page from those of the last look, and asks the browser only about what may have changed. */
import { selfAndAncestors } from '../../dom/elements.ts';
import type { Look } from '../../dom/look.ts';
import { isClosedOff, moveInto, type Place } from '../../dom/place.ts';
import { Builder } from '../model/builder.ts';
import type { StyleKeys } from '../model/looks.ts';
import { eachPart, partsIn, restsOnMore, type Control, type Part } from '../model/part.ts';
import { labellersOf } from '../names.ts';
import { isSameList, type Changes } from './change-watch.ts';

export class Updater extends Builder {
  readonly #changes: Changes;
  /** Inside an element of which nothing is kept. */
  #isAfresh = false;

  constructor(pass: number, keys: StyleKeys, last: Builder, changes: Changes) {
    super(pass, keys, last.parts);
    this.#changes = changes;
  }

  override visit(element: Element, around: Place | undefined, depth: number): Part {
    return this.#update(element, this.parts.get(element), around, depth);
  }

  protected override keptLook(element: Element): Look | undefined {
    const isSame = !this.#isAfresh && !this.#changes.touched.has(element);
    return isSame ? this.parts.get(element)?.place.look : undefined;
  }

  #update(element: Element, old: Part | undefined, around: Place | undefined, depth: number): Part {
    if (old?.pass === this.pass) return old;
    const isTouched = this.#changes.touched.has(element);
    const wasAfresh = this.#isAfresh;
    if (!old || wasAfresh || (isTouched && this.#changes.restyled.has(element))) {
      if (old) this.#forget(old);
      this.#isAfresh = true;
      const part = this.build(element, around, depth);
      this.#isAfresh = wasAfresh;
      return part;
    }
    if (!isTouched && this.#stands(old, around, depth)) {
      old.pass = this.pass;
      return old;
    }
    const part = this.build(element, around, depth);
    for (const child of partsIn(old))
      if (child.pass !== this.pass && this.parts.get(child.element) === child) this.#forget(child);
    if (isTouched || !readsAlike(old, part)) return part;
    // Keeping the old one spares its ancestors, and what has been written of it.
    const { place, rests, isLively, pass } = part;
    this.parts.set(element, Object.assign(old, { place, rests, isLively, pass, names: undefined }));
    return old;
  }

  #forget(old: Part): void {
    eachPart(old, (part) => {
      if (this.parts.get(part.element) === part) this.parts.delete(part.element);
    });
  }

  #stands(old: Part, around: Place | undefined, depth: number): boolean {
    const { place, children } = old;
    const { shown, cut, veiled } = place;
    const wasClosedOff = isClosedOff(place);
    moveInto(place, around);
    if (place.shown !== shown || place.cut !== cut || place.veiled !== veiled) return false;
    // Where only some of its content is in reach, each piece of text has to be measured.
    if (cut && !(wasClosedOff && isClosedOff(place))) return false;
    const looksInside = old.isLively || this.#changes.relabelled;
    old.isLively = restsOnMore(old);
    if (!looksInside) return true;
    if (old.rests && !this.#restsHold(old)) return false;
    for (const child of children) {
      if (typeof child === 'string') continue;
      if (this.#update(child.element, this.parts.get(child.element), place, depth + 1) !== child) return false;
      old.isLively ||= child.isLively;
    }
    return true;
  }

  #restsHold({ element, tag, rests }: Part): boolean {
    const { always, holds, labellers, sources = [] } = rests ?? {};
    const { touched, restyled, relabelled } = this.#changes;
    if (always || holds?.() === false) return false;
    if (relabelled && labellers && (tag === 'label' || !isSameList(labellers, labellersOf(element)))) return false;
    const isRestyled = (source: Element): boolean => selfAndAncestors(source).some((each) => restyled.has(each));
    return !sources.some((source) => touched.has(source) || (restyled.size > 0 && isRestyled(source)));
  }
}

function readsAlike(old: Part, part: Part): boolean {
  return (
    old.kind === part.kind &&
    old.edge === part.edge &&
    old.shown === part.shown &&
    old.says === part.says &&
    old.marks === part.marks &&
    old.isQuiet === part.isQuiet &&
    isSameList(old.children, part.children) &&
    (old.control && part.control ? isSameControl(old.control, part.control) : old.control === part.control)
  );
}

function isSameControl(old: Control, control: Control): boolean {
  return (
    (['element', 'role', 'name', 'isHint', 'isContainer'] as const).every((key) => old[key] === control[key]) &&
    isSameList(old.states, control.states) &&
    isSameList(old.inner, control.inner)
  );
}
