/** Computed styles are most of the cost of a read, so elements that must have the same style share one `StyleFacts`. */
import { StyleFacts } from './style-facts.ts';
import { hidesText } from './seen.ts';

export type StyleKeys = (element: Element, tag: string) => string | undefined;

export class StyleCache {
  readonly #keyOf: StyleKeys | undefined;
  /** Keyed by the parent's style, then by the element's style key. */
  readonly #families = new Map<StyleFacts, Map<string, StyleFacts>>();
  /** Styles of shadow hosts and their descendants. These are never shared, since a shadow tree has its own sheets. */
  readonly #shadowed = new Set<StyleFacts>();

  constructor(keyOf?: StyleKeys) {
    this.#keyOf = keyOf;
  }

  of(element: Element, tag: string, isHost: boolean, parent: StyleFacts | undefined): StyleFacts {
    if (!this.#keyOf || !parent) return new StyleFacts(element);
    if (isHost || this.#shadowed.has(parent)) {
      const own = new StyleFacts(element);
      this.#shadowed.add(own);
      return own;
    }
    const key = this.#keyOf(element, tag);
    if (key === undefined) return new StyleFacts(element);
    let family = this.#families.get(parent);
    if (!family) this.#families.set(parent, (family = new Map<string, StyleFacts>()));
    const known = family.get(key);
    if (!known) family.set(key, new StyleFacts(element));
    // Read the lazy properties now: the first element may later change while those sharing its style do not.
    else if (known.complete()) hidesText({ element, style: known });
    return known ?? (family.get(key) as StyleFacts);
  }
}
