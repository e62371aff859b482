/** Commands that only the panel may send. Most need a file dialog, the file manager or the clipboard. */
import * as z from 'zod';
import type { AiAppView, BridgeEntry } from './ai-apps.ts';
import type { FileView } from './files.ts';
import { saveRunCommand } from './lists.ts';

const file = z.object({ session: z.string(), id: z.string() });
const aiApp = z.object({ id: z.string() });

/** Commands that only the panel sends. */
export const desktopCommands = {
  'aiApps.list': z.object({}),
  'aiApps.entry': z.object({}),
  'aiApps.connect': aiApp,
  'aiApps.disconnect': aiApp,
  'log.export': z.object({ ids: z.array(z.int()) }),
  /** Which of these hosts the global allowlist or the session's now blocks. */
  'hosts.keptOut': z.object({ session: z.string(), hosts: z.array(z.string()) }),
  'files.list': z.object({ session: z.string() }),
  'files.show': file,
  'files.delete': file,
  'recipes.showFile': z.object({ session: z.string(), name: z.string(), grant: z.string().optional() }),
  'runs.save': saveRunCommand,
  'folder.choose': z.object({}),
  /** Opens a save dialog and returns the path, without writing the file. */
  'file.choosePath': z.object({ name: z.string() }),
  'clipboard.write': z.object({ text: z.string().max(10_000) }),
  'openAtLogin.set': z.object({ open: z.boolean() }),
};

export interface DesktopResults {
  'aiApps.list': AiAppView[];
  'aiApps.entry': BridgeEntry;
  /** The saved file's path, unless the user cancelled. */
  'log.export': string | undefined;
  'hosts.keptOut': string[];
  'files.list': FileView[];
  'runs.save': string | undefined;
  'folder.choose': string | undefined;
  'file.choosePath': string | undefined;
}
