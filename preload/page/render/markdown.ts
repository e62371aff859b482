/** Renders the tree as Markdown, with controls inline. */
import { FRAME_MARK } from '#app/contract/page.ts';
import { idOf } from '../dom/elements.ts';
import { isFrozenCopy } from '../structure/split-tables.ts';
import { Lines, spansText } from './lines.ts';
import { controlsIn } from '../tree/controls.ts';
import { type Control, type Line, type PageNode, type Span } from '../tree/node.ts';
import { codeOf, isStruck } from '../tree/text.ts';
import { isEditingHost } from '../tree/roles.ts';
import { quoted } from '../tree/states.ts';
import { cellsOf, Columns, holdsBlocks, isTable, rowsOf, type TableRow } from '../structure/tables.ts';

const ROMAN_UNITS = ['', 'i', 'ii', 'iii', 'iv', 'v', 'vi', 'vii', 'viii', 'ix'];
const STRUCK = ['~~', '~~'] as const;
const MAX_REPEATED_CHARS = 40;
const MEDIA = /^(canvas|video|audio|embed|object)$/;

export interface RenderOptions {
  /** Render links as plain text. */
  plainLinks?: boolean;
  skips?: (element: Element) => boolean;
}

export function frameMark(element: Element): string {
  return `${FRAME_MARK}${idOf(element)}${FRAME_MARK}`;
}

export function linesOf(roots: PageNode[], options: RenderOptions = {}): Line[] {
  const out = new Lines();
  const writer = new Writer(options);
  for (const root of roots) writer.write(root, out, 0);
  return out.end();
}

export function markdownOf(roots: PageNode[], options?: RenderOptions): string {
  return linesOf(roots, options)
    .map(({ lead, spans }) => lead + spansText(spans))
    .join('\n');
}

export function nameIn({ name, isHint }: Control): string {
  return name && `${isHint ? 'hint:' : ''}"${name}"`;
}

function isRichText({ control, element }: PageNode): boolean {
  return control !== undefined && control.role !== 'spinbutton' && isEditingHost(element);
}

/** Renders an editable element's content as if it were not editable. */
export function richTextOf(node: PageNode): string {
  const isPlaceholder = (element: Element): boolean =>
    element.matches('[contenteditable=false], [aria-hidden=true]') &&
    /placeholder/i.test(`${element.getAttributeNames().join()} ${element.getAttribute('class')}`);
  const content: PageNode = { ...node, kind: 'plain', marks: '', control: undefined, markdown: undefined };
  return markdownOf([content], { skips: isPlaceholder });
}

export function statesIn(node: PageNode, { states }: Control): string[] {
  const value = isRichText(node) ? richTextOf(node) : '';
  return value ? [quoted(value, true), ...states] : states;
}

class Writer {
  readonly #options: RenderOptions;
  readonly #columns = new Columns();
  readonly #ordinals = new Map<Element, number>();
  /** While rendering a grid: the whole row to print at each row element, or `undefined` to print nothing there. */
  #rows: Map<PageNode, TableRow | undefined> | undefined;
  /** Counts rendered nodes whose output depends on more than the node. Blocks that contain one are not cached. */
  #uncached = 0;

  constructor(options: RenderOptions) {
    this.#options = options;
  }

