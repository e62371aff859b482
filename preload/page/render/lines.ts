/** Assembles text and control tags into lines. Refs are filled in last, so cached lines stay valid when refs change. */
import { refOf } from '../dom/elements.ts';
import type { Line, PageNode, Span } from '../tree/node.ts';

export function spansText(spans: Span[], withRefs = true): string {
  let line = '';
  for (const { text, ref, tail = '' } of spans)
    line += !ref ? text : withRefs ? text + refOf(ref) + tail : text.trimEnd() + tail;
  return line;
}

export class Lines {
  readonly #done: Line[] = [];
  #spans: Span[] = [];
  /** A list bullet or heading mark, waiting for the first words that follow it. */
  #lead = '';
  /** Joins blocks with spaces, for a table cell or a heading. */
  readonly flat: boolean;

  constructor(flat = false) {
    this.flat = flat;
  }

  add(node: PageNode, text: string): void {
    const last = this.#spans.at(-1);
    const atSpace = !last || (!last.ref && last.text.endsWith(' '));
    const words = atSpace && text.startsWith(' ') ? text.slice(1) : text;
    if (words !== '') this.#spans.push({ node, text: words });
  }

  addAll(spans: Span[]): void {
    for (const span of spans) {
      if (span.ref) this.#spans.push(span);
      else this.add(span.node, span.text);
    }
  }

  cells(row: PageNode, cells: Span[][]): void {
    cells.forEach((spans, column) => this.#spans.push({ node: row, text: column ? ' | ' : '| ' }, ...spans));
    this.#spans.push({ node: row, text: ' |' });
  }

  lead(mark: string): void {
    if (!this.flat)
      this.#lead = mark === '' ? '' : this.#lead.trim() === '' || mark.startsWith(' ') ? mark : this.#lead + mark;
  }

  /** The current line's spans, without trailing white space. */
  get spans(): Span[] {
    for (let last; (last = this.#spans.at(-1)) && !last.ref && /\s$/.test(last.text);) {
      this.#spans.pop();
      if (/\S/.test(last.text)) this.#spans.push({ ...last, text: last.text.trimEnd() });
    }
    return this.#spans;
  }

  break(): void {
    const last = this.#spans.at(-1);
    if (!last) return;
    if (this.flat) return this.add(last.node, ' ');
    this.#done.push({ lead: this.#lead, spans: this.spans });
    this.#spans = [];
    this.#lead = '';
  }

  /** Adds the span unchanged, on its own line. */
  verbatim(span: Span): void {
    this.break();
    if (!this.flat) return void this.#done.push({ lead: '', spans: [span] });
    this.addAll([{ ...span, text: span.text.replace(/\s+/g, ' ') }]);
    this.break();
  }

  /** Adds lines with their white space preserved. */
  preformatted(node: PageNode, text: string): void {
    for (const line of text.split('\n')) this.verbatim({ node, text: line });
  }

  code(node: PageNode, text: string): void {
    const fence = text.includes('```') ? '`````' : '```';
    this.preformatted(node, this.flat ? text : `${fence}\n${text.replace(/\n+$/, '')}\n${fence}`);
  }

  /** Whether no line or bullet is pending, so a block starting here renders independently of what precedes it. */
  get isBetweenBlocks(): boolean {
    return !this.flat && this.#spans.length === 0 && this.#lead === '';
  }

  /** Runs `write` and returns the complete lines that it added, for `replay`. */
  record(write: () => void): Line[] {
    const start = this.#done.length;
    write();
    return this.#done.slice(start);
  }

  replay(recorded: Line[]): void {
    for (const line of recorded) this.#done.push(line);
  }

  end(): Line[] {
    this.break();
    return this.#done;
  }
}
