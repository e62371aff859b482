import { execFile, execFileSync, spawn } from 'node:child_process';
import { hash, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { atChromium } from './chromium.ts';
import { eventually } from './rig.ts';
import type { Site } from './site.ts';

const SWITCHES = [
  '--no-sandbox',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--password-store=basic',
  '--window-size=1100,700',
  '--window-position=0,0',
  // Lets it bind a session to the device with no security chip.
  '--enable-features=DeviceBoundSessions,EnableBoundSessionCredentials,EnableBoundSessionCredentialsSoftwareKeysForManualTesting',
];
/** Where the prompt's buttons are, in a window of that size. */
const BUTTONS = { Allow: ['712', '306'], Cancel: ['624', '306'] };

/** The same site over TLS, which a bound session needs. `trust` is the switch by which a browser takes its certificate. */
export async function overTls(site: Site) {
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout - -out -';
  const pem = execFileSync('openssl', request.split(' '), { stdio: 'pipe' });
  const server = createServer({ key: pem, cert: pem }, (...exchange) => site.server.emit('request', ...exchange));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const key = hash('sha256', new X509Certificate(pem).publicKey.export({ type: 'spki', format: 'der' }), 'base64');
  return { port: (server.address() as AddressInfo).port, trust: `--ignore-certificate-errors-spki-list=${key}` };
}

/** Chromium as a person has it open: on a profile of its own, with no debugging flag. */
export function startEverydayChromium(folder: string, args: string[]) {
  const child = spawn('chromium', [...SWITCHES, `--user-data-dir=${folder}`, 'about:blank', ...args], {
    stdio: 'ignore',
    detached: true,
  });
  const end = () => process.kill(-child.pid!, 'SIGKILL');
  process.once('exit', end);
  const portFile = join(folder, 'DevToolsActivePort');
  return {
    async switchOnDebugging() {
      if (existsSync(portFile)) return;
      await atChromium.leave('about:blank', async () => {
        await atChromium.key('ctrl+l');
        await atChromium.type('chrome://inspect/#remote-debugging');
        await atChromium.key('Return');
      });
      await atChromium.window('Inspect');
      await eventually(async () => {
        await atChromium.click('Inspect', 300, 212);
        for (let looks = 0; looks < 50 && !existsSync(portFile); looks++) await delay(100);
        return existsSync(portFile);
      }, 'remote debugging');
    },
    /** The prompt is no window of its own, and takes no click at first. So this presses until `taken` settles. */
    async answer(button: keyof typeof BUTTONS, taken: Promise<unknown>) {
      const settled = taken.then(() => true);
      do await promisify(execFile)('xdotool', ['mousemove', ...BUTTONS[button], 'click', '1']);
      while (!(await Promise.race([settled, delay(1000)])));
    },
    connections() {
      const [port] = readFileSync(portFile, 'utf8').split('\n');
      return execFileSync('ss', ['-Htn', 'state', 'established', `sport = :${port}`], { encoding: 'utf8' });
    },
    async stop() {
      process.off('exit', end);
      end();
      await once(child, 'exit');
    },
  };
}
