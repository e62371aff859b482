/** A menu that a script opens under the pointer. Pointing is a step only if something in such a menu is then clicked. */
import { onInput, sceneOf, tellGesture } from './gestures.ts';
import { kit } from './kit.ts';

const OPENS_WITHIN_MS = 700;
const MAX_RECORDS = 200;

let pointed: { element: Element; at: number } | undefined;
/** What has come or changed just after the pointer came to something else, with that something. */
let openers = new WeakMap<Node, Element>();

function note(records: MutationRecord[]): void {
  if (!pointed || performance.now() > pointed.at + OPENS_WITHIN_MS) return;
  for (const { type, target, addedNodes } of records.slice(0, MAX_RECORDS))
    for (const node of type === 'attributes' ? [target] : addedNodes)
      if (!openers.has(node) || !node.contains(pointed.element)) openers.set(node, pointed.element);
}

/** The menu floats over the page, and what opened it stands outside it. */
function openerOf(target: Element): Element | undefined {
  const around = kit.selfAndAncestors(target).toArray();
  const depth = around.findIndex((each) => /absolute|fixed/.test(getComputedStyle(each).position));
  const menu = around[depth];
  if (!menu) return undefined;
  const box = menu.getBoundingClientRect();
  const isBeside = (opener: Element): boolean => {
    const { left, right, top, bottom } = opener.getBoundingClientRect();
    return Math.max(box.left - right, left - box.right, box.top - bottom, top - box.bottom) < 30;
  };
  return around
    .slice(depth, depth + 3)
    .map((each) => openers.get(each))
    .find((each) => each?.isConnected && !kit.encloses(menu, each) && isBeside(each));
}

/** Tells of the pointing that brought the target into view, the outermost menu's first. */
export function tellHovers(target: Element): void {
  const chain: Element[] = [];
  for (let at = openerOf(target); at && !chain.includes(at); at = openerOf(at)) chain.unshift(at);
  for (const opener of chain) tellGesture(sceneOf(opener), { did: 'hover' });
}

export function watchHovers(): void {
  let pressedAt = -Infinity;
  kit.onMutations(note);
  onInput(['pointerover'], (event) => {
    const hit = kit.receiverOf(event);
    const element = kit.controlAround(hit) ?? (hit?.childElementCount === 0 ? hit : undefined);
    // What comes just after a press is that press's doing.
    const isCalm = performance.now() > pressedAt + OPENS_WITHIN_MS;
    if (element !== pointed?.element) pointed = element && isCalm ? { element, at: performance.now() } : undefined;
  });
  onInput(['pointerup', 'keydown'], () => {
    pressedAt = performance.now();
    pointed = undefined;
    openers = new WeakMap();
  });
  onInput(['pointerdown'], () => (pointed = undefined));
}
