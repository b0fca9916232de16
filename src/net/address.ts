import ipaddr from 'ipaddr.js';
import { InputError } from '../base/errors.ts';

export type AddressRange = [ipaddr.IPv4 | ipaddr.IPv6, number];

const GLOBAL_UNICAST = ipaddr.parseCIDR('2000::/3');

const KIND_NAMES: Record<string, string> = {
  carrierGradeNat: 'CGNAT',
  linkLocal: 'link-local',
  uniqueLocal: 'private',
  ipv4Mapped: 'IPv4-mapped',
  rfc6052: 'NAT64',
  teredo: 'Teredo',
  '6to4': '6to4',
  loopback: 'loopback',
  private: 'private',
  multicast: 'multicast',
};

function parseAddress(address: string): ipaddr.IPv4 | ipaddr.IPv6 | null {
  try {
    return address.includes(':') ? ipaddr.IPv6.parse(address) : ipaddr.IPv4.parse(address);
  } catch {
    return null;
  }
}

/** Why the address is not on the public internet ("loopback", "private", …), or null if it is. */
export function privateKind(address: string): string | null {
  const parsed = parseAddress(address);
  if (!parsed) return 'malformed';
  const range = parsed.range();
  if (range !== 'unicast') return KIND_NAMES[range] ?? 'reserved';
  // ipaddr.js calls every unassigned IPv6 address unicast, `::a00:1` among them.
  return parsed.kind() === 'ipv6' && !parsed.match(GLOBAL_UNICAST) ? 'reserved' : null;
}

export function inRanges(address: string, ranges: readonly AddressRange[]): boolean {
  const parsed = ranges.length > 0 ? parseAddress(address) : null;
  return parsed !== null && ranges.some((range) => range[0].kind() === parsed.kind() && parsed.match(range));
}

const withPrefix = (entry: string): string =>
  entry.includes('/') ? entry : `${entry}/${entry.includes(':') ? 128 : 32}`;

/** Whether the text is a CIDR range or a single address. */
export function isRange(entry: string): boolean {
  // Short and octal IPv4 forms are refused: "10/8" would silently mean 0.0.0.10/8.
  const cidr = withPrefix(entry);
  return entry.includes(':') ? ipaddr.IPv6.isValidCIDR(cidr) : ipaddr.IPv4.isValidCIDRFourPartDecimal(cidr);
}

/** Reads "10.0.0.0/8, ::1": CIDR ranges or single addresses, separated by commas. */
export function parseRanges(text: string): AddressRange[] {
  return text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((entry) => {
      if (isRange(entry)) return ipaddr.parseCIDR(withPrefix(entry));
      throw new InputError(`"${entry}" is not an address range such as 10.0.0.0/8`);
    });
}

/** The address in the URL's host, or null if that is a name. `URL` has already rewritten every odd IPv4 spelling. */
export function literalAddress({ hostname }: URL): string | null {
  if (hostname.startsWith('[')) return hostname.slice(1, -1);
  return /^[\d.]+$/.test(hostname) ? hostname : null;
}

/** A name with a trailing dot is the same host. */
export function hostName(url: URL): string {
  return url.hostname.replace(/\.$/, '');
}
