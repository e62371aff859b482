/**
 * Whether a page is that of the record that was asked for. A recipe keeps a line such as `# Invoice {{number}}`: `#` marks
 * a heading, and `…` stands for words that differ from record to record.
 */
import type { PageFacts } from '#app/contract/page-recipes.ts';

const MAX_FIXED_WORDS = 3;
/** Outside a heading, a shorter value may stand on a page by chance. */
const SHORTEST_IN_TEXT = 3;

export interface Shown {
  /** With the placeholder that `value` fills. */
  line: string;
  value: string;
}

function plain(text: string): string {
  return text.normalize().replace(/\s+/g, ' ').trim();
}

/** INV-1 is no part of INV-10 or of INV-1-B. */
function whole(value: string): string {
  return String.raw`(?<![\p{L}\p{N}]|[\p{L}\p{N}][-./])${RegExp.escape(plain(value))}(?![\p{L}\p{M}\p{N}]|[-./][\p{L}\p{N}])`;
}

/** The line to keep, if the page shows the value. A heading that only repeats a search says nothing of the record. */
export function lineShowing({ headings, text }: PageFacts, name: string, value: string): string | undefined {
  const pattern = new RegExp(whole(value), 'iu');
  const [heading] = headings
    .map(plain)
    .filter((each) => pattern.test(each) && !/\b(search|results?|matche?s?|found)\b/i.test(each))
    .sort((one, other) => one.length - other.length);
  if (heading === undefined)
    return value.trim().length >= SHORTEST_IN_TEXT && pattern.test(plain(text ?? '')) ? `…{{${name}}}…` : undefined;
  const [before = '', ...after] = heading.split(pattern);
  const isFixed =
    /^[\p{L}\s]*[^\p{L}\p{N}]*$/u.test(before) && (before.match(/\p{L}+/gu) ?? []).length <= MAX_FIXED_WORDS;
  const rest = after.join(value);
  return `# ${isFixed ? before : '…'}{{${name}}}${/[\p{L}\p{N}]/u.test(rest) ? '…' : rest}`;
}

export function shows({ headings, text }: PageFacts, { line, value }: Shown): boolean {
  const [before = '', after = ''] = line.replace(/^# /, '').split(/\{\{[^{}]*\}\}/);
  const edge = (words: string): string =>
    words
      .split('…')
      .map((part) => RegExp.escape(part))
      .join('.*');
  const pattern = new RegExp(`^${edge(before)}${whole(value)}${edge(after)}$`, 'iu');
  if (line.startsWith('# ')) return headings.some((heading) => pattern.test(plain(heading)));
  return new RegExp(whole(value), 'iu').test(plain(text ?? ''));
}
