import { isIP } from 'node:net';
import type { Allowlist } from '#app/contract/settings.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';

const HOST = /^(?:[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])$/;

/** A hostname as allowlists store it: in lower case, without a trailing dot. */
export function plainHost(hostname: string): string {
  return hostname.toLowerCase().replace(/\.$/, '');
}

/** Normalises a typed entry, which may be a URL or have capitals, a port or accents, to `host` or `*.host`. */
export function parseAllowlistEntry(typed: string): string {
  const refuse = (why: string): Failure => new Failure('invalid_arguments', `${quote(typed)} ${why}`);
  const bare = typed.trim().replace(/^(?:https?|wss?|\*):\/\//i, '');
  const hasWildcard = bare.startsWith('*.');
  const rest = hasWildcard ? bare.slice(2) : bare;
  const authority = rest.split(/[/?#\\]/)[0] ?? '';
  if (authority.includes('*')) {
    throw refuse(
      'has a * that Perch cannot use. Write it as in *.example.com. An allowlist that is off allows every site.',
    );
  }
  if (authority.includes('@')) throw refuse('has a user name in it. Give only the host.');
  if (/[\s,;]/.test(authority))
    throw refuse('is more than one host, or not an address. Write each like mail.example.com, as an entry of its own.');
  if (rest.includes('://') && authority.endsWith(':')) throw refuse('is not a web address.');
  const host = plainHost(URL.parse(`http://${isIP(authority) === 6 ? `[${authority}]` : authority}`)?.hostname ?? '');
  if (!HOST.test(host)) throw refuse('is not a host. Write example.com, or *.example.com for all below it too.');
  if (hasWildcard && (isIP(host) || host.startsWith('['))) throw refuse('puts *. before an IP address. Leave it out.');
  return hasWildcard ? `*.${host}` : host;
}

export function allows(list: Allowlist, hostname: string): boolean {
  if (list === null) return true;
  const host = plainHost(hostname);
  return list.some((entry) =>
    entry.startsWith('*.') ? host === entry.slice(2) || host.endsWith(entry.slice(1)) : host === entry,
  );
}
