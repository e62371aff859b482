import { join } from 'node:path';
import { app } from 'electron';
import { runPerch } from '#app/cli/run-perch.ts';
import { findHome } from '#app/files/home.ts';
import { parseInUtilityProcesses } from '../parser-launcher.ts';

/** Runs the `perch` command on the app's own binary, for machines with no Node. Its arguments follow `--`. */
export async function runBridge(): Promise<void> {
  // Chromium always opens a profile, and it must not be the one with the logins.
  app.setPath('userData', join(findHome().root, 'bridge-profile'));
  app.disableHardwareAcceleration();
  parseInUtilityProcesses();
  process.env.PERCH_APP = process.execPath;
  if (process.platform === 'darwin') {
    // macOS mistakes this process for the app, and activates it when the user opens Perch. So start the real one.
    app.on('activate', () => void runPerch([]));
  }
  const separator = process.argv.indexOf('--');
  void runPerch(separator < 0 ? ['mcp'] : process.argv.slice(separator + 1)).then((code) => app.exit(code));
}
