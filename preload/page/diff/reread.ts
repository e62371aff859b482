/** The page's text, told as its difference from the last time. */
import type { Reread } from '../../../app/contract/page-reading.ts';
import { markdownOf } from '../render/markdown.ts';
import { nodeOf } from '../tree/page-tree.ts';

let last = { serial: 0, lines: [] as string[] };

export function reread(known: number): Reread {
  const page = nodeOf(document);
  const lines = markdownOf(page ? [page] : []).split('\n');
  const before = known === last.serial ? last.lines : [];
  last = { serial: last.serial + 1, lines };
  const shorter = Math.min(lines.length, before.length);
  let [head, tail] = [0, 0];
  while (head < shorter && lines[head] === before[head]) head++;
  while (head + tail < shorter && lines.at(-1 - tail) === before.at(-1 - tail)) tail++;
  return { serial: last.serial, head, tail, lines: lines.slice(head, lines.length - tail) };
}
