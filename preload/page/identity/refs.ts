/** Keeps each ref with its control or row from one tree of the page to the next, or ends it. */
import type { ElementId } from '#app/contract/page.ts';
import { elementOf, hasId, idOf, passIdOn, retireId } from '../dom/elements.ts';
import { lastInput } from '../dom/last-input.ts';
import { mutations } from '../dom/mutations.ts';
import { rowsIn, type Row } from '../structure/rows.ts';
import { childNodesOf, eachNode, type PageNode } from '../tree/node.ts';
import { nodeOf, watchWholePage } from '../tree/page-tree.ts';
import { textOf } from '../tree/text.ts';
import { identitiesIn, type Identity } from './identities.ts';
import { isInOtherPane, showsOtherWords } from './same-pane.ts';
import { isRedrawnAs, isUnchanged, showsSameRecord, withoutFigures } from './same-row.ts';

const MOST_LOST = 2000;
const MOST_NEAREST = 3;

/** A ref whose element is out of sight or gone. One that is `over` can have no successor. */
type Lost = Identity & { state: 'waiting' | 'over' | 'reused' | 'reopened'; absence?: Absence };

/** How a control went out of sight. */
interface Absence {
  /** Where in its path the part begins that went with it, or -1 if it went alone. */
  depth: number;
  /** Set if it may have a successor later: for as long as `occasion()` is this. */
  occasion: string | undefined;
}

const WHY = {
  waiting: 'is no longer in the page',
  over: 'is no longer in the page',
  reused: 'is in a row that now shows something else',
  reopened: 'is in a part of the page that closed and now shows something else',
};

/** What comes back after more input, or at another address, may have been opened for another record. */
const occasion = (): string => `${lastInput.serial} ${location.href}`;

let last: { root: PageNode; version: number } | undefined;
const lost = new Map<ElementId, Lost>();
/** Keys that several controls outside rows have had at once. Only the text around such a control tells which it is. */
const repeatedKeys = new Set<string>();
/** Elements whose ref has ended, though they are still in the page. */
export const reusedElements = new WeakSet<Element>();

export function startFollowingRefs(): void {
  watchWholePage((root) => {
    const old = last?.root;
    last = { root, version: document.readyState === 'loading' ? -1 : mutations.version };
    const isWaiting = lost.values().some(({ state }) => state === 'waiting');
    if (old && old !== root && (isWaiting || mayMoveRefs(old, root))) follow(old, root);
  });
}

/** Whether the page has changed since its last whole tree. */
export function isBehind(): boolean {
  return last !== undefined && last.version !== mutations.version;
}

export function syncRefs(onlyEarlier: boolean): void {
  if (last ? isBehind() : !onlyEarlier) nodeOf(document);
}

/** The element itself, or the one that the page has drawn in its place. */
export function successorOf(element: Element): HTMLElement | undefined {
  const id = idOf(element);
  syncRefs(true);
  return elementOf(id);
}

/** Whether a node has gone or a row has changed. Most changes to a large page are neither. */
function mayMoveRefs(old: PageNode, now: PageNode): boolean {
  if (old === now) return false;
  const present = new Map(childNodesOf(now).map((node) => [node.element, node]));
  return childNodesOf(old).some((child) => {
    const same = present.get(child.element);
    if (!same || same.shown !== child.shown) return true;
    if (same === child) return false;
    const isRow = rowsIn(now).has(same) || rowsIn(old).has(child);
    return (isRow && textOf(same) !== textOf(child)) || mayMoveRefs(child, same);
  });
}

