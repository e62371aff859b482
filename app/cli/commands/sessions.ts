import { resolve } from 'node:path';
import type { Command } from 'commander';
import { loginName } from '../../contract/login-name.ts';
import type { SessionView } from '../../contract/sessions.ts';
import { parseBrowser, requireBrowser } from '../../core/browsers.ts';
import { DEFAULT_SESSION } from '../../core/session-name.ts';
import { ask } from '../link/control.ts';
import { asOneLine, localTime, print, printError, printJson, printTable } from '../terminal.ts';

interface LoginOptions {
  session: string;
  browser?: string;
  keep?: string[];
}

export function addSessionCommands(program: Command): void {
  program
    .command('login')
    .description('sign in to a site by hand, for AI apps to use')
    .argument('<url>', "the site's address")
    .option('--session <name>', 'the session that keeps the login', DEFAULT_SESSION)
    .option('--browser <name-or-path>', "chrome, edge, brave, chromium or a path; perch is Perch's own window")
    .option(
      '--keep <hosts>',
      'the sites to keep without asking, parted by commas',
      (hosts: string, earlier?: string[]) => [...(earlier ?? []), hosts],
    )
    .action(async (url: string, { session, keep, browser: typed }: LoginOptions) => {
      const browser = typed && /^[^~/"'].*\//.test(typed.trim()) ? resolve(typed.trim()) : typed;
      const chosen = parseBrowser(
        browser ?? ((await ask('settings.get', { key: 'sign_in_browser' })) as string | null),
      );
      const other = chosen === null ? undefined : requireBrowser(chosen).name;
      const { virtual_display } = await ask('app.status', {});
      printError(
        virtual_display
          ? 'Perch runs under Xvfb, where nobody sees its sign-in window. Press Ctrl+C, run `perch quit`, and try on a desktop.'
          : other
            ? asOneLine(`Sign in in the new ${other} window, then quit ${other}. This waits until you have.`)
            : "Sign in in Perch's window. This waits until you have finished.",
      );
      const done = await ask('sessions.login', { session, url, browser, keep });
      print(asOneLine(`Saved in session ${done.session}. The window ended at ${done.url}`));
    });

  program
    .command('sessions')
    .description('list the sessions and their logins')
    .option('--json', 'print them as JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const sessions = await ask('sessions.list', {});
      if (json) printJson(sessions);
      else if (sessions.length === 0) print('There are no sessions yet. `perch login URL` makes one.');
      else printTable([['SESSION', 'TABS', 'LAST USED', 'LOGINS', 'PAGE'], ...sessions.map(rowOf)]);
    });
}

function rowOf({ name, tabs, last_used, logins, url }: SessionView): string[] {
  const sites = logins.map((login) => `${loginName(login)}${login.expired ? ' (expired)' : ''}`);
  return [name, String(tabs.length), localTime(last_used), sites.join(', ') || '-', url ?? '-'];
}
