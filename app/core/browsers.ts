/** The browsers in which the person can sign in instead of Perch's own window. */
import { accessSync, constants, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, isAbsolute, join, resolve } from 'node:path';
import { Failure } from './failure.ts';
import { expandHome } from './files.ts';
import { quote } from './text.ts';

export interface OtherBrowser {
  /** What the person, and a caller, are told. */
  name: string;
  program: string;
}

const KNOWN = [
  { name: 'Chrome', app: 'Google Chrome', commands: ['google-chrome', 'google-chrome-stable'] },
  { name: 'Edge', app: 'Microsoft Edge', commands: ['microsoft-edge', 'microsoft-edge-stable', 'msedge'] },
  { name: 'Brave', app: 'Brave Browser', commands: ['brave-browser', 'brave'] },
  { name: 'Chromium', app: 'Chromium', commands: ['chromium', 'chromium-browser'] },
];
type Known = (typeof KNOWN)[number];

function knownAs(words: string): Known | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/\.app$|[\s_-]+/g, '');
  return KNOWN.find(({ name, app, commands }) => [name, app, ...commands].map(plain).includes(plain(words)));
}

/** A name in lower case, a full path, or `null` for Perch's own window. It need not be installed. */
export function parseBrowser(typed: string | null): string | null {
  const words = (typed ?? '').trim().replace(/^(["'])(.*)\1$/, '$2');
  if (/^(perch)?$/i.test(words)) return null;
  if (isAbsolute(expandHome(words))) return resolve(expandHome(words));
  const known = knownAs(words);
  if (known) return known.name.toLowerCase();
  throw new Failure(
    'invalid_arguments',
    `${quote(words)} is not a browser that Perch can sign in with. Give chrome, edge, brave, chromium, the full path of one of their kind, or perch for its own window.`,
  );
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function programOf({ app, commands }: Known): string | undefined {
  // An app that Finder or an AI app has started has a bare PATH.
  const folders = [...(process.env.PATH ?? '').split(delimiter).filter(isAbsolute), '/usr/local/bin', '/usr/bin'];
  const places =
    process.platform === 'darwin'
      ? ['/', homedir()].map((root) => join(root, 'Applications', `${app}.app`, 'Contents/MacOS', app))
      : folders.flatMap((folder) => commands.map((command) => join(folder, command)));
  return places.find(isProgram);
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

function lookFor(choice: string): { name: string; program?: string } {
  const known = knownAs(basename(choice));
  const name = known?.name ?? basename(choice, '.app');
  return { name, program: isAbsolute(choice) ? programAt(choice) : known && programOf(known) };
}

/** `choice` is what `parseBrowser` gave. The failure holds no path, since a remote caller may get it. */
export function requireBrowser(choice: string): OtherBrowser {
  const { name, program } = lookFor(choice);
  if (program) return { name, program };
  const installed = installedBrowsers().map((browser) => browser.name);
  throw new Failure(
    'browser_failed',
    `${name} was chosen for signing in, but ${isAbsolute(choice) ? 'there is no program at its path' : 'it is not installed'}. Install it, or choose ${[...installed, "Perch's own window"].join(' or ')} instead: the setting is sign_in_browser.`,
  );
}

/** The one that a button offers: the chosen one, or else the first that is installed. */
export function offeredBrowser(choice: string | null): OtherBrowser | undefined {
  const { name = '', program } = choice === null ? {} : lookFor(choice);
  return program ? { name, program } : installedBrowsers()[0];
}
