import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';

export interface AiApp {
  id: string;
  name: string;
  path: string;
  /** The top-level key that holds the app's MCP servers. */
  key: string;
  /** The app counts as installed if this folder, or its configuration file, exists. */
  folder: string;
  /** What this app wants in an entry besides the command. */
  extra?: Record<string, string>;
  /** The id of what it has been renamed to, with a new file. People still call that by the old name. */
  successor?: string;
  /** The names of its process, if it can write its old settings back over a file that is edited while it runs. */
  mustBeQuit?: string;
}

export function knownApps(): AiApp[] {
  const home = homedir();
  const { XDG_CONFIG_HOME, CLAUDE_CONFIG_DIR, CODEX_HOME } = process.env;
  const mac = process.platform === 'darwin';
  const dotConfig = (!mac && XDG_CONFIG_HOME) || join(home, '.config');
  const appData = mac ? join(home, 'Library/Application Support') : dotConfig;
  const app = (id: string, name: string, path: string, rest: Partial<AiApp> = {}): AiApp => ({
    id,
    name,
    path,
    key: 'mcpServers',
    folder: dirname(path),
    ...rest,
  });
  return [
    app('claude-desktop', 'Claude Desktop', join(appData, 'Claude/claude_desktop_config.json'), {
      mustBeQuit: 'Claude|claude-desktop',
    }),
    app('claude-code', 'Claude Code', join(CLAUDE_CONFIG_DIR || home, '.claude.json'), {
      folder: CLAUDE_CONFIG_DIR || join(home, '.claude'),
      extra: { type: 'stdio' },
    }),
    app('cursor', 'Cursor', join(home, '.cursor/mcp.json')),
    app('vscode', 'VS Code', join(appData, 'Code/User/mcp.json'), { key: 'servers', extra: { type: 'stdio' } }),
    app('devin', 'Devin', join(dotConfig, 'devin/mcp_config.json')),
    app('windsurf', 'Windsurf', join(home, '.codeium/windsurf/mcp_config.json'), { successor: 'devin' }),
    app('zed', 'Zed', join(dotConfig, 'zed/settings.json'), { key: 'context_servers' }),
    app('codex', 'Codex', join(CODEX_HOME || join(home, '.codex'), 'config.toml'), { key: 'mcp_servers' }),
    app('gemini', 'Gemini CLI', join(home, '.gemini/settings.json')),
  ];
}

/** Takes an id or a name, however it is spaced or capitalised. */
export function findApp(typed: string): AiApp {
  const squeeze = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
  const apps = knownApps();
  const found = apps.find(({ id, name }) => [id, name].map(squeeze).includes(squeeze(typed)));
  if (found) return found;
  const ids = apps.map(({ id }) => id).join(', ');
  throw new Failure('invalid_arguments', `Perch does not know an AI app called ${quote(typed)}. Choose from: ${ids}.`);
}
