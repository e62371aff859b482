import type { Command } from 'commander';
import type { AiAppView, BridgeEntry } from '#app/contract/ai-apps.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { findHome } from '#app/files/home.ts';
import { stableNodePath, launcherEntry, scriptEntry } from '../runtime/bridge-entry.ts';
import { print, printError, printJson, printTable } from '../terminal.ts';

const APP_IDS = 'claude-desktop, claude-code, cursor, vscode, devin, windsurf, zed, codex or gemini';

/** Loaded on demand, so that other commands do not pay for the JSON and TOML parsers. */
const loadAiApps = (): Promise<typeof import('#app/apps/index.ts')> => import('#app/apps/index.ts');

/** How an AI app should start this copy of the command. */
export function ownEntry(): BridgeEntry {
  return process.env.PERCH_APP ? launcherEntry(findHome()) : scriptEntry(findHome(), stableNodePath());
}

export function addConnectCommands(program: Command): void {
  program
    .command('connect')
    .description('add Perch to an AI app; with none named, list the AI apps')
    .argument('[app...]', APP_IDS)
    .option('--all', 'connect every AI app that is installed')
    .option('--json', 'print the list as JSON')
    .action(async (words: string[], { all, json }: { all?: boolean; json?: boolean }) => {
      if (words.length > 0) return forEachNamedApp(words, connect);
      const apps = await (await loadAiApps()).listAiApps();
      if (all) await connectInstalled(apps);
      else if (json) printJson(apps);
      else printApps(apps);
    });

  program
    .command('disconnect')
    .description('take Perch out of an AI app')
    .argument('<app...>', APP_IDS)
    .action((words: string[]) => forEachNamedApp(words, disconnect));
}

async function forEachNamedApp(words: string[], change: (id: string) => Promise<void>): Promise<void> {
  for (const id of (await loadAiApps()).resolveAiAppIds(words.join(' '))) await change(id);
}

async function disconnect(id: string): Promise<void> {
  const { name, path, changed, backup } = await (await loadAiApps()).disconnectAiApp(id);
  print(changed ? `Took Perch out of ${path}. Restart ${name}.` : `${name} was not connected.`);
  if (backup) print(`The file as it was: ${backup}`);
}

async function connect(id: string): Promise<void> {
  const { name, path, changed, backup } = await (await loadAiApps()).connectAiApp(id, ownEntry());
  print(changed ? `Added Perch to ${path}. Restart ${name} to use it.` : `${name} is connected already, in ${path}.`);
  if (backup) print(`The file as it was: ${backup}`);
}

async function connectInstalled(apps: AiAppView[]): Promise<void> {
  const installed = apps.filter((app) => app.installed);
  if (installed.length === 0) throw new Failure('not_found', `No AI app was found. Name one: ${APP_IDS}.`);
  for (const { id } of installed) {
    await connect(id).catch((error: unknown) => {
      printError(messageOf(error));
      process.exitCode = 1;
    });
  }
}

function printApps(apps: AiAppView[]): void {
  const stateOf = ({ problem, connected, installed }: AiAppView): string =>
    problem ?? (connected ? 'connected' : installed ? 'installed, not connected' : 'not found');
  printTable([['APP', 'NAME', 'STATE'], ...apps.map((app) => [app.id, app.name, stateOf(app)])]);
  print('\n`perch connect APP` connects one, and `perch connect --all` each that is installed.');
  print('Any other MCP client takes this:\n');
  printJson({ mcpServers: { perch: ownEntry() } });
}
