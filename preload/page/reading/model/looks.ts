/** Asking the browser for styles is most of the cost of a read, so elements that must look alike share one answer. */
import { Look } from '../../dom/look.ts';
import { hidesText } from '../../dom/visibility.ts';

export type StyleKeys = (element: Element, tag: string) => string | undefined;

export class Looks {
  readonly #keyOf: StyleKeys | undefined;
  /** By the parent's look, and then by key. */
  readonly #families = new Map<Look, Map<string, Look>>();
  /** Those of a shadow host and of all that is drawn in it, which its own sheets may style. */
  readonly #shadowed = new Set<Look>();

  constructor(keyOf?: StyleKeys) {
    this.#keyOf = keyOf;
  }

  of(element: Element, tag: string, isHost: boolean, parent: Look | undefined): Look {
    if (!this.#keyOf || !parent) return new Look(element);
    if (isHost || this.#shadowed.has(parent)) {
      const own = new Look(element);
      this.#shadowed.add(own);
      return own;
    }
    const key = this.#keyOf(element, tag);
    if (key === undefined) return new Look(element);
    let family = this.#families.get(parent);
    if (!family) this.#families.set(parent, (family = new Map<string, Look>()));
    const known = family.get(key);
    if (!known) family.set(key, new Look(element));
    // Its element may change while those that share it do not, so nothing is left to be read later.
    else if (known.complete()) hidesText({ element, look: known });
    return known ?? (family.get(key) as Look);
  }
}