  write(node: PageNode, out: Lines, listDepth: number): void {
    if (this.#options.skips?.(node.element)) return;
    if (node.kind === 'break') return node.shown ? out.break() : undefined;
    if (node.separator === 'line') out.break();
    if (node.separator !== 'line' || !this.#isCacheable(out) || isInOrderedList(node))
      return this.#node(node, out, listDepth);
    if (node.markdown?.listDepth === listDepth) return out.replay(node.markdown.lines);
    const uncached = this.#uncached;
    const lines = out.record(() => this.#node(node, out, listDepth));
    if (this.#isCacheable(out) && this.#uncached === uncached) node.markdown = { listDepth, lines };
  }

  /** Whether the next block's output is independent of its context, and so can be cached. */
  #isCacheable(out: Lines): boolean {
    return (
      out.isBetweenBlocks && !this.#options.plainLinks && !this.#options.skips && !this.#rows && this.#columns.isClear
    );
  }

  #node(node: PageNode, out: Lines, listDepth: number): void {
    const { separator } = node;
    const isPlain = this.#options.plainLinks && /^(link|clickable)$/.test(node.control?.role ?? '');
    const control = isPlain ? undefined : node.control;
    if (separator === 'space') out.add(node, ' ');
    if (control && !control.isContainer) this.#leaf(node, control, out, listDepth);
    else {
      if (control && !this.#rows?.has(node)) out.addAll([tagOf(node, control), { node, text: ' ' }]);
      this.#structure(node, out, listDepth);
    }
    if (node.marks) out.add(node, ` [${node.marks}]`);
    if (separator === 'line') out.break();
    else if (separator === 'space') out.add(node, ' ');
  }

  #leaf(node: PageNode, control: Control, out: Lines, listDepth: number): void {
    out.addAll([tagOf(node, control)]);
    for (const inner of control.inner) {
      if (control.inner.length > 2 && inner.separator === 'line') out.break();
      out.add(node, ' ');
      this.write({ ...inner, separator: 'none' }, out, listDepth);
    }
  }

  #structure(node: PageNode, out: Lines, listDepth: number): void {
    const { element, ownText } = node;
    switch (node.shown ? node.kind : 'plain') {
      case 'frame':
        return out.verbatim({ node, text: frameMark(element) });
      case 'editor':
        return ownText ? out.code(node, ownText) : undefined;
      case 'formula':
        return out.add(node, ownText);
      case 'heading':
        return this.#heading(node, out);
      case 'code':
        return this.#code(node, out);
      case 'item':
        return this.#item(node, out, listDepth);
      case 'row':
        if (!out.flat && this.#row(node, out)) return;
        break;
      case 'dialog':
        out.verbatim({ node, text: '[dialog ', ref: element, tail: ']' });
        break;
      case 'gauge':
        out.add(node, `[${node.role ?? node.tag}${ownText && ` ${ownText}`}] `);
        break;
      case 'picture':
        if (MEDIA.test(node.tag) || element.parentElement === document.body) this.#uncached++;
        out.addAll([pictureTag(node)]);
    }
    if (node.tag === 'table' && !node.hasControl && isFrozenCopy(element)) this.#uncached++;
    else if (node.isLabelText) {
      for (const inner of controlsIn(node)) if (inner.kind === 'field') this.write(inner, out, listDepth);
    } else if (node.role && isTable(node)) this.#grid(node, out, listDepth);
    else if (node.visibility.style.struck || node.tag === 'sup') this.#marked(node, out, listDepth);
    else this.#children(node, out, listDepth);
  }

  #children(node: PageNode, out: Lines, listDepth: number): void {
    for (const child of node.children) {
      if (typeof child !== 'string') this.write(child, out, listDepth);
      else if (!/\s\s|[^\S ]/.test(child)) out.add(node, child);
      else if (child.includes('\n') && /\S/.test(child)) out.preformatted(node, child.trimEnd());
      else out.add(node, child.replace(/\s+/g, ' '));
    }
  }

  #marked(node: PageNode, out: Lines, listDepth: number): void {
    if (node.hasStructure) return this.#children(node, out, listDepth);
    const words = this.#flat(node);
    out.addAll(isStruck(node) ? enclosed(node, words, ...STRUCK) : enclosed(node, words, '^', ''));
  }