function follow(oldRoot: PageNode, root: PageNode): void {
  const waiting = [...lost].filter(([, { state }]) => state === 'waiting');
  const tags = new Set(waiting.flatMap(([, { node }]) => (node.control ? [] : node.tag)));
  eachNode(oldRoot, ({ control, element, tag }) => {
    if (!control && hasId(element)) tags.add(tag);
  });
  // A card counts as a row in both trees if either shows it beside another.
  for (const each of [oldRoot, root]) eachNode(each, (node) => node.holdsControl && void rowsIn(node));
  const identify = (tree: PageNode): Identity[] => identitiesIn(tree, ({ tag }) => tags.has(tag));
  const [before, after] = [identify(oldRoot), identify(root)];
  const byKey = (all: Identity[]): Map<string, Identity[]> => Map.groupBy(all, ({ key }) => key);
  const [oldByKey, newByKey] = [byKey(before), byKey(after)];
  for (const [key, [first, second]] of [...oldByKey, ...newByKey])
    if (second && first?.rows.length === 0) repeatedKeys.add(key);
  const present = new Map(after.map((each) => [each.element, each]));
  const taken = new Set(before.map(({ element }) => element));
  const actedIn: Row[] = [];

  // A list may come back after "Loading". If controls outside rows went too, an editor or a whole view has closed.
  const hasPaneClosed = before.some(
    ({ node, element, rows, key }) => node.control && rows.length === 0 && !present.has(element) && !newByKey.has(key),
  );
  let shown: Set<Element> | undefined;
  const absenceOf = (old: Identity): Absence => ({
    depth: old.path.findIndex(({ element }) => !(shown ??= shownIn(root)).has(element)),
    occasion: !hasPaneClosed && !old.inDialog && hasRecord(old) ? occasion() : undefined,
  });

  const settle = (id: ElementId, old: Identity & Pick<Lost, 'absence'>, isSole: () => boolean): void => {
    const end = (state: Lost['state']): void => {
      retireId(old.element);
      lost.set(id, { ...old, state });
    };
    const same = present.get(old.element);
    lost.delete(id);
    const wait = (absence: Absence): void => void lost.set(id, { ...old, state: 'waiting', absence });
    // A control may trade its words for a spinner when it is pressed. What comes back is compared with what was there.
    if (same && isBlanked(old, same) && (old.absence || lastInput.reached.has(old.element)))
      return wait({ depth: -1, occasion: undefined });
    if (same) {
      const isReused = same.rows.length === old.rows.length && !everyRow(old, same, showsSameRecord);
      const [was, is] = [old, same].map(({ path }) => path[old.absence?.depth ?? -1]);
      if (!isReused && !(was && is && showsOtherWords(was)(is))) return;
      reusedElements.add(old.element);
      return end(isReused ? 'reused' : 'reopened');
    }
    if (old.element.isConnected) return wait(old.absence ?? absenceOf(old));
    if (old.absence && old.absence.occasion !== occasion()) return end('over');
    const [heir, rival] = (newByKey.get(old.key) ?? []).filter((each) => fits(old, each, isRedrawnAs, root));
    if (heir && !rival && !taken.has(heir.element) && isSole() && !isInOtherPane(old, heir)) {
      taken.add(heir.element);
      actedIn.push(...heir.rows.filter((_, depth) => lastInput.reached.has(old.rows[depth]?.node.element as Element)));
      return passIdOn(old.element, heir.element);
    }
    const absence = heir ? undefined : (old.absence ?? absenceOf(old));
    return absence?.occasion && isSole() ? wait(absence) : end('over');
  };

  for (const old of before) {
    const twins = (): Identity[] => (oldByKey.get(old.key) ?? []).filter((each) => fits(old, each, isUnchanged, root));
    const id = hasId(old.element) ? idOf(old.element) : undefined;
    if (id !== undefined && lost.get(id)?.state !== 'waiting') settle(id, old, () => twins().length === 1);
  }
  for (const [id, old] of waiting) if (lost.get(id) === old) settle(id, old, () => true);
  for (const { node } of actedIn) lastInput.reached.add(node.element);
  for (const id of lost.keys()) if (lost.size > MOST_LOST) lost.delete(id);
}

function shownIn(root: PageNode): Set<Element> {
  const elements = new Set<Element>();
  eachNode(root, ({ element, shown }) => {
    if (shown) elements.add(element);
  });
  return elements;
}

/** Whether a row says what it is for. A menu's item or a field's label has no words but the control's own. */
function hasRecord({ rows, label }: Identity): boolean {
  return rows.some(({ texts }) => texts.some((text) => !label.includes(text)));
}

/** Whether a row that had only the control's own words now has none. */
function isBlanked(old: Identity, now: Identity): boolean {
  return !hasRecord(old) && !!old.rows[0]?.texts.length && now.rows[0]?.texts.length === 0;
}

function everyRow(old: Identity, now: Identity, test: (old: Row, now: Row) => boolean): boolean {
  return old.rows.every((row, depth) => now.rows[depth] && test(row, now.rows[depth]));
}

/** For two that have the same key. */
function fits(old: Identity, now: Identity, test: (old: Row, now: Row) => boolean, root: PageNode): boolean {
  if (old.rows.length > 0) return everyRow(old, now, test);
  const [was, is] = [old.before.text, now.before.text];
  if (repeatedKeys.has(old.key)) return was === is && old.after.text === now.after.text;
  if (old.inDialog) return was === is;
  const { block } = now.before;
  if (withoutFigures(was) === withoutFigures(is) || !block || holdsAllControls(root, block)) return true;
  // The words of a lone card say what its control is for. In a whole section, only a record's number does.
  const numbersIn = (text: string): string =>
    withoutFigures(text)
      .match(/\S*[1-9]\S*/g)
      ?.join() ?? '';
  const isSection = block.tag === 'main' || childNodesOf(block).some(({ kind }) => kind === 'heading');
  return isSection && numbersIn(was) === numbersIn(is);
}

function holdsAllControls(root: PageNode, block: PageNode): boolean {
  const [only, other] = childNodesOf(root).filter(({ control, holdsControl }) => control ?? holdsControl);
  return root === block || (!!only && !other && holdsAllControls(only, block));
}

/** Why a ref is stale, and the controls of its role and name whose rows are most like its own. */
export function lossOf(id: ElementId): { why: string; nearest: Element[] } {
  const old = lost.get(id);
  const why = WHY[old?.state ?? 'over'];
  if (!old || !last) return { why, nearest: [] };
  const words = new Set(old.rows.flatMap(({ texts }) => texts));
  const likeness = ({ rows }: Identity): number =>
    rows
      .flatMap(({ texts }) => texts.map((text, at) => (words.has(text) ? 1 / (at + 1) : 0)))
      .reduce((a, b) => a + b, 0);
  const nearest = identitiesIn(last.root, ({ tag }) => tag === old.node.tag)
    .filter(({ label }) => withoutFigures(label) === withoutFigures(old.label))
    .filter(({ node }) => node.control || textOf(node) !== '' || textOf(old.node) === '')
    .map((each) => ({ element: each.element, likeness: likeness(each) }))
    .sort((a, b) => b.likeness - a.likeness);
  return { why, nearest: nearest.slice(0, MOST_NEAREST).map(({ element }) => element) };
}
