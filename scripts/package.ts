// Builds the installable app and the MCPB bundle into release/.
import './build.ts';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build, type Configuration } from 'electron-builder';
import { electronFolder } from '#app/cli/runtime/electron.ts';
import { packBridgeBundle } from './bridge-bundle.ts';

// A CI service sets a missing secret to the empty string, which electron-builder would take for a credential.
for (const [name, value] of Object.entries(process.env)) {
  if (/^(?:CSC|APPLE)_/.test(name) && value === '') delete process.env[name];
}

/** Linux packs the Electron that is on the machine, so that it needs no download. */
async function localElectron(): Promise<Configuration> {
  const electronDist = await electronFolder();
  return { electronDist, electronVersion: (await readFile(join(electronDist, 'version'), 'utf8')).trim() };
}

await build({ publish: 'never', config: process.platform === 'linux' ? await localElectron() : {} });
await packBridgeBundle('release/perch.mcpb');
