import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';

/** An AI app that Perch can add itself to. */
export interface AiApp {
  id: string;
  name: string;
  path: string;
  /** The top-level key that holds the app's MCP servers. */
  key: string;
  /** The app counts as installed if this folder, or its configuration file, exists. */
  folder: string;
  /** Fields that this app needs in an entry, besides the command. */
  extra?: Record<string, string>;
  /** The id of the app that this one was renamed to, which has another file. People still use the old name for it. */
  successor?: string;
  /** A `pgrep` pattern for its process. Set if the running app may overwrite edits to its file. */
  processPattern?: string;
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
      processPattern: 'Claude|claude-desktop',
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

/** Finds an app by id or name, ignoring case, spaces and hyphens. */
export function findApp(typed: string): AiApp {
  const normalize = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
  const apps = knownApps();
  const found = apps.find(({ id, name }) => [id, name].map(normalize).includes(normalize(typed)));
  if (found) return found;
  const ids = apps.map(({ id }) => id).join(', ');
  throw new Failure('invalid_arguments', `Perch does not know an AI app called ${quote(typed)}. Choose from: ${ids}.`);
}
