/** Strips a trailing count from a control's name, as in "Inbox (3)". The number in "Invoice 13" is not a count. */
import { queryDeep } from '../dom/elements.ts';
import { oneLine } from '../dom/words.ts';
import { nameOf } from '../tree/names.ts';

/** A longer run of digits is more likely a year or a record number. */
const NUMBER = String.raw`~? ?\d{1,3}(?:[,. ]\d{3})*\+?`;
const IN_BRACKETS = new RegExp(String.raw` ?(?:\(${NUMBER}\)|\[${NUMBER}\])$`);
const ALONE = new RegExp(`^${NUMBER}$`);

function isBadge(element: Element): boolean {
  const { backgroundColor, borderTopLeftRadius } = getComputedStyle(element);
  const isPill = backgroundColor !== 'rgba(0, 0, 0, 0)' && parseFloat(borderTopLeftRadius) > 0;
  return isPill || /badge|(?<!ac|dis)count(?!ry)/i.test(element.getAttribute('class') ?? '');
}

export function nameWithoutCount(element: Element): string {
  const name = nameOf(element);
  if (IN_BRACKETS.test(name)) return name.replace(IN_BRACKETS, '');
  if (!/\d\+?$/.test(name)) return name;
  const count = queryDeep('*', element)
    .map((each) => ({ each, text: oneLine(each.textContent) }))
    .findLast(({ each, text }) => ALONE.test(text) && name.endsWith(text) && isBadge(each));
  return count ? name.slice(0, -count.text.length).trim() : name;
}
