import type { CallRow } from '#app/contract/activity.ts';
import { NOT_KEPT, type FinishedCall } from '#app/interfaces/oversight.ts';
import { redactUrl } from '#app/secrets/redact-url.ts';
import { isRecord } from '#app/base/json.ts';
import { clip } from '#app/base/text.ts';

const MAX_NAME_CHARS = 100;
const MAX_MESSAGE_CHARS = 600;
const MAX_SENTENCE_CHARS = 200;
const MAX_ARGUMENTS = 16;
const MAX_ITEMS = 25;

const truncate = (text: string, maxChars = MAX_NAME_CHARS): string => clip(text, maxChars).toWellFormed();
const truncateHost = (host: string): string => truncate(host, 253);

function safeArguments({ arguments: sent, keep }: FinishedCall): Record<string, unknown> {
  if (!isRecord(sent)) return {};
  return Object.fromEntries(
    Object.entries(sent)
      .slice(0, MAX_ARGUMENTS)
      .map(([name, value]) => [truncate(name, 40), keep.get(name)?.(value) ?? NOT_KEPT]),
  );
}

function safeMessage(message: string): string {
  const own = message.replace(/“[^”]*”?/g, '“…”').slice(0, 8 * MAX_MESSAGE_CHARS);
  const redacted = own.replace(/\b(?:[a-z]{2,20}:\/\/|data:(?=\S))\S*[^\s.,;:)]/gi, redactUrl);
  return truncate(redacted, MAX_MESSAGE_CHARS);
}

function siteOf(url: string): string | undefined {
  const safe = redactUrl(url);
  const host = URL.parse(safe.includes('://') ? safe : `http://${safe}`)?.hostname;
  return host && !safe.startsWith('/') && !safe.startsWith('…') ? truncateHost(host) : undefined;
}

/** Redacts a call into a log row. Anything that is not known to be safe is left out. */
export function safeRow(id: number, call: FinishedCall): CallRow {
  return {
    id,
    time: call.startedAt.toISOString(),
    app: truncate(call.caller.name),
    remote: call.caller.kind === 'remote',
    tool: truncate(call.tool),
    session: call.session && truncate(call.session),
    site: call.url && siteOf(call.url),
    outcome: call.outcome,
    duration_ms: Math.round(call.durationMs),
    arguments: safeArguments(call),
    did: call.logLines?.length ? call.logLines.map((sentence) => truncate(sentence, MAX_SENTENCE_CHARS)) : undefined,
    has_picture: call.picture && true,
    message: call.message && safeMessage(call.message),
    blocked_hosts: call.blockedHosts.length > 0 ? call.blockedHosts.slice(0, MAX_ITEMS).map(truncateHost) : undefined,
    local_network_sites: call.localNetworkSites?.slice(0, MAX_ITEMS).map(truncateHost),
  };
}
