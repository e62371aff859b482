/** Collects inline text into lines. */
export class Lines {
  /** Each line, after a line end. Joined strings share their pieces, so a block's text is not copied. */
  #done = '';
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
    this.#done += `\n${this.#lead}${this.#line.trimEnd()}`;
    this.#line = this.#lead = '';
  }

  /** Lines whose white space is kept. */
  verbatim(text: string): void {
    if (this.flat) return this.add(` ${text.replace(/\s+/g, ' ')} `);
    this.break();
    this.#done += `\n${text}`;
  }

  /** Whether a block that begins here is written as it would be by itself. */
  get isBetweenBlocks(): boolean {
    return !this.flat && this.#line === '' && this.#lead === '';
  }

  /** Gives the whole lines that `write` adds, for `addAgain`. */
  record(write: () => void): string {
    const before = this.#done;
    this.#done = '';
    write();
    const added = this.#done;
    this.#done = before + added;
    return added;
  }

  addAgain(recorded: string): void {
    this.#done += recorded;
  }

  code(text: string): void {
    if (this.flat) return this.verbatim(text);
    const fence = text.includes('```') ? '`````' : '```';
    this.verbatim(`${fence}\n${text.replace(/\n+$/, '')}\n${fence}`);
  }

  toString(): string {
    if (this.flat) return this.#line.trim();
    this.break();
    return this.#done.slice(1);
  }
}
