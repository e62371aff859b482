import { networkInterfaces } from 'node:os';
import type { Allowlist } from '#app/contract/settings.ts';
import { allows } from '#app/addresses/allowlist.ts';
import {
  canonicalHost,
  isLocalException,
  isLocalHost,
  literalAddress,
  type InterfaceAddress,
} from '#app/addresses/local-address.ts';

export interface FenceRules {
  /** A host must be allowed by every one of these. */
  allowlists: Allowlist[];
  refuseLocal: boolean;
  localExceptions: string[];
}

export type RefusalCode = 'domain_blocked' | 'relay_local_address';

/** Checks a host by its name alone, before any DNS lookup. */
export function refusalByName(rules: FenceRules, hostname: string, port: number): RefusalCode | undefined {
  if (needsAddressCheck(rules, hostname, port)) {
    if (isLocalHost(hostname, literalAddress(hostname) ? ownAddresses() : [])) return 'relay_local_address';
  }
  const host = canonicalHost(hostname) ?? '';
  return rules.allowlists.every((list) => allows(list, host)) ? undefined : 'domain_blocked';
}

/** Whether the addresses that the host resolves to must be checked too. */
export function needsAddressCheck(rules: FenceRules, hostname: string, port: number): boolean {
  return rules.refuseLocal && !isLocalException(rules.localExceptions, hostname, port);
}

/** Whether any of the addresses is local, apart from those that the user has allowed for this port. */
export function leadsToLocal(rules: FenceRules, addresses: string[], port: number): boolean {
  const own = ownAddresses();
  return addresses.some(
    (address) => isLocalHost(address, own) && !isLocalException(rules.localExceptions, address, port),
  );
}

/** Read each time, because a laptop changes networks. */
function ownAddresses(): InterfaceAddress[] {
  return Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
}
