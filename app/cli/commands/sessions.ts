import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { GOOGLE_ADVICE, INSPECT_PAGE, isGoogle, SWITCH_LABEL } from '#app/contract/browser-advice.ts';
import { loginName } from '#app/contract/login-name.ts';
import type { SessionView } from '#app/contract/sessions.ts';
import {
  isBrowserName,
  parseBrowser,
  requireBrowser,
  requireRunningBrowser,
} from '#app/settings/installed-browsers.ts';
import { DEFAULT_SESSION } from '#app/settings/session-name.ts';
import { ask } from '../link/control.ts';
import { asOneLine, localTime, print, printError, printJson, printTable } from '../terminal.ts';

interface LoginOptions {
  session: string;
  browser?: string;
  fromBrowser?: string | true;
  keep?: string[];
}

export function addSessionCommands(program: Command): void {
  program
    .command('login')
    .description('sign in to a site by hand, for AI apps to use')
    .argument('<url>', "the site's address")
    .option('--session <name>', 'the session that keeps the login', DEFAULT_SESSION)
    .option('--browser <name-or-path>', "chrome, edge, brave, chromium or a path; perch is Perch's own window")
    .addOption(
      new Option('--from-browser [name-or-profile-folder]', 'take the login from your running browser').conflicts(
        'browser',
      ),
    )
    .option(
      '--keep <hosts>',
      'the sites to keep without asking, parted by commas',
      (hosts: string, earlier?: string[]) => [...(earlier ?? []), hosts],
    )
    .action(login);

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

async function login(url: string, { session, keep, browser, fromBrowser }: LoginOptions): Promise<void> {
  const { input, isExternal, guidance } =
    fromBrowser === undefined ? await manualLogin(browser) : importedLogin(fromBrowser);
  const { virtual_display } = await ask('app.status', {});
  if (isExternal && isGoogle(url)) printError(GOOGLE_ADVICE);
  // With `--keep`, importing from a running browser needs no window.
  if (virtual_display && !(fromBrowser && keep))
    printError(
      'Perch runs under Xvfb, where nobody sees its sign-in window. Press Ctrl+C, run `perch quit`, and try on a desktop.',
    );
  else for (const line of guidance) printError(asOneLine(line));
  const done = await ask('sessions.login', { session, url, keep, ...input });
  print(asOneLine(`Saved in session ${done.session}. The window ended at ${done.url}`));
  for (const line of done.advice ?? []) print(asOneLine(line));
}

interface LoginMethod {
  input: { browser?: string; from_browser?: string };
  isExternal: boolean;
  guidance: string[];
}

/** Resolves a relative path here, since the app has a different working folder. */
function withFullPath(typed: string): string {
  return /^[^~/"'].*\//.test(typed.trim()) ? resolve(typed.trim()) : typed;
}

async function manualLogin(typed: string | undefined): Promise<LoginMethod> {
  const browser = typed && withFullPath(typed);
  const chosen = parseBrowser(browser ?? ((await ask('settings.get', { key: 'sign_in_browser' })) as string | null));
  const other = chosen === null ? undefined : requireBrowser(chosen).name;
  const guidance = other
    ? `Sign in in the new ${other} window, then quit ${other}. This waits until you have.`
    : "Sign in in Perch's window. This waits until you have finished.";
  return { input: { browser }, isExternal: other !== undefined, guidance: [guidance] };
}

function importedLogin(typed: string | true): LoginMethod {
  const words = typed === true ? '' : typed;
  const isFolderHere = words !== '' && !isBrowserName(words) && existsSync(words);
  const { name, folder } = requireRunningBrowser(isFolderHere ? resolve(words) : withFullPath(words));
  const guidance = [
    `In ${name}, open ${INSPECT_PAGE} and tick "${SWITCH_LABEL}".`,
    'Choose Allow when it asks. This waits until you have.',
  ];
  return { input: { from_browser: folder }, isExternal: true, guidance };
}

function rowOf({ name, tabs, last_used, logins, url, remembered = [] }: SessionView): string[] {
  const sites = logins.map((login) => {
    const password = remembered.find(({ origin }) => origin === login.origin);
    const facts = [login.expired && 'expired', password && (password.stopped ? 'sign in again' : 'renews itself')];
    return `${loginName(login)}${facts.some(Boolean) ? ` (${facts.filter(Boolean).join(', ')})` : ''}`;
  });
  return [name, String(tabs.length), localTime(last_used), sites.join(', ') || '-', url ?? '-'];
}
