import { alertTest, byWeight, type Focus } from './change-order.ts';
import { clip } from './text.ts';

const MAX_CHARS = 2000;
const MAX_GONE_CHARS = 500;
const MAX_PASSING_CHARS = 400;
/** More lines than this never fit, so no time is spent on judging them. */
const MAX_LINES = 500;
const MAX_LINE_CHARS = 400;
const FORM_CONTROL = /\[(button|textbox|password|checkbox|radio|select|combobox) /;
const REF = / ?@e\d+/g;
const BETWEEN_CONTROLS = /(?<=\]) ?(?=\[)/;

export const NOTHING_CHANGED = 'Nothing changed in the text or controls of the page.';

/** Lines of `lines` that `others` lacks, counting repeats. */
function missingFrom(others: string[], lines: string[], key: (line: string) => string = (line) => line): string[] {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(key(line), (counts.get(key(line)) ?? 0) + 1);
  return lines.filter((line) => {
    const left = counts.get(key(line)) ?? 0;
    counts.set(key(line), left - 1);
    return left <= 0;
  });
}

/** Of a line that the page had already, the new one is taken to be that next to other new lines, so a block stays whole. */
function addedInPlace(before: string[], after: string[]): string[] {
  const old = new Set(before);
  const owed = new Map(
    [...Map.groupBy(missingFrom(before, after), (line) => line)].map(([line, all]) => [line, all.length]),
  );
  const isNew = after.map((line) => !old.has(line));
  const claim = (index: number): void => {
    const line = after[index] ?? '';
    const left = owed.get(line) ?? 0;
    if (isNew[index] || left === 0) return;
    owed.set(line, left - 1);
    isNew[index] = true;
  };
  for (let index = 1; index < after.length; index++) if (isNew[index - 1]) claim(index);
  for (let index = after.length - 2; index >= 0; index--) if (isNew[index + 1]) claim(index);
  for (let index = after.length - 1; index >= 0; index--) claim(index);
  return after.filter((_, index) => isNew[index]);
}

function withoutRefs(line: string): string {
  return line.replace(REF, '');
}

function linesOf(text: string): string[] {
  return text.split('\n').filter((line) => line.trim() !== '' && !line.startsWith('```'));
}

/** The lines of each text, less those that both begin and end with. On a long page that is nearly all of them. */
function differingLines(first: string, second: string): [string[], string[]] {
  const shorter = Math.min(first.length, second.length);
  const shared = (part: (text: string, from: number, to: number) => string, most: number): number => {
    let length = 0;
    for (let step = 1 << 14; step >= 1; step >>= 1)
      while (length + step <= most && part(first, length, length + step) === part(second, length, length + step))
        length += step;
    return length;
  };
  const sameStart = shared((text, from, to) => text.slice(from, to), shorter);
  const start = first.slice(0, sameStart).lastIndexOf('\n') + 1;
  const sameEnd = shared((text, from, to) => text.slice(text.length - to, text.length - from), shorter - start);
  const lineEnd = first.indexOf('\n', first.length - sameEnd);
  const kept = lineEnd < 0 ? 0 : first.length - lineEnd;
  return [linesOf(first.slice(start, first.length - kept)), linesOf(second.slice(start, second.length - kept))];
}

/** Whether a description had no room for all that appeared. */
export function leavesOut(description: string): boolean {
  return /^[+~] \(\d+ more lines/m.test(description);
}

/** What appeared (+) and went (-) between two readings of a page, and what showed only in between (~). */
export function describeChanges(beforeText: string, afterText: string, between: string[] = [], focus?: Focus): string {
  const [before, after] = differingLines(beforeText, afterText);
  const added = addedInPlace(before, after);
  const removed = missingFrom(after, before);
  const present = new Set(added.join().match(REF));
  // A control whose state changed is told once, as it is now; so is one that was only drawn again.
  const gone = missingFrom(added, removed, withoutRefs)
    .filter((line, index) => !hasAll(present, line) || (index < MAX_LINES && hasLostWords(line, added)))
    .map((line, index) => clip(index < MAX_LINES ? lostParts(line, added, present) : line, 120));
  const passing = passingLines(beforeText, afterText, between, added);
  const page = { before: beforeText, after: afterText };
  const redrawn = new Set(added).difference(new Set(missingFrom(before, added, withoutRefs)));

  const tail = [
    ...fit('~', focus ? byWeight(passing, focus) : passing, MAX_PASSING_CHARS, (line) =>
      clip(line, MAX_PASSING_CHARS / 2),
    ),
    ...fit('-', gone, MAX_GONE_CHARS),
  ];
  const lines = [
    ...fit(
      '+',
      focus ? byWeight(added, focus, redrawn, page) : added,
      MAX_CHARS - tail.join('\n').length,
      (line) => changedControls(line, removed) ?? aroundChange(line, removed),
    ),
    ...tail,
  ];
  if (lines.length > 0) return lines.join('\n');
  const firstMoved = after.findIndex((line, index) => line !== before[index]);
  if (firstMoved < 0) return NOTHING_CHANGED;
  const lastMoved = after.findLastIndex((line, index) => line !== before[index]);
  return ['The order is now:', ...fit(' ', after.slice(firstMoved, lastMoved + 1), MAX_CHARS)].join('\n');
}

/** Only the alerts and validation messages that appeared, and what showed in between. It may be empty. */
export function describeAlerts(beforeText: string, afterText: string, between: string[], focus: Focus): string {
  const added = missingFrom(...differingLines(beforeText, afterText));
  const passing = byWeight(passingLines(beforeText, afterText, between, added), focus);
  const shorten = (line: string): string => clip(line, MAX_PASSING_CHARS / 2);
  return [
    ...fit('+', added.filter(alertTest(focus)), MAX_CHARS / 2, shorten),
    ...fit('~', passing, MAX_PASSING_CHARS, shorten),
  ].join('\n');
}

function hasAll(refs: Set<string>, line: string): boolean {
  return line.match(REF)?.every((ref) => refs.has(ref)) ?? false;
}

/** Of a line of several controls, some of which stay, only those that went. */
function lostParts(line: string, added: string[], present: Set<string>): string {
  const parts = line.split(BETWEEN_CONTROLS);
  if (parts.length === 1 || !line.match(REF)?.some((ref) => present.has(ref))) return line;
  const kept = added.slice(0, MAX_LINES).flatMap((each) => each.split(BETWEEN_CONTROLS));
  const absent = missingFrom(kept, parts, withoutRefs);
  // Where a list moves its items through the same elements, the ref of the one that went is still there.
  const lost = absent.filter((part) => !hasAll(present, part) || hasLostWords(part, added));
  return (lost.length > 0 ? lost : absent).join(' ') || line;
}

/** Of the lines that only counted, as a progress figure does, the last; and none if the count is still there. */
function passingLines(beforeText: string, afterText: string, between: string[], added: string[]): string[] {
  const shapeOf = (line: string): string => withoutRefs(line).replace(/\d+/g, '0');
  const passing = new Map<string, string>();
  for (const text of between) {
    const [sinceBefore, untilAfter] = [beforeText, afterText].map(
      (other) => new Set(missingFrom(...differingLines(other, text), withoutRefs)),
    ) as [Set<string>, Set<string>];
    for (const line of sinceBefore.intersection(untilAfter)) passing.set(shapeOf(line), line);
  }
  if (passing.size > 0) for (const line of added) passing.delete(shapeOf(line));
  return [...passing.values()];
}

/** Whether words outside the line's controls have gone, as an error beside a field does. */
function hasLostWords(line: string, added: string[]): boolean {
  const words = line.replace(/\[[^]*?@e\d+[^\]]*\]/g, '\n').split('\n');
  return words.some((part) => part.trim().length > 3 && !added.some((each) => each.includes(part.trim())));
}

/** What a new page shows that the last did not: its menus and footer are as a rule the same. */
export function describeNewPage(beforeText: string, afterText: string, focus?: Focus): string {
  const after = linesOf(afterText);
  const fresh = missingFrom(linesOf(beforeText), after, withoutRefs);
  const isFresh = new Set(fresh);
  // A form that has come back looks the same, but its refs are new.
  const withForms = after.filter((line) => isFresh.has(line) || FORM_CONTROL.test(line));
  const told = withForms.join('\n+ ').length < MAX_CHARS - 100 ? withForms : fresh;
  const lines = fit('+', focus ? byWeight(told, focus) : told, MAX_CHARS, (line) => clip(line, MAX_LINE_CHARS));
  return lines.length > 0
    ? lines.join('\n')
    : 'The new page shows nothing that the last did not. Its refs are new: web_read gives them.';
}

/** In a line of several controls whose other words have stayed, only the controls that differ. */
function changedControls(line: string, removed: string[]): string | undefined {
  const [first, second] = line.match(REF) ?? [];
  const old = second && line.length < 2000 ? removed.find((each) => each.match(REF)?.[0] === first) : undefined;
  const [parts, oldParts] = [line, old ?? ''].map((each) => each.split(BETWEEN_CONTROLS)) as [string[], string[]];
  return old && parts.length === oldParts.length
    ? parts.filter((part, index) => part !== oldParts[index]).join(' ') || undefined
    : undefined;
}

/** In a long line, the part that differs from what it was. */
function aroundChange(line: string, removed: string[]): string {
  if (line.length <= MAX_LINE_CHARS) return line;
  const old = removed.find((each) => each.startsWith(line.slice(0, 40))) ?? '';
  let same = 0;
  while (same < old.length && old[same] === line[same]) same++;
  const start = line.lastIndexOf(' ', Math.max(0, same - MAX_LINE_CHARS / 4)) + 1;
  return (start > 0 ? '…' : '') + clip(line.slice(start), MAX_LINE_CHARS);
}

function fit(sign: string, lines: string[], maxChars: number, shorten = (line: string): string => line): string[] {
  const fitted: string[] = [];
  let left = maxChars - 50;
  for (const line of lines.values().map(shorten)) {
    left -= line.length + 3;
    if (left < 0)
      return [...fitted, `${sign} (${lines.length - fitted.length} more lines${sign === '+' ? ': use web_read' : ''})`];
    fitted.push(`${sign} ${line}`);
  }
  return fitted;
}
