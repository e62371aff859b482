/** Builds the selector that a recipe stores for an element, from its target and the nearby texts ("anchors"). */
import { narrowedSelector, type Anchor, type StableSelector } from '#app/contract/page-recipes.ts';
import type { Values } from '../placeholders.ts';
import { insertPlaceholdersInText } from './insert-placeholders.ts';

const MAX_FIXED_ANCHORS = 3;
/** Outside a row, a shorter value could just as well be a count or a page number. */
const MIN_CHARS_OUTSIDE_ROW = 3;

/**
 * Adds anchors until no rival (another element that `target` matches) remains, preferring those that hold a parameter.
 * `values` are the parameters that may identify the row. `picked` names those chosen in a dropdown, which the page may
 * merely echo. Returns `undefined` if nothing distinguishes the element.
 */
export function chooseSelector(facts: StableSelector, values: Values, picked: string[]): string | undefined {
  const { target, rivals, byMarkup } = facts;
  const anchors = facts.anchors.filter(({ height }) => height >= 0);
  const holds = (text: string, name: string): boolean =>
    insertPlaceholdersInText(text, values, 'selector').includes(`{{${name}}}`);
  const chosen: Anchor[] = [];
  // Text that the recipe itself typed counts as an anchor only if it rules out a rival.
  const usable = anchors.filter((each) => !each.isEntered || each.rivals.length < rivals.length);
  const nearest = usable.toSorted((one, other) => one.height - other.height);
  for (const [name, value] of values) {
    if (holds(target, name)) continue;
    const equalsValue = ({ text }: Anchor): boolean =>
      text.toLowerCase() === value.trim().replace(/\s+/g, ' ').toLowerCase();
    const narrows = (anchor: Anchor): boolean => anchor.isRow || anchor.rivals.length < rivals.length;
    const isDistinctive = value.length >= MIN_CHARS_OUTSIDE_ROW && !picked.includes(name);
    // Anchor even without rivals: next time, a search's only row may be a different record.
    const anchor =
      nearest.find((each) => equalsValue(each) && (narrows(each) || isDistinctive)) ??
      nearest
        .filter((each) => narrows(each) && holds(each.text, name))
        .sort((one, other) => one.text.length - other.text.length)[0];
    if (anchor && !chosen.includes(anchor)) chosen.push(anchor);
  }

  const rivalsLeftBy = (some: Anchor[]): number[] =>
    some.reduce((left, anchor) => [...new Set(left).intersection(new Set(anchor.rivals))], rivals);
  const isByValue = chosen.length > 0 || [...values.keys()].some((name) => holds(target, name));
  // Other text from this item's row would tie every run to this item.
  const rowHeight = Math.max(-1, ...chosen.map(({ height }) => height));
  const fixed = anchors.filter(({ height, isRow }) => !isByValue || (height > rowHeight && !isRow));
  for (let added = 0; added < MAX_FIXED_ANCHORS; added++) {
    const left = rivalsLeftBy(chosen).length;
    if (left === 0 && (target || chosen.length > 0)) break;
    const [best] = fixed.toSorted(
      (one, other) => rivalsLeftBy([...chosen, one]).length - rivalsLeftBy([...chosen, other]).length,
    );
    if (!best || (rivalsLeftBy([...chosen, best]).length === left && left > 0)) break;
    chosen.push(best);
  }
  // A dropdown's text (negative height) may be a record's changing state, so it is the last resort.
  if (rivalsLeftBy(chosen).length > 0 && (isByValue || !byMarkup))
    chosen.push(...facts.anchors.filter(({ height }) => height < 0));
  if (rivalsLeftBy(chosen).length > 0 || (!target && chosen.length === 0)) return isByValue ? undefined : byMarkup;
  return narrowedSelector(target, chosen);
}
