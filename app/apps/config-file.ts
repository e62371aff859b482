/** Reads and edits an AI app's configuration file. An edit that would change anything but Perch's entry is refused. */
import { access, constants, copyFile, readFile } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { writeFile } from 'atomically';
import { Failure, messageOf } from '#app/base/failure.ts';
import type { AiApp } from './catalog.ts';
import { ENTRY_NAME, isTable, type ConfigFormat, type Table } from './config-format.ts';
import { jsonFormat } from './json-format.ts';
import { tomlFormat } from './toml-format.ts';

const BYTE_ORDER_MARK = '\uFEFF';

interface ConfigFile {
  app: AiApp;
  /** Absent when there is no file yet. */
  text: string | undefined;
  /** Perch's entry, as it stands in the file. */
  entry: unknown;
}

export async function readConfig(app: AiApp): Promise<ConfigFile> {
  try {
    const text = await readText(app.path);
    return { app, text, entry: splitConfig(app, text ?? '').entry };
  } catch (error) {
    throw unusableFile(app, messageOf(error));
  }
}

/** Sets Perch's entry, or removes it if `entry` is undefined. Returns the backup's path, if the file existed. */
export async function writeEntry({ app, text }: ConfigFile, entry: Table | undefined): Promise<string | undefined> {
  const bom = text?.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  const before = (text ?? '').slice(bom.length);
  const format = formatOf(app);
  const after = entry ? format.withEntry(before, app.key, entry) : format.withoutEntry(before, app.key);
  if (!changesOnlyEntry(app, before, after, entry)) {
    throw unusableFile(
      app,
      `sets ${app.key} in a form that Perch cannot edit safely. Give each server a table of its own`,
    );
  }
  const backup = text === undefined ? undefined : `${app.path}.perch-backup-${Date.now()}`;
  try {
    if (backup) {
      // An atomic replace would succeed even on a read-only file, which is read-only on purpose.
      await access(app.path, constants.W_OK);
      await copyFile(app.path, backup);
    }
    await writeFile(app.path, bom + after, backup ? {} : { mode: 0o600 });
  } catch (error) {
    throw unusableFile(app, `cannot be written (${messageOf(error)})`);
  }
  return backup;
}

function unusableFile(app: AiApp, fault: string): Failure {
  return new Failure('config_unusable', `${app.path} ${fault}. Perch left it alone. Mend it, then try again.`);
}

function formatOf(app: AiApp): ConfigFormat {
  return app.path.endsWith('.toml') ? tomlFormat : jsonFormat;
}

async function readText(path: string): Promise<string | undefined> {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(await readFile(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new Error(error instanceof TypeError ? 'is not saved as UTF-8' : `cannot be read (${messageOf(error)})`);
  }
}

function splitConfig(app: AiApp, text: string): { entry: unknown; otherServers: Table; otherSettings: Table } {
  // Cloning gives ordinary prototypes, whatever the parser used, so that deep equality compares only content.
  const content = structuredClone(formatOf(app).parse(text.replace(/^\uFEFF/, '')));
  if (!isTable(content)) throw new Error('does not hold an object');
  const { [app.key]: servers, ...otherSettings } = content;
  const table = servers ?? {};
  if (!isTable(table)) throw new Error(`has a ${app.key} that is not an object`);
  const { [ENTRY_NAME]: entry, ...otherServers } = table;
  return { entry, otherServers, otherSettings };
}

function changesOnlyEntry(app: AiApp, before: string, after: string, entry: Table | undefined): boolean {
  try {
    return isDeepStrictEqual(splitConfig(app, after), { ...splitConfig(app, before), entry });
  } catch {
    return false;
  }
}
