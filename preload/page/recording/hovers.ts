/** Detects menus that a script opens on hover. A hover is recorded only if something in its menu is then clicked. */
import { onTrusted, captureContext, reportGesture } from './gestures.ts';
import { kit } from './kit.ts';

const OPENS_WITHIN_MS = 700;
const MAX_RECORDS = 200;

let pointed: { element: Element; at: number } | undefined;
/** Maps nodes that appeared or changed just after a hover to the hovered element. */
let openers = new WeakMap<Node, Element>();

function note(records: MutationRecord[]): void {
  if (!pointed || performance.now() > pointed.at + OPENS_WITHIN_MS) return;
  for (const { type, target, addedNodes } of records.slice(0, MAX_RECORDS))
    for (const node of type === 'attributes' ? [target] : addedNodes)
      if (!openers.has(node) || !node.contains(pointed.element)) openers.set(node, pointed.element);
}

/** The hovered element that opened the floating menu around `target`. It must be outside the menu and next to it. */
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

/** Reports the hovers that revealed the target, outermost menu first. */
export function reportHovers(target: Element): void {
  const chain: Element[] = [];
  for (let at = openerOf(target); at && !chain.includes(at); at = openerOf(at)) chain.unshift(at);
  for (const opener of chain) reportGesture(captureContext(opener), { did: 'hover' });
}

export function watchHovers(): void {
  let pressedAt = -Infinity;
  kit.onMutations(note);
  onTrusted(['pointerover'], (event) => {
    const hit = kit.receiverOf(event);
    const element = kit.controlAround(hit) ?? (hit?.childElementCount === 0 ? hit : undefined);
    // Changes just after a press are caused by the press.
    const isCalm = performance.now() > pressedAt + OPENS_WITHIN_MS;
    if (element !== pointed?.element) pointed = element && isCalm ? { element, at: performance.now() } : undefined;
  });
  onTrusted(['pointerup', 'keydown'], () => {
    pressedAt = performance.now();
    pointed = undefined;
    openers = new WeakMap();
  });
  onTrusted(['pointerdown'], () => (pointed = undefined));
}
