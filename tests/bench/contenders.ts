import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { electronFlags, electronFolder } from '#app/cli/runtime/electron.ts';
import { executableIn } from '#app/cli/runtime/find-electron.ts';
import { cacheFolder } from '#app/cli/runtime/places.ts';
import { runProgram } from '#app/cli/runtime/run-program.ts';
import { findHome } from '#app/files/home.ts';
import { PROJECT, run } from '../support/command.ts';
import { needProgram } from '../support/programs.ts';
import { startedWith, withDescendants } from './processes.ts';

export const PEERS = ['@playwright/mcp@0.0.86', 'chrome-devtools-mcp@1.13.0', 'agent-browser@0.41.2'];
const folder = join(cacheFolder(), 'peers');
const chromium = join(folder, 'chromium');
const AGENT_BROWSER = join(folder, `node_modules/agent-browser/bin/agent-browser-linux-${process.arch}`);
const bin = (name: string) => join(folder, 'node_modules/.bin', name);

/** Gives Chromium's version. */
export async function installPeers() {
  const { path, skip } = await needProgram('/usr/lib/chromium/chromium', { apt: 'chromium' });
  if (skip) throw new Error(`The benchmark needs Debian: ${skip}.`);
  mkdirSync(folder, { recursive: true });
  await runProgram('npm', ['install', '--prefix', folder, '--ignore-scripts', '--prefer-offline', ...PEERS]);
  // Its install script, which would also download a browser, is what makes it executable.
  chmodSync(AGENT_BROWSER, 0o755);
  // The rule keeps Chromium's own background requests on this machine.
  const flags = "--no-sandbox --disable-gpu '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'";
  writeFileSync(chromium, `#!/bin/sh\nexec ${path} ${flags} "$@"\n`, { mode: 0o755 });
  return /Chromium \d+/.exec(await runProgram(path, ['--version']))![0];
}

export type Call = (name: string, input?: object) => Promise<string>;

/** Each is driven in the fewest calls that do the work. */
export interface Contender {
  name: string;
  role: 'ours' | 'limit' | 'peer';
  command: string[];
  /** The whole page, with refs. */
  visit(call: Call, url: string): Promise<string>;
  buttonRef: RegExp;
  /** An answer that shows the click's effect. */
  click(call: Call, ref: string): Promise<string>;
  /** Absent where a click's answer is the whole page. */
  read?(call: Call): Promise<string>;
  /** Absent where a separate login takes a second server. */
  openSeparately?(call: Call, url: string, name: string): Promise<unknown>;
  end?(call: Call, env: Record<string, string>): Promise<unknown>;
}

const PERCH = join(PROJECT, 'dist/cli/perch.js');
const ELECTRON = executableIn(await electronFolder());

export function versionOfElectron() {
  const env = { ELECTRON_RUN_AS_NODE: '1' };
  return execFileSync(ELECTRON, ['-p', 'process.versions.electron'], { env, encoding: 'utf8' }).trim();
}

export const CONTENDERS: Contender[] = [
  {
    name: 'Perch',
    role: 'ours',
    command: [process.execPath, PERCH, 'mcp'],
    async visit(call, url) {
      await call('web_navigate', { url });
      let text = '';
      for (let offset: string | undefined = '0'; offset;) {
        const part = await call('web_read', { offset: Number(offset), max_chars: 100_000 });
        offset = /^next_offset: (\d+)/m.exec(part)?.[1];
        text += part;
      }
      return text;
    },
    buttonRef: /button "Count" (@e\d+)/,
    click: (call, selector) => call('web_click', { selector }),
    read: (call) => call('web_read'),
    openSeparately: (call, url, session) => call('web_navigate', { url, session }),
    end: (_call, env) => run(process.execPath, [PERCH, 'quit'], env),
  },
  {
    name: 'Bare Electron',
    role: 'limit',
    command: [ELECTRON, ...electronFlags(ELECTRON), join(import.meta.dirname, 'bare-electron.mjs')],
    visit: (call, url) => call('open', { url }),
    buttonRef: /(Count)/,
    click: (call) => call('click', { selector: 'button' }),
    openSeparately: (call, url, session) => call('open', { url, session }),
  },
  {
    name: 'Playwright MCP',
    role: 'peer',
    command: [
      process.execPath,
      bin('playwright-mcp'),
      '--headless',
      '--isolated',
      '--executable-path',
      chromium,
      '--snapshot-mode',
      'none',
    ],
    visit: (call, url) => call('browser_navigate', { url }).then(() => call('browser_snapshot')),
    buttonRef: /button "Count".*\[ref=(\w+)\]/,
    click: (call, target) => call('browser_click', { target }).then(() => call('browser_snapshot')),
  },
  {
    name: 'Chrome DevTools MCP',
    role: 'peer',
    command: [
      process.execPath,
      bin('chrome-devtools-mcp'),
      '--headless',
      '--isolated',
      '-e',
      chromium,
      '--no-usageStatistics',
      '--no-performanceCrux',
    ],
    visit: (call, url) => call('navigate_page', { pageId: 1, url }).then(() => call('take_snapshot', { pageId: 1 })),
    buttonRef: /uid=(\w+) button "Count"/,
    click: (call, uid) => call('click', { pageId: 1, uid, includeSnapshot: true }),
    openSeparately: (call, url, isolatedContext) => call('new_page', { url, isolatedContext }),
  },
  {
    name: 'agent-browser',
    role: 'peer',
    command: [AGENT_BROWSER, 'mcp'],
    visit: (call, url) =>
      call('agent_browser_open', { url }).then(() => call('agent_browser_snapshot', { interactive: false })),
    buttonRef: /button "Count".*ref=(\w+)/,
    click: (call, ref) =>
      call('agent_browser_click', { selector: `@${ref}` }).then(() =>
        call('agent_browser_snapshot', { interactive: false }),
      ),
    openSeparately: (call, url, session) => call('agent_browser_open', { url, session }),
    end: (call) => call('agent_browser_close', { all: true }),
  },
];

/** A home that lasts over several starts, as a user's does. */
export function scratchHome() {
  const home = mkdtempSync(join(tmpdir(), 'perch-bench-'));
  return { home, [Symbol.dispose]: () => rmSync(home, { recursive: true, force: true, maxRetries: 10 }) };
}

export async function launch(contender: Contender, home: string) {
  const [command, ...args] = contender.command;
  const env = {
    ...process.env,
    HOME: home,
    PERCH_HOME: findHome(join(home, 'perch')).root,
    AGENT_BROWSER_EXECUTABLE_PATH: chromium,
    CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1',
    DO_NOT_TRACK: '1',
  } as Record<string, string>;
  const client = new Client({ name: 'Benchmark', version: '1' });
  const transport = new StdioClientTransport({ command, args, env, cwd: home, stderr: 'ignore' });
  await client.connect(transport);
  const call: Call = async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: { ...input } });
    const text = content.map((block) => block.text).join('\n');
    assert.ok(!isError, `${contender.name}: ${text}`);
    return text;
  };
  return {
    call,
    client,
    async pids() {
      // Electron writes over its own environment, so it is asked.
      const status = contender.name === 'Perch' && (await run(process.execPath, [PERCH, 'status', '--json'], env));
      return withDescendants([
        transport.pid!,
        ...startedWith(home),
        ...(status ? [JSON.parse(status.stdout).pid] : []),
      ]);
    },
    async [Symbol.asyncDispose]() {
      await contender.end?.(call, env);
      await client.close();
    },
  };
}
