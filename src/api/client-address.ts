import ipaddr from 'ipaddr.js';

/** An IPv6 customer has a whole /64, so all of its addresses count as one client. */
function normalizeAddress(text: string): string | null {
  // Some proxies append the port.
  const bare = text.trim().replace(/^\[(.*)\](:\d+)?$|^([\d.]+):\d+$/, '$1$3');
  if (!ipaddr.isValid(bare)) return null;
  const address = ipaddr.process(bare);
  return address instanceof ipaddr.IPv6
    ? `${new ipaddr.IPv6([...address.parts.slice(0, 4), 0, 0, 0, 0])}/64`
    : `${address}`;
}

/** Each trusted proxy appends its peer to `X-Forwarded-For`. Entries to the left of those may be forged. */
export function clientAddress(peer: string, forwardedFor: string | undefined, trustedHops: number): string {
  const hops = trustedHops > 0 && forwardedFor ? forwardedFor.split(',') : [];
  const forwarded = hops[Math.max(0, hops.length - trustedHops)];
  return (forwarded && normalizeAddress(forwarded)) || (normalizeAddress(peer) ?? 'unknown');
}
