const MOST_ANSWERS = 50;

/** Answers that took a search of the whole document, kept until its elements, or also their attributes, change. */
export class UntilChanged {
  readonly #answers = new Map<string, Element[]>();
  readonly #observer = new MutationObserver((records) => this.#hear(records));
  readonly #attributes: boolean;

  constructor({ attributes }: { attributes: boolean }) {
    this.#attributes = attributes;
  }

  get(key: string, search: () => Element[]): readonly Element[] {
    this.#hear(this.#observer.takeRecords());
    const known = this.#answers.get(key);
    // Watching would slow the parser.
    if (known || document.readyState === 'loading') return known ?? search();
    if (this.#answers.size >= MOST_ANSWERS) this.forget();
    if (this.#answers.size === 0)
      this.#observer.observe(document, { subtree: true, childList: true, attributes: this.#attributes });
    const found = search();
    this.#answers.set(key, found);
    return found;
  }

  forget(): void {
    this.#answers.clear();
    this.#observer.disconnect();
  }

  #hear(records: MutationRecord[]): void {
    const matters = ({ attributeName, addedNodes, removedNodes }: MutationRecord): boolean =>
      attributeName !== null || [...addedNodes, ...removedNodes].some((node) => node instanceof Element);
    if (records.some(matters)) this.forget();
  }
}
