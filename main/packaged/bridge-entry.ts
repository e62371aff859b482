import { app } from 'electron';
import { launcherEntry, scriptEntry } from '#app/cli/runtime/bridge-entry.ts';
import { findProgram } from '#app/files/programs.ts';
import type { BridgeEntry } from '#app/contract/ai-apps.ts';
import { Failure } from '#app/base/failure.ts';
import type { Home } from '#app/files/home.ts';
import { installLauncher } from './launcher.ts';

/** The command that an AI app should run to reach this copy of Perch, as `perch connect` would write it. */
export async function bridgeEntry(home: Home): Promise<BridgeEntry> {
  if (app.isPackaged) {
    await installLauncher(home);
    return launcherEntry(home);
  }
  const node = process.env.PERCH_NODE ?? findProgram('node');
  if (!node) throw new Failure('setup_failed', 'Perch cannot find Node. Run `perch connect` in a terminal instead.');
  return scriptEntry(home, node);
}
