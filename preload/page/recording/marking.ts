/** While the person picks something to be read, their clicks go to that and not to the page. */
import type { Markable, RecorderApi } from '#app/contract/page-recording.ts';
import { onInput, tell, tellGesture } from './gestures.ts';
import { kit } from './kit.ts';
import { labelOf, lastingToRead, readableAt, readables, textOf, wordsFor } from './readables.ts';

let kind: Markable | null = null;
let outlined: Animation | undefined;

/** An animation leaves the page's markup as it is. */
function outline(element: Element | undefined): void {
  outlined?.cancel();
  const look = { outline: '3px solid #12a594', outlineOffset: '-2px', backgroundColor: '#12a59426' };
  outlined = element?.animate([look, look], { fill: 'forwards' });
}

function mark(element: Element | undefined): void {
  if (!element || !kind) return;
  const as = kind;
  const lasting = kit.inReadPass(() => lastingToRead(element, as));
  if (!lasting) return;
  const value = as === 'value' ? { name: labelOf(element) || 'value', text: textOf(element) } : undefined;
  const roles = { role: as, isField: false, isDropdown: false };
  const subject = { id: kit.idOf(element), lasting, name: wordsFor(element, as), ...roles };
  tellGesture({ subject, facts: kit.facts(false) }, { did: 'read', value });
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
  onInput(['pointerover'], (event) => kind && outline(readableAt(kit.receiverOf(event), kind)));
  onInput(['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick', 'auxclick'], (event) => {
    if (!kind) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (event.type === 'pointerdown') tell({ is: 'pointer' });
    if (event.type === 'click') mark(readableAt(kit.receiverOf(event), kind));
  });
  onInput(['keydown'], (event) => {
    if (!kind) return;
    event.stopImmediatePropagation();
    if (!/^(Arrow|Page|Home|End)/.test(event.key) || !document.activeElement?.matches('body')) event.preventDefault();
    if (event.key === 'Escape') tell({ is: 'marking-cancelled' });
  });
}
