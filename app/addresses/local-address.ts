/** Decides whether a host is this machine or is on its local network. */
import ipaddr from 'ipaddr.js';
import { plainHost } from './allowlist.ts';

/** One address of this machine, as `os.networkInterfaces()` gives it. `cidr` is null if its netmask is not valid. */
export interface InterfaceAddress {
  address: string;
  cidr: string | null;
}

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const LOCAL_RANGES = new Set([
  'unspecified',
  'loopback',
  'private',
  'linkLocal',
  'carrierGradeNat',
  'multicast',
  'broadcast',
  'uniqueLocal',
  'deprecatedSiteLocal',
]);

/** The local-use NAT64 prefix. Each network chooses where the IPv4 address sits in it, so all of it counts as local. */
const LOCAL_TRANSLATION = '64:ff9b:1::/48';
const IPV4_COMPATIBLE = '::/96';
const LOCAL_NAME = /(?:^|\.)(?:localhost|local)\.*$/;

/** Normalises a host as a browser does: `0x7f.1` becomes `127.0.0.1`, and IPv6 gets brackets. Undefined if invalid. */
export function canonicalHost(host: string): string | undefined {
  if (/[/\\?#@\s]/.test(host)) return undefined;
  const bracketed = host.includes(':') && !host.startsWith('[') ? `[${host.replace(/%.*/, '')}]` : host;
  const hostname = URL.parse(`http://${bracketed}`)?.hostname;
  return hostname && plainHost(hostname);
}

/** The host as an IP address without brackets, or undefined if it is a name. */
export function literalAddress(host: string): string | undefined {
  const bare = canonicalHost(host)?.replace(/^\[|\]$/g, '');
  return bare && (bare.includes(':') || /^\d+\.\d+\.\d+\.\d+$/.test(bare)) ? bare : undefined;
}

/** Whether a host is local, without a DNS lookup. An invalid host counts as local. */
export function isLocalHost(host: string, interfaces: readonly InterfaceAddress[]): boolean {
  const canonical = canonicalHost(host);
  if (!canonical) return true;
  const literal = literalAddress(canonical);
  if (!literal) return LOCAL_NAME.test(canonical);
  const address = ipaddr.parse(literal);
  return [address, ...embeddedIPv4(address)].some(
    (each) =>
      LOCAL_RANGES.has(each.range()) ||
      inSubnet(each, LOCAL_TRANSLATION) ||
      interfaces.some(({ address: own, cidr }) =>
        cidr ? inSubnet(each, cidr) : literalAddress(own) === each.toString(),
      ),
  );
}

/** Whether the user has listed exactly this host and port as reachable. */
export function isLocalException(exceptions: readonly string[], host: string, port: number): boolean {
  const canonical = canonicalHost(host);
  return canonical !== undefined && exceptions.includes(`${canonical}:${port}`);
}

function inSubnet(address: Address, cidr: string): boolean {
  const [network, bits] = ipaddr.parseCIDR(cidr);
  return network.kind() === address.kind() && address.match(network, bits);
}

/** The IPv4 addresses embedded in an IPv6 address by a tunnel or translation scheme. */
function embeddedIPv4(address: Address): Address[] {
  if (address.kind() === 'ipv4') return [];
  const bytes = address.toByteArray();
  const at = (start: number, mask = 0): Address =>
    new ipaddr.IPv4(bytes.slice(start, start + 4).map((byte) => byte ^ mask));
  const range = address.range();
  if (range === '6to4') return [at(2)];
  if (range === 'teredo') return [at(4), at(12, 0xff)];
  const isatap = /^0[02]005efe$/.test(Buffer.from(bytes.slice(8, 12)).toString('hex'));
  const atEnd = isatap || ['ipv4Mapped', 'rfc6145', 'rfc6052'].includes(range) || inSubnet(address, IPV4_COMPATIBLE);
  return atEnd ? [at(12)] : [];
}
