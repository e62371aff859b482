/** Recovers settings from a damaged file. Whatever cannot be read takes its strictest value. */
import { sessionKey } from '#app/contract/sessions.ts';
import { settingsSchema, type Settings } from '#app/contract/settings.ts';
import { isRecord } from '#app/base/json.ts';
import { parseSettings } from './edit.ts';

type Tree = Record<string, unknown>;

interface DamagedSettings {
  /** The file's content, if it is JSON. */
  content: Tree | undefined;
  text: string;
  /** The settings that were last in force, if they are known. */
  before: Settings | undefined;
  toolNames: string[];
}

const LOCKED = { allowlist: [], allow_eval: false, confirm_changes: true };

function tryParseSettings(content: Tree): Settings | undefined {
  try {
    return parseSettings(content);
  } catch {
    return undefined;
  }
}

export function salvageSettings({ content, text, before, toolNames }: DamagedSettings): Settings {
  const { navigation_timeout_ms, idle_minutes, max_open_tabs, keep_pictures_days } = before ?? {};
  let kept = parseSettings({ navigation_timeout_ms, idle_minutes, max_open_tabs, keep_pictures_days });
  const lost = new Set(content ? [] : ['unknown']);
  for (const [key, value] of Object.entries(content ?? {})) {
    const next = tryParseSettings({ ...kept, [key]: value });
    // An unknown key may be a misspelling of any restriction.
    if (!next) lost.add(Object.hasOwn(settingsSchema.shape, key) ? key : 'unknown');
    kept = next ?? kept;
  }
  const isLost = (key: string): boolean => lost.has(key) || lost.has('unknown');
  const sessions = lost.has('sessions') ? salvageSessions(content?.sessions) : kept.sessions;
  const named = toolNames.filter((name) => new RegExp(`\\b${name}\\b`, 'i').test(text));
  const mayForbidScripts = !content || (isLost('sessions') && /eval/i.test(text));
  const mayConfirm =
    lost.has('confirm_changes') || (isLost('confirm_changes') && (before?.confirm_changes || /confirm/i.test(text)));
  return parseSettings({
    ...kept,
    ...(['allowlist', 'sessions', 'disabled_tools'].some(isLost) && { allowlist: [] }),
    ...(mayConfirm && { confirm_changes: true }),
    sessions: { ...(isLost('sessions') && before?.sessions), ...sessions },
    disabled_tools: [
      ...kept.disabled_tools,
      ...(isLost('disabled_tools') ? [...(before?.disabled_tools ?? []), ...named] : []),
      ...(mayForbidScripts ? ['web_eval'] : []),
    ],
  });
}

function salvageSessions(entries: unknown): Tree {
  const sessions: Tree = {};
  if (!isRecord(entries)) return sessions;
  for (const [name, entry] of Object.entries(entries)) {
    if (!tryParseSettings({ sessions: { [name]: {} } })) continue;
    const key = sessionKey(name);
    sessions[key] = !Object.hasOwn(sessions, key) && tryParseSettings({ sessions: { [name]: entry } }) ? entry : LOCKED;
  }
  return sessions;
}
