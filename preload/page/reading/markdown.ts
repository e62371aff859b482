/** The model as Markdown, with controls in place. */
import { FRAME_MARK } from '../../../app/contract/page.ts';
import { idOf, refOf } from '../dom/elements.ts';
import { Lines } from './lines.ts';
import { controlsIn } from './model/control-parts.ts';
import type { Control, Part } from './model/part.ts';
import { codeOf } from './model/text.ts';
import { isEditingHost } from './roles.ts';
import { quoted } from './states.ts';
import { cellsOf, Columns, isTable, rowsOf, type TableRow } from './tables.ts';

const ROMAN_UNITS = ['', 'i', 'ii', 'iii', 'iv', 'v', 'vi', 'vii', 'viii', 'ix'];
const MAX_REPEATED_CHARS = 40;
const MEDIA = /^(canvas|video|audio|embed|object)$/;

export interface Manner {
  /** Links are written as their words. */
  plainLinks?: boolean;
  skips?: (element: Element) => boolean;
}

export function frameMark(element: Element): string {
  return `${FRAME_MARK}${idOf(element)}${FRAME_MARK}`;
}

export function markdownOf(roots: Part[], manner: Manner = {}): string {
  const out = new Lines();
  const writer = new Writer(manner);
  for (const root of roots) writer.write(root, out, 0);
  return out.toString();
}

export function nameIn({ name, isHint }: Control): string {
  return name && `${isHint ? 'hint:' : ''}"${name}"`;
}

function isRichText({ control, element }: Part): boolean {
  return control !== undefined && control.role !== 'spinbutton' && isEditingHost(element);
}

/** What an editable element holds, marked up as it would be outside one. */
export function richTextOf(part: Part): string {
  return markdownOf([{ ...part, control: undefined, written: undefined }]);
}

export function statesIn(part: Part, { states }: Control): string[] {
  const value = isRichText(part) ? richTextOf(part) : '';
  return value ? [quoted(value, true), ...states] : states;
}

class Writer {
  readonly #manner: Manner;
  readonly #columns = new Columns();
  readonly #ordinals = new Map<Element, number>();
  /** The rows of the grid being written, by the piece in whose place each stands. */
  #rows: Map<Part, TableRow | undefined> | undefined;
  /** How many have been written whose tag rests on more than their part. */
  #pictures = 0;

  constructor(manner: Manner) {
    this.#manner = manner;
  }

