/** A node's words in one line. */
import { folded } from '../dom/words.ts';
import type { PageNode } from './node.ts';
import type { Visibility } from './visibility.ts';

/** Of scripts that put spaces between words. */
export const SPACED_LETTER = '[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}]';
const JOINT = new RegExp(`^${SPACED_LETTER}{2}$`, 'u');

function tidy(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Whether it is only an icon whose `alt` is the word beside it. */
function repeatsNeighbour(child: PageNode, parent: PageNode): boolean {
  const icon = child.size === 2 && child.children.length === 1 ? child.children[0] : child;
  if (typeof icon !== 'object' || icon.kind !== 'picture' || !icon.says) return false;
  const at = parent.children.indexOf(child);
  return parent.children
    .slice(Math.max(0, at - 2), at + 3)
    .some(
      (each) =>
        each !== child &&
        folded(typeof each === 'string' ? each : each.kind === 'picture' ? '' : spaced(each)) === folded(icon.says),
    );
}

/** A line through a row or a list goes through all that is in it, though their own styles do not say so. */
export function isStruck({ visibility }: PageNode): boolean {
  for (let at: Visibility | undefined = visibility; at; at = at.style.lifted ? undefined : at.parent)
    if (at.style.struck) return true;
  return false;
}

function joined(node: PageNode, inner: (node: PageNode) => string): string {
  let text = '';
  let last = '';
  let afterControl = false;
  for (const child of node.children) {
    const isControl = typeof child !== 'string' && child.control !== undefined;
    const words = typeof child === 'string' ? child : child.edge === 'none' ? inner(child) : ` ${inner(child)} `;
    if (words === '' || (typeof child !== 'string' && repeatsNeighbour(child, node))) continue;
    text += (isControl || afterControl) && JOINT.test(`${last.at(-1)}${words[0]}`) ? ` ${words}` : words;
    last = words;
    afterControl = isControl;
  }
  return text;
}

function spaced(node: PageNode): string {
  return (node.text ??= node.says ? ` ${node.says} ${joined(node, spaced)}` : joined(node, spaced));
}

/** All that it shows: text, the values of fields, and the words that stand for pictures. */
export function textOf(node: PageNode): string {
  return tidy(spaced(node));
}

export function foldedTextOf(node: PageNode): string {
  return (node.folded ??= folded(spaced(node)));
}

/** Like `textOf`, with the marks that change a meaning, and without the nodes that `skips` names. */
export function markedTextOf(node: PageNode, skips?: (node: PageNode) => boolean): string {
  const write = (each: PageNode): string => {
    if (each !== node && skips?.(each)) return ' ';
    const words = each.says ? ` ${each.says} ${joined(each, write)}` : joined(each, write);
    if (each.visibility.style.struck && /\S/.test(words)) return `~~${words.trim()}~~`;
    return each.tag === 'sup' && words ? `^${words}` : words;
  };
  return tidy(write(node));
}

/** With its white space kept. */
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
        if (child.edge === 'line' && !atLineStart) add('\n');
        write(child);
        if (child.edge === 'line' && !atLineStart) add('\n');
      }
    }
  };
  write(node);
  return code;
}
