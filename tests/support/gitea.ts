import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from './connector.ts';
import { needProgram } from './programs.ts';
import { eventually } from './rig.ts';

export const giteaProgram = await needProgram('gitea', { conda: 'gitea' });
export const USER = { name: 'tester', password: 'a long pass phrase 1' };
const NOBODY = 65_534;

/** A real Gitea on loopback, with one user. `prepare` gets its address, and gives a command to run before it starts. */
export async function startGitea({
  host = '127.0.0.1',
  name = 'Gitea',
  settings = '',
  prepare = undefined as undefined | ((url: string) => Promise<string[]>),
} = {}) {
  await needProgram('git', { apt: 'git' });
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'perch-gitea-')), await freePort()];
  const url = `http://${host}:${port}`;
  // Gitea refuses to run as root, and nobody else can reach root's cache.
  const asRoot = process.getuid!() === 0;
  const program = join(folder, 'gitea');
  copyFileSync(giteaProgram.path, program);
  chmodSync(program, 0o755);
  const config = join(folder, 'app.ini');
  writeFileSync(
    config,
    `APP_NAME = ${name}\n[server]\nHTTP_ADDR = ${host}\nHTTP_PORT = ${port}\nROOT_URL = ${url}/\nOFFLINE_MODE = true\nDISABLE_SSH = true
[database]\nDB_TYPE = sqlite3\n[security]\nINSTALL_LOCK = true\n[cron.update_checker]\nENABLED = false\n[log]\nLEVEL = Error\n${settings}\n`,
  );
  if (asRoot) for (const path of [folder, config]) chownSync(path, NOBODY, NOBODY);
  const user = asRoot ? 'nobody' : process.env.USER;
  const options = {
    cwd: folder,
    env: { PATH: '/usr/bin:/bin', HOME: folder, USER: user },
    ...(asRoot && { uid: NOBODY, gid: NOBODY }),
  };
  const command = (...words: string[]) => ['--config', config, '--work-path', folder, ...words];
  execFileSync(program, command('migrate'), options);
  const account = ['--username', USER.name, '--password', USER.password, '--email', 'tester@example.com'];
  execFileSync(program, command('admin', 'user', 'create', ...account, '--must-change-password=false'), options);
  if (prepare) execFileSync(program, command(...(await prepare(url))), options);
  const server = spawn(program, command('web'), { ...options, stdio: 'ignore' });
  await eventually(() => fetch(url).catch(() => undefined));

  const headers = {
    authorization: `Basic ${btoa(`${USER.name}:${USER.password}`)}`,
    'content-type': 'application/json',
  };
  const get = (address: string) => fetch(address, { headers });
  return {
    url,
    get,
    async api(path: string, body?: object) {
      const response = await fetch(`${url}/api/v1${path}`, {
        headers,
        ...(body && { method: 'POST', body: JSON.stringify(body) }),
      });
      if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
      return response.json();
    },
    async stop() {
      server.kill('SIGKILL');
      await once(server, 'exit');
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
