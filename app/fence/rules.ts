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
  /** A host must pass every one. */
  allowlists: Allowlist[];
  refuseLocal: boolean;
  localExceptions: string[];
}

export type RefusalCode = 'domain_blocked' | 'relay_local_address';

/** What the rules say of a host before it is looked up. */
export function refusalByName(rules: FenceRules, hostname: string, port: number): RefusalCode | undefined {
  if (needsAddressCheck(rules, hostname, port)) {
    if (isLocalHost(hostname, literalAddress(hostname) ? ownAddresses() : [])) return 'relay_local_address';
  }
  const host = canonicalHost(hostname) ?? '';
  return rules.allowlists.every((list) => allows(list, host)) ? undefined : 'domain_blocked';
}

/** Whether it matters where the host's name leads. */
export function needsAddressCheck(rules: FenceRules, hostname: string, port: number): boolean {
  return rules.refuseLocal && !isLocalException(rules.localExceptions, hostname, port);
}

/** One local address among a name's answers condemns the name, unless the owner opened that address and port. */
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
