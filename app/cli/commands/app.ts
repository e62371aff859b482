import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Status } from '#app/contract/status.ts';
import { Failure } from '#app/base/failure.ts';
import { findHome } from '#app/files/home.ts';
import { ask, askIfRunning, ignoreStop } from '../link/control.ts';
import { isRunning } from '../link/app-process.ts';
import { print, printJson, printTable } from '../terminal.ts';

const QUIT_TIMEOUT_MS = 30_000;
const QUIT_CHECK_MS = 20;

export function addAppCommands(program: Command): void {
  program
    .command('status')
    .description('say whether Perch is running, without starting it')
    .option('--json', 'print it as JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const status = await askIfRunning('app.status', {});
      if (json) printJson(status ? { running: true, ...status } : { running: false, home: findHome().root });
      else if (status) printStatus(status);
      else print('Perch is not running. `perch` starts it, and so does any AI app that needs it.');
      if (!status) process.exitCode = 1;
    });

  program.command('quit').description('end the app; logins are kept').action(quit);
}

/** What a bare `perch` does. */
export async function openApp(): Promise<void> {
  await ask('panel.open', {}, []);
  const { virtual_display } = await ask('app.status', {});
  print(`Perch is running${virtual_display ? ', with no screen to show its window on' : ''}. See \`perch --help\`.`);
}

function printStatus(status: Status): void {
  print(`Perch ${status.version} is ${status.paused ? 'running, and paused' : 'running'}.`);
  printTable([
    ['  Process', `${status.pid}, on Electron ${status.electron}`],
    ['  Folder', status.home],
    ['  Socket', status.socket],
    ['  AI apps', status.clients.join(', ') || 'none connected'],
    ['  Open tabs', String(status.open_tabs)],
    ['  Saved cookies', status.logins_encrypted ? 'encrypted' : 'not encrypted: see `perch doctor`'],
    ...(status.questions > 0
      ? [['  Questions', `${status.questions} waiting for you: \`perch\` opens the panel`]]
      : []),
    ...(status.virtual_display ? [['  Display', 'Xvfb: nobody can see its windows']] : []),
  ]);
  for (const notice of status.notices) print(`\n${notice}`);
}

async function quit(): Promise<void> {
  const status = await askIfRunning('app.status', {});
  if (!status) return print('Perch was not running.');
  await askIfRunning('app.quit', {}).catch(ignoreStop);
  const deadline = Date.now() + QUIT_TIMEOUT_MS;
  while (isRunning(status.pid)) {
    if (Date.now() > deadline) throw new Failure('timeout', `Perch has not ended. Run: kill -9 ${status.pid}`);
    await sleep(QUIT_CHECK_MS);
  }
  print('Perch has quit.');
}
