/**
 * Checks that a page shows the right record. A recipe stores a line such as `# Invoice {{number}}`, in which `#` marks
 * a heading and `…` stands for words that differ between records.
 */
import type { PageFacts } from '#app/contract/page-recipes.ts';

const MAX_FIXED_WORDS = 3;
/** Outside a heading, a shorter value could occur on a page by chance. */
const SHORTEST_IN_TEXT = 3;

export interface Shown {
  /** The stored line, with the placeholder that `value` fills. */
  line: string;
  value: string;
}

function normalized(text: string): string {
  return text.normalize().replace(/\s+/g, ' ').trim();
}

/** A pattern for the whole value, so that INV-1 matches neither INV-10 nor INV-1-B. */
function wholeValuePattern(value: string): string {
  return String.raw`(?<![\p{L}\p{N}]|[\p{L}\p{N}][-./])${RegExp.escape(normalized(value))}(?![\p{L}\p{M}\p{N}]|[-./][\p{L}\p{N}])`;
}

/** The line to store, if the page shows the value. Headings that only echo a search are ignored. */
export function lineShowing({ headings, text }: PageFacts, name: string, value: string): string | undefined {
  const pattern = new RegExp(wholeValuePattern(value), 'iu');
  const [heading] = headings
    .map(normalized)
    .filter((each) => pattern.test(each) && !/\b(search|results?|matche?s?|found)\b/i.test(each))
    .sort((one, other) => one.length - other.length);
  if (heading === undefined)
    return value.trim().length >= SHORTEST_IN_TEXT && pattern.test(normalized(text ?? ''))
      ? `…{{${name}}}…`
      : undefined;
  const [before = '', ...after] = heading.split(pattern);
  const isFixed =
    /^[\p{L}\s]*[^\p{L}\p{N}]*$/u.test(before) && (before.match(/\p{L}+/gu) ?? []).length <= MAX_FIXED_WORDS;
  const rest = after.join(value);
  return `# ${isFixed ? before : '…'}{{${name}}}${/[\p{L}\p{N}]/u.test(rest) ? '…' : rest}`;
}

export function showsRecord({ headings, text }: PageFacts, { line, value }: Shown): boolean {
  const [before = '', after = ''] = line.replace(/^# /, '').split(/\{\{[^{}]*\}\}/);
  const edge = (words: string): string =>
    words
      .split('…')
      .map((part) => RegExp.escape(part))
      .join('.*');
  const pattern = new RegExp(`^${edge(before)}${wholeValuePattern(value)}${edge(after)}$`, 'iu');
  if (line.startsWith('# ')) return headings.some((heading) => pattern.test(normalized(heading)));
  return new RegExp(wholeValuePattern(value), 'iu').test(normalized(text ?? ''));
}
