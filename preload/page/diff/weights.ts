/** Ranks changed lines by importance, for when not all of them fit in an answer. */
import type { Change } from '#app/contract/page-reading.ts';
import { lastInput } from '../dom/last-input.ts';
import { fieldErrors, isMessage } from '../structure/messages.ts';
import { ROW } from '../structure/rows.ts';
import type { Line, Span } from '../tree/node.ts';
import type { Visibility } from '../tree/visibility.ts';
import type { Entry } from './pairing.ts';

const NAVIGATION = `nav, [role=navigation], [role=menubar], [role=banner], [role=contentinfo], [role=doc-toc],
  :is(header, footer):not(:is(main, article, section, dialog, [role]) *), #toc, [class~=toc], [class*=table-of-contents i]`;
/** In lines. A message follows its control more often than it precedes it. */
const NEIGHBOURHOOD = { before: 2, after: 6 };
const NEAREST_ANCESTORS = 8;

/** Walks the span's ancestors in its own tree rather than the DOM, since its element may have been removed. */
export function isInside({ node }: Span, fits: (element: Element) => boolean): boolean {
  for (let at: Visibility | undefined = node.visibility; at; at = at.parent) if (fits(at.element)) return true;
  return false;
}

export function isDialogTag({ spans: [first] }: Line): boolean {
  return first?.node.kind === 'dialog' && first.ref !== undefined;
}

export function hasWords({ text }: Span): boolean {
  return /[\p{L}\p{N}]/u.test(text);
}

export type Weighed = Pick<Change, 'weight' | 'isMessage'>;

/** Returns a function that weighs the given spans of one of these lines. */
export function weigher(entries: Entry[]): (entry: Entry, spans: Span[]) => Weighed {
  const errors = new Set(fieldErrors());
  const cache = new Map<Element, boolean>();
  const isMessageElement = (element: Element): boolean =>
    cache.get(element) ?? cache.set(element, errors.has(element) || isMessage(element)).get(element) === true;
  const targets = lastInput.path.filter((each) => each instanceof Element).slice(0, NEAREST_ANCESTORS);
  const opened = new Set(targets.flatMap((each) => each.ariaControlsElements ?? []));
  const isTarget = ({ line }: Entry): boolean =>
    line.spans.some(({ node }) => targets.slice(0, 3).includes(node.element));
  const targetIndex = entries.findIndex(isTarget);
  const isShortRun = (index: number): boolean =>
    [-NEIGHBOURHOOD.after, NEIGHBOURHOOD.after].every((reach) =>
      entries
        .slice(Math.max(0, Math.min(index, index + reach)), Math.max(index, index + reach) + 1)
        .some(({ other }) => other),
    );

  const weigh = ({ line, path, row, index }: Entry, spans: Span[], hasMessage: boolean): Change['weight'] => {
    const dialog = path.find(({ kind }) => kind === 'dialog');
    if (isDialogTag(line) || (dialog && !dialog.element.matches('dialog:not(:modal)'))) return 'dialog';
    if (hasMessage) return 'message';
    const controls = spans.flatMap(({ node, ref }) => (ref && node.control) || []);
    const isNumbers = controls.length > 3 && controls.every(({ name }) => /^\d+$/.test(name));
    if (isNumbers || path.some(({ element }) => element.matches(NAVIGATION))) return 'routine';
    const offset = targetIndex < 0 ? Infinity : index - targetIndex;
    if (offset >= -NEIGHBOURHOOD.before && offset <= NEIGHBOURHOOD.after && isShortRun(index))
      return 'beside the target';
    if (dialog || path.some(({ element }) => opened.has(element) || element.matches(':popover-open'))) return 'opened';
    const isField = ({ role }: { role: string }): boolean => !/^(link|clickable|draggable)$/.test(role);
    return controls.some(isField) && (!row || !row.node.element.matches(ROW)) ? 'form' : 'ordinary';
  };
  const isInvalidField = ({ node }: Span): boolean =>
    !!node.control?.states.some((state) => state.startsWith('invalid'));
  return (entry, spans) => {
    const hasMessage = spans.some(
      (span) => hasWords(span) && (isInvalidField(span) || isInside(span, isMessageElement)),
    );
    return { weight: weigh(entry, spans, hasMessage), isMessage: hasMessage };
  };
}