  write(part: Part, out: Lines, listDepth: number): void {
    if (this.#manner.skips?.(part.element)) return;
    if (part.kind === 'break') return part.shown ? out.break() : undefined;
    if (part.edge === 'line') out.break();
    if (part.edge !== 'line' || !this.#isApart(out) || isInOrderedList(part)) return this.#part(part, out, listDepth);
    if (part.written?.listDepth === listDepth) return out.addAgain(part.written.text);
    const pictures = this.#pictures;
    const text = out.record(() => this.#part(part, out, listDepth));
    if (this.#isApart(out) && this.#pictures === pictures) part.written = { listDepth, text };
  }

  /** Whether nothing that was written before bears on what comes next, so that a block's text can be kept. */
  #isApart(out: Lines): boolean {
    return out.isBetweenBlocks && !this.#manner.plainLinks && !this.#rows && this.#columns.isClear;
  }

  #part(part: Part, out: Lines, listDepth: number): void {
    const { edge } = part;
    const isPlain = this.#manner.plainLinks && /^(link|clickable)$/.test(part.control?.role ?? '');
    const control = isPlain ? undefined : part.control;
    if (edge === 'space') out.add(' ');
    if (control && !control.isContainer) this.#leaf(part, control, out, listDepth);
    else {
      if (control && !this.#rows?.has(part)) out.add(`${this.#tag(part, control)} `);
      this.#structure(part, out, listDepth);
    }
    if (part.marks) out.add(` [${part.marks}]`);
    if (edge === 'line') out.break();
    else if (edge === 'space') out.add(' ');
  }

  #tag(part: Part, control: Control): string {
    const { role, name, isHint, element } = control;
    const tail = [refOf(element), ...statesIn(part, control)].join(' ');
    if (role === 'link' && !isHint) return `[${name} ${tail}]`;
    return `[${role} ${name && `${nameIn(control)} `}${tail}]`;
  }

  #leaf(part: Part, control: Control, out: Lines, listDepth: number): void {
    out.add(this.#tag(part, control));
    for (const inner of control.inner) {
      if (control.inner.length > 2 && inner.edge === 'line') out.break();
      out.add(' ');
      this.write({ ...inner, edge: 'none' }, out, listDepth);
    }
  }

  #structure(part: Part, out: Lines, listDepth: number): void {
    const { element, says } = part;
    switch (part.shown ? part.kind : 'plain') {
      case 'frame':
        return out.verbatim(frameMark(element));
      case 'editor':
        return says ? out.code(says) : undefined;
      case 'formula':
        return out.add(says);
      case 'heading':
        return this.#heading(part, out);
      case 'code':
        return this.#code(part, out);
      case 'item':
        return this.#item(part, out, listDepth);
      case 'row':
        if (!out.flat && this.#row(part, out)) return;
        break;
      case 'dialog':
        out.verbatim(`[dialog ${refOf(element)}]`);
        break;
      case 'gauge':
        out.add(`[${part.role ?? part.tag}${says && ` ${says}`}] `);
        break;
      case 'picture':
        if (MEDIA.test(part.tag) || element.parentElement === document.body) this.#pictures++;
        out.add(pictureTag(part));
    }
    if (part.isQuiet) {
      for (const inner of controlsIn(part)) if (inner.kind === 'field') this.write(inner, out, listDepth);
    } else if (part.role && isTable(part)) this.#grid(part, out, listDepth);
    else if (part.place.look.struck || part.tag === 'sup') this.#marked(part, out, listDepth);
    else this.#children(part, out, listDepth);
  }

  #children(part: Part, out: Lines, listDepth: number): void {
    for (const child of part.children) {
      if (typeof child !== 'string') this.write(child, out, listDepth);
      else if (!/\s\s|[^\S ]/.test(child)) out.add(child);
      else if (child.includes('\n') && /\S/.test(child)) out.verbatim(child.trimEnd());
      else out.add(child.replace(/\s+/g, ' '));
    }
  }

  #marked(part: Part, out: Lines, listDepth: number): void {
    if (part.holdsStructure) return this.#children(part, out, listDepth);
    const words = this.#flat(part);
    if (words) out.add(part.place.look.struck ? `~~${words}~~` : `^${words}`);
  }

