/** Real AI apps, and what each needs to talk to a scripted model. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withLock } from '#app/cli/runtime/lock.ts';
import { cacheFolder } from '#app/cli/runtime/places.ts';
import { runProgram } from '#app/cli/runtime/run-program.ts';
import type { Loose } from './rig.ts';

export interface ToolCall {
  tool: string;
  input: object;
}

/** What a model was given for its last call. */
export interface Told {
  text: string;
  /** As base64. */
  pictures: string[];
}

export interface AiApp {
  /** Its name for `perch connect`, and its command. */
  id: string;
  package: string;
  /** Writes its settings, and gives its arguments and variables. */
  setUp(home: string, modelUrl: string): { args: string[]; env: Record<string, string> };
  /** Perch's tools, as a request offers them. */
  offered(request: Loose): string[];
  told(request: Loose): Told;
  /** The events of the model's turn: a call, or its last words. */
  reply(call: ToolCall | undefined, turn: number): object[];
}

export const LAST_WORDS = 'The job is done.';

function save(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

const codex: AiApp = {
  id: 'codex',
  package: '@openai/codex@0.177.3',
  setUp(home, modelUrl) {
    // The limit on output is that of Codex's own models. One that it does not know would get a quarter.
    save(
      join(home, '.codex/config.toml'),
      `model = "scripted"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false
tool_output_token_limit = 10000
[analytics]\nenabled = false\n[feedback]\nenabled = false\n[features]\nplugins = false\napps = false
[model_providers.scripted]\nname = "Scripted"\nbase_url = "${modelUrl}"\nwire_api = "responses"\n`,
    );
    const entry = ['default_tools_approval_mode="approve"', 'required=true'];
    const settings = entry.flatMap((setting) => ['-c', `mcp_servers.perch.${setting}`]);
    return { args: ['exec', '--skip-git-repo-check', ...settings, 'Do the job.'], env: {} };
  },
  offered: ({ tools }) => tools.find(({ name }) => name === 'mcp__perch')?.tools.map(({ name }) => name) ?? [],
  told({ input }) {
    const { output } = input.findLast(({ type }) => type === 'function_call_output');
    const parts = typeof output === 'string' ? [{ text: output }] : output;
    return {
      text: parts.map(({ text }) => text ?? '').join('\n'),
      pictures: parts.flatMap(({ image_url }) => image_url?.split(',')[1] ?? []),
    };
  },
  reply(call, turn) {
    const item = call
      ? {
          type: 'function_call',
          call_id: `call-${turn}`,
          namespace: 'mcp__perch',
          name: call.tool,
          arguments: JSON.stringify(call.input),
        }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: LAST_WORDS }] };
    return [
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id: `turn-${turn}` } },
    ];
  },
};

const GEMINI_PREFIX = 'mcp_perch_';

const gemini: AiApp = {
  id: 'gemini',
  package: '@google/gemini-cli@0.72.0',
  setUp(home, modelUrl) {
    const settings = {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      security: { auth: { selectedType: 'gemini-api-key' } },
    };
    save(join(home, '.gemini/settings.json'), JSON.stringify(settings));
    return {
      args: ['--model', 'gemini-3-pro-preview', '--approval-mode', 'yolo', '--prompt', 'Do the job.'],
      env: { GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_API_KEY: 'any', GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    };
  },
  offered: ({ tools }) =>
    tools[0].functionDeclarations.flatMap(({ name }) =>
      name.startsWith(GEMINI_PREFIX) ? name.slice(GEMINI_PREFIX.length) : [],
    ),
  told({ contents }) {
    const { parts } = contents.at(-1);
    const { response, parts: inner = [] } = parts.find(({ functionResponse }) => functionResponse).functionResponse;
    return {
      text: Object.values(response).join('\n'),
      pictures: [...parts, ...inner].flatMap(({ inlineData }) => inlineData?.data ?? []),
    };
  },
  reply(call) {
    const part = call ? { functionCall: { name: GEMINI_PREFIX + call.tool, args: call.input } } : { text: LAST_WORDS };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
  },
};

export const AI_APPS = [codex, gemini];

const folderOf = (app: AiApp) => join(cacheFolder(), 'ai-apps', app.package.replace('/', '-'));
export const programOf = (app: AiApp) => join(folderOf(app), 'node_modules/.bin', app.id);

export async function install(app: AiApp) {
  const words = ['install', '--prefix', folderOf(app), '--ignore-scripts', '--prefer-offline', app.package];
  await withLock(folderOf(app), () => existsSync(programOf(app)) || runProgram('npm', words));
}
