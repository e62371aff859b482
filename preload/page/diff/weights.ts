/** How much a changed line matters. */
import type { Change } from '#app/contract/page-reading.ts';
import { lastInput } from '../dom/last-input.ts';
import { fieldErrors, isMessage } from '../structure/messages.ts';
import { ROW } from '../structure/rows.ts';
import type { Line, Span } from '../tree/node.ts';
import type { Visibility } from '../tree/visibility.ts';
import type { Entry } from './pairing.ts';

const NAVIGATION = `nav, [role=navigation], [role=menubar], [role=banner], [role=contentinfo], [role=doc-toc],
  :is(header, footer):not(:is(main, article, section, dialog, [role]) *), #toc, [class~=toc], [class*=table-of-contents i]`;
/** In lines. A message stands after its control more often than before it. */
const NEIGHBOURHOOD = { before: 2, after: 6 };
const NEAREST_ANCESTORS = 8;

/** By the tree that the span is from, since its element may have left the page. */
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

/** Gives a function that weighs the given spans of one of these lines. */
export function weigher(entries: Entry[]): (entry: Entry, spans: Span[]) => Weighed {
  const wrong = new Set(fieldErrors());
  const verdicts = new Map<Element, boolean>();
  const tells = (element: Element): boolean =>
    verdicts.get(element) ?? verdicts.set(element, wrong.has(element) || isMessage(element)).get(element) === true;
  const targets = lastInput.path.filter((each) => each instanceof Element).slice(0, NEAREST_ANCESTORS);
  const opened = new Set(targets.flatMap((each) => each.ariaControlsElements ?? []));
  const isTarget = ({ line }: Entry): boolean =>
    line.spans.some(({ node }) => targets.slice(0, 3).includes(node.element));
  const place = entries.findIndex(isTarget);
  const isShortRun = (index: number): boolean =>
    [-NEIGHBOURHOOD.after, NEIGHBOURHOOD.after].every((reach) =>
      entries
        .slice(Math.max(0, Math.min(index, index + reach)), Math.max(index, index + reach) + 1)
        .some(({ other }) => other),
    );

  const weigh = ({ line, path, row, index }: Entry, spans: Span[], saysSomething: boolean): Change['weight'] => {
    const dialog = path.find(({ kind }) => kind === 'dialog');
    if (isDialogTag(line) || (dialog && !dialog.element.matches('dialog:not(:modal)'))) return 'dialog';
    if (saysSomething) return 'message';
    const controls = spans.flatMap(({ node, ref }) => (ref && node.control) || []);
    const isNumbers = controls.length > 3 && controls.every(({ name }) => /^\d+$/.test(name));
    if (isNumbers || path.some(({ element }) => element.matches(NAVIGATION))) return 'routine';
    const offset = place < 0 ? Infinity : index - place;
    if (offset >= -NEIGHBOURHOOD.before && offset <= NEIGHBOURHOOD.after && isShortRun(index))
      return 'beside the target';
    if (dialog || path.some(({ element }) => opened.has(element) || element.matches(':popover-open'))) return 'opened';
    const isField = ({ role }: { role: string }): boolean => !/^(link|clickable|draggable)$/.test(role);
    return controls.some(isField) && (!row || !row.node.element.matches(ROW)) ? 'form' : 'ordinary';
  };
  const isComplaint = ({ node }: Span): boolean => !!node.control?.states.some((state) => state.startsWith('invalid'));
  return (entry, spans) => {
    const saysSomething = spans.some((span) => hasWords(span) && (isComplaint(span) || isInside(span, tells)));
    return { weight: weigh(entry, spans, saysSomething), isMessage: saysSomething };
  };
}
