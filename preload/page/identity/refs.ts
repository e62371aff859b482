/**
 * Keeps refs valid across re-renders. A ref moves to the element that replaces its own, or is invalidated if that
 * element is uncertain or now shows another record.
 */
import type { ElementId } from '#app/contract/page.ts';
import { elementOf, hasId, idOf, transferId, retireId } from '../dom/elements.ts';
import { lastInput } from '../dom/last-input.ts';
import { mutations } from '../dom/mutations.ts';
import { rowsIn, type Row } from '../structure/rows.ts';
import { childNodesOf, eachNode, type PageNode } from '../tree/node.ts';
import { nodeOf, watchWholePage } from '../tree/page-tree.ts';
import { textOf } from '../tree/text.ts';
import { identitiesIn, type Identity } from './identities.ts';
import { isInOtherPane, showsOtherWords } from './same-pane.ts';
import { isRedrawnAs, isUnchanged, showsSameRecord, maskNumbers } from './same-row.ts';

const MAX_LOST = 2000;
const MAX_NEAREST = 3;

/** A ref whose element is hidden or removed. Only one that is `waiting` can still move to a replacement. */
type Lost = Identity & { state: 'waiting' | 'over' | 'reused' | 'reopened'; absence?: Absence };

/** How a control disappeared. */
interface Absence {
  /** The index in its path of the outermost ancestor that disappeared with it, or -1 if none did. */
  depth: number;
  /** If set, a replacement is accepted for as long as `inputContext()` returns this value. */
  inputContext: string | undefined;
}

const STALE_REASONS = {
  waiting: 'is no longer in the page',
  over: 'is no longer in the page',
  reused: 'is in a row that now shows something else',
  reopened: 'is in a part of the page that closed and now shows something else',
};

/** Changes on any input or navigation, after which a control that reappears may belong to another record. */
const inputContext = (): string => `${lastInput.serial} ${location.href}`;

let last: { root: PageNode; version: number } | undefined;
const lost = new Map<ElementId, Lost>();
/** Keys that several controls outside rows have shared. Only the surrounding text distinguishes those controls. */
const repeatedKeys = new Set<string>();
/** Elements whose ref was invalidated although they are still in the page. */
export const reusedElements = new WeakSet<Element>();

export function startFollowingRefs(): void {
  watchWholePage((root) => {
    const old = last?.root;
    last = { root, version: document.readyState === 'loading' ? -1 : mutations.version };
    const isWaiting = lost.values().some(({ state }) => state === 'waiting');
    if (old && old !== root && (isWaiting || mayMoveRefs(old, root))) updateRefs(old, root);
  });
}

/** Whether the page has changed since the last whole-page tree was built. */
export function isTreeStale(): boolean {
  return last !== undefined && last.version !== mutations.version;
}

export function syncRefs(onlyEarlier: boolean): void {
  if (last ? isTreeStale() : !onlyEarlier) nodeOf(document);
}

/** The element itself, or the one that replaced it in a re-render. */
export function successorOf(element: Element): HTMLElement | undefined {
  const id = idOf(element);
  syncRefs(true);
  return elementOf(id);
}

/**
 * A cheap test of whether any node was removed or hidden, or any row changed. Most changes to a large page do neither.
 */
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

/** Compares two trees, and keeps, moves, suspends or invalidates each ref. */
function updateRefs(oldRoot: PageNode, root: PageNode): void {
  const waiting = [...lost].filter(([, { state }]) => state === 'waiting');
  const tags = new Set(waiting.flatMap(([, { node }]) => (node.control ? [] : node.tag)));
  eachNode(oldRoot, ({ control, element, tag }) => {
    if (!control && hasId(element)) tags.add(tag);
  });
  // Register card shapes from both trees first, so that a card counts as a row in both or in neither.
  for (const each of [oldRoot, root]) eachNode(each, (node) => node.hasControl && void rowsIn(node));
  const identify = (tree: PageNode): Identity[] => identitiesIn(tree, ({ tag }) => tags.has(tag));
  const [before, after] = [identify(oldRoot), identify(root)];
  const byKey = (all: Identity[]): Map<string, Identity[]> => Map.groupBy(all, ({ key }) => key);
  const [oldByKey, newByKey] = [byKey(before), byKey(after)];
  for (const [key, [first, second]] of [...oldByKey, ...newByKey])
    if (second && first?.rows.length === 0) repeatedKeys.add(key);
  const present = new Map(after.map((each) => [each.element, each]));
  const taken = new Set(before.map(({ element }) => element));
  const actedIn: Row[] = [];

  // A list may return after "Loading". If controls outside rows also went, a whole editor or view has closed.
  const hasPaneClosed = before.some(
    ({ node, element, rows, key }) => node.control && rows.length === 0 && !present.has(element) && !newByKey.has(key),
  );
  let shown: Set<Element> | undefined;
  const absenceOf = (old: Identity): Absence => ({
    depth: old.path.findIndex(({ element }) => !(shown ??= shownIn(root)).has(element)),
    inputContext: !hasPaneClosed && !old.inDialog && hasRecord(old) ? inputContext() : undefined,
  });

  const updateRef = (id: ElementId, old: Identity & Pick<Lost, 'absence'>, isUnique: () => boolean): void => {
    const end = (state: Lost['state']): void => {
      retireId(old.element);
      lost.set(id, { ...old, state });
    };
    const same = present.get(old.element);
    lost.delete(id);
    const wait = (absence: Absence): void => void lost.set(id, { ...old, state: 'waiting', absence });
    // A pressed control may swap its text for a spinner. Wait, and compare what comes back with the original.
    if (same && isBlanked(old, same) && (old.absence || lastInput.reached.has(old.element)))
      return wait({ depth: -1, inputContext: undefined });
    if (same) {
      const isReused = same.rows.length === old.rows.length && !everyRow(old, same, showsSameRecord);
      const [was, is] = [old, same].map(({ path }) => path[old.absence?.depth ?? -1]);
      if (!isReused && !(was && is && showsOtherWords(was)(is))) return;
      reusedElements.add(old.element);
      return end(isReused ? 'reused' : 'reopened');
    }
    if (old.element.isConnected) return wait(old.absence ?? absenceOf(old));
    if (old.absence && old.absence.inputContext !== inputContext()) return end('over');
    const [replacement, secondMatch] = (newByKey.get(old.key) ?? []).filter((each) =>
      hasSameContext(old, each, isRedrawnAs, root),
    );
    if (
      replacement &&
      !secondMatch &&
      !taken.has(replacement.element) &&
      isUnique() &&
      !isInOtherPane(old, replacement)
    ) {
      taken.add(replacement.element);
      actedIn.push(
        ...replacement.rows.filter((_, depth) => lastInput.reached.has(old.rows[depth]?.node.element as Element)),
      );
      return transferId(old.element, replacement.element);
    }
    const absence = replacement ? undefined : (old.absence ?? absenceOf(old));
    return absence?.inputContext && isUnique() ? wait(absence) : end('over');
  };

  for (const old of before) {
    const lookalikes = (): Identity[] =>
      (oldByKey.get(old.key) ?? []).filter((each) => hasSameContext(old, each, isUnchanged, root));
    const id = hasId(old.element) ? idOf(old.element) : undefined;
    if (id !== undefined && lost.get(id)?.state !== 'waiting') updateRef(id, old, () => lookalikes().length === 1);
  }
  for (const [id, old] of waiting) if (lost.get(id) === old) updateRef(id, old, () => true);
  for (const { node } of actedIn) lastInput.reached.add(node.element);
  for (const id of lost.keys()) if (lost.size > MAX_LOST) lost.delete(id);
}

