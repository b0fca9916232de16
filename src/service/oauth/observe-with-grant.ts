import { probeTargetOf } from '../../health/resolve-settings.ts';
import { blinded, checkWithGrant, settingsAdvice, type UpdateGrant, withToken } from '../../oauth/check-with-grant.ts';
import type { Grant } from '../../oauth/grant.ts';
import type { RenewalContext } from '../../oauth/renew.ts';
import type { Observation } from '../../probe/observation.ts';
import { probe } from '../../probe/probe.ts';
import { probeContextFor, type Reach, rangesOpenTo, type Service } from '../context.ts';
import { monitorGuard } from '../locations/probe-here.ts';
import type { Monitor } from '../monitors/monitor.ts';

/** An authorization server is reached from this node alone, under the guard of the monitor's own checks. */
export function renewalContext(
  service: Service,
  owner: Reach,
  { settings }: Pick<Monitor, 'settings'>,
): RenewalContext {
  const tools = { ...probeContextFor(service, owner), guard: monitorGuard(rangesOpenTo(service, owner)) };
  const { url, timeoutMs, verifyTls, followRedirects, protocolVersion } = probeTargetOf(settings);
  const headers = withToken(settings.headers, null);
  return {
    ...tools,
    verifyTls,
    endpoint: new URL(url),
    discover: (preferredIssuer) =>
      probe(
        { url, headers, timeoutMs, verifyTls, followRedirects, protocolVersion, preferredIssuer, thorough: true },
        tools,
      ),
  };
}

/** Has `look` probe from every location with the grant's token, or without one where there is none to be had. */
export async function observeWithGrant<Seen extends { observation: Observation | null }>(
  service: Service,
  owner: Reach,
  monitor: Pick<Monitor, 'settings' | 'progress'> & { grant: Grant },
  update: UpdateGrant,
  look: (headers: Record<string, string>) => Promise<Seen[]>,
): Promise<Seen[]> {
  const { grant, settings, progress } = monitor;
  const { seen, problem } = await checkWithGrant({
    grant,
    update,
    tools: renewalContext(service, owner, monitor),
    check: (token) => look(withToken(settings.headers, token)),
    isRefused(all) {
      const statuses = all.flatMap(({ observation }) => observation?.result.status ?? []);
      return statuses.filter((status) => status === 'auth_required').length * 2 > statuses.length;
    },
  });
  if (!problem) return seen;
  const isSignIn = grant.type === 'authorization_code';
  const worked = isSignIn || progress.health.credentialWorked;
  const advice = isSignIn ? 'Sign in again.' : settingsAdvice(problem);
  return seen.map((each) => {
    if (!each.observation) return each;
    const result = blinded(each.observation.result, problem, worked, advice);
    return { ...each, observation: { ...each.observation, result, list: null } };
  });
}
