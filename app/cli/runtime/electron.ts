import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { stableNodePath } from './bridge-entry.ts';
import { hasDisplay, startVirtualDisplay } from './display.ts';
import { executableIn, findElectron } from './find-electron.ts';
import { findProgram } from '#app/files/programs.ts';
import { packageFolder } from './places.ts';
import { installPackages, missingLibraries } from './system-packages.ts';

export interface ElectronCommand {
  executable: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** Keeps the virtual display, if one was started. Left alone, the display ends with this process. */
  lifeline?: Socket;
}

/** The folder of an Electron that can run here. Installs whatever is missing. */
export async function electronFolder(mayBeOld = process.env.PERCH_OLD_ELECTRON === '1'): Promise<string> {
  const folder = findElectron(mayBeOld) ?? (await (await import('./get-electron.ts')).getElectron(mayBeOld));
  await installPackages([...missingLibraries(), ...(hasDisplay() || findProgram('Xvfb') ? [] : ['xvfb'])]);
  return folder;
}

/** How to run this package's app on this machine. */
export async function electronCommand(): Promise<ElectronCommand> {
  const command = await commandFor(executableIn(await electronFolder()), [packageFolder()]);
  // The panel names this Node in the entries that it writes for AI apps.
  return { ...command, env: { ...command.env, PERCH_NODE: stableNodePath() } };
}

/** Adds the flags and the display that a build of Electron needs here. */
export async function commandFor(executable: string, args: string[]): Promise<ElectronCommand> {
  // Editors built on Electron leave this set for their children, and it would make ours a plain Node.
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  const command = { executable, args: [...electronFlags(executable), ...args], env };
  if (hasDisplay()) return command;
  const display = await startVirtualDisplay();
  console.error('There is no display, so Perch runs under Xvfb. Nobody can see its windows.');
  return { ...command, env: { ...env, ...display.env, PERCH_VIRTUAL_DISPLAY: '1' }, lifeline: display.lifeline };
}

/** Chromium complains of a missing D-Bus or GPU at most starts on Linux, and carries on. */
export function isRoutineComplaint(line: string): boolean {
  return /^\[[\d:/.]+:(?:ERROR|WARNING):[^\]]*(?:dbus|gpu|gl_|viz)/.test(line);
}

export function electronFlags(executable: string): string[] {
  if (process.platform !== 'linux') return [];
  // conda-forge's build has this in place of Chromium's GL library. Since Electron 44, official builds have neither file.
  const lacksGl = existsSync(join(dirname(executable), 'libGLESv2.so.2'));
  const canUseGpu = existsSync('/dev/dri') && !lacksGl;
  // Chromium refuses to start its sandbox as root.
  return [...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), ...(canUseGpu ? [] : ['--disable-gpu'])];
}
