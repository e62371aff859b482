/** Lists the AI apps on this computer, and adds Perch to their configuration files or removes it. */
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { isAbsolute } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { AiAppView, BridgeEntry } from '#app/contract/ai-apps.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { findApp, knownApps, type AiApp } from './catalog.ts';
import { readConfig, writeEntry } from './config-file.ts';
import { isTable, type Table } from './config-format.ts';

interface ConfigChange {
  /** The AI app's name. */
  name: string;
  path: string;
  changed: boolean;
  backup?: string;
}

export function listAiApps(): Promise<AiAppView[]> {
  return Promise.all(knownApps().map(viewOf));
}

/** The ids that a typed name refers to: the app's own, and its successor's if that is installed. */
export function resolveAiAppIds(typed: string): string[] {
  const { id, successor } = findApp(typed);
  return successor && existsSync(findApp(successor).folder) ? [id, successor] : [id];
}

export async function connectAiApp(id: string, bridge: BridgeEntry): Promise<ConfigChange> {
  const app = findApp(id);
  return changeEntry(app, (old) => entryFor(app, bridge, isTable(old) ? old : {}));
}

export async function disconnectAiApp(id: string): Promise<ConfigChange> {
  return changeEntry(findApp(id), () => undefined);
}

/** Whether the AI app runs this copy of Perch, with the same home folder. Which Node runs it does not matter. */
export async function runsEntry(id: string, bridge: BridgeEntry): Promise<boolean> {
  const { entry } = await readConfig(findApp(id));
  if (!isTable(entry)) return false;
  const identity = ({ command, args, env }: Table): unknown[] => [
    [command, args].flat().slice(-2),
    isTable(env) ? env.PERCH_HOME : undefined,
  ];
  return isDeepStrictEqual(identity(entry), identity({ ...bridge }));
}

async function changeEntry(app: AiApp, change: (old: unknown) => Table | undefined): Promise<ConfigChange> {
  const file = await readConfig(app);
  const entry = change(file.entry);
  const changed = !isDeepStrictEqual(entry, file.entry);
  if (changed && app.processPattern && isRunning(app.processPattern)) {
    const why = 'is running, and could write its old settings back over the change';
    throw new Failure('config_unusable', `${app.name} ${why}. Quit it, try again, then open it.`);
  }
  return { name: app.name, path: app.path, changed, backup: changed ? await writeEntry(file, entry) : undefined };
}

function isRunning(pattern: string): boolean {
  return spawnSync('pgrep', ['-x', '-u', String(userInfo().uid), pattern]).status === 0;
}

/** Keeps whatever the user added to the existing entry, such as a timeout or approved tools. */
function entryFor(app: AiApp, { command, args, env }: BridgeEntry, old: Table): Table {
  // An entry with no command connects by URL, so none of its fields apply.
  const { env: oldEnv, ...kept } = 'command' in old ? old : ({} as Table);
  const { PERCH_HOME: _, ...keptEnv } = isTable(oldEnv) ? oldEnv : ({} as Table);
  const newEnv = { ...keptEnv, ...env };
  return { ...kept, ...app.extra, command, args, ...(Object.keys(newEnv).length > 0 && { env: newEnv }) };
}

async function viewOf(app: AiApp): Promise<AiAppView> {
  const { id, name, path } = app;
  const view = { id, name, installed: existsSync(app.folder) || existsSync(path), connected: false, path };
  try {
    const { entry } = await readConfig(app);
    const problem = isTable(entry) ? problemOf(entry) : undefined;
    return { ...view, connected: entry !== undefined, ...(problem && { problem }) };
  } catch (error) {
    return { ...view, problem: messageOf(error) };
  }
}

function problemOf({ command, args }: Table): string | undefined {
  const words: unknown[] = [command, args].flat();
  const missing = words
    .filter((word) => typeof word === 'string')
    .find((word) => isAbsolute(word) && !existsSync(word));
  return missing && `Its entry for Perch runs ${missing}, which no longer exists. Connect it again.`;
}
