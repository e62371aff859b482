/** Summarises the changes that the frames report, within a size limit for each kind. */
import { WEIGHTS, type Change, type Changes } from '#app/contract/page-reading.ts';
import { clip, count } from '#app/base/text.ts';

/** By sign: lines that were added, shown briefly, removed and reordered. */
const MAX_CHARS = { '+': 1650, '~': 400, '-': 240, ' ': 1200 };
/** A list may exceed its limit by this factor, since a further read to get the rest would cost more. */
const LEEWAY = 1.6;
const MAX_BRIEF_LINE_CHARS = 200;

export const NOTHING_CHANGED = 'Nothing changed in the text or controls of the page.';
export const NOTHING_NEW = 'The new page shows nothing that the last did not. Its refs are new: web_read gives them.';

const rank = ({ weight }: Change): number => WEIGHTS.indexOf(weight);
const sizeOf = (lines: Change[]): number => lines.reduce((sum, { text }) => sum + text.length + 3, 0);

/** Lists dialogs first, then the rest in page order. Empty if nothing changed. */
export function describeChanges({ lines, more }: Changes): string {
  const closed = lines.filter(({ sign, weight }) => sign === '-' && weight === 'dialog');
  const rest = lines.filter((line) => !closed.includes(line));
  const section = (sign: Change['sign']): string[] =>
    fit(
      sign,
      rest.filter((line) => line.sign === sign),
      more[sign] ?? 0,
    );
  const order = section(' ');
  return [
    ...closed.map(formatLine),
    ...(['+', '~', '-'] as const).flatMap(section),
    ...(order.length > 0 ? ['The order is now:', ...order] : []),
  ].join('\n');
}

/** Lists only the messages that appeared, including those that have gone again. May be empty. */
export function describeMessages({ lines }: Changes): string {
  return describeChanges({ lines: lines.filter(({ isMessage }) => isMessage), more: {} });
}

function formatLine({ sign, text }: Change): string {
  return `${sign} ${sign === '~' ? clip(text, MAX_BRIEF_LINE_CHARS) : text}`;
}

/** Formats the lines of one sign. If they are over its limit, keeps the most important and counts the rest. */
function fit(sign: Change['sign'], all: Change[], more: number): string[] {
  const repeats = Map.groupBy(all, (line) => (line.isMessage ? line.text : line));
  const lines = [...repeats.values()].flatMap(([first, ...others]) =>
    first && others.length > 0 ? { ...first, text: `${first.text} (${others.length + 1} times)` } : (first ?? []),
  );
  const inOrder = (some: Change[]): string[] => {
    const group = (line: Change): number => Math.min(rank(line), WEIGHTS.indexOf('opened') + 1);
    return some.toSorted((a, b) => group(a) - group(b)).map(formatLine);
  };
  if (more === 0 && sizeOf(lines) <= LEEWAY * MAX_CHARS[sign]) {
    const hasDialog = lines.some(({ weight }) => weight === 'dialog');
    const first = lines.filter(({ weight }) => hasDialog && (weight === 'dialog' || weight === 'opened'));
    return [...new Set([...first, ...lines])].map(formatLine);
  }
  let left = MAX_CHARS[sign];
  const chosen = new Set(
    lines.toSorted((a, b) => rank(a) - rank(b)).filter((line) => (left -= formatLine(line).length + 1) >= 0),
  );
  const omitted = count(lines.length - chosen.size + more, 'more line');
  return [
    ...inOrder(lines.filter((line) => chosen.has(line))),
    `${sign} (${omitted}${sign === '+' ? ': use web_read' : ''})`,
  ];
}
