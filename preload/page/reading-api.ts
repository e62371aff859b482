import type { ReadingApi } from '../../app/contract/page-reading.ts';
import type { ElementId, Refusal } from '../../app/contract/page.ts';
import { adoptClosedRoot, elementOf, idOf, isFrame, on, orElse, queryDeep, treesOf } from './dom/elements.ts';
import { isSeen } from './tree/seen.ts';
import { folded } from './dom/words.ts';
import { showsWords } from './select/by-text.ts';
import { extract } from './render/extract.ts';
import { endGathering, gatherMore } from './render/gather.ts';
import { noteNews } from './tree/incremental/change-watch.ts';
import { learnSheet } from './tree/incremental/style-rules.ts';
import { describe, find, isWords, match } from './select/match.ts';
import { inReadPass } from './tree/page-tree.ts';
import { read } from './render/read.ts';
import { reread } from './diff/reread.ts';
import { listensForClicks } from './tree/roles.ts';
import { watchValidation } from './tree/states.ts';
import { unrevealed } from './tree/unrevealed.ts';

export const readingApi: ReadingApi = {
  unrevealed,
  learnSheet,
  reread,
  closedRootCount: (root) => (root === null ? closedRootsIn(document) : orElse(root, 0, closedRootsIn)),
  read: (mode, root) =>
    inReadPass(() =>
      root === null ? read(mode, undefined) : orElse(root, { text: '', gaps: [] }, (element) => read(mode, element)),
    ),
  frames: () =>
    queryDeep('iframe, frame, object, embed')
      .filter((frame) => isFrame(frame) && frame.clientWidth > 1 && isSeen(frame))
      .map(idOf),
  match: (selector, within, limit) => inside(within, (root) => match(selector, root, limit)),
  find: (query, within, limit) => inside(within, (root) => find(query, root, limit)),
  describe: (id) => inReadPass(() => on(id, describe)),
  isWords: (selector) => inReadPass(() => isWords(selector)),
  hasText: (text, within) => inside(within, (root) => showsWords(folded(text), root)) === true,
  extract: (selector, within, fields, limit) => inside(within, (root) => extract(selector, root, fields, limit)),
  gatherMore,
  endGathering,
};

function closedRootsIn(root: Document | Element): number {
  return [...treesOf(root)].filter((tree) => tree instanceof ShadowRoot && tree.mode === 'closed').length;
}

function inside<Result>(id: ElementId | null, look: (root: Document | Element) => Result): Result | Refusal {
  return inReadPass(() => (id === null ? look(document) : on(id, look)));
}

/** These take or give elements themselves, by the debugger's handles. */
export const handles = {
  elementOf,
  adopt(...nodes: Node[]): void {
    for (const node of nodes) {
      if (node instanceof ShadowRoot) adoptClosedRoot(node);
      else if (node instanceof Element) {
        listensForClicks.add(node);
        noteNews(node);
      }
    }
  },
};

export function startReading(): void {
  watchValidation();
}
