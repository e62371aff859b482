/** Lets the user pick a table or value to read. While they do, their clicks are kept from the page. */
import type { ReadableKind, RecorderApi } from '#app/contract/page-recording.ts';
import { onTrusted, sendReport, reportGesture } from './gestures.ts';
import { kit } from './kit.ts';
import { labelOf, selectorToRead, readableAt, readables, textOf, wordsFor } from './readables.ts';

let kind: ReadableKind | null = null;
let outlined: Animation | undefined;

/** Highlights with an animation, which leaves the page's markup unchanged. */
function outline(element: Element | undefined): void {
  outlined?.cancel();
  const look = { outline: '3px solid #12a594', outlineOffset: '-2px', backgroundColor: '#12a59426' };
  outlined = element?.animate([look, look], { fill: 'forwards' });
}

function mark(element: Element | undefined): void {
  if (!element || !kind) return;
  const as = kind;
  const stableSelector = kit.inReadPass(() => selectorToRead(element, as));
  if (!stableSelector) return;
  const value = as === 'value' ? { name: labelOf(element) || 'value', text: textOf(element) } : undefined;
  const roles = { role: as, isField: false, isDropdown: false };
  const subject = { id: kit.idOf(element), stableSelector, name: wordsFor(element, as), ...roles };
  reportGesture({ subject, facts: kit.facts(false) }, { did: 'read', value });
}

export const markingApi: RecorderApi = {
  offer(wanted) {
    kind = wanted;
    outline(undefined);
    if (!wanted) return [];
    return kit.inReadPass(() =>
      readables(wanted).map((each) => ({ id: kit.idOf(each), words: wordsFor(each, wanted) })),
    );
  },
  outline(id) {
    const element = id === null ? undefined : kit.elementOf(id);
    element?.scrollIntoView({ block: 'nearest' });
    outline(element);
  },
  mark: (id) => mark(kit.elementOf(id)),
};

export function watchMarking(): void {
  onTrusted(['pointerover'], (event) => kind && outline(readableAt(kit.receiverOf(event), kind)));
  onTrusted(['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick', 'auxclick'], (event) => {
    if (!kind) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (event.type === 'pointerdown') sendReport({ is: 'pointer' });
    if (event.type === 'click') mark(readableAt(kit.receiverOf(event), kind));
  });
  onTrusted(['keydown'], (event) => {
    if (!kind) return;
    event.stopImmediatePropagation();
    if (!/^(Arrow|Page|Home|End)/.test(event.key) || !document.activeElement?.matches('body')) event.preventDefault();
    if (event.key === 'Escape') sendReport({ is: 'marking-cancelled' });
  });
}