function shownIn(root: PageNode): Set<Element> {
  const elements = new Set<Element>();
  eachNode(root, ({ element, shown }) => {
    if (shown) elements.add(element);
  });
  return elements;
}

/**
 * Whether its row has text that identifies a record. A menu item or a labelled field has only the control's own text.
 */
function hasRecord({ rows, label }: Identity): boolean {
  return rows.some(({ texts }) => texts.some((text) => !label.includes(text)));
}

/** Whether a row that had only the control's own text is now empty. */
function isBlanked(old: Identity, now: Identity): boolean {
  return !hasRecord(old) && !!old.rows[0]?.texts.length && now.rows[0]?.texts.length === 0;
}

function everyRow(old: Identity, now: Identity, test: (old: Row, now: Row) => boolean): boolean {
  return old.rows.every((row, depth) => now.rows[depth] && test(row, now.rows[depth]));
}

/** Whether two identities with the same key also have matching rows or surrounding text. */
function hasSameContext(old: Identity, now: Identity, test: (old: Row, now: Row) => boolean, root: PageNode): boolean {
  if (old.rows.length > 0) return everyRow(old, now, test);
  const [was, is] = [old.before.text, now.before.text];
  if (repeatedKeys.has(old.key)) return was === is && old.after.text === now.after.text;
  if (old.inDialog) return was === is;
  const { block } = now.before;
  if (maskNumbers(was) === maskNumbers(is) || !block || holdsAllControls(root, block)) return true;
  // Any change to a lone card's text means another record. In a whole section, only a changed record number does.
  const numbersIn = (text: string): string =>
    maskNumbers(text)
      .match(/\S*[1-9]\S*/g)
      ?.join() ?? '';
  const isSection = block.tag === 'main' || childNodesOf(block).some(({ kind }) => kind === 'heading');
  return isSection && numbersIn(was) === numbersIn(is);
}

function holdsAllControls(root: PageNode, block: PageNode): boolean {
  const [only, other] = childNodesOf(root).filter(({ control, hasControl }) => control ?? hasControl);
  return root === block || (!!only && !other && holdsAllControls(only, block));
}

/** Why a ref is stale, and the controls with its role and name whose rows are most similar. */
export function explainStaleRef(id: ElementId): { why: string; nearest: Element[] } {
  const old = lost.get(id);
  const why = STALE_REASONS[old?.state ?? 'over'];
  if (!old || !last) return { why, nearest: [] };
  const words = new Set(old.rows.flatMap(({ texts }) => texts));
  const similarity = ({ rows }: Identity): number =>
    rows
      .flatMap(({ texts }) => texts.map((text, at) => (words.has(text) ? 1 / (at + 1) : 0)))
      .reduce((a, b) => a + b, 0);
  const nearest = identitiesIn(last.root, ({ tag }) => tag === old.node.tag)
    .filter(({ label }) => maskNumbers(label) === maskNumbers(old.label))
    .filter(({ node }) => node.control || textOf(node) !== '' || textOf(old.node) === '')
    .map((each) => ({ element: each.element, similarity: similarity(each) }))
    .sort((a, b) => b.similarity - a.similarity);
  return { why, nearest: nearest.slice(0, MAX_NEAREST).map(({ element }) => element) };
}
