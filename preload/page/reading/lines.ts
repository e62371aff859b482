/** Collects inline text into lines. */
export class Lines {
  readonly #done: string[] = [];
  #line = '';
  /** A list bullet or heading mark, waiting for the first words that follow it. */
  #lead = '';
  /** Joins blocks with spaces, for a table cell or a control's name. */
  readonly flat: boolean;

  constructor(flat = false) {
    this.flat = flat;
  }

  add(text: string): void {
    const atSpace = this.#line === '' || this.#endsInSpace;
    const words = atSpace && text.startsWith(' ') ? text.slice(1) : text;
    if (words === '') return;
    this.#line += words;
    this.#endsInSpace = words.endsWith(' ');
  }

  #endsInSpace = false;

  lead(mark: string): void {
    if (!this.flat)
      this.#lead = mark === '' ? '' : this.#lead.trim() === '' || mark.startsWith(' ') ? mark : this.#lead + mark;
  }

  break(): void {
    if (this.flat) return this.add(' ');
    if (this.#line === '') return;
    this.#done.push(this.#lead + this.#line.trimEnd());
    this.#line = this.#lead = '';
  }

  /** Lines whose white space is kept. */
  verbatim(text: string): void {
    if (this.flat) return this.add(` ${text.replace(/\s+/g, ' ')} `);
    this.break();
    this.#done.push(text);
  }

  code(text: string): void {
    if (this.flat) return this.verbatim(text);
    const fence = text.includes('```') ? '`````' : '```';
    this.verbatim(`${fence}\n${text.replace(/\n+$/, '')}\n${fence}`);
  }

  toString(): string {
    if (this.flat) return this.#line.trim();
    this.break();
    return this.#done.join('\n');
  }
}
