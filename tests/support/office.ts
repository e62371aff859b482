/** LibreOffice and poppler, as judges of what a file says. */
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, parse } from 'node:path';
import { after } from 'node:test';
import { run } from './command.ts';
import { needProgram } from './programs.ts';

const needs = [
  await needProgram('localc', { apt: 'libreoffice-calc' }),
  await needProgram('lowriter', { apt: 'libreoffice-writer' }),
  await needProgram('pdftotext', { apt: 'poppler-utils' }),
  await needProgram('djpeg', { apt: 'libjpeg-turbo-progs' }),
];
export const skip = needs.find((program) => program.skip)?.skip ?? false;

const folder = mkdtempSync(join(tmpdir(), 'perch-office-'));
after(() => rmSync(folder, { recursive: true, force: true }));

/** Runs a program on a file with these bytes, and gives the file that it wrote. */
export async function through(name: string, bytes: Buffer | string, [program, ...args]: string[], output: string) {
  writeFileSync(join(folder, name), bytes);
  const { code, stderr } = await run(program, args, { ...process.env, LC_ALL: 'C.UTF-8' }, folder);
  assert.equal(code, 0, stderr);
  return readFileSync(join(folder, output));
}

/** `format` is as `--convert-to` takes it. */
export function converted(name: string, bytes: Buffer | string, format: string) {
  const command = [
    'soffice',
    `-env:UserInstallation=file://${folder}/profile`,
    '--headless',
    '--convert-to',
    format,
    name,
  ];
  return through(name, bytes, command, `${parse(name).name}.${format.split(':')[0]}`);
}

/** Each page's words, where poppler finds them. */
export async function wordsIn(pdf: Buffer) {
  const html = String(await through('words.pdf', pdf, ['pdftotext', '-bbox', 'words.pdf'], 'words.html'));
  return html
    .split('<page ')
    .slice(1)
    .map((page) =>
      [...page.matchAll(/xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax=".*?">(.*?)</g)].map(
        ([, left, top, right, text]) => ({
          text,
          left: Number(left),
          top: Number(top),
          middle: (Number(left) + Number(right)) / 2,
        }),
      ),
    );
}
