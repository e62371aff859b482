// Runs a script of this project on a Node that is new enough, after installing the packages if they are missing.
// This one file is plain JavaScript, because it starts on whichever Node the machine has.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

function install(folder) {
  // An outer npm leaves its settings in the environment: `global` from an install from git, and one that npm refuses there.
  const { npm_config_allow_scripts: _, ...env } = process.env;
  const here = ['--global=false', '--prefix', folder];
  const args = ['ci', '--include=dev', '--include=optional', '--no-audit', '--no-fund', '--loglevel=error', ...here];
  const { status } = spawnSync('npm', args, { cwd: folder, env, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

/** The machine's Node if it is new enough, or else the one that scripts/node locks for each platform. */
function findNode() {
  const folder = join(root, 'scripts/node');
  const [wanted] = Object.values(manifestIn(folder).optionalDependencies);
  const isNewEnough = process.versions.node.localeCompare(wanted, 'en', { numeric: true }) >= 0;
  // It may have been in the node_modules that was just replaced.
  if (isNewEnough && existsSync(process.execPath)) return process.execPath;
  const node = join(folder, 'node_modules/.bin/node');
  const works = () => spawnSync(node, ['--version'], { encoding: 'utf8' }).stdout?.trim() === `v${wanted}`;
  if (works()) return node;
  console.error(`Installing Node ${wanted} for this folder…`);
  install(folder);
  if (works()) return node;
  console.error(`npm gave no Node that runs on this machine. Install Node ${wanted} or newer, and try again.`);
  return process.exit(1);
}

const { dependencies, devDependencies } = manifestIn(root);
const isInstalled = (name) => existsSync(join(root, 'node_modules', name, 'package.json'));
if (!Object.keys({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  console.error('Installing packages…');
  install(root);
}

const node = findNode();
const PATH = [join(root, 'node_modules/.bin'), dirname(node), process.env.PATH].join(delimiter);
const child = spawn(node, process.argv.slice(2), { cwd: root, stdio: 'inherit', env: { ...process.env, PATH } });
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
child.on('exit', (code) => process.exit(code ?? 1));
