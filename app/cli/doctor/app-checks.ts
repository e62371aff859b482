import { access, constants, stat } from 'node:fs/promises';
import perchPackage from '#package.json' with { type: 'json' };
import type { Settings } from '#app/contract/settings.ts';
import type { Status } from '#app/contract/status.ts';
import type { Home } from '#app/files/home.ts';
import { ask } from '../link/control.ts';
import { runCheck, fault, note, ok, type Finding } from './findings.ts';

const OPEN_TO_OTHERS = 0o077;

export async function checkApp(home: Home): Promise<Finding[]> {
  const status = await ask('app.status', {});
  const running = `Perch ${status.version} runs on Electron ${status.electron}.`;
  return [
    status.version === perchPackage.version
      ? ok('App', running)
      : fault('App', `${running} This command is ${perchPackage.version}. Run \`perch quit\`, then \`perch\`.`),
    ...(await runCheck('Electron', checkElectron)),
    await checkFolder(home.root),
    ...(home.socketFolder === home.root ? [] : [await checkFolder(home.socketFolder)]),
    ...stateFindings(status),
    ...settingsFindings((await ask('settings.get', {})) as Settings),
    ...(await checkConnector()),
  ];
}

async function checkElectron(): Promise<Finding[]> {
  const fix = 'Update Perch, or unset ELECTRON_OVERRIDE_DIST_PATH if you have set it.';
  return (await ask('app.electronLacks', {})).map((part) => fault('Electron', `It lacks ${part}. ${fix}`));
}

async function checkFolder(path: string): Promise<Finding> {
  const writable = await access(path, constants.W_OK).then(
    () => true,
    () => false,
  );
  if (writable && ((await stat(path)).mode & OPEN_TO_OTHERS) === 0) return ok('Folder', `${path} is yours alone.`);
  const problem = writable ? 'Other users can open' : 'You cannot write to';
  return fault('Folder', `${problem} ${path}. Run \`chmod 700\` on it.`);
}

function stateFindings({ paused, packaged, virtual_display, logins_encrypted, notices }: Status): Finding[] {
  const keychain = process.platform === 'darwin' ? 'Allow Perch to use the Keychain' : 'Unlock a desktop keyring';
  return [
    ...(paused ? [fault('Pause', "Perch is paused, so every call is refused. Resume it in Perch's menu.")] : []),
    virtual_display
      ? note('Display', 'Perch runs under Xvfb, so nobody can sign in by hand. Quit it, and start it on a desktop.')
      : ok('Display', 'Perch can show its windows.'),
    logins_encrypted
      ? ok('Keychain', 'Saved cookies are encrypted. What sites keep in their own storage is not.')
      : packaged && process.platform === 'darwin'
        ? fault('Keychain', `No session opens without its key. ${keychain}; if you refused, start Perch again first.`)
        : note('Keychain', `Saved cookies are not encrypted. ${keychain}, then start Perch again.`),
    ...notices.map((notice) => note('Notice', notice)),
  ];
}

function settingsFindings({ allowlist, disabled_tools }: Settings): Finding[] {
  const findings: Finding[] = [];
  if (allowlist?.length === 0) {
    const fix = 'Add sites to it, or run `perch config set allowlist null`.';
    findings.push(fault('Allowlist', `It is empty, so no site can be opened. ${fix}`));
  }
  if (disabled_tools.length > 0) {
    const fix = "`perch config set disabled_tools '[]'` turns them on.";
    findings.push(note('Tools', `These are turned off: ${disabled_tools.join(', ')}. ${fix}`));
  }
  return findings;
}

async function checkConnector(): Promise<Finding[]> {
  const { listening, url, problem } = await ask('connector.view', {});
  return [problem ? fault('Connector', problem) : ok('Connector', listening ? `It listens for ${url}` : 'It is off.')];
}

/** Has the app test the behaviour that differs between systems, on a built-in page. */
export async function runSelfTest(): Promise<Finding[]> {
  const results = await ask('app.selfTest', {});
  return results.map((result) => (result.ok ? ok : fault)(result.name, result.detail));
}
