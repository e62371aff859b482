import { cp, mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packExtension } from '@anthropic-ai/mcpb';
import perchPackage from '#package.json' with { type: 'json' };

const { name, productName, version, description, license, author } = perchPackage;

const MANIFEST = {
  manifest_version: '0.3',
  name,
  display_name: productName,
  version,
  description,
  long_description: 'Connects Claude to the Perch app, and starts the app when it is needed. Install Perch first.',
  author: { name: author },
  license,
  icon: 'icon.png',
  server: {
    type: 'node',
    entry_point: 'server/perch.js',
    mcp_config: {
      command: 'node',
      args: ['${__dirname}/server/perch.js', 'mcp'],
      env: { PERCH_APP: '${user_config.app}' },
    },
  },
  tools_generated: true,
  user_config: {
    app: {
      type: 'string',
      title: 'Perch app',
      description: 'Where Perch is installed.',
      default: '/Applications/Perch.app',
    },
  },
  compatibility: { platforms: ['darwin', 'linux'], runtimes: { node: '>=20' } },
};

/** The bridge as a bundle that Claude Desktop installs when it is opened, and runs on its own Node. */
export async function packBridgeBundle(outputPath: string): Promise<void> {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'perch-bundle-'));
  await cp('dist/cli', join(folder.path, 'server'), { recursive: true });
  await cp('main/packaged/assets/icon.png', join(folder.path, 'icon.png'));
  await cp('LICENSE', join(folder.path, 'LICENSE'));
  await writeFile(join(folder.path, 'package.json'), JSON.stringify({ name, version, type: 'module' }));
  await writeFile(join(folder.path, 'manifest.json'), JSON.stringify(MANIFEST, null, 2));
  const packed = await packExtension({ extensionPath: folder.path, outputPath, silent: true });
  if (!packed) throw new Error('The MCPB bundle could not be packed.');
}
