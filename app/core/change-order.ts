/** Which of an action's changes are told first, when not all of them fit. */

/** The text of the page's regions, as `Regions` describes them, and the refs of the target and its ancestors. */
export interface Focus {
  alerts: string;
  opened: string;
  routine: string;
  target: string[];
}

const WEIGHTS = ['alert', 'beside the target', 'opened', 'ordinary', 'drawn again', 'routine'] as const;
/** In lines. A message stands after its control more often than before it. */
const NEIGHBOURHOOD = { before: 2, after: 6 };
const MAX_ALERT_LINES = 200;
const SHORTEST_ALERT_CHARS = 6;

/** A part that is read alone lacks the bullets and indents that it has in the page. */
function bare(line: string): string {
  return line.replace(/^\s*(?:(?:-|\d+\.|#+) )?/, '').trim();
}

function lineSet(text: string): Set<string> {
  return new Set(text.split('\n').map(bare).filter(Boolean));
}

/** Gives a test of whether a line is, or holds, an alert: one may share its line with the field that it is about. */
export function alertTest(focus: Focus): (line: string) => boolean {
  const alerts = lineSet(focus.alerts);
  const phrases = [...alerts].filter((words) => words.length >= SHORTEST_ALERT_CHARS).slice(0, MAX_ALERT_LINES);
  return (line) => alerts.has(bare(line)) || phrases.some((words) => line.includes(words));
}

/** `lines` are in reading order, and keep it within each run of changed lines. */
export function byWeight(
  lines: string[],
  focus: Focus,
  redrawn = new Set<string>(),
  page?: { before: string; after: string },
): string[] {
  const [isAlert, opened, routine] = [alertTest(focus), lineSet(focus.opened), lineSet(focus.routine)];
  const offsets = page ? offsetsFromTarget(lines, focus.target, page) : [];
  const weigh = (line: string, offset: number): (typeof WEIGHTS)[number] => {
    if (isAlert(line)) return 'alert';
    if (routine.has(bare(line))) return 'routine';
    if (redrawn.has(line) && !opened.has(bare(line))) return 'drawn again';
    if (offset >= -NEIGHBOURHOOD.before && offset <= NEIGHBOURHOOD.after) return 'beside the target';
    return opened.has(bare(line)) ? 'opened' : 'ordinary';
  };
  let run = { distance: Infinity };
  const weighed = lines.map((line, index) => {
    const offset = offsets[index] ?? Number.MAX_SAFE_INTEGER;
    if (offsets[index - 1] !== offset - 1) run = { distance: Infinity };
    run.distance = Math.min(run.distance, Math.abs(offset));
    return { line, run, weight: WEIGHTS.indexOf(weigh(line, offset)) };
  });
  return weighed.sort((a, b) => a.weight - b.weight || a.run.distance - b.run.distance).map(({ line }) => line);
}

/** How many lines after the target each stands. A target that has gone was after the last line that has stayed. */
function offsetsFromTarget(lines: string[], refs: string[], page: { before: string; after: string }): number[] {
  const [before = [], after = []] = [page.before, page.after].map((text) => text.split('\n').filter(Boolean));
  const placeIn = (all: string[]): number | undefined =>
    refs
      .values()
      .map((ref) => new RegExp(`${ref}\\b`))
      .map((pattern) => all.findIndex((line) => pattern.test(line)))
      .find((index) => index >= 0);
  let place = placeIn(after);
  if (place === undefined) {
    const old = placeIn(before);
    if (old === undefined) return [];
    const places = new Map(after.map((line, index) => [line, index]));
    place = places.get(before.slice(0, old).findLast((line) => places.has(line)) ?? '') ?? 0;
  }
  let at = -1;
  return lines.map((line) => (at = after.indexOf(line, at + 1)) - place);
}
