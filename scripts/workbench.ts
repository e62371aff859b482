import './build.ts';
import { hasDisplay, startVirtualDisplay } from '#app/cli/runtime/display.ts';
import { electronFolder } from '#app/cli/runtime/electron.ts';
import { messageOf } from '#app/base/failure.ts';
import { runInForeground } from './foreground.ts';

/** Runs Node with a fresh build, an Electron, and one display for all that it starts. */
export async function runOnWorkbench(nodeArgs: string[]): Promise<void> {
  try {
    // Named outright, so that a test with a HOME of its own still finds it.
    const ELECTRON_OVERRIDE_DIST_PATH = await electronFolder(true);
    const display = hasDisplay() ? undefined : await startVirtualDisplay();
    await runInForeground(process.execPath, nodeArgs, { ...process.env, ...display?.env, ELECTRON_OVERRIDE_DIST_PATH });
  } catch (error) {
    console.error(messageOf(error));
    process.exitCode = 1;
  }
}

if (import.meta.main) await runOnWorkbench(process.argv.slice(2));
