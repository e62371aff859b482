/** How a changed line is told: only as much of it as differs, and with the words of its row. */
import { hasId } from '../dom/elements.ts';
import { shorten } from '../dom/words.ts';
import { reusedElements } from '../identity/refs.ts';
import { maskNumbers } from '../identity/same-row.ts';
import { spansText } from '../render/lines.ts';
import { outermost, type Span } from '../tree/node.ts';
import { textOf } from '../tree/text.ts';
import { isSameElement, type Entry } from './pairing.ts';
import { hasWords, isDialogTag } from './weights.ts';

const MAX_LINE_CHARS = 400;
const MAX_GONE_CHARS = 100;
const MAX_ROW_CHARS = 40;

const wordsOf = (span: Span): string => spansText([span], false).trim();

/** The spans of a line that its other version lacks. */
export function spansOnlyIn(entry: Entry): Span[] {
  const rest = entry.other?.line.spans.map(wordsOf) ?? [];
  const tags = entry.other?.tags ?? [];
  return entry.line.spans.filter((span) => {
    const same = span.ref && tags.find(({ ref }) => isSameElement(ref, span.ref));
    if (same) return wordsOf(same) !== wordsOf(span);
    const at = rest.indexOf(wordsOf(span));
    return /[^\s|]/.test(span.text) && (at < 0 || !rest.splice(at, 1));
  });
}

/** Of an old line, what has gone for good. A control or a figure that has only changed is told once, as it is now. */
export function lostSpans(old: Entry): Span[] {
  const come = old.other ? spansOnlyIn(old.other) : [];
  const isReplaced = (span: Span): boolean =>
    come.some((each) =>
      span.ref
        ? isSameElement(span.ref, each.ref) || maskNumbers(span.text) === maskNumbers(each.text)
        : maskNumbers(wordsOf(span)) === maskNumbers(wordsOf(each)),
    );
  return spansOnlyIn(old).filter((span) => !isReplaced(span));
}

/** The controls that read as they did, but have a new ref in place of one that the caller may hold. */
export function renewedTags({ tags, other }: Entry): Span[] {
  const old = other?.tags ?? [];
  const isLost = (was: Element | undefined): boolean =>
    !!was && (reusedElements.has(was) || (hasId(was) && !was.isConnected));
  return tags.filter(
    (tag) =>
      !old.some(({ ref }) => isSameElement(ref, tag.ref)) &&
      old.some((each) => each.text === tag.text && isLost(each.ref)),
  );
}

function rowNote({ row }: Entry, told: string): string {
  const texts = row?.texts ?? [];
  const [first] = texts;
  if (!first || told.includes(first)) return '';
  return ` (in: ${shorten(texts.slice(0, /\p{L}/u.test(first) && first.length > 3 ? 1 : 2).join(' '), MAX_ROW_CHARS)})`;
}

/** One or more lines. A long line is cut between its controls, and only its prose is shortened. */
export function tellNew(entry: Entry, differing: Span[], namesRow: boolean): string[] {
  const { line, other, row } = entry;
  let spans = line.spans;
  if (other) {
    const needsWords = row !== undefined || differing.some(({ ref, node }) => !ref || !node.control?.name);
    const isName = ({ node }: Span): boolean => row?.texts.some((text) => node.control?.name.includes(text)) ?? false;
    spans = spans.flatMap((span) => {
      if (differing.includes(span)) return span;
      if (!span.ref) return needsWords || !/\S/.test(span.text) ? span : { ...span, text: ' ' };
      const isInSentence = span.node.control?.role === 'link' && line.spans.some((each) => !each.ref && hasWords(each));
      return isName(span) || (needsWords && isInSentence) ? { node: span.node, text: textOf(span.node) } : [];
    });
  }
  const pieces = [line.lead];
  for (const span of mergeProse(spans)) {
    const text = span.ref ? spansText([span]) : aroundChange(span.text, other?.text ?? '');
    if ((pieces.at(-1) as string).length + text.length > MAX_LINE_CHARS + 20) pieces.push('');
    pieces[pieces.length - 1] += span.ref ? shortenValue(span) : text;
  }
  const lines = pieces.map((text) =>
    other
      ? text
          .replace(/(?<=\S) {2,}/g, ' ')
          .replace(/( \|)+$/, ' |')
          .trim()
      : text,
  );
  const told = lines.filter((text) => /\S/.test(text));
  return told.map((text, at) => (at === 0 && namesRow ? text + rowNote(entry, told.join()) : text));
}

function shortenValue(span: Span): string {
  const { tail = '' } = span;
  const end = tail.lastIndexOf(' ', MAX_LINE_CHARS);
  const cut = `${tail.slice(0, end > MAX_LINE_CHARS / 2 ? end : MAX_LINE_CHARS)}…]`;
  return spansText([tail.length > MAX_LINE_CHARS ? { ...span, tail: cut } : span]);
}

function mergeProse(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans) {
    const last = merged.at(-1);
    if (last && !last.ref && !span.ref) merged[merged.length - 1] = { ...last, text: last.text + span.text };
    else merged.push(span);
  }
  return merged;
}

/** In a long text, the part that differs from what it was. */
function aroundChange(text: string, old: string): string {
  if (text.length <= MAX_LINE_CHARS) return text;
  let same = 0;
  while (same < old.length && old[same] === text[same]) same++;
  const start = text.lastIndexOf(' ', Math.max(0, same - MAX_LINE_CHARS / 4)) + 1;
  return (start > 0 ? '…' : '') + shorten(text.slice(start), MAX_LINE_CHARS);
}

/** Without refs, which are of no more use. A dialog goes by its first words. */
export function tellGone(old: Entry, lost: Span[], namesRow: boolean): string {
  const { node } = old.line.spans[0] as Span;
  if (node.kind === 'frame') return '[frame]';
  if (isDialogTag(old.line)) {
    const [heading] = outermost(node, ({ kind }) => kind === 'heading');
    return `[dialog "${shorten(textOf(heading ?? node), MAX_ROW_CHARS)}"]`;
  }
  // A row that went is known by its words.
  const prose = old.line.spans.filter((span) => !span.ref || span.node.control?.role !== 'button');
  const whole = spansText(old.row && prose.some(hasWords) ? prose : old.line.spans, false);
  const text = old.other ? lost.map(wordsOf).join(' ') : whole.replace(/(\s+\|)+$/, ' |').trim();
  return shorten(text, MAX_GONE_CHARS) + (namesRow ? rowNote(old, text) : '');
}