  #flat(node: PageNode): Span[] {
    const out = new Lines(true);
    this.#children(node, out, 0);
    return out.spans;
  }

  #heading(node: PageNode, out: Lines): void {
    const words = this.#flat(node);
    if (words.length === 0) return;
    out.lead(`${headingMark(node)} `);
    out.addAll(isStruck(node) ? enclosed(node, words, ...STRUCK) : words);
  }

  #code(node: PageNode, out: Lines): void {
    const code = codeOf(node);
    if (code.trim() !== '') {
      if (document.contentType === 'text/html') out.code(node, code);
      else out.preformatted(node, code);
    }
    if (!this.#options.plainLinks) for (const inner of controlsIn(node)) this.write(inner, out, 0);
  }

  #item(node: PageNode, out: Lines, listDepth: number): void {
    const list = node.element.parentElement;
    let bullet = '-';
    if (list instanceof HTMLOListElement && isNumbered(node.element)) {
      const ordinal = (node.element as HTMLLIElement).value || (this.#ordinals.get(list) ?? list.start - 1) + 1;
      this.#ordinals.set(list, ordinal);
      bullet = `${listMarker(node.element, ordinal)}.`;
    }
    out.lead(`${'  '.repeat(listDepth)}${bullet} `);
    if (isStruck(node)) this.#marked(node, out, listDepth + 1);
    else this.#children(node, out, listDepth + 1);
    if (node.marks) return;
    out.break();
    out.lead('');
  }

  /** Renders a grid's rows in `aria-rowindex` order, joining rows that are split across elements. */
  #grid(node: PageNode, out: Lines, listDepth: number): void {
    const outer = this.#rows;
    const rows = out.flat ? [] : rowsOf(node);
    const isIndexed = rows.every(({ index, cells }) => index && !cells.some(({ hasStructure }) => hasStructure));
    const pieces = new Set(rows.flatMap((row) => row.pieces));
    this.#rows = isIndexed ? new Map([...pieces].map((piece, at) => [piece, rows[at]])) : undefined;
    this.#children(node, out, listDepth);
    this.#rows = outer;
  }

  /** Renders a row on one line. Returns false if its cells need several lines. */
  #row(node: PageNode, out: Lines): boolean {
    const whole = this.#rows?.get(node);
    if (!whole && this.#rows?.has(node)) return true;
    const cells = whole?.cells ?? cellsOf(node);
    if (cells.some(holdsBlocks)) return false;
    const holder = whole?.pieces.find(({ control }) => control);
    if (holder?.control) out.addAll([tagOf(holder, holder.control), { node, text: ' ' }]);
    const columns = this.#columns.place(node, cells);
    const texts = (cells.length === 1 && columns.every((cell) => cell === cells[0]) ? cells : columns).map(
      (cell, column) => {
        const spans = cell ? this.#cell(cell) : [];
        const isRepeat = cell === columns[column - 1] || (cell && !cells.includes(cell));
        return isRepeat && spansText(spans).length > MAX_REPEATED_CHARS ? [{ node, text: '〃' }] : spans;
      },
    );
    if (texts.some((spans) => spans.length > 0)) out.cells(node, texts);
    return true;
  }

  #cell(cell: PageNode): Span[] {
    const out = new Lines(true);
    this.write(cell, out, 0);
    const escaped = (text = ''): string => text.replaceAll('|', '\\|');
    const spans = isStruck(cell) && !cell.visibility.style.struck ? enclosed(cell, out.spans, ...STRUCK) : out.spans;
    return spans.map((span) =>
      `${span.text}${span.tail}`.includes('|') ? { ...span, text: escaped(span.text), tail: escaped(span.tail) } : span,
    );
  }
}

function enclosed(node: PageNode, spans: Span[], open: string, close: string): Span[] {
  return spans.length > 0 ? [{ node, text: open }, ...spans, { node, text: close }] : [];
}

function tagOf(node: PageNode, control: Control): Span {
  const { role, name, isHint, element } = control;
  const text = role === 'link' && !isHint ? `[${name} ` : `[${role} ${name && `${nameIn(control)} `}`;
  return { node, text, ref: element, tail: `${['', ...statesIn(node, control)].join(' ')}]` };
}

function isInOrderedList({ kind, element }: PageNode): boolean {
  return kind === 'item' && element.parentElement instanceof HTMLOListElement;
}

/** Keeps letter and Roman numbering, since the text may refer to "point b". */
function listMarker(item: Element, ordinal: number): string {
  const [, letterCase, kind] = /^(lower|upper)-(alpha|latin|roman)$/.exec(getComputedStyle(item).listStyleType) ?? [];
  if (!kind || ordinal < 1 || ordinal > (kind === 'roman' ? 39 : 26)) return String(ordinal);
  const mark =
    kind === 'roman' ? `${'x'.repeat(ordinal / 10)}${ROMAN_UNITS[ordinal % 10]}` : (ordinal + 9).toString(36);
  return letterCase === 'upper' ? mark.toUpperCase() : mark;
}

/** Rich text editors also use <ol> for bulleted lists, and draw the markers with CSS. */
function isNumbered(item: Element): boolean {
  const { listStyleType } = getComputedStyle(item);
  if (listStyleType !== 'none') return !/disc|circle|square/.test(listStyleType);
  return [item, item.firstElementChild].some(
    (each) => each && getComputedStyle(each, '::before').content.includes('counter'),
  );
}

export function headingMark({ element, tag }: PageNode): string {
  return '#'.repeat(Math.max(1, Math.min(6, Number(element.ariaLevel ?? tag[1]) || 2)));
}

function pictureTag(node: PageNode): Span {
  const { element, tag, ownText, role } = node;
  if (MEDIA.test(tag))
    return element.clientWidth > 1
      ? { node, text: `[${tag} ${ownText && `"${ownText}" `}`, ref: element, tail: ']' }
      : { node, text: '' };
  const isWorthPrinting = ownText || (!role && !node.marks && element.matches('body > :only-child'));
  return { node, text: isWorthPrinting ? `[image${ownText && ` "${ownText}"`}]` : '' };
}
