import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from './connector.ts';
import { needProgram } from './programs.ts';
import { eventually } from './rig.ts';

export const djangoProgram = await needProgram('django-admin', { apt: 'python3-django' });
export const ADMIN = { name: 'admin', password: 'a long pass phrase 2' };

/** Django's own admin on loopback, with 250 users to page through. */
export async function startDjango() {
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'perch-django-')), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  execFileSync(djangoProgram.path, ['startproject', 'shop', folder]);
  const options = { env: { ...process.env, PYTHONPATH: folder, DJANGO_SETTINGS_MODULE: 'shop.settings' } };
  const manage = (...words: string[]) => execFileSync(djangoProgram.path, words, options).toString();
  const python = (code: string) => manage('shell', '-c', `from django.contrib.auth.models import User\n${code}`);
  manage('migrate');
  python(`User.objects.create_superuser('${ADMIN.name}', password='${ADMIN.password}')
User.objects.bulk_create([User(username='user%03d' % n, is_active=n % 2) for n in range(250)])`);
  const server = spawn(djangoProgram.path, ['runserver', '--noreload', `127.0.0.1:${port}`], {
    ...options,
    stdio: 'ignore',
  });
  await eventually(() => fetch(url).catch(() => undefined));
  return {
    url,
    /** Every user and group, as the database has them. */
    dump: () => manage('dumpdata', 'auth.user', 'auth.group'),
    async stop() {
      server.kill('SIGKILL');
      await once(server, 'exit');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
