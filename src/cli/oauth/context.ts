import { type CheckOptions, toProbeSettings } from '../../hosts/node/checks/check-options.ts';
import { createNodeNetwork } from '../../hosts/node/network/network.ts';
import { proxyFromEnvironment } from '../../hosts/node/network/proxy.ts';
import { sha256 } from '../../hosts/node/sha256.ts';
import { privateKind } from '../../net/address.ts';
import { type Guard, localGuard } from '../../net/guard.ts';
import { withTls } from '../../net/network.ts';
import { withToken } from '../../oauth/check-with-grant.ts';
import type { RenewalContext } from '../../oauth/renew.ts';
import { probe } from '../../probe/probe.ts';

export interface LocalContext extends RenewalContext {
  /** Whether a public host took part in discovery, and so could choose where later requests go. */
  isPublic(): boolean;
}

/**
 * The OAuth context of the CLI. As in a check, the address guard prevents SSRF by not letting a public host lead to a
 * private one. `wasPublic` carries that state over from an earlier run.
 */
export function localContext(endpoint: URL, options: CheckOptions, wasPublic: boolean): LocalContext {
  let isPublic = wasPublic;
  const network = withTls(createNodeNetwork({ proxyFor: proxyFromEnvironment }), endpoint, options.tls);
  const probeContext = { network, sha256, now: Date.now };
  const guard: Guard = (url, address) => {
    if (address === null) return null;
    const kind = privateKind(address);
    if (kind) return isPublic ? `a public host led to an address that is not public (${kind})` : null;
    return url.protocol === 'http:' ? 'secrets go to a public address over https only' : null;
  };
  const { timeoutMs, verifyTls, followRedirects, protocolVersion } = toProbeSettings(options);
  const target = { timeoutMs, verifyTls, followRedirects, protocolVersion, thorough: true };

  function discover(preferredIssuer: string | null): ReturnType<LocalContext['discover']> {
    const checkGuard = localGuard(endpoint);
    const trackingGuard: Guard = (url, address) => {
      isPublic ||= address !== null && !privateKind(address);
      return checkGuard(url, address);
    };
    const headers = withToken(options.headers, null);
    return probe(
      { ...target, url: endpoint.href, headers, preferredIssuer },
      { ...probeContext, guard: trackingGuard },
    );
  }

  return { ...probeContext, guard, verifyTls, endpoint, discover, isPublic: () => isPublic };
}
