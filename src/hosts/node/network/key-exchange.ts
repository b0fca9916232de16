import { getFips } from 'node:crypto';

/** All that OpenSSL 3.0 can offer in TLS 1.3, led by the two that browsers use. */
const GROUPS = 'X25519:P-256:X448:P-384:P-521:ffdhe2048:ffdhe3072:ffdhe4096:ffdhe6144:ffdhe8192';

/**
 * The `ecdhCurve` of a TLS client. It makes a key for its first group in every handshake, and some builds of Node 20
 * lead with P-384, which costs more than all the rest of the handshake. From OpenSSL 3.5 the default leads with a
 * post-quantum group, and is kept.
 */
export function keyExchangeGroups(): string {
  return /^3\.[0-4]\./.test(process.versions.openssl) && !getFips() ? GROUPS : 'auto';
}
