/** Reads, changes and validates settings by their dotted keys, such as `connector.port`. */
import { isAbsolute, resolve } from 'node:path';
import { splitHosts } from '#app/contract/host-list.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import { sessionSettingsSchema, settingsSchema, type Allowlist, type Settings } from '#app/contract/settings.ts';
import { isWeb, parseAddress, portOf } from '#app/addresses/url.ts';
import { parseAllowlistEntry, plainHost } from '#app/addresses/allowlist.ts';
import { parseBrowser } from './installed-browsers.ts';
import { Failure } from '#app/base/failure.ts';
import { expandHome } from '#app/files/paths.ts';
import { parseInput } from '#app/base/parse-input.ts';
import { parseSessionName } from './session-name.ts';
import { quote } from '#app/base/text.ts';

type Tree = Record<string, unknown>;

const DEFAULTS = settingsSchema.parse({});
const KEYS = [...Object.keys(DEFAULTS), ...Object.keys(DEFAULTS.connector).map((key) => `connector.${key}`)];

function invalid(message: string): Failure {
  return new Failure('invalid_arguments', message);
}

/** Splits a key. A session's name may contain dots, so `sessions.NAME.field` is matched from both ends. */
function pathOf(typed: string): string[] {
  const key = typed.trim();
  if (KEYS.includes(key.toLowerCase())) return key.toLowerCase().split('.');
  const [, name, field] = /^sessions\.(.+)\.(allowlist|allow_eval|confirm_changes)$/i.exec(key) ?? [];
  if (name && field) return ['sessions', sessionKey(parseSessionName(name)), field.toLowerCase()];
  throw invalid(
    `There is no setting ${quote(key)}. The settings are ${KEYS.filter((each) => !/^(sessions|connector)$/.test(each)).join(', ')}, and sessions.NAME.allowlist, .allow_eval and .confirm_changes.`,
  );
}

export function canonicalKey(typed: string): string {
  return pathOf(typed).join('.');
}

export function sessionSettings(settings: Settings, session: string): Settings['sessions'][string] {
  const key = sessionKey(session);
  return (
    (Object.hasOwn(settings.sessions, key) ? settings.sessions[key] : undefined) ?? sessionSettingsSchema.parse({})
  );
}

export function confirmsChanges(settings: Settings, session: string): boolean {
  return settings.confirm_changes || sessionSettings(settings, session).confirm_changes;
}

export function readSetting(settings: Settings, key: string): unknown {
  const [group = '', name, field] = pathOf(key);
  const top = (settings as Tree)[group];
  if (name === undefined) return top;
  return field === undefined ? (top as Tree)[name] : (sessionSettings(settings, name) as Tree)[field];
}

export function withSetting(settings: Settings, key: string, value: unknown, toolNames: string[]): Settings {
  if (value === undefined) throw invalid(`Give a value for ${key}.`);
  const put = (tree: Tree, [step = '', ...rest]: string[]): Tree => ({
    ...tree,
    [step]: rest.length === 0 ? value : put(Object.hasOwn(tree, step) ? (tree[step] as Tree) : {}, rest),
  });
  const changed = parseSettings(put(settings, pathOf(key)));
  const unknown = changed.disabled_tools.find(
    (name) => !toolNames.includes(name) && !settings.disabled_tools.includes(name),
  );
  if (unknown) throw invalid(`There is no tool ${quote(unknown)}. The tools are ${toolNames.join(', ')}.`);
  return changed;
}

/** Validates settings, and normalises each value so that it can be compared directly. */
export function parseSettings(content: unknown): Settings {
  const settings = parseInput(settingsSchema, content);
  const { connector } = settings;
  const sessions = Object.entries(settings.sessions).map(
    ([name, each]) =>
      [sessionKey(parseSessionName(name)), { ...each, allowlist: parseAllowlist(each.allowlist) }] as const,
  );
  if (new Set(sessions.map(([key]) => key)).size < sessions.length)
    throw invalid('Two entries under sessions name the same session.');
  return {
    ...settings,
    allowlist: parseAllowlist(settings.allowlist),
    sessions: Object.fromEntries(sessions),
    local_network_sites: parseHosts(settings.local_network_sites),
    disabled_tools: parseDistinct(settings.disabled_tools, (name) => name.toLowerCase()),
    upload_folders: parseDistinct(settings.upload_folders, parseFolder),
    sign_in_browser: parseBrowser(settings.sign_in_browser),
    connector: {
      ...connector,
      public_url: connector.public_url?.trim() ? parsePublicUrl(connector.public_url) : null,
      local_exceptions: parseDistinct(connector.local_exceptions, parseHostAndPort),
    },
  };
}

function parseDistinct(entries: string[], parse: (entry: string) => string): string[] {
  return [...new Set(entries.map((entry) => parse(entry.trim())))];
}

function parseAllowlist(list: Allowlist): Allowlist {
  return list && parseHosts(list);
}

function parseHosts(typed: string[]): string[] {
  return parseDistinct(
    typed.flatMap((entry) => (entry.trim() ? splitHosts(entry) : entry)),
    parseAllowlistEntry,
  );
}

function parseFolder(typed: string): string {
  const path = expandHome(typed);
  if (!isAbsolute(path)) throw invalid(`${quote(typed)} is not a full path. Start it with / or ~/.`);
  return resolve(path);
}

function parsePublicUrl(typed: string): string {
  const url = parseAddress(typed);
  if (!/^\/(mcp\/?)?$/i.test(url.pathname) || url.search || url.username) {
    throw invalid(
      `${quote(typed)} has more than a host in it. Give only the tunnel's address, such as https://perch.example.com.`,
    );
  }
  if (url.protocol === 'http:' && !/^(localhost|127\.0\.0\.1|\[::1\])$/.test(url.hostname))
    throw invalid(`${quote(typed)} must start with https://.`);
  return url.origin;
}

function parseHostAndPort(typed: string): string {
  const hasScheme = typed.includes('://');
  const url = URL.parse(hasScheme ? typed : `http://${typed}`);
  if (!isWeb(url) || url.hostname.includes('*') || !(hasScheme || /:\d+(\/|$)/.test(typed))) {
    throw invalid(`${quote(typed)} is not a host and a port, such as localhost:3000.`);
  }
  return `${plainHost(url.hostname)}:${portOf(url)}`;
}
