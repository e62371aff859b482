import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { format, resolveConfig } from 'prettier';
import { PROJECT } from '../support/command.ts';

const DOC = join(PROJECT, 'docs/performance.md');

const { values, positionals } = parseArgs({ options: { write: { type: 'boolean' } }, allowPositionals: true });
/** The parts or contenders that the command line names. None means all. */
export const named = positionals;
if (values.write && named.length > 0) throw new Error('--write needs a whole run, so name no parts.');

export function table([heads, ...rows]: string[][]) {
  return [heads, heads.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** Prints the figures. With --write, they also replace what stands between the marks of that name in the manual. */
export async function publish(name: string, markdown: string) {
  console.log(`${markdown}\n`);
  if (!values.write) return;
  const [start, end] = [`<!-- ${name} -->`, `<!-- /${name} -->`];
  const [before, , after] = readFileSync(DOC, 'utf8').split(new RegExp(`${start}|${end}`));
  if (after === undefined) throw new Error(`${DOC} lacks ${start} or ${end}.`);
  const options = { ...(await resolveConfig(DOC)), filepath: DOC };
  writeFileSync(DOC, await format(`${before}${start}\n\n${markdown}\n\n${end}${after}`, options));
}
