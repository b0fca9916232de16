import { probeTargetOf } from '../../health/resolve-settings.ts';
import { withTls } from '../../net/network.ts';
import {
  checkWithGrant,
  resultWithoutToken,
  settingsAdvice,
  type UpdateGrant,
  withToken,
} from '../../oauth/check-with-grant.ts';
import type { Grant } from '../../oauth/grant.ts';
import type { RenewalContext } from '../../oauth/renew.ts';
import type { Observation } from '../../probe/observation.ts';
import { probe } from '../../probe/probe.ts';
import { type NetworkAccess, networkFor, probeContextFor, rangesOpenTo, type Service } from '../context.ts';
import { monitorGuard } from '../locations/probe-locally.ts';
import type { Monitor } from '../monitors/monitor.ts';

/** Only this node contacts the authorization server, through the monitor's address guard, which prevents SSRF. */
export function renewalContext(
  service: Service,
  owner: NetworkAccess,
  { settings }: Pick<Monitor, 'settings'>,
): RenewalContext {
  const context = { ...probeContextFor(service, owner), guard: monitorGuard(rangesOpenTo(service, owner)) };
  const { url, timeoutMs, verifyTls, tls, followRedirects, protocolVersion } = probeTargetOf(settings);
  const headers = withToken(settings.headers, null);
  return {
    ...context,
    network: withTls(networkFor(service, owner), new URL(url), tls),
    verifyTls,
    endpoint: new URL(url),
    discover: (preferredIssuer) =>
      probe(
        { url, headers, timeoutMs, verifyTls, tls, followRedirects, protocolVersion, preferredIssuer, thorough: true },
        context,
      ),
  };
}

/** Calls `observe`, which probes from every location, with the grant's token, or with none if it cannot get one. */
export async function observeWithGrant<Result extends { observation: Observation | null }>(
  service: Service,
  owner: NetworkAccess,
  monitor: Pick<Monitor, 'settings' | 'progress'> & { grant: Grant },
  update: UpdateGrant,
  observe: (headers: Record<string, string>) => Promise<Result[]>,
): Promise<Result[]> {
  const { grant, settings, progress } = monitor;
  const { seen, problem } = await checkWithGrant({
    grant,
    update,
    context: renewalContext(service, owner, monitor),
    check: (token) => observe(withToken(settings.headers, token)),
    isRefused(results) {
      const statuses = results.flatMap(({ observation }) => observation?.result.status ?? []);
      return statuses.filter((status) => status === 'auth_required').length * 2 > statuses.length;
    },
  });
  if (!problem) return seen;
  const isInteractive = grant.type === 'authorization_code';
  const worked = isInteractive || progress.health.credentialWorked;
  const advice = isInteractive ? 'Authorize again.' : settingsAdvice(problem);
  return seen.map((locationResult) => {
    if (!locationResult.observation) return locationResult;
    const result = resultWithoutToken(locationResult.observation.result, problem, worked, advice);
    return { ...locationResult, observation: { ...locationResult.observation, result, list: null, snapshot: null } };
  });
}
