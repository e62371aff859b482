import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { BridgeEntry } from '#app/contract/ai-apps.ts';
import { findHome, type Home } from '#app/files/home.ts';
import { isProgram } from '#app/files/programs.ts';
import { packageFolder } from './places.ts';

export function launcherPath(home: Home): string {
  return join(home.root, 'bin/perch');
}

/** Some AI apps split a command at its spaces, as in "Application Support", but pass its arguments whole. */
function entryOf(command: string, ...args: string[]): BridgeEntry {
  return /\s/.test(command) ? { command: '/usr/bin/env', args: [command, ...args] } : { command, args };
}

/** For the packaged app. The launcher knows its own home. */
export function launcherEntry(home: Home): BridgeEntry {
  return entryOf(launcherPath(home), 'mcp');
}

/** For a checkout, or a package that npm installed. */
export function scriptEntry(home: Home, node: string): BridgeEntry {
  const entry = entryOf(node, join(packageFolder(), 'dist/cli/perch.js'), 'mcp');
  return home.root === findHome('').root ? entry : { ...entry, env: { PERCH_HOME: home.root } };
}

/** The Node that runs this, by Homebrew's or the system's link if it has one, because that outlasts an upgrade. */
export function stableNodePath(): string {
  const links = ['/opt/homebrew/bin/node', '/usr/local/bin/node', '/usr/bin/node'].filter(isProgram);
  return links.find((link) => realpathSync(link) === process.execPath) ?? process.execPath;
}
