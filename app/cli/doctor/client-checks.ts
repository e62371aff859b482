import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { text } from 'node:stream/consumers';
import { listAiApps, runsEntry } from '#app/apps/index.ts';
import type { AiAppView, BridgeEntry } from '#app/contract/ai-apps.ts';
import { count } from '#app/base/text.ts';
import { greet } from '../link/mcp-client.ts';
import { fault, note, ok, type Finding } from './findings.ts';

const BRIDGE_TIMEOUT_MS = 60_000;

/** Starts the bridge as an AI app would, with a bare environment, and asks it for the tools. */
export async function checkBridge({ command, args, env }: BridgeEntry): Promise<Finding[]> {
  const bridge = spawn(command, args, {
    cwd: '/',
    env: { HOME: homedir(), PATH: '/usr/bin:/bin', ...env },
    timeout: BRIDGE_TIMEOUT_MS,
  });
  // A bridge that dies is reported when its output closes.
  bridge.stdin.on('error', () => {});
  await once(bridge, 'spawn');
  const stderr = text(bridge.stderr);
  const whyClosed = async (): Promise<string> =>
    `${[command, ...args].join(' ')} ended without an answer. ${await stderr} Install Perch again.`;
  try {
    const request = await greet({ input: bridge.stdout, output: bridge.stdin, whyClosed }, 'perch doctor');
    const { tools } = await request<{ tools: unknown[] }>('tools/list');
    return [ok('Bridge', `It starts with a bare PATH, and offers ${count(tools.length, 'tool')}.`)];
  } finally {
    bridge.stdin.end();
  }
}

export async function checkAiApps(entry: BridgeEntry): Promise<Finding[]> {
  const installed = (await listAiApps()).filter((app) => app.installed);
  if (installed.length === 0)
    return [note('AI apps', 'None was found. `perch connect` prints what to give any other.')];
  return Promise.all(installed.map((app) => checkAiApp(app, entry)));
}

async function checkAiApp({ id, name, connected, problem }: AiAppView, entry: BridgeEntry): Promise<Finding> {
  const fix = `\`perch connect ${id}\``;
  if (problem) return fault(name, connected ? `${problem} (${fix})` : problem);
  if (!connected) return note(name, `It is not connected. Run ${fix}.`);
  if (await runsEntry(id, entry)) return ok(name, 'It is connected.');
  return note(name, `It runs another copy of Perch, or uses another folder. To use this one, run ${fix}.`);
}
