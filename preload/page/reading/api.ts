import type { ReadingApi } from '../../../app/contract/page-reading.ts';
import type { ElementId, Refusal } from '../../../app/contract/page.ts';
import { adoptClosedRoot, elementOf, idOf, on, orElse, queryDeep, treesOf } from '../dom/elements.ts';
import { isSeen } from '../dom/visibility.ts';
import { folded } from '../dom/words.ts';
import { listensForClicks, watchValidation } from './controls.ts';
import { extract } from './extract.ts';
import { byWords } from './by-text.ts';
import { describe, find, match } from './match.ts';
import { read } from './read.ts';

export const readingApi: ReadingApi = {
  closedRootCount: () => [...treesOf()].filter((tree) => tree instanceof ShadowRoot && tree.mode === 'closed').length,
  read: (mode, root) =>
    root === null ? read(mode, undefined) : orElse(root, { text: '', gaps: [] }, (element) => read(mode, element)),
  frames: () =>
    queryDeep('iframe, frame')
      .filter((frame) => frame.clientWidth > 1 && isSeen(frame))
      .map(idOf),
  match: (selector, within, limit) => inside(within, (root) => match(selector, root, limit)),
  find: (query, within, limit) => inside(within, (root) => find(query, root, limit)),
  describe: (id) => on(id, describe),
  hasText: (text, within) =>
    within === null
      ? byWords(folded(text)).length > 0
      : orElse(within, false, (root) => byWords(folded(text), root).length > 0),
  extract: (selector, within, fields, offset, limit) =>
    inside(within, (root) => extract(selector, root, fields, offset, limit)),
};

function inside<Result>(id: ElementId | null, look: (root: Document | Element) => Result): Result | Refusal {
  return id === null ? look(document) : on(id, look);
}

/** These take or give elements themselves, by the debugger's handles. */
export const handles = {
  elementOf,
  adopt(...nodes: Node[]): void {
    for (const node of nodes) {
      if (node instanceof ShadowRoot) adoptClosedRoot(node);
      else if (node instanceof Element) listensForClicks.add(node);
    }
  },
};

export function startReading(): void {
  watchValidation();
}
