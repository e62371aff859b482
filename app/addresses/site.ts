import { getDomain } from 'tldts';
import { splitHosts } from '#app/contract/host-list.ts';
import { parseAllowlistEntry } from './allowlist.ts';
import { Failure } from '#app/base/failure.ts';

/** The registrable domain (`example.co.uk` for `mail.example.co.uk`), or the host itself if it has none. */
export function siteOfHost(host: string): string {
  const name = host.replace(/^\./, '');
  return getDomain(name, { allowPrivateDomains: true }) ?? name;
}

export function siteOf(url: string): string {
  return siteOfHost(URL.parse(url)?.hostname ?? '');
}

/** Parses a typed list of hosts or URLs, separated by commas or spaces, into distinct sites. */
export function parseSites(typed: string[]): string[] {
  const entries = typed.flatMap(splitHosts);
  if (entries.length === 0 || entries.includes('*'))
    throw new Failure('invalid_arguments', 'Name each site to keep, such as example.com.');
  return [...new Set(entries.map((entry) => siteOfHost(parseAllowlistEntry(entry).replace(/^\*\./, ''))))];
}

/** The allowlist entry that covers a URL's whole site. */
export function allowlistEntryFor(url: string): string {
  const site = siteOf(url);
  return getDomain(site, { allowPrivateDomains: true }) ? `*.${site}` : site;
}
