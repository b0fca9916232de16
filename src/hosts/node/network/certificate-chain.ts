import type tls from 'node:tls';
import { getOrCreate } from '../../../base/memo.ts';
import { MINUTE_MS } from '../../../base/time.ts';
import type { ConnectionFacts } from '../../../net/network.ts';

const READ_AGAIN_MS = 15 * MINUTE_MS;

/** The certificate that expires first, since an expired intermediate fails clients just as an expired leaf does. */
export function describeChain(leaf: tls.PeerCertificate): ConnectionFacts['certificate'] {
  let earliest: ConnectionFacts['certificate'] = null;
  const seen = new Set<tls.PeerCertificate>();
  // A root certificate is its own issuer.
  for (let link = leaf as tls.DetailedPeerCertificate; link && !seen.has(link); link = link.issuerCertificate) {
    seen.add(link);
    const expiresAt = Date.parse(link.valid_to);
    if (expiresAt < (earliest?.expiresAt ?? Infinity)) {
      earliest = { issuer: String(link.issuer?.O ?? link.issuer?.CN ?? ''), expiresAt };
    }
  }
  return earliest;
}

/** By host, the fingerprint of a leaf that expires before its issuers. Those depend on the context's authorities. */
let leavesExpiringFirst = new WeakMap<tls.SecureContext, Map<string, string>>();
let clearedAt = 0;

function knownLeaves(context: tls.SecureContext): Map<string, string> {
  if (performance.now() - clearedAt > READ_AGAIN_MS) {
    leavesExpiringFirst = new WeakMap();
    clearedAt = performance.now();
  }
  return getOrCreate(leavesExpiringFirst, context, () => new Map());
}

/**
 * After OpenSSL has verified the chain, Node decodes all of it again, which takes a scheduled check past 0.40 of the
 * SDK's CPU. We need the issuers only for their expiry, so while the same leaf expires first, they are seldom decoded.
 */
export function skipKnownIssuers(socket: tls.TLSSocket, context: tls.SecureContext, host: string): void {
  const read = socket.getPeerCertificate.bind(socket);
  socket.getPeerCertificate = (() => {
    const leaves = knownLeaves(context);
    const leaf = leaves.has(host) ? read(false) : null;
    if (leaf && leaf.fingerprint256 === leaves.get(host)) return leaf;
    const chain = read(true);
    if (describeChain(chain)?.expiresAt === Date.parse(chain.valid_to)) leaves.set(host, chain.fingerprint256);
    else leaves.delete(host);
    return chain;
  }) as typeof read;
}
