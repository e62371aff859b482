/** A PDF holds only positioned pieces of text. This groups them into lines, and each line into cells. */
import { markScript } from '../content.ts';

/** Positions are in points, from the top left corner of the page in its reading orientation. */
export interface Piece {
  text: string;
  left: number;
  right: number;
  baseline: number;
  /** The font size, which is one em. */
  size: number;
  /** Its position in the drawing order. */
  order: number;
  isMonospaced?: boolean;
  /** It must not be split into words. */
  isWhole?: boolean;
  /** Set for a form field, which has a box instead of its own baseline. */
  box?: { top: number; bottom: number };
}

/** Pieces with no wide gap between them. */
export interface Cell {
  text: string;
  left: number;
  right: number;
  pieces: Piece[];
}

export interface Line {
  baseline: number;
  /** The first baseline, if several lines were merged into this one. */
  top?: number;
  size: number;
  cells: Cell[];
}

/** Distances, in ems. */
const SAME_LINE = 0.4;
const SPACE = 0.12;
const CELL_GAP = 0.9;
const GAP_BESIDE_NUMBER = 0.55;
const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}]/gu;
const LIST_MARK = /^([^\p{L}\p{N}]|\(?(\d{1,2}|[a-z]|[ivx]+)[.)])$/u;

/** Whether the text is a number, perhaps with a sign, a currency or a short unit. */
export function isAmount(text: string): boolean {
  return text.length < 40 && /^[^\p{L}\d]*(\p{Lu}{1,3}[^\p{L}\d]*)?\d[^\p{L}]*(\p{L}{1,3}\.?)?$/u.test(text);
}

/** `pieces` must be in drawing order. */
export function linesOf(pieces: Piece[]): Line[] {
  const texts = withScripts(pieces.filter(({ box }) => !box));
  const fields = pieces.filter(({ box }) => box).map((field) => onLabelLine(field, texts));
  const groups: Piece[][] = [];
  for (const piece of [...texts, ...fields].sort((one, other) => one.baseline - other.baseline)) {
    const group = groups.at(-1) ?? [];
    const [first] = group;
    if (first && piece.baseline - first.baseline <= SAME_LINE * Math.min(piece.size, first.size)) group.push(piece);
    else groups.push([piece]);
  }
  return groups.map((group) => {
    const { baseline, size } = group.reduce((one, other) => (other.text.length > one.text.length ? other : one));
    return { baseline, size, cells: cellsOf(group.sort((one, other) => one.left - other.left)) };
  });
}

/** Joins superscripts and subscripts to the text before them, or they would form lines of their own. */
function withScripts(pieces: Piece[]): Piece[] {
  const joined: Piece[] = [];
  for (let at = 0; at < pieces.length; at++) {
    const [piece, base] = [pieces[at] as Piece, joined.at(-1)];
    const rise = base ? (base.baseline - piece.baseline) / base.size : 0;
    const isShifted = base && (piece.size < base.size * 0.9 ? Math.abs(rise) > 0.07 : rise > 0.25);
    if (!isShifted || rise > 0.7 || rise < -0.45 || piece.size > base.size || !touches(base, piece, 0.2)) {
      joined.push(piece);
      continue;
    }
    const script = { ...piece };
    for (let next = pieces[at + 1]; next && continues(script, next); next = pieces[++at + 1])
      Object.assign(script, { text: script.text + next.text, right: next.right });
    const text = base.text + markScript(rise > 0 ? '^' : '_', script.text);
    joined[joined.length - 1] = { ...base, text, right: script.right };
  }
  return joined;
}

function touches(before: Piece, after: Piece, ems: number): boolean {
  return Math.abs(after.left - before.right) < ems * before.size;
}

function continues(script: Piece, next: Piece): boolean {
  return (
    Math.abs(next.baseline - script.baseline) < 0.1 && next.size <= script.size * 1.05 && touches(script, next, 0.3)
  );
}

/** Moves a form field onto the line of the nearest text beside its box, which is its label. */
function onLabelLine(field: Piece, texts: Piece[]): Piece {
  const { top = 0, bottom = 0 } = field.box ?? {};
  const distance = ({ baseline }: Piece): number => Math.abs(baseline - field.baseline);
  const [label] = texts
    .filter(({ baseline, size }) => baseline - size / 2 >= top - 2 && baseline <= bottom + size / 3)
    .sort((one, other) => distance(one) - distance(other));
  return label ? { ...field, baseline: label.baseline, size: label.size } : field;
}

function cellsOf(sorted: Piece[]): Cell[] {
  // Some PDFs make bold text by drawing it twice.
  const pieces = sorted.filter((piece, at) => {
    const before = sorted[at - 1];
    return before?.text !== piece.text || piece.left - before.left > piece.size / 10;
  });
  const gaps = pieces.slice(1).map((piece, at) => (piece.left - (pieces[at] as Piece).right) / piece.size);
  if (isJustified(pieces, gaps)) return [cellOf(pieces)];
  const groups: Piece[][] = [];
  pieces.forEach((piece, at) => {
    const [before, gap = Infinity] = [pieces[at - 1], gaps[at - 1]];
    const separatesNumbers = before && gap > GAP_BESIDE_NUMBER && isAmount(before.text) && isAmount(piece.text);
    if (gap > CELL_GAP || separatesNumbers) groups.push([piece]);
    else groups.at(-1)?.push(piece);
  });
  const cells = groups.map(cellOf);
  const [mark, item] = cells;
  const isListItem = cells.length === 2 && mark && item && LIST_MARK.test(mark.text) && !isAmount(item.text);
  return isListItem && item.left - mark.right < 4 * (pieces[0] as Piece).size ? [cellOf(pieces)] : cells;
}

/** Justified prose has wide gaps too, but they are all the same width. */
function isJustified(pieces: Piece[], gaps: number[]): boolean {
  const wide = gaps.filter((gap) => gap > SPACE);
  const [first = 0] = wide;
  return (
    wide.length >= 4 &&
    first < 2 &&
    wide.every((gap) => Math.abs(gap - first) < 0.03) &&
    pieces.every(({ text }) => !text.includes(' ')) &&
    pieces.filter(({ text }) => /^\p{Ll}+\p{P}?$/u.test(text)).length > pieces.length / 2
  );
}

/** `pieces` must be sorted from left to right. */
export function cellOf(pieces: Piece[]): Cell {
  const parts = pieces.flatMap((piece, at) => {
    const before = pieces[at - 1];
    const isApart =
      before && (before.box || piece.box || piece.left - before.right > SPACE * Math.min(before.size, piece.size));
    return isApart ? [' ', piece.text] : piece.text;
  });
  return {
    text: inReadingOrder(parts),
    left: pieces[0]?.left ?? 0,
    right: pieces.reduce((most, { right }) => Math.max(most, right), -Infinity),
    pieces,
  };
}

/** Hebrew and Arabic pieces are read from the right, but numbers and Latin words keep their own order. */
function inReadingOrder(parts: string[]): string {
  const text = parts.join('');
  const backwards = text.match(RIGHT_TO_LEFT)?.length ?? 0;
  if (backwards === 0 || backwards * 2 < (text.match(/\p{L}/gu)?.length ?? 0)) return text;
  const isForward = (part = ' '): boolean => part !== ' ' && part.search(RIGHT_TO_LEFT) < 0;
  const runs: string[] = [];
  parts.forEach((part, at) => runs.push(isForward(part) && isForward(parts[at - 1]) ? runs.pop() + part : part));
  return runs.reverse().join('');
}
