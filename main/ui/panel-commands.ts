import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { app, clipboard, dialog, shell } from 'electron';
import type { CommandReply, Handlers } from '#app/contract/commands.ts';
import type { desktopCommands } from '#app/contract/desktop-commands.ts';
import { panelCommands } from '#app/contract/panel.ts';
import { Failure } from '#app/base/failure.ts';
import { filesIn } from '#app/files/session-files.ts';
import { exportRows } from '#app/oversight/export-rows.ts';
import { reportCsv, resultsCsv, rowsOf, writeCsv } from '#app/recipes/lists/run-files.ts';
import { answerOf } from '#app/recipes/running/run-wording.ts';
import { runCommand } from '../run-command.ts';
import { openAtLogin } from './open-at-login.ts';
import type { UiParts } from './parts.ts';

const CSV = { name: 'Spreadsheet (CSV)', extensions: ['csv'] };

/** `undefined` if the person cancels. */
async function askWhereToSave(name: string): Promise<string | undefined> {
  const defaultPath = resolve(app.getPath('downloads'), name);
  const { canceled, filePath } = await dialog.showSaveDialog({ defaultPath, filters: [CSV] });
  return canceled ? undefined : filePath;
}

/** Commands that the control socket does not offer. Most need a file dialog, the file manager or the clipboard. */
function desktopHandlers(parts: UiParts): Handlers<typeof desktopCommands> {
  const { oversight, settings, sessions, home, handlers, chores } = parts;
  const downloadPath = async (session: string, id: string): Promise<string> => {
    const folder = sessions.downloadsFolder(session);
    if ((await filesIn(folder)).some((file) => file.id === id)) return join(folder, id);
    throw new Failure('not_found', 'That file is no longer there.');
  };
  return {
    'aiApps.list': async () => (await import('#app/apps/index.ts')).listAiApps(),
    'aiApps.entry': async () => (await import('../packaged/bridge-entry.ts')).bridgeEntry(home),
    async 'aiApps.connect'({ id }) {
      const { bridgeEntry } = await import('../packaged/bridge-entry.ts');
      await (await import('#app/apps/index.ts')).connectAiApp(id, await bridgeEntry(home));
    },
    async 'aiApps.disconnect'({ id }) {
      await (await import('#app/apps/index.ts')).disconnectAiApp(id);
    },
    async 'log.export'({ ids }, signal) {
      const { canceled, filePath } = await dialog.showSaveDialog({
        title: 'Export Activity',
        defaultPath: join(app.getPath('downloads'), 'Perch activity.csv'),
        filters: [CSV, { name: 'JSON', extensions: ['json'] }],
      });
      if (canceled) return undefined;
      const wanted = new Set(ids);
      const rows = (await oversight.log.rows({}, signal)).filter(({ id }) => wanted.has(id));
      await writeFile(filePath, exportRows(rows, /\.json$/i.test(filePath) ? 'json' : 'csv'), { mode: 0o600 });
      return filePath;
    },
    'hosts.keptOut': ({ session, hosts }) => hosts.filter((host) => settings.blocks(session, host)),
    'files.list': ({ session }) => filesIn(sessions.downloadsFolder(session)),
    'files.show': async ({ session, id }) => shell.showItemInFolder(await downloadPath(session, id)),
    'files.delete': async ({ session, id }) => shell.trashItem(await downloadPath(session, id)),
    'recipes.showFile': async (which, signal) =>
      shell.showItemInFolder((await handlers['recipes.get'](which, signal)).path),
    async 'runs.save'({ run, what, ...ref }) {
      const path = await askWhereToSave(`${ref.name} ${what}.csv`);
      if (path === undefined) return undefined;
      const record = chores.recipes.recordOf(ref, run);
      const [list, { items, results }] = [rowsOf(record.header), answerOf(record)];
      writeCsv(path, what === 'report' ? reportCsv(list, items) : resultsCsv(list, results));
      return path;
    },
    'file.choosePath': ({ name }) => askWhereToSave(name),
    'folder.choose': async () => (await dialog.showOpenDialog({ properties: ['openDirectory'] })).filePaths[0],
    'clipboard.write': ({ text }) => clipboard.writeText(text),
    'openAtLogin.set': ({ open }) => openAtLogin.set(open),
  };
}

/** Validates and runs a command from the panel or the tray. */
export function runPanelCommand(parts: UiParts, message: unknown, signal: AbortSignal): Promise<CommandReply> {
  const { handlers, connector, oversight } = parts;
  const all = { ...handlers, ...connector.handlers, ...oversight.personHandlers, ...desktopHandlers(parts) };
  return runCommand(panelCommands, all, message, signal);
}
