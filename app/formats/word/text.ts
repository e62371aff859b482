/**
 * A Word document as Markdown. It reads the XML itself, since HTML converters drop clause numbers and tracked changes.
 */
import { posix } from 'node:path';
import { hex as dingbat } from 'dingbat-to-unicode';
import { Lines, rowLine, markScript, type FileText } from '../content.ts';
import { attribute, child, children, descendants, isOn, byAttribute, nameOf, type XmlElement } from '../xml.ts';
import type { Zip } from '../zip.ts';
import { equationText } from './equation.ts';
import { Numbering } from './numbering.ts';
import { Styles } from './styles.ts';

const NOTES = {
  tracked: 'The document has tracked changes that nobody has accepted yet. They are marked as proposed.',
  objects: 'Charts, diagrams and embedded documents are not shown.',
};
const MAX_SPAN = 64;
/** Text raised or lowered by this many half-points counts as a superscript or subscript. */
const SCRIPT_SHIFT = 6;
const CHARACTERS: Record<string, string> = { tab: '\t', ptab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' };
const CHANGES: Record<string, string> = {
  ins: 'insertion',
  moveTo: 'insertion',
  del: 'deletion',
  moveFrom: 'deletion',
};

/** One XML file of the document, with its relationships (link targets) by id. */
interface Part {
  root?: XmlElement;
  links: Map<string | undefined, XmlElement>;
}

export async function wordText(zip: Zip, path: string): Promise<FileText> {
  const open = async (name: string): Promise<Part> => ({
    root: await zip.xml(name),
    links: byAttribute(children(await zip.xml(`word/_rels/${posix.basename(name)}.rels`)), 'Id'),
  });
  const document = await open(path);
  const parts = new Map<string | undefined, Part>();
  for (const [id, link] of document.links) {
    const kind = /\/(header|footer|styles|numbering|footnotes|endnotes|comments)$/.exec(
      attribute(link, 'Type') ?? '',
    )?.[1];
    const name = posix.resolve('/word', attribute(link, 'Target') ?? '').slice(1);
    if (kind) parts.set(kind === 'header' || kind === 'footer' ? id : kind, await open(name));
  }
  for (const kind of ['styles', 'numbering', 'footnotes', 'endnotes', 'comments'])
    if (!parts.has(kind)) parts.set(kind, await open(`word/${kind}.xml`));
  return new Writer(document, parts).write();
}

class Writer {
  /** Headers and footers are keyed by relationship id, and the other parts by kind. */
  readonly #parts: Map<string | undefined, Part>;
  readonly #styles: Styles;
  readonly #numbering: Numbering;
  readonly #gaps = new Set<string>();
  readonly #notes = new Map<string, Map<string | undefined, XmlElement>>();
  /** The part that is being written now. */
  #part: Part;
  #paragraphStyle?: string;

  constructor(document: Part, parts: Map<string | undefined, Part>) {
    this.#part = document;
    this.#parts = parts;
    this.#styles = new Styles(parts.get('styles')?.root);
    this.#numbering = new Numbering(parts.get('numbering')?.root, this.#styles);
  }

  write(): FileText {
    const body = child(this.#part.root, 'body');
    if (!body) throw new Error('it has no body');
    const sections = descendants(body, 'sectPr');
    const headersOrFooters = (kind: string): Set<string> => {
      const used = sections.flatMap((section) => children(section, `${kind}Reference`));
      const parts = used.map((reference) => this.#parts.get(attribute(reference, 'id')));
      return new Set(parts.map((part) => this.#bracketed(kind, part?.root, part).trim()).filter(Boolean));
    };
    const lines = new Lines();
    for (const line of [...headersOrFooters('header'), ...this.#blocks(body), ...headersOrFooters('footer')])
      lines.add(line);
    const text = String(lines);
    return { text, gaps: text === '' ? ['The document has no text.', ...this.#gaps] : [...this.#gaps] };
  }

  #blocks(parent: XmlElement | undefined): string[] {
    return children(parent).flatMap((block) => {
      const name = nameOf(block);
      if (name === 'p') return this.#paragraph(block);
      if (name === 'tbl') return descendants(block, 'tr').map((row) => this.#row(row));
      if (name === 'altChunk') return this.#object();
      if (name === 'AlternateContent') return this.#blocks(children(block)[0]);
      const lines = name.endsWith('Pr') ? [] : this.#blocks(block);
      return Object.hasOwn(CHANGES, name) ? lines.map((line) => this.#proposed(name, line)) : lines;
    });
  }

  #paragraph(paragraph: XmlElement): string[] {
    const properties = child(paragraph, 'pPr');
    const [outer, style] = [this.#paragraphStyle, attribute(child(properties, 'pStyle'))];
    // An empty paragraph uses up a number too.
    const { label = '', depth = 0 } = this.#numbering.next(properties) ?? {};
    this.#paragraphStyle = style;
    const text = this.#inner(paragraph).trim();
    this.#paragraphStyle = outer;
    if (text === '') return [];
    const heading = /^(?:heading ?(\d)|title)$/i.exec(this.#styles.nameOf(style));
    const lead = heading ? `${'#'.repeat(Number(heading[1] ?? 1))} ` : '  '.repeat(label ? depth : 0);
    return [`${lead}${label && `${label} `}${text}`];
  }

  #row(row: XmlElement): string {
    const blanks = (element: XmlElement | undefined, less: number): string[] =>
      Array<string>(Math.min(Math.max(0, Number(attribute(element)) - less || 0), MAX_SPAN)).fill('');
    const cells = descendants(row, 'tc').flatMap((cell) => [
      this.#blocks(cell)
        .map((line) => line.trim())
        .join('\n'),
      ...blanks(child(cell, 'tcPr', 'gridSpan'), 1),
    ]);
    const change = ['ins', 'del'].find((name) => child(row, 'trPr', name));
    if (change) this.#gaps.add(NOTES.tracked);
    const line = rowLine([...blanks(child(row, 'trPr', 'gridBefore'), 0), ...cells]);
    return change ? `${line} (proposed ${CHANGES[change]} of this row)` : line;
  }

  /**
   * The text of an element's children. Word splits text into runs arbitrarily, so neighbours with the same marks are
   * merged.
   */
  readonly #inner = (parent?: XmlElement): string => {
    const spans: { marks: string[]; text: string }[] = [];
    for (const element of children(parent)) {
      const [name, text, last] = [nameOf(element), this.#inline(element), spans.at(-1)];
      if (text === '') continue;
      const marks = name === 'r' ? this.#marksOf(element) : Object.hasOwn(CHANGES, name) ? [name] : [];
      if (last?.marks.join() === marks.join()) last.text += text;
      else spans.push({ marks, text });
    }
    return spans.map(({ marks, text }) => marks.reduce((marked, mark) => this.#marked(mark, marked), text)).join('');
  };

  #marksOf(run: XmlElement): string[] {
    const own = child(run, 'rPr');
    const property = (name: string): XmlElement | undefined =>
      child(own, name) ??
      this.#styles.property(attribute(child(own, 'rStyle')), 'rPr', name) ??
      this.#styles.property(this.#paragraphStyle, 'rPr', name);
    if (children(run).some((each) => nameOf(each).endsWith('Reference'))) return [];
    const [align, shift] = [attribute(property('vertAlign')), Number(attribute(child(own, 'position')))];
    const marks = {
      '^': align === 'superscript' || shift >= SCRIPT_SHIFT,
      _: align === 'subscript' || shift <= -SCRIPT_SHIFT,
      struck: isOn(property('strike')) || isOn(property('dstrike')),
      hidden: isOn(property('vanish')),
    };
    return Object.entries(marks).flatMap(([mark, applies]) => (applies ? mark : []));
  }

  #marked(mark: string, text: string): string {
    if (mark === '^' || mark === '_') return /^\s*\[/.test(text) ? text : markScript(mark, text);
    if (Object.hasOwn(CHANGES, mark)) return this.#proposed(mark, text);
    if (text.trim() === '') return text;
    return mark === 'struck' ? `~~${text}~~` : `[hidden: ${text}]`;
  }

  #proposed(change: string, text: string): string {
    this.#gaps.add(NOTES.tracked);
    return `[proposed ${CHANGES[change]}: ${text}]`;
  }

  #inline(element: XmlElement): string {
    const name = nameOf(element);
    switch (name) {
      case 't':
      case 'delText':
        // A symbol font's characters are stored in the private use area, at U+F000 plus their code in the font.
        return element.text.replace(/[\uf020-\uf0ff]/g, (character) => {
          const font = attribute(child(element.parent as XmlElement, 'rPr', 'rFonts'), 'ascii');
          return symbol(font, character.charCodeAt(0).toString(16));
        });
      case 'sym':
        return symbol(attribute(element, 'font'), attribute(element, 'char'));
      case 'hyperlink': {
        const target = attribute(this.#part.links.get(attribute(element, 'id')), 'Target');
        return target ? `[${this.#inner(element)}](${target})` : this.#inner(element);
      }
      case 'footnoteReference':
      case 'endnoteReference':
      case 'commentReference':
        return this.#note(name.replace('Reference', ''), attribute(element, 'id'));
      case 'ffData':
        return fieldValue(element);
      case 'sdt':
        return isOn(child(element, 'sdtPr', 'showingPlcHdr'))
          ? `[not filled in: ${this.#inner(element)}]`
          : this.#inner(element);
      case 'drawing':
      case 'pict':
        return this.#drawing(element);
      case 'object':
        return this.#object();
      case 'AlternateContent':
        return this.#inner(children(element)[0]);
      case 'rt':
        return `(${this.#inner(element)})`;
      default:
        if (name.endsWith('Pr')) return '';
        return Object.hasOwn(CHARACTERS, name)
          ? (CHARACTERS[name] ?? '')
          : (equationText(element, this.#inner) ?? this.#inner(element));
    }
  }

  #note(kind: string, id: string | undefined): string {
    const part = this.#parts.get(`${kind}s`);
    if (part === this.#part) return '';
    if (!this.#notes.has(kind)) this.#notes.set(kind, byAttribute(children(part?.root), 'id'));
    return this.#bracketed(kind === 'comment' ? kind : 'note', this.#notes.get(kind)?.get(id), part);
  }

  /** Content from outside the main text, such as a footnote or a header, in labelled brackets. */
  #bracketed(label: string, content: XmlElement | undefined, part = this.#part): string {
    const outer = this.#part;
    this.#part = part;
    const text = this.#blocks(content).join('\n').trim();
    this.#part = outer;
    return text && ` [${label}: ${text}]`;
  }

  #drawing(drawing: XmlElement): string {
    const boxes = descendants(drawing, 'txbxContent');
    if (boxes.length > 0) return `${boxes.map((box) => this.#bracketed('text box', box)).join('')} `;
    if (/chart|diagram/i.test(attribute(descendants(drawing, 'graphicData')[0], 'uri') ?? '')) return this.#object();
    if (descendants(drawing, 'blip').length + descendants(drawing, 'imagedata').length === 0) return '';
    const words = attribute(descendants(drawing, 'docPr')[0], 'descr');
    return `[image${words ? ` ${words}` : ''}]`;
  }

  #object(): string {
    this.#gaps.add(NOTES.objects);
    return '[object not shown]';
  }
}

function symbol(font = '', code = ''): string {
  const found = /^[\da-f]{2,4}$/i.test(code) && dingbat(font, code.replace(/^[f0]0(?=..)/i, ''));
  return found ? found.string : /^[\da-e][\da-f]{3}$/i.test(code) ? String.fromCharCode(parseInt(code, 16)) : '\ufffd';
}

/** A legacy form field stores its tick or its choice here, not in the text. */
function fieldValue(field: XmlElement): string {
  const [box, list] = [child(field, 'checkBox'), child(field, 'ddList')];
  if (box) return isOn(child(box, 'checked') ?? child(box, 'default')) ? '[x]' : '[ ]';
  const chosen = Number(attribute(child(list, 'result') ?? child(list, 'default')) ?? 0);
  return attribute(children(list, 'listEntry')[chosen]) ?? '';
}
