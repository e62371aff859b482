/** Detects chips: the tokens into which a recipient or tag field turns its text, leaving the field empty. */
import { encloses, queryDeep, selfAndAncestors } from '../dom/elements.ts';
import { oneLine } from '../dom/words.ts';
import { isSeen } from '../tree/seen.ts';

const WIDGET_LEVELS = 3;
const FIELD = 'input:not([type=hidden], [type=button]), textarea, select';
const NO_CHIP = 'label, [role=alert], [role=status], [role=tooltip], [role=menu]';

/** Strips the commas, brackets and remove crosses that surround a chip's text. */
function bare(text: string): string {
  return oneLine(text)
    .replace(/^[\s,;<"]+|[\s,;>"×✕✖]+$/g, '')
    .toLowerCase();
}

function valuesIn(text: string): string[] {
  return text.split(/[,;]/).map(bare).filter(Boolean);
}

function ownText(element: Element | null): string {
  return Array.from(element?.childNodes ?? [], (node) => (node instanceof Text ? node.data : '')).join('');
}

/** The largest nearby ancestor that contains no other field. */
export function widgetOf(field: Element): Element | undefined {
  let widget: Element | undefined;
  for (const each of selfAndAncestors(field).drop(1).take(WIDGET_LEVELS)) {
    if (each.matches('form, body') || queryDeep(FIELD, each).some((other) => other !== field && isSeen(other))) break;
    widget = each;
  }
  return widget;
}

/** Rules out suggestions, which float over the page, and error sentences that quote the value. */
function mayBeChip(element: Element, field: Element): boolean {
  const own = [...selfAndAncestors(element)].filter((each) => !encloses(each, field));
  const isApart = (each: Element, level: number): boolean =>
    each.matches(NO_CHIP) ||
    /absolute|fixed/.test(getComputedStyle(each).position) ||
    (level > 0 && /\p{L}{2}/u.test(ownText(each)));
  return own.length > 0 && isSeen(element) && !own.some(isApart);
}

/** For each value in a text such as "ann, bob", the number of chips in the field's widget that show it. */
export function chipCounts(field: Element, text: string): number[] {
  const widget = widgetOf(field);
  const inside = widget ? queryDeep('*', widget) : [];
  const countOf = (value: string): number =>
    inside.filter((each) => [each.textContent, ownText(each)].map(bare).includes(value) && mayBeChip(each, field))
      .length;
  const values = valuesIn(text);
  const whole = values.length > 1 ? countOf(bare(text)) : 0;
  return values.map((value) => whole + countOf(value));
}

/**
 * Whether the text's first values have each gained a chip since `before` was counted, and the field holds just the
 * others. A field that makes a chip at each comma is left holding the last value.
 */
export function becameChips(field: HTMLInputElement, text: string, before: number[]): boolean {
  const [values, held] = [valuesIn(text), valuesIn(field.value)];
  const taken = values.length - held.length;
  if (taken <= 0 || values.slice(taken).join() !== held.join()) return false;
  return chipCounts(field, text)
    .slice(0, taken)
    .every((count, index) => count > (before[index] ?? Infinity));
}
