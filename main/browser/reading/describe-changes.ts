/** Fits what the frames say has changed into one short text. */
import { WEIGHTS, type Change, type Changes } from '#app/contract/page-reading.ts';
import { clip, count } from '#app/base/text.ts';

const MAX_CHARS = { '+': 1650, '~': 400, '-': 240, ' ': 1200 };
/** A list is given whole if it is at most this much longer, since the read that would fetch the rest costs more. */
const LEEWAY = 1.6;
const MAX_PASSING_CHARS = 200;

export const NOTHING_CHANGED = 'Nothing changed in the text or controls of the page.';
export const NOTHING_NEW = 'The new page shows nothing that the last did not. Its refs are new: web_read gives them.';

const rank = ({ weight }: Change): number => WEIGHTS.indexOf(weight);
const sizeOf = (lines: Change[]): number => lines.reduce((sum, { text }) => sum + text.length + 3, 0);

/** Dialogs first, then page order. Empty if nothing changed. */
export function describeChanges({ lines, more }: Changes): string {
  const closed = lines.filter(({ sign, weight }) => sign === '-' && weight === 'dialog');
  const rest = lines.filter((line) => !closed.includes(line));
  const told = (sign: Change['sign']): string[] =>
    fit(
      sign,
      rest.filter((line) => line.sign === sign),
      more[sign] ?? 0,
    );
  const order = told(' ');
  return [
    ...closed.map(written),
    ...(['+', '~', '-'] as const).flatMap(told),
    ...(order.length > 0 ? ['The order is now:', ...order] : []),
  ].join('\n');
}

/** Only the messages that appeared, also those that have gone again. It may be empty. */
export function describeMessages({ lines }: Changes): string {
  return describeChanges({ lines: lines.filter(({ isMessage }) => isMessage), more: {} });
}

function written({ sign, text }: Change): string {
  return `${sign} ${sign === '~' ? clip(text, MAX_PASSING_CHARS) : text}`;
}

function fit(sign: Change['sign'], all: Change[], more: number): string[] {
  const alike = Map.groupBy(all, (line) => (line.isMessage ? line.text : line));
  const lines = [...alike.values()].flatMap(([first, ...others]) =>
    first && others.length > 0 ? { ...first, text: `${first.text} (${others.length + 1} times)` } : (first ?? []),
  );
  const inOrder = (some: Change[]): string[] => {
    const group = (line: Change): number => Math.min(rank(line), WEIGHTS.indexOf('opened') + 1);
    return some.toSorted((a, b) => group(a) - group(b)).map(written);
  };
  if (more === 0 && sizeOf(lines) <= LEEWAY * MAX_CHARS[sign]) {
    const hasDialog = lines.some(({ weight }) => weight === 'dialog');
    const first = lines.filter(({ weight }) => hasDialog && (weight === 'dialog' || weight === 'opened'));
    return [...new Set([...first, ...lines])].map(written);
  }
  let left = MAX_CHARS[sign];
  const chosen = new Set(
    lines.toSorted((a, b) => rank(a) - rank(b)).filter((line) => (left -= written(line).length + 1) >= 0),
  );
  const omitted = count(lines.length - chosen.size + more, 'more line');
  return [
    ...inOrder(lines.filter((line) => chosen.has(line))),
    `${sign} (${omitted}${sign === '+' ? ': use web_read' : ''})`,
  ];
}
