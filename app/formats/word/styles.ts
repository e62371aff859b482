import { attribute, child, children, byAttribute, type XmlElement } from '../xml.ts';

/** In a faulty document, a style may be based on itself. */
const MAX_DEPTH = 20;

/** What a paragraph or a run inherits from its named style. */
export class Styles {
  readonly #styles: Map<string | undefined, XmlElement>;

  constructor(root: XmlElement | undefined) {
    this.#styles = byAttribute(children(root, 'style'), 'styleId');
  }

  nameOf(id: string | undefined): string {
    return attribute(child(this.#styles.get(id), 'name')) ?? id ?? '';
  }

  /** The property at this path in the style, or in the nearest one that it is based on. */
  property(id: string | undefined, ...path: string[]): XmlElement | undefined {
    let style = this.#styles.get(id);
    for (let depth = 0; style && depth < MAX_DEPTH; depth++) {
      const found = child(style, ...path);
      if (found) return found;
      style = this.#styles.get(attribute(child(style, 'basedOn')));
    }
    return undefined;
  }
}
