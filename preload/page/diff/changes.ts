/** Reports what changed in the page since a snapshot taken before an action. */
import type { Change, Changes } from '#app/contract/page-reading.ts';
import { lastInput } from '../dom/last-input.ts';
import { spansText } from '../render/lines.ts';
import { linesOf } from '../render/markdown.ts';
import type { Row } from '../structure/rows.ts';
import type { Line, Span } from '../tree/node.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { isSeen } from '../tree/seen.ts';
import { Entry, pair, type Snapshot } from './pairing.ts';
import { hasWords, isDialogTag, isInside, weigher, type Weighed } from './weights.ts';
import { lostSpans, renewedTags, spansOnlyIn, formatRemoved, formatAdded } from './format.ts';

/** An answer never has room for more lines of one weight than this. */
const MAX_LINES = 150;
const MAX_RENEWED = 4;
const MAX_CHANGES_WITH_MOVES = 3;
/**
 * A form that reappears in a new document is unchanged, but up to this many of its lines are repeated for their new
 * refs.
 */
const MAX_REPEATED_FIELDS = 15;

const ORDINARY: Weighed = { weight: 'ordinary' };

let baseline: (Snapshot & { serial: number; hovered: Element[]; transient: Map<string, Change> }) | undefined;
let latest: Snapshot | undefined;
const hashes = new WeakMap<Line, number>();

