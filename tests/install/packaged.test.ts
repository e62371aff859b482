import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { getMcpConfigForManifest, unpackExtension } from '@anthropic-ai/mcpb';
import { electronFlags } from '#app/cli/runtime/electron.ts';
import { perchCommand, PROJECT, run, servePage, until, USERS_NODE } from '../support/command.ts';
import { startKeyring } from '../support/keyring.ts';

describe('the Linux build', { skip: process.platform !== 'linux' && 'it is built on Linux' }, () => {
  const release = join(PROJECT, 'release');
  const scratch = mkdtempSync(join(tmpdir(), 'perch-packaged-'));
  // A place with characters that a shell would act on, as a folder of the person's may have.
  const folder = join(scratch, `Zoë's $apps`);
  const executable = join(folder, 'perch-app');
  const PERCH_HOME = join(scratch, 'my home');
  const launcher = join(PERCH_HOME, 'bin/perch');
  const nothingElse = { PERCH_HOME, ELECTRON_OVERRIDE_DIST_PATH: undefined };
  let site: Awaited<ReturnType<typeof servePage>>;

  before(async () => {
    site = await servePage('<title>Heron</title><p>A grey heron stands in the shallows.');
    const built = await run(process.execPath, ['scripts/package.ts'], process.env, PROJECT);
    assert.equal(built.code, 0, built.stdout + built.stderr);
    const unpacked = join(release, process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`);
    cpSync(unpacked, folder, { recursive: true, verbatimSymlinks: true });
  });
  after(() => {
    site.close();
    rmSync(scratch, { recursive: true, force: true });
  });

  /** Opens the app as the person would, and waits for the launcher that it installs. */
  async function openApp(t) {
    const rig = perchCommand(nothingElse, [launcher]);
    rmSync(launcher, { force: true });
    const app = spawn(executable, electronFlags(executable), { env: rig.bridge.env, stdio: 'ignore' });
    t.after(() => rig.end().finally(() => app.kill()));
    await until(() => existsSync(launcher), 'the launcher is installed');
    return rig;
  }

  async function needLauncher(t) {
    if (!existsSync(launcher)) await (await openApp(t)).perch('quit');
  }

  async function doMainJob(rig: ReturnType<typeof perchCommand>) {
    const client = await rig.client();
    await client.callTool({ name: 'web_navigate', arguments: { url: site.url } });
    assert.match(JSON.stringify(await client.callTool({ name: 'web_read', arguments: {} })), /A grey heron/);
  }

  test('its fuses are set', async () => {
    const { stdout } = await run(join(PROJECT, 'node_modules/.bin/electron-fuses'), ['read', '--app', executable]);
    for (const on of ['EnableCookieEncryption', 'EnableEmbeddedAsarIntegrityValidation', 'OnlyLoadAppFromAsar']) {
      assert.match(stdout, new RegExp(`${on} is Enabled`));
    }
    for (const off of ['RunAsNode', 'EnableNodeOptionsEnvironmentVariable', 'EnableNodeCliInspectArguments']) {
      assert.match(stdout, new RegExp(`${off} is Disabled`));
    }
  });

  test('opening it installs the launcher, which is what connect writes', async (t) => {
    const rig = await openApp(t);
    assert.equal((await rig.json('status')).packaged, true);
    await rig.perchWith({ HOME: rig.scratch }, 'connect', 'cursor');
    const { mcpServers } = JSON.parse(readFileSync(join(rig.scratch, '.cursor/mcp.json'), 'utf8'));
    assert.deepEqual(mcpServers.perch, { command: '/usr/bin/env', args: [launcher, 'mcp'] });
  });

  for (const [on, PERCH_NODE] of [
    ["the machine's Node", USERS_NODE],
    ["the app's own binary", 'none'],
  ]) {
    test(`the launcher starts the app and does the main job on ${on}`, async (t) => {
      await needLauncher(t);
      const rig = perchCommand({ ...nothingElse, PERCH_NODE }, [launcher]);
      t.after(rig.end);
      await doMainJob(rig);
      assert.equal((await rig.json('call', 'web_navigate', `url=${site.url}`)).title, 'Heron');
      assert.equal((await rig.perch('call', 'web_navigate', 'url=ftp://x')).code, 1);

      // Files and lists are parsed in another process, which each way of running must be able to start.
      await rig.perch('call', 'web_navigate', `url=${site.url}/?bird=heron`);
      await rig.perch('call', 'recipe_save', '{"name": "visit", "description": "", "parameters": {"bird": "heron"}}');
      assert.ok((await rig.json('call', 'web_save', 'read=true')).total_chars > 0);
      writeFileSync(join(rig.scratch, 'birds.csv'), 'bird\nwren\n');
      const { code, stderr } = await rig.perch('recipe', 'run', 'visit', '--each', join(rig.scratch, 'birds.csv'));
      assert.deepEqual([code, site.requests.includes('/?bird=wren')], [0, true], stderr);
    });
  }

  test('it passes its self-test', async (t) => {
    await needLauncher(t);
    const rig = perchCommand({ ...nothingElse, HOME: scratch, XDG_CONFIG_HOME: '' }, [launcher]);
    t.after(rig.end);
    const findings: { name: string; level: string }[] = await rig.json('doctor', '--self-test');
    // A machine with no desktop has no keyring.
    assert.deepEqual(
      findings.filter(({ name, level }) => level === 'fault' && !/keychain/i.test(name)),
      [],
    );
    assert.ok(findings.some(({ name }) => /screenshot/i.test(name)));
  });

  test('without the key to its cookies a session stays shut, and loses none', async (t) => {
    const keyring = await startKeyring(t);
    if (!keyring) return;
    await needLauncher(t);
    const rig = perchCommand(nothingElse, [launcher]);
    t.after(rig.end);
    const inOneRun = async (env: Record<string, string>, js: string) => {
      const opened = await rig.perchWith(env, 'call', 'web_navigate', `url=${site.url}`, 'session=keyed');
      const { value } = await rig.json('call', 'web_eval', `js=${js}`, 'session=keyed');
      const { cookie_store_encrypted } = await rig.json('status');
      await rig.perch('quit');
      return [/not_permitted[^]*keyring/.test(opened.stdout), cookie_store_encrypted, value];
    };
    const signIn = 'document.cookie = "login=kept; max-age=9999", 1';
    assert.deepEqual(await inOneRun(keyring, signIn), [false, true, 1]);
    assert.deepEqual(await inOneRun({ XDG_CURRENT_DESKTOP: '' }, '1'), [true, false, undefined]);
    assert.deepEqual(await inOneRun(keyring, 'document.cookie'), [false, true, 'login=kept']);
  });

  test('the MCPB bundle starts the app and does the main job', async (t) => {
    const extensionPath = join(scratch, 'bundle');
    await unpackExtension({ mcpbPath: join(release, 'perch.mcpb'), outputDir: extensionPath, silent: true });
    const manifest = JSON.parse(readFileSync(join(extensionPath, 'manifest.json'), 'utf8'));
    const userConfig = { app: executable };
    const config = await getMcpConfigForManifest({
      manifest,
      extensionPath,
      systemDirs: {},
      userConfig,
      pathSeparator: '/',
    });
    const rig = perchCommand({ ...nothingElse, ...config!.env }, [USERS_NODE, config!.args![0]!]);
    t.after(rig.end);
    assert.deepEqual(rig.bridge.args, config!.args);
    await doMainJob(rig);
  });
});
