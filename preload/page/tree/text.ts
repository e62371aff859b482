/** Extracts a node's text. */
import { folded } from '../dom/words.ts';
import type { PageNode } from './node.ts';
import type { Visibility } from './visibility.ts';

/** A letter from a script that puts spaces between words. */
export const SPACED_LETTER = '[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}]';
const ADJACENT_LETTERS = new RegExp(`^${SPACED_LETTER}{2}$`, 'u');

function tidy(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Whether the child is an icon whose `alt` repeats the adjacent text. */
function repeatsNeighbour(child: PageNode, parent: PageNode): boolean {
  const icon = child.size === 2 && child.children.length === 1 ? child.children[0] : child;
  if (typeof icon !== 'object' || icon.kind !== 'picture' || !icon.ownText) return false;
  const at = parent.children.indexOf(child);
  return parent.children
    .slice(Math.max(0, at - 2), at + 3)
    .some(
      (each) =>
        each !== child &&
        folded(typeof each === 'string' ? each : each.kind === 'picture' ? '' : rawTextOf(each)) ===
          folded(icon.ownText),
    );
}

/** Checks ancestors too: `line-through` is drawn across descendants but does not appear in their computed style. */
export function isStruck({ visibility }: PageNode): boolean {
  for (let at: Visibility | undefined = visibility; at; at = at.style.outOfFlow ? undefined : at.parent)
    if (at.style.struck) return true;
  return false;
}

function joinChildren(node: PageNode, inner: (node: PageNode) => string): string {
  let text = '';
  let last = '';
  let afterControl = false;
  for (const child of node.children) {
    const isControl = typeof child !== 'string' && child.control !== undefined;
    const words = typeof child === 'string' ? child : child.separator === 'none' ? inner(child) : ` ${inner(child)} `;
    if (words === '' || (typeof child !== 'string' && repeatsNeighbour(child, node))) continue;
    text += (isControl || afterControl) && ADJACENT_LETTERS.test(`${last.at(-1)}${words[0]}`) ? ` ${words}` : words;
    last = words;
    afterControl = isControl;
  }
  return text;
}

function rawTextOf(node: PageNode): string {
  return (node.text ??= node.ownText
    ? ` ${node.ownText} ${joinChildren(node, rawTextOf)}`
    : joinChildren(node, rawTextOf));
}

/** The node's visible text on one line, including field values and alt text. */
export function textOf(node: PageNode): string {
  return tidy(rawTextOf(node));
}

export function foldedTextOf(node: PageNode): string {
  return (node.folded ??= folded(rawTextOf(node)));
}

/** Like `textOf`, but marks strikethrough and superscript, and omits the nodes for which `skips` is true. */
export function markedTextOf(node: PageNode, skips?: (node: PageNode) => boolean): string {
  const write = (each: PageNode): string => {
    if (each !== node && skips?.(each)) return ' ';
    const words = each.ownText ? ` ${each.ownText} ${joinChildren(each, write)}` : joinChildren(each, write);
    if (each.visibility.style.struck && /\S/.test(words)) return `~~${words.trim()}~~`;
    return each.tag === 'sup' && words ? `^${words}` : words;
  };
  return tidy(write(node));
}

/** Removes what `markedTextOf` adds. */
export function withoutMarks(text: string): string {
  return text.replace(/~~|\^/g, '');
}

/** The node's text with white space preserved. */
export function codeOf(node: PageNode): string {
  let code = '';
  let atLineStart = true;
  const add = (text: string): void => {
    code += text;
    if (text) atLineStart = text.endsWith('\n');
  };
  const write = (each: PageNode): void => {
    for (const child of each.children) {
      if (typeof child === 'string') add(child);
      else if (child.kind === 'break') add('\n');
      else {
        if (child.separator === 'line' && !atLineStart) add('\n');
        write(child);
        if (child.separator === 'line' && !atLineStart) add('\n');
      }
    }
  };
  write(node);
  return code;
}
