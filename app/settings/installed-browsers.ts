/** Finds the other browsers on this machine: to sign in with, or to import a login from. */
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { Failure } from '#app/base/failure.ts';
import { expandHome } from '#app/files/paths.ts';
import { findProgram, isProgram } from '#app/files/programs.ts';
import { quote } from '#app/base/text.ts';

export interface OtherBrowser {
  /** The name shown to the user and to callers. */
  name: string;
  program: string;
}

const KNOWN = [
  { name: 'Chrome', app: 'Google Chrome', commands: ['google-chrome', 'google-chrome-stable'] },
  { name: 'Edge', app: 'Microsoft Edge', commands: ['microsoft-edge', 'microsoft-edge-stable', 'msedge'] },
  { name: 'Brave', app: 'Brave Browser', commands: ['brave-browser', 'brave'] },
  { name: 'Chromium', app: 'Chromium', commands: ['chromium', 'chromium-browser'] },
];
/** Each browser's user data folder on macOS and on Linux, relative to the platform's folder for app settings. */
const FOLDERS: Record<string, [string, string]> = {
  Chrome: ['Google/Chrome', 'google-chrome'],
  Edge: ['Microsoft Edge', 'microsoft-edge'],
  Brave: ['BraveSoftware/Brave-Browser', 'BraveSoftware/Brave-Browser'],
  Chromium: ['Chromium', 'chromium'],
};
type Known = (typeof KNOWN)[number];

function findKnown(words: string): Known | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/\.app$|[\s_-]+/g, '');
  return KNOWN.find(({ name, app, commands }) => [name, app, ...commands].map(plain).includes(plain(words)));
}

function withoutQuotes(typed: string): string {
  return typed.trim().replace(/^(["'])(.*)\1$/, '$2');
}

export function isBrowserName(words: string): boolean {
  return findKnown(words) !== undefined;
}

/** Normalises a choice to a lower-case name, a full path, or `null` for Perch's window. It need not be installed. */
export function parseBrowser(typed: string | null): string | null {
  const words = withoutQuotes(typed ?? '');
  if (/^(perch)?$/i.test(words)) return null;
  if (isAbsolute(expandHome(words))) return resolve(expandHome(words));
  const known = findKnown(words);
  if (known) return known.name.toLowerCase();
  throw new Failure(
    'invalid_arguments',
    `${quote(words)} is not a browser that Perch can sign in with. Give chrome, edge, brave, chromium, the full path of one of their kind, or perch for its own window.`,
  );
}

function programOf({ app, commands }: Known): string | undefined {
  if (process.platform !== 'darwin') return findProgram(...commands);
  return ['/', homedir()]
    .map((root) => join(root, 'Applications', `${app}.app`, 'Contents/MacOS', app))
    .find(isProgram);
}

function programAt(path: string): string | undefined {
  if (isProgram(path)) return path;
  try {
    const folder = join(path, 'Contents/MacOS');
    return readdirSync(folder)
      .map((name) => join(folder, name))
      .find(isProgram);
  } catch {
    return undefined;
  }
}

export function installedBrowsers(): OtherBrowser[] {
  return KNOWN.flatMap((known) => {
    const program = programOf(known);
    return program ? { name: known.name, program } : [];
  });
}

function locate(choice: string): { name: string; program?: string } {
  const known = findKnown(basename(choice));
  const name = known?.name ?? basename(choice, '.app');
  return { name, program: isAbsolute(choice) ? programAt(choice) : known && programOf(known) };
}

/** `choice` comes from `parseBrowser`. The error message omits the path, since a remote caller may see it. */
export function requireBrowser(choice: string): OtherBrowser {
  const { name, program } = locate(choice);
  if (program) return { name, program };
  const installed = installedBrowsers().map((browser) => browser.name);
  throw new Failure(
    'browser_failed',
    `${name} was chosen for signing in, but ${isAbsolute(choice) ? 'there is no program at its path' : 'it is not installed'}. Install it, or choose ${[...installed, "Perch's own window"].join(' or ')} instead: the setting is sign_in_browser.`,
  );
}

/** The browser to suggest for signing in: the chosen one, or else the first that is installed. */
export function offeredBrowser(choice: string | null): OtherBrowser | undefined {
  const { name = '', program } = choice === null ? {} : locate(choice);
  return program ? { name, program } : installedBrowsers()[0];
}

/** A browser that the user uses every day, from which a login can be imported. */
export interface RunningBrowser {
  name: string;
  /** Its user data folder. It writes `PORT_FILE` there once the user switches remote debugging on. */
  folder: string;
}

export const PORT_FILE = 'DevToolsActivePort';

function folderOf({ name }: Known): string {
  const [mac = '', linux = ''] = FOLDERS[name] ?? [];
  return process.platform === 'darwin'
    ? join(homedir(), 'Library/Application Support', mac)
    : join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), linux);
}

/** The browsers that have a profile on this account, running ones first. */
export function everydayBrowsers(): RunningBrowser[] {
  const rank = ({ folder }: RunningBrowser): number =>
    lstatSync(join(folder, 'SingletonLock'), { throwIfNoEntry: false })
      ? 1 + Number(existsSync(join(folder, PORT_FILE)))
      : 0;
  return KNOWN.map((known) => ({ name: known.name, folder: folderOf(known) }))
    .filter(({ folder }) => existsSync(folder))
    .sort((one, other) => rank(other) - rank(one));
}

/** Resolves a browser's name or the full path of a profile folder. An empty string picks the likeliest browser. */
export function requireRunningBrowser(typed: string): RunningBrowser {
  const words = withoutQuotes(typed);
  if (isAbsolute(expandHome(words))) {
    const path = resolve(expandHome(words));
    // chrome://version shows the path of one profile, which is one level below the user data folder.
    const folder = [path, dirname(path)].find((each) =>
      [PORT_FILE, 'Local State', 'First Run'].some((file) => existsSync(join(each, file))),
    );
    if (!folder || !existsSync(path))
      throw new Failure(
        'invalid_arguments',
        `${quote(path, 300)} is not a browser's profile folder. chrome://version shows it, as Profile Path.`,
      );
    return { name: KNOWN.find((known) => folderOf(known) === folder)?.name ?? 'your browser', folder };
  }
  const known = findKnown(words);
  if (words && !known)
    throw new Failure(
      'invalid_arguments',
      `${quote(words)} is not a browser that Perch can take a login from. Give chrome, edge, brave, chromium, or the path of a profile folder.`,
    );
  const found = everydayBrowsers().find(({ name }) => !known || name === known.name);
  if (found) return found;
  throw new Failure(
    'browser_failed',
    `There is no profile of ${known?.name ?? 'Chrome, Edge, Brave or Chromium'} in its usual place. Give its folder, which chrome://version shows as Profile Path.`,
  );
}
