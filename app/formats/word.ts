import mammoth from 'mammoth';
import { Lines, type FileText } from './content.ts';

/** The library's model of a document, which it has no types for. */
interface Part {
  type: string;
  children?: Part[];
  value?: string;
  href?: string;
  altText?: string;
  checked?: boolean;
  styleName?: string | null;
  styleId?: string | null;
  numbering?: { level: string; isOrdered: boolean } | null;
  colSpan?: number;
  rowSpan?: number;
  isStrikethrough?: boolean;
}

interface WordDocument extends Part {
  notes: { resolve(reference: Part): { body: Part[] } | null };
}

/** The library's own Markdown has no tables, and its plain text no structure. */
export async function wordText(buffer: Buffer): Promise<FileText> {
  const lines = new Lines();
  const transformDocument = (document: WordDocument): Part => {
    new Writer(document, lines).write();
    return { ...document, children: [] };
  };
  await mammoth.convertToHtml({ buffer }, { transformDocument });
  const text = String(lines);
  return { text, gaps: text === '' ? ['The document has no text.'] : [] };
}

class Writer {
  readonly #document: WordDocument;
  readonly #lines: Lines;
  /** How far each level of the current list has counted. */
  #counts: number[] = [];

  constructor(document: WordDocument, lines: Lines) {
    this.#document = document;
    this.#lines = lines;
  }

  write(): void {
    for (const block of this.#document.children ?? []) {
      if (block.type === 'table') this.#table(block);
      else this.#paragraph(block);
    }
  }

  #paragraph(paragraph: Part): void {
    const text = this.#inline(paragraph).trim();
    if (text === '') return;
    const { numbering, styleName, styleId } = paragraph;
    const heading = /^(?:heading ?(\d)|title)$/i.exec(styleName ?? styleId ?? '');
    if (heading || !numbering) {
      this.#counts = [];
      return this.#lines.add(heading ? `${'#'.repeat(Number(heading[1] ?? 1))} ${text}` : text);
    }
    const level = Math.min(Number(numbering.level) || 0, 8);
    const number = numbering.isOrdered ? (this.#counts[level] ?? 0) + 1 : 0;
    this.#counts.length = level;
    this.#counts[level] = number;
    this.#lines.add(`${'  '.repeat(level)}${number ? `${number}.` : '-'} ${text}`);
  }

  #table({ children: rows = [] }: Part): void {
    /** For each column, the row at which a cell that is merged downwards has ended. */
    const freeFrom: number[] = [];
    rows.forEach(({ children: cells = [] }, row) => {
      const texts: string[] = [];
      for (const cell of cells) {
        while ((freeFrom[texts.length] ?? 0) > row) texts.push('');
        for (let spanned = 0; spanned < Math.min(cell.colSpan ?? 1, 64); spanned++) {
          freeFrom[texts.length] = row + (cell.rowSpan ?? 1);
          texts.push(spanned === 0 ? this.#inline(cell).trim() : '');
        }
      }
      this.#lines.addRow(texts);
    });
  }

  #inline(part: Part): string {
    const inner = (parts = part.children ?? []): string => parts.map((each) => this.#inline(each)).join('');
    switch (part.type) {
      case 'text':
        return part.value ?? '';
      case 'tab':
        return '\t';
      case 'break':
        return '\n';
      case 'paragraph':
        return `${inner()}\n`;
      case 'checkbox':
        return part.checked ? '[x]' : '[ ]';
      case 'image':
        return `[image${part.altText ? ` ${part.altText}` : ''}]`;
      case 'hyperlink':
        return part.href ? `[${inner()}](${part.href})` : inner();
      case 'noteReference':
        return ` [note: ${inner(this.#document.notes.resolve(part)?.body).trim()}]`;
      default:
        return part.isStrikethrough ? `~~${inner()}~~` : inner();
    }
  }
}
