import { getDomain } from 'tldts';
import { splitHosts } from '#app/contract/host-list.ts';
import { parseAllowlistEntry } from './allowlist.ts';
import { Failure } from '#app/base/failure.ts';

/** What a login belongs to: `example.co.uk` for `mail.example.co.uk`, and the host itself where it has no such domain. */
export function siteOfHost(host: string): string {
  const name = host.replace(/^\./, '');
  return getDomain(name, { allowPrivateDomains: true }) ?? name;
}

export function siteOf(url: string): string {
  return siteOfHost(URL.parse(url)?.hostname ?? '');
}

/** Sites as people type them: hosts or addresses, parted by commas or spaces. */
export function parseSites(typed: string[]): string[] {
  const entries = typed.flatMap(splitHosts);
  if (entries.length === 0 || entries.includes('*'))
    throw new Failure('invalid_arguments', 'Name each site to keep, such as example.com.');
  return [...new Set(entries.map((entry) => siteOfHost(parseAllowlistEntry(entry).replace(/^\*\./, ''))))];
}

/** The entry that allows all of an address's site. */
export function allowlistEntryFor(url: string): string {
  const site = siteOf(url);
  return getDomain(site, { allowPrivateDomains: true }) ? `*.${site}` : site;
}
