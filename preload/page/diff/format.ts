/** Formats changed lines: only the parts that differ, plus the name of their row. */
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

/**
 * The spans of an old line that were removed. A control or number that merely changed is reported with the new line.
 */
export function lostSpans(old: Entry): Span[] {
  const added = old.other ? spansOnlyIn(old.other) : [];
  const isReplaced = (span: Span): boolean =>
    added.some((each) =>
      span.ref
        ? isSameElement(span.ref, each.ref) || maskNumbers(span.text) === maskNumbers(each.text)
        : maskNumbers(wordsOf(span)) === maskNumbers(wordsOf(each)),
    );
  return spansOnlyIn(old).filter((span) => !isReplaced(span));
}

/** Controls that look unchanged, but have a new ref in place of one that the caller may still hold. */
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

function rowNote({ row }: Entry, printed: string): string {
  const texts = row?.texts ?? [];
  const [first] = texts;
  if (!first || printed.includes(first)) return '';
  return ` (in: ${shorten(texts.slice(0, /\p{L}/u.test(first) && first.length > 3 ? 1 : 2).join(' '), MAX_ROW_CHARS)})`;
}

/** Formats an added or edited line. A long one is split between its controls, and only its prose is truncated. */
export function formatAdded(entry: Entry, differing: Span[], namesRow: boolean): string[] {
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
  const lines = other ? pieces.map(tidyEdited) : pieces;
  const printed = lines.filter((text) => /\S/.test(text));
  return printed.map((text, at) => (at === 0 && namesRow ? text + rowNote(entry, printed.join()) : text));
}

/** Closes the gaps that omitting a line's unchanged parts leaves. */
function tidyEdited(text: string): string {
  return text
    .replace(/(?<=\S) {2,}/g, ' ')
    .replace(/( \|)+$/, ' |')
    .trim();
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

/** Truncates a long text around its first difference from the old text. */
function aroundChange(text: string, old: string): string {
  if (text.length <= MAX_LINE_CHARS) return text;
  let same = 0;
  while (same < old.length && old[same] === text[same]) same++;
  const start = text.lastIndexOf(' ', Math.max(0, same - MAX_LINE_CHARS / 4)) + 1;
  return (start > 0 ? '…' : '') + shorten(text.slice(start), MAX_LINE_CHARS);
}

/** Formats a removed line, without its refs, which are now useless. A dialog is named by its heading or first words. */
export function formatRemoved(old: Entry, lost: Span[], namesRow: boolean): string {
  const { node } = old.line.spans[0] as Span;
  if (node.kind === 'frame') return '[frame]';
  if (isDialogTag(old.line)) {
    const [heading] = outermost(node, ({ kind }) => kind === 'heading');
    return `[dialog "${shorten(textOf(heading ?? node), MAX_ROW_CHARS)}"]`;
  }
  // A removed row is identified by its text, so its buttons are left out.
  const prose = old.line.spans.filter((span) => !span.ref || span.node.control?.role !== 'button');
  const whole = spansText(old.row && prose.some(hasWords) ? prose : old.line.spans, false);
  const text = old.other ? lost.map(wordsOf).join(' ') : whole.replace(/(\s+\|)+$/, ' |').trim();
  return shorten(text, MAX_GONE_CHARS) + (namesRow ? rowNote(old, text) : '');
}
