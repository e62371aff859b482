/** Pairs the lines of one snapshot with those of the next. */
import { hasId, idOf } from '../dom/elements.ts';
import { maskNumbers } from '../identity/same-row.ts';
import { spansText } from '../render/lines.ts';
import { rowsAlong, type Row } from '../structure/rows.ts';
import { pathTo, type Line, type PageNode, type Span } from '../tree/node.ts';

/** Unchanged lines to keep on each side of a change, since they may belong to a changed row. */
const MARGIN_LINES = 12;
const LOOK_AHEAD_LINES = 30;

export interface Snapshot {
  root: PageNode;
  lines: Line[];
}

/** A line, with its position in its snapshot. */
export class Entry {
  readonly line: Line;
  readonly root: PageNode;
  readonly index: number;
  /** The text without refs, and without a list number, which changes whenever an item is added or removed. */
  readonly text: string;
  /** The matching line in the other snapshot, whether equal or edited. */
  other: Entry | undefined;
  #path: PageNode[] | undefined;
  #rows: Row[] | undefined;

  constructor(line: Line, root: PageNode, index: number) {
    this.line = line;
    this.root = root;
    this.index = index;
    this.text = spansText(line.spans, false);
  }

  get tags(): Span[] {
    return this.line.spans.filter(({ ref }) => ref);
  }

  /** From the root to the line's first node. */
  get path(): PageNode[] {
    return (this.#path ??= pathTo(this.root, (this.line.spans[0] as Span).node));
  }

  get row(): Row | undefined {
    return (this.#rows ??= rowsAlong(this.path)).find(({ texts }) => texts.length > 0);
  }
}

export function isSameElement(old: Element | undefined, now: Element | undefined): boolean {
  return old === now || (!!old && !!now && hasId(old) && hasId(now) && idOf(old) === idOf(now));
}

function isSameLine(old: Line | undefined, now: Line | undefined): boolean {
  if (old === now) return true;
  const isSame = ({ text, ref, tail }: Span, at: number): boolean => {
    const other = now?.spans[at];
    return text === other?.text && tail === other.tail && isSameElement(ref, other.ref);
  };
  return old?.spans.length === now?.spans.length && !!old?.spans.every(isSame);
}

/** Pairs the lines of two snapshots, after dropping most of their common start and end: on a long page, nearly all. */
export function pair(before: Snapshot, after: Snapshot): { old: Entry[]; now: Entry[] } {
  const shorter = Math.min(before.lines.length, after.lines.length);
  let [head, tail] = [0, 0];
  while (head < shorter && isSameLine(before.lines[head], after.lines[head])) head++;
  while (head + tail < shorter && isSameLine(before.lines.at(-1 - tail), after.lines.at(-1 - tail))) tail++;
  const [old = [], now = []] = [before, after].map(({ root, lines }) =>
    lines
      .slice(Math.max(0, head - MARGIN_LINES), lines.length - Math.max(0, tail - MARGIN_LINES))
      .map((line, index) => new Entry(line, root, index)),
  );
  pairEqual(old, now);
  pairEdited(old, now);
  return { old, now };
}

function join(old: Entry, now: Entry): void {
  [old.other, now.other] = [now, old];
}

function inSameRow(old: Entry, now: Entry): boolean {
  return !old.row || !now.row || old.row.texts[0] === now.row.texts[0];
}

/** Heckel's diff: lines that occur once on each side are paired, and then the equal lines next to them. */
function pairEqual(old: Entry[], now: Entry[]): void {
  const joinIfEqual = (one: Entry | undefined, other: Entry | undefined): void => {
    if (one && other && !one.other && !other.other && one.text === other.text && inSameRow(one, other))
      join(one, other);
  };
  const joinGroups = (onlyUnique: boolean): void => {
    const group = (all: Entry[]): Map<string, Entry[]> =>
      Map.groupBy(
        all.filter(({ other }) => !other),
        ({ text, row }) => (onlyUnique ? text : `${text}\n${row?.texts[0]}`),
      );
    const groups = group(old);
    for (const [key, lines] of group(now))
      if (!onlyUnique || (lines.length === 1 && groups.get(key)?.length === 1))
        lines.forEach((line, at) => joinIfEqual(groups.get(key)?.[at], line));
  };
  joinGroups(true);
  joinIfEqual(old[0], now[0]);
  for (const { other, index } of now) if (other) joinIfEqual(old[other.index + 1], now[index + 1]);
  joinIfEqual(old.at(-1), now.at(-1));
  for (const { other, index } of now.toReversed()) if (other) joinIfEqual(old[other.index - 1], now[index - 1]);
  joinGroups(false);
}

/** Pairs a new line with a nearby removed one that shares a control or a table row, or differs only in numbers. */
function pairEdited(old: Entry[], now: Entry[]): void {
  const isEditOf = (one: Entry, other: Entry): boolean =>
    inSameRow(one, other) &&
    (maskNumbers(one.text) === maskNumbers(other.text) ||
      (one.row?.node.kind === 'row' && other.row?.node.kind === 'row') ||
      one.tags.some((tag) => other.tags.some(({ ref, text }) => text === tag.text || isSameElement(tag.ref, ref))));
  let from = 0;
  for (const line of now) {
    const nearby = line.other ? [] : old.slice(from, from + LOOK_AHEAD_LINES);
    const edited = nearby.find((each) => !each.other && isEditOf(each, line));
    if (edited) join(edited, line);
    if (line.other) from = line.other.index + 1;
  }
}
