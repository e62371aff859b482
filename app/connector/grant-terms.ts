import type { GrantTerms } from '#app/contract/connector.ts';
import { splitHosts } from '#app/contract/host-list.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import { parseAllowlistEntry } from '#app/addresses/allowlist.ts';
import { Failure } from '#app/base/failure.ts';
import { parseSessionName } from '#app/settings/session-name.ts';

export const MAX_NAME_CHARS = 64;

/** Validates and normalises a grant's terms (its sessions, access and allowlist) as the person entered them. */
export function parseTerms({ sessions, access, allow_eval, allowlist }: GrantTerms): GrantTerms {
  const names = sessions.filter((name) => name.trim()).map(parseSessionName);
  if (names.length === 0) throw new Failure('invalid_arguments', 'Name at least one session that the app may use.');
  if (allow_eval && access === 'read') {
    throw new Failure('invalid_arguments', 'A script can act on a page, so a read-only app cannot be allowed scripts.');
  }
  return {
    sessions: names.filter((name, at) => names.findIndex((other) => sessionKey(other) === sessionKey(name)) === at),
    access,
    allow_eval,
    allowlist: allowlist && [...new Set(allowlist.flatMap(splitHosts).map(parseAllowlistEntry))],
  };
}

/** Reduces a name to one line with no invisible characters, such as terminal escapes or text-direction marks. */
export function plainName(name: string): string {
  return name
    .toWellFormed()
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/\p{Cf}/gu, '')
    .trim()
    .normalize('NFC');
}
