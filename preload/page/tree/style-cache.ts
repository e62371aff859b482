/** Asking the browser for styles is most of the cost of a read, so elements that must look alike share one answer. */
import { StyleFacts } from './style-facts.ts';
import { hidesText } from './seen.ts';

export type StyleKeys = (element: Element, tag: string) => string | undefined;

export class StyleCache {
  readonly #keyOf: StyleKeys | undefined;
  /** By the parent's style, and then by key. */
  readonly #families = new Map<StyleFacts, Map<string, StyleFacts>>();
  /** Those of a shadow host and of all that is drawn in it, which its own sheets may style. */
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
    // Its element may change while those that share it do not, so nothing is left to be read later.
    else if (known.complete()) hidesText({ element, style: known });
    return known ?? (family.get(key) as StyleFacts);
  }
}
