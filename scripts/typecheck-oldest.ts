// Checks the sources against the typings of the oldest Electron that Perch runs on.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CONDA_ELECTRON_VERSION as version } from '#app/cli/runtime/find-electron.ts';
import { runInForeground } from './foreground.ts';

const folder = resolve(`node_modules/.cache/electron-${version}`);
const typings = join(folder, 'package/electron.d.ts');

if (!existsSync(typings)) {
  // As a dependency, this version would try to download its binary at every install.
  mkdirSync(folder, { recursive: true });
  execFileSync('npm', ['pack', '--silent', `electron@${version}`, '--pack-destination', folder]);
  execFileSync('tar', ['-xzf', `electron-${version}.tgz`], { cwd: folder });
}

const project = join(folder, 'tsconfig.json');
const compilerOptions = { paths: { electron: [typings] } };
writeFileSync(project, JSON.stringify({ extends: resolve('tsconfig.json'), compilerOptions }));
await runInForeground('tsc', ['--project', project], process.env);