  #flat(part: Part): string {
    const out = new Lines(true);
    this.#children(part, out, 0);
    return out.toString();
  }

  #heading(part: Part, out: Lines): void {
    const words = this.#flat(part);
    if (!words) return;
    out.lead(`${headingMark(part)} `);
    out.add(words);
  }

  #code(part: Part, out: Lines): void {
    const code = codeOf(part);
    if (code.trim() !== '') {
      if (document.contentType === 'text/html') out.code(code);
      else out.verbatim(code);
    }
    if (!this.#manner.plainLinks) for (const inner of controlsIn(part)) this.write(inner, out, 0);
  }

  #item(part: Part, out: Lines, listDepth: number): void {
    const list = part.element.parentElement;
    let bullet = '-';
    if (list instanceof HTMLOListElement && isNumbered(part.element)) {
      const ordinal = (part.element as HTMLLIElement).value || (this.#ordinals.get(list) ?? list.start - 1) + 1;
      this.#ordinals.set(list, ordinal);
      bullet = `${markOf(part.element, ordinal)}.`;
    }
    out.lead(`${'  '.repeat(listDepth)}${bullet} `);
    if (part.place.look.struck) this.#marked(part, out, listDepth + 1);
    else this.#children(part, out, listDepth + 1);
    if (!part.marks) out.break();
    if (!part.marks) out.lead('');
  }

  /** Writes a grid's rows by their stated order, and each whole. */
  #grid(part: Part, out: Lines, listDepth: number): void {
    const outer = this.#rows;
    const rows = out.flat ? [] : rowsOf(part);
    const isIndexed = rows.every(({ index, cells }) => index && !cells.some(({ holdsStructure }) => holdsStructure));
    const pieces = new Set(rows.flatMap((row) => row.pieces));
    this.#rows = isIndexed ? new Map([...pieces].map((piece, place) => [piece, rows[place]])) : undefined;
    this.#children(part, out, listDepth);
    this.#rows = outer;
  }

  /** False if it has to be laid out in several lines. */
  #row(part: Part, out: Lines): boolean {
    const whole = this.#rows?.get(part);
    if (!whole && this.#rows?.has(part)) return true;
    const cells = whole?.cells ?? cellsOf(part);
    if (cells.some(holdsBlocks)) return false;
    const holder = whole?.pieces.find(({ control }) => control);
    if (holder?.control) out.add(`${this.#tag(holder, holder.control)} `);
    const columns = this.#columns.place(part, cells);
    const texts = (cells.length === 1 && columns.every((cell) => cell === cells[0]) ? cells : columns).map(
      (cell, column) => {
        const text = cell ? this.#cell(cell) : '';
        const isRepeat = cell === columns[column - 1] || (cell && !cells.includes(cell));
        return isRepeat && text.length > MAX_REPEATED_CHARS ? '〃' : text;
      },
    );
    if (texts.some(Boolean)) out.add(`| ${texts.join(' | ')} |`);
    return true;
  }

  #cell(cell: Part): string {
    const out = new Lines(true);
    this.write(cell, out, 0);
    return out.toString().replaceAll('|', '\\|');
  }
}

function isInOrderedList({ kind, element }: Part): boolean {
  return kind === 'item' && element.parentElement instanceof HTMLOListElement;
}

/** A text that says "see point b" needs its points under those marks. */
function markOf(item: Element, ordinal: number): string {
  const [, letterCase, kind] = /^(lower|upper)-(alpha|latin|roman)$/.exec(getComputedStyle(item).listStyleType) ?? [];
  if (!kind || ordinal < 1 || ordinal > (kind === 'roman' ? 39 : 26)) return String(ordinal);
  const mark =
    kind === 'roman' ? `${'x'.repeat(ordinal / 10)}${ROMAN_UNITS[ordinal % 10]}` : (ordinal + 9).toString(36);
  return letterCase === 'upper' ? mark.toUpperCase() : mark;
}

/** Editors make bulleted lists of `ol` too, and draw the marks themselves. */
function isNumbered(item: Element): boolean {
  const { listStyleType } = getComputedStyle(item);
  if (listStyleType !== 'none') return !/disc|circle|square/.test(listStyleType);
  return [item, item.firstElementChild].some(
    (each) => each && getComputedStyle(each, '::before').content.includes('counter'),
  );
}

/** A table that is used for layout holds what no line can. */
function holdsBlocks(part: Part): boolean {
  if (!part.holdsStructure) return false;
  if (/^(table|pre|h[123]|iframe)$/.test(part.tag)) return true;
  return part.children.some((child) => typeof child !== 'string' && holdsBlocks(child));
}

export function headingMark({ element, tag }: Part): string {
  return '#'.repeat(Math.max(1, Math.min(6, Number(element.ariaLevel ?? tag[1]) || 2)));
}

function pictureTag({ element, tag, says, role }: Part): string {
  if (MEDIA.test(tag)) return element.clientWidth > 1 ? `[${tag} ${says && `"${says}" `}${refOf(element)}]` : '';
  return says || (!role && element.matches('body > :only-child')) ? `[image${says && ` "${says}"`}]` : '';
}
