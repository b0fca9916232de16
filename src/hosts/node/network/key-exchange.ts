import { getFips } from 'node:crypto';

/** All that OpenSSL 3.0 can offer in TLS 1.3, led by the two that browsers use. */
const GROUPS = 'X25519:P-256:X448:P-384:P-521:ffdhe2048:ffdhe3072:ffdhe4096:ffdhe6144:ffdhe8192';

/**
 * The `ecdhCurve` option for TLS connections. A client generates a key for its first group in every handshake. Some
 * builds of Node 20 put P-384 first, which adds at least 40% to a check's CPU cost (see docs/performance.md).
 * OpenSSL 3.5 and later put a post-quantum group first, and FIPS mode forbids X25519, so both keep their default.
 */
export function keyExchangeGroups(): string {
  return /^3\.[0-4]\./.test(process.versions.openssl) && !getFips() ? GROUPS : 'auto';
}
