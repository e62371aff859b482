const MAX_ENTRIES = 50;

/** Caches whole-document searches until an element is added or removed or, optionally, an attribute changes. */
export class QueryCache {
  readonly #results = new Map<string, Element[]>();
  readonly #observer = new MutationObserver((records) => this.#invalidateFor(records));
  readonly #attributes: boolean;

  constructor({ attributes }: { attributes: boolean }) {
    this.#attributes = attributes;
  }

  get(key: string, search: () => Element[]): readonly Element[] {
    this.#invalidateFor(this.#observer.takeRecords());
    const known = this.#results.get(key);
    // Nothing is cached during parsing, because observing would slow the parser.
    if (known || document.readyState === 'loading') return known ?? search();
    if (this.#results.size >= MAX_ENTRIES) this.forget();
    if (this.#results.size === 0)
      this.#observer.observe(document, { subtree: true, childList: true, attributes: this.#attributes });
    const found = search();
    this.#results.set(key, found);
    return found;
  }

  forget(): void {
    this.#results.clear();
    this.#observer.disconnect();
  }

  #invalidateFor(records: MutationRecord[]): void {
    const matters = ({ attributeName, addedNodes, removedNodes }: MutationRecord): boolean =>
      attributeName !== null || [...addedNodes, ...removedNodes].some((node) => node instanceof Element);
    if (records.some(matters)) this.forget();
  }
}
