import ipaddr from 'ipaddr.js';

/** One IPv6 customer holds a whole /64, so that is what is counted. */
function countedAs(text: string): string | null {
  // Some proxies append the port.
  const bare = text.trim().replace(/^\[(.*)\](:\d+)?$|^([\d.]+):\d+$/, '$1$3');
  if (!ipaddr.isValid(bare)) return null;
  const address = ipaddr.process(bare);
  return address instanceof ipaddr.IPv6
    ? `${new ipaddr.IPv6([...address.parts.slice(0, 4), 0, 0, 0, 0])}/64`
    : `${address}`;
}

/** Each trusted proxy appends its peer to `X-Forwarded-For`. Whatever stands further left was written by the caller. */
export function clientAddress(peer: string, forwardedFor: string | undefined, trustedHops: number): string {
  const hops = trustedHops > 0 && forwardedFor ? forwardedFor.split(',') : [];
  const forwarded = hops[Math.max(0, hops.length - trustedHops)];
  return (forwarded && countedAs(forwarded)) || (countedAs(peer) ?? 'unknown');
}
