import type { Command } from 'commander';
import { findHome } from '#app/files/home.ts';
import { count } from '#app/base/text.ts';
import type { Finding } from '../doctor/findings.ts';
import { print, printJson } from '../terminal.ts';
import { ownEntry } from './connect.ts';

const MARKS = { ok: 'ok   ', note: 'note ', fault: 'FAULT' };

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check everything from the app to each AI app')
    .option('--self-test', 'also try clicks, keys, screenshots, dialogs and logins on a built-in page')
    .option('--json', 'print the findings as JSON')
    .action(async ({ selfTest = false, json }: { selfTest?: boolean; json?: boolean }) => {
      const { examine } = await import('../doctor/examine.ts');
      const findings: Finding[] = [];
      for await (const finding of examine(findHome(), ownEntry(), selfTest)) {
        findings.push(finding);
        const detail = finding.detail.replaceAll('\n', '\n         ');
        if (!json) print(`${MARKS[finding.level]}  ${finding.name}: ${detail}`);
      }
      const faults = findings.filter(({ level }) => level === 'fault').length;
      if (json) printJson(findings);
      else print(faults === 0 ? '\nNothing is broken.' : `\nFound ${count(faults, 'fault')}.`);
      if (faults > 0) process.exitCode = 1;
    });
}