function takeSnapshot(): Snapshot | undefined {
  const root = nodeOf(document);
  if (root === latest?.root) return latest;
  const hasContent = ({ spans: [first, second] }: Line): boolean =>
    !!first && (!!second || !/^(\s*|`{3,})$/.test(first.text));
  return (latest = root && { root, lines: linesOf([root]).filter(hasContent) });
}

function hashOf(line: Line): number {
  let hash = hashes.get(line) ?? 0;
  if (hash !== 0) return hash;
  const text = spansText(line.spans, false);
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 16777619) ^ text.charCodeAt(at)) + 1;
  hashes.set(line, hash);
  return hash;
}

/** In quirks mode, a bare `:hover` matches only links. */
const isHovered = (element: Element): boolean => element.matches(':is(:hover)');

export function snapshot(serial: number): number[] {
  const page = takeSnapshot();
  const hovered = lastInput.path.filter((each) => each instanceof Element).filter(isHovered);
  baseline = page && { root: page.root, lines: page.lines, serial, hovered, transient: new Map() };
  return page?.lines.map(hashOf) ?? [];
}

/** Lines that differ only in their numbers, such as progress updates, share a shape, so that only the last is kept. */
const shapeOf = (text: string): string => text.replace(/\d+/g, '0');
const isTooltip = (span: Span): boolean => isInside(span, ({ role }) => role === 'tooltip');

export function recordTransient(): void {
  const page = takeSnapshot();
  if (!page || !baseline) return;
  const { now } = pair(baseline, page);
  const weigh = weigher(now);
  for (const entry of now.filter(({ text, other }) => text !== other?.text).slice(0, MAX_LINES)) {
    // Ignore a control that appeared briefly, or passed through a state such as disabled.
    const spans = entry.other ? spansOnlyIn(entry).filter(({ ref }) => !ref) : entry.line.spans;
    if (spans.every((span) => span.ref ?? !hasWords(span)) && !weigh(entry, spans).isMessage) continue;
    const text = spansText(spans, false).trim();
    if (text && spans[0]?.node.kind !== 'frame')
      baseline.transient.set(shapeOf(text), { sign: '~', text, ...weigh(entry, spans) });
  }
}

export function changes(serial: number, known: number[]): Changes {
  const page = takeSnapshot();
  const list = new ChangeList();
  if (page && baseline?.serial === serial) compare(baseline, page, list);
  else if (page) addNewDocument(page, known, list);
  return { lines: list.lines, more: list.more };
}

/** Collects changed lines, up to a limit for each sign and weight, and counts the rest. */
class ChangeList {
  readonly lines: Change[] = [];
  readonly more: Changes['more'] = {};
  readonly #counts = new Map<string, number>();
  readonly #namedRows = new Set<Row | undefined>();

  /** `write` receives whether this is the first line reported for its row, which must then name the row. */
  add(sign: Change['sign'], weighed: Weighed, row: Row | undefined, write: (first: boolean) => string[]): void {
    const count = this.#counts.get(sign + weighed.weight) ?? 0;
    this.#counts.set(sign + weighed.weight, count + 1);
    if (count >= MAX_LINES) return void (this.more[sign] = (this.more[sign] ?? 0) + 1);
    for (const text of write(!this.#namedRows.has(row))) this.lines.push({ sign, ...weighed, text });
    this.#namedRows.add(row);
  }

  addNew(entry: Entry, spans: Span[], weighed: Weighed): void {
    // A frame's changes are reported by its own document.
    if (spans.length > 0 && spans.every(({ node }) => node.kind !== 'frame'))
      this.add('+', weighed, entry.row, (first) => formatAdded(entry, spans, first));
  }
}

function compare(before: NonNullable<typeof baseline>, page: Snapshot, list: ChangeList): void {
  const { old, now } = pair(before, page);
  const weigh = weigher(now);
  const renewed = now.filter((entry) => entry.text === entry.other?.text && renewedTags(entry).length > 0);
  for (const entry of now) {
    const isSame = entry.text === entry.other?.text;
    if (isSame && renewed.length > MAX_RENEWED) continue;
    const spans = [...(isSame ? [] : spansOnlyIn(entry)), ...renewedTags(entry)];
    if (spans.length > 0 && !repeatsTarget(spans)) list.addNew(entry, spans, weigh(entry, spans));
  }
  const currentShapes = now.map(({ text }) => shapeOf(text)).join('\n');
  for (const [shape, line] of before.transient)
    if (!currentShapes.includes(shape)) list.add('~', line, undefined, () => [line.text]);
  addRemoved(old, before.hovered, list);
  if (list.lines.length <= MAX_CHANGES_WITH_MOVES) addMoved(now, list);
  if (renewed.length > MAX_RENEWED)
    list.add('+', ORDINARY, undefined, () => [`(${renewed.length} lines read as before, but have new refs)`]);
}

/** Whether the spans are a tooltip, raised by the pointer on its way, that only repeats the pressed control's name. */
function repeatsTarget(spans: Span[]): boolean {
  const words = spansText(spans, false).trim();
  return spans.every(isTooltip) && lastInput.reached.values().some((each) => (each as Element).ariaLabel === words);
}

function addRemoved(old: Entry[], hovered: Element[], list: ChangeList): void {
  const left = new Set(hovered.filter((each) => each.isConnected && !isHovered(each)));
  const closed = new Set(old.flatMap(({ other, line, path }) => (!other && isDialogTag(line) ? path.slice(-1) : [])));
  for (const entry of old) {
    if (entry.text === entry.other?.text) continue;
    const { path, row, line } = entry;
    // Ignore controls that a row shows only on hover, and that went because the pointer left.
    const wasHoverOnly = ({ ref }: Span): boolean =>
      !!ref?.isConnected && !!row && left.has(row.node.element) && isSeen(row.node.element);
    const lost = lostSpans(entry).filter((span) => !isTooltip(span) && !wasHoverOnly(span));
    const isDialog = isDialogTag(line);
    if (lost.length === 0 || (!isDialog && path.some((node) => closed.has(node)))) continue;
    list.add('-', isDialog ? { weight: 'dialog' } : ORDINARY, row, (first) => [formatRemoved(entry, lost, first)]);
  }
}

function addMoved(now: Entry[], list: ChangeList): void {
  const kept = now.filter(({ other }) => other);
  const places = kept.map(({ other }) => other?.index ?? 0).sort((a, b) => a - b);
  const hasMoved = ({ other }: Entry, at: number): boolean => other?.index !== places[at];
  for (const entry of kept.slice(kept.findIndex(hasMoved) >>> 0, kept.findLastIndex(hasMoved) + 1))
    list.add(' ', ORDINARY, undefined, () => formatAdded(entry, entry.line.spans, false));
}

/** Reports a new document, omitting lines that the previous one also had, such as menus and footers. */
function addNewDocument({ root, lines }: Snapshot, known: number[], list: ChangeList): void {
  const counts = new Map<number, number>();
  for (const hash of known) counts.set(hash, (counts.get(hash) ?? 0) + 1);
  const entries = lines.map((line, index) => new Entry(line, root, index));
  const isFresh = entries.map(({ line }) => {
    const left = counts.get(hashOf(line)) ?? 0;
    counts.set(hashOf(line), left - 1);
    return left <= 0;
  });
  const isField = ({ node }: Span): boolean =>
    /^(button|textbox|password|checkbox|radio|select|combobox)$/.test(node.control?.role ?? '');
  const repeated = new Set(entries.filter(({ tags, index }) => !isFresh[index] && tags.some(isField)));
  const weigh = weigher(entries);
  for (const entry of entries) {
    const { spans } = entry.line;
    if (isFresh[entry.index]) list.addNew(entry, spans, weigh(entry, spans));
    else if (repeated.size <= MAX_REPEATED_FIELDS && repeated.has(entry))
      list.addNew(entry, spans, { weight: 'routine' });
  }
}
