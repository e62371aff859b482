import { InvalidArgumentError, type Command } from 'commander';
import type { CallRow } from '#app/contract/activity.ts';
import { clip } from '#app/base/text.ts';
import { ask, askIfRunning, ignoreStop } from '../link/control.ts';
import { asOneLine, localTime, print, printError, printJson } from '../terminal.ts';

const DEFAULT_ROWS = 50;

interface LogOptions {
  json?: boolean;
  follow?: boolean;
  limit?: number;
}

export function addLogCommand(program: Command): void {
  program
    .command('log')
    .description('show what AI apps have done')
    .option('-f, --follow', 'keep printing calls as they end')
    .option('-n, --limit <rows>', `how many of the latest calls (default: ${DEFAULT_ROWS}; all with --json)`, parseRows)
    .option('--json', 'print them as JSON; with --follow, one object a line')
    .action(showLog);
}

function parseRows(typed: string): number {
  if (/^[1-9]\d{0,8}$/.test(typed.trim())) return Number(typed);
  throw new InvalidArgumentError('Give a whole number above 0.');
}

async function showLog({ json, follow, limit = json ? undefined : DEFAULT_ROWS }: LogOptions): Promise<void> {
  let rows: CallRow[] | undefined = await ask('log.rows', { limit });
  if (json && !follow) return printJson(rows);
  if (rows.length === 0 && !json) print('No calls yet.');
  let afterId = 0;
  while (rows) {
    for (const row of rows) print(json ? JSON.stringify(row) : lineOf(row));
    if (!follow) return;
    afterId = rows.at(-1)?.id ?? afterId;
    rows = await askIfRunning('log.rows', { afterId, wait: true }).catch(ignoreStop);
  }
  printError('Perch has quit.');
}

/** Columns have fixed widths, so that rows printed later by `--follow` line up too. */
function lineOf(row: CallRow): string {
  const cell = (text: string, width: number): string => asOneLine(text).padEnd(width);
  return [
    localTime(row.time),
    cell(row.remote ? 'remote' : 'local', 6),
    cell(clip(row.app, 40), 16),
    cell(row.tool, 16),
    cell(row.session ?? '-', 10),
    cell(row.site ?? '-', 24),
    `${Math.round(row.duration_ms)} ms`.padStart(8),
    asOneLine(row.outcome),
    ...(row.did ? [asOneLine(row.did.join('; '))] : []),
  ].join('  ');
}
