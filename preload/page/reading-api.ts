import { type Matches, type ReadingApi } from '#app/contract/page-reading.ts';
import type { ElementId, Refusal } from '#app/contract/page.ts';
import { changes, recordTransient, snapshot } from './diff/changes.ts';
import {
  adoptClosedRoot,
  elementOf,
  idOf,
  isFrame,
  withElement,
  withElementOr,
  queryDeep,
  treesOf,
} from './dom/elements.ts';
import { onMutations } from './dom/mutations.ts';
import { isTreeStale, explainStaleRef, startFollowingRefs, syncRefs } from './identity/refs.ts';
import { gapsIn } from './render/gaps.ts';
import { nearestTo } from './select/nearest.ts';
import { isSeen } from './tree/seen.ts';
import { folded } from './dom/words.ts';
import { showsWords } from './select/by-text.ts';
import { extract } from './render/extract.ts';
import { endGathering, gatherMore } from './render/virtual-rows.ts';
import { invalidateNode } from './tree/incremental/change-watch.ts';
import { learnSheet } from './tree/incremental/style-rules.ts';
import { describe, find, isWords, match } from './select/match.ts';
import { inReadPass, nodeOf } from './tree/page-tree.ts';
import { read } from './render/read.ts';
import { reportMessages, reportMessagesOnLeaving } from './structure/messages.ts';
import { listensForClicks } from './tree/roles.ts';
import { watchStates } from './tree/states.ts';
import { noteAdded, pendingScan } from './tree/pending-scan.ts';

export const readingApi: ReadingApi = {
  pendingScan,
  learnSheet,
  snapshot,
  recordTransient() {
    recordTransient();
    reportMessages('withdrawn');
  },
  changes,
  syncRefs,
  checkRef,
  closedRootCount: (root) => (root === null ? closedRootsIn(document) : withElementOr(root, 0, closedRootsIn)),
  read: (mode, root) =>
    readWithRefs(root !== null, () =>
      root === null
        ? read(mode, undefined)
        : withElementOr(root, { text: '', gaps: [] }, (element) => read(mode, element)),
    ),
  frames: () =>
    queryDeep('iframe, frame, object, embed')
      .filter((frame) => isFrame(frame) && frame.clientWidth > 1 && isSeen(frame))
      .map(idOf),
  match: (selector, within, limit) => readWithRefs(true, () => inside(within, (root) => match(selector, root, limit))),
  find: (query, within, limit) =>
    readWithRefs(true, () => inside(within, (root) => withGaps(find(query, root, limit), root))),
  nearest: (selector) => readWithRefs(true, () => nearestTo(selector)),
  isWords: (selector) => inReadPass(() => isWords(selector)),
  hasText: (text, within) => inside(within, (root) => showsWords(folded(text), root)) === true,
  extract: (selector, within, fields, limit) => inside(within, (root) => extract(selector, root, fields, limit)),
  gatherMore,
  endGathering,
};

function closedRootsIn(root: Document | Element): number {
  return [...treesOf(root)].filter((tree) => tree instanceof ShadowRoot && tree.mode === 'closed').length;
}

/** Runs a read that returns refs. A partial read does not update existing refs by itself, so they are synced first. */
function readWithRefs<Result>(mayBePartial: boolean, read: () => Result): Result {
  if (mayBePartial) syncRefs(true);
  return inReadPass(read);
}

function withGaps(found: Matches, root: Document | Element): Matches {
  const page = found.count === 0 ? nodeOf(root) : undefined;
  return { ...found, gaps: page && gapsIn([page]) };
}

function checkRef(id: ElementId, isRevealed: boolean): ReturnType<ReadingApi['checkRef']> {
  if (!isRevealed && isTreeStale()) return null;
  syncRefs(true);
  const element = elementOf(id);
  if (element) return inReadPass(() => describe(element, undefined, false));
  const { why, nearest } = explainStaleRef(id);
  return { refused: 'stale_ref', why, candidates: inReadPass(() => nearest.map((each) => describe(each))) };
}

function inside<Result>(id: ElementId | null, look: (root: Document | Element) => Result): Result | Refusal {
  return inReadPass(() => (id === null ? look(document) : withElement(id, look)));
}

/** Functions that take or return DOM nodes, which the main process passes as debugger handles. */
export const handles = {
  elementOf,
  adopt(...nodes: Node[]): void {
    for (const node of nodes) {
      if (node instanceof ShadowRoot) adoptClosedRoot(node);
      else if (node instanceof Element) {
        listensForClicks.add(node);
        invalidateNode(node);
      }
    }
  },
};

export function startReading(): void {
  watchStates();
  onMutations(noteAdded);
  startFollowingRefs();
  reportMessagesOnLeaving();
}
