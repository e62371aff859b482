/** Detects that a pane, such as an editor, now shows another record, although its controls look the same. */
import { lastInput } from '../dom/last-input.ts';
import { rowsIn } from '../structure/rows.ts';
import { outermost, type PageNode } from '../tree/node.ts';
import { textOf } from '../tree/text.ts';
import type { Identity } from './identities.ts';
import { hasField, LETTER, memoized, maskNumbers } from './same-row.ts';

const isTextbox = ({ control }: PageNode): boolean => control?.role === 'textbox';

/** A pane's text and field values. Rows with controls but no fields are separate records, and are left out. */
const wordsIn = memoized((pane: PageNode) => {
  const words = new Set<string>();
  const visit = (node: PageNode): void => {
    if (isTextbox(node)) {
      const value = textOf(node);
      return void words.add(`${node.control?.name}=${LETTER.test(value) ? value : maskNumbers(value)}`);
    }
    if (node.control && !node.control.isContainer) return;
    for (const child of node.children) {
      if (typeof child === 'string') words.add(maskNumbers(child.trim()));
      else if (!child.hasControl || !rowsIn(node).has(child) || hasField({ node: child })) visit(child);
    }
  };
  visit(pane);
  words.delete('');
  return words;
});

/** True only if text was both added and removed. A message that just appears or disappears does not count. */
export const showsOtherWords = memoized((old: PageNode) =>
  memoized((now: PageNode) => !wordsIn(old).isSubsetOf(wordsIn(now)) && !wordsIn(now).isSubsetOf(wordsIn(old))),
);

const filledIn = memoized((pane: PageNode) => outermost(pane, isTextbox).filter((field) => LETTER.test(textOf(field))));

const holdsOtherValues = memoized((old: PageNode) =>
  memoized((now: PageNode) => {
    const valuesOf = (fields: PageNode[]): Set<string> => new Set(fields.map((field) => textOf(field)));
    const untouched = filledIn(old).filter(({ element }) => !lastInput.reached.has(element));
    const values = valuesOf(filledIn(now));
    return !valuesOf(untouched).isSubsetOf(values) && !values.isSubsetOf(valuesOf(filledIn(old)));
  }),
);

/** For a re-rendered control: whether an action elsewhere changed the text around it, or its form has new values. */
export function isInOtherPane(old: Identity, now: Identity): boolean {
  const differsAt = (depth: number, test: typeof showsOtherWords): boolean => {
    const [was, is] = [old.path[depth], now.path[depth]];
    return !!was && !!is && test(was)(is);
  };
  const beside = old.path.findIndex(({ element }) => !lastInput.reached.has(element));
  if (beside > 0 && differsAt(beside, showsOtherWords)) return true;
  const isOwnRecord = old.rows.some((row) => row.texts.length > 0 && !hasField(row));
  const kept = old.path.findLastIndex(({ element }) => element.isConnected);
  return !isOwnRecord && differsAt(kept, holdsOtherValues);
}
