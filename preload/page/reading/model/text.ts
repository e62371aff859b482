/** A part's words in one line. */
import { folded } from '../../dom/words.ts';
import type { Part } from './part.ts';

/** Of scripts that put spaces between words. */
export const SPACED_LETTER = '[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}]';
const JOINT = new RegExp(`^${SPACED_LETTER}{2}$`, 'u');

function tidy(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

function joined(part: Part, inner: (part: Part) => string): string {
  let text = '';
  let last = '';
  let afterControl = false;
  for (const child of part.children) {
    const isControl = typeof child !== 'string' && child.control !== undefined;
    const words = typeof child === 'string' ? child : child.edge === 'none' ? inner(child) : ` ${inner(child)} `;
    if (words === '') continue;
    text += (isControl || afterControl) && JOINT.test(`${last.at(-1)}${words[0]}`) ? ` ${words}` : words;
    last = words;
    afterControl = isControl;
  }
  return text;
}

function spaced(part: Part): string {
  return (part.text ??= part.says ? ` ${part.says} ${joined(part, spaced)}` : joined(part, spaced));
}

/** All that it shows: text, the values of fields, and the words that stand for pictures. */
export function textOf(part: Part): string {
  return tidy(spaced(part));
}

export function foldedTextOf(part: Part): string {
  return (part.folded ??= folded(spaced(part)));
}

/** Like `textOf`, with the marks that change a meaning, and without the parts that `skips` names. */
export function markedTextOf(part: Part, skips?: (part: Part) => boolean): string {
  const write = (each: Part): string => {
    if (each !== part && skips?.(each)) return ' ';
    const words = each.says ? ` ${each.says} ${joined(each, write)}` : joined(each, write);
    if (each.place.look.struck && /\S/.test(words)) return `~~${words.trim()}~~`;
    return each.tag === 'sup' && words ? `^${words}` : words;
  };
  return tidy(write(part));
}

/** With its white space kept. */
export function codeOf(part: Part): string {
  let code = '';
  let atLineStart = true;
  const add = (text: string): void => {
    code += text;
    if (text) atLineStart = text.endsWith('\n');
  };
  const write = (each: Part): void => {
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
  write(part);
  return code;
}
