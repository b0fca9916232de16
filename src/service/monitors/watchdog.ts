import { MONITOR_STATES } from '../../health/health.ts';
import { NetError, OverloadedError } from '../../net/errors.ts';
import { fetchText } from '../../net/fetch-text.ts';
import { localGuard } from '../../net/guard.ts';
import type { Observation } from '../../probe/observation.ts';
import { selectSomeHosts } from '../../store/monitors.ts';
import type { Service } from '../context.ts';

// The canary tells our own network's trouble from a target's; the heartbeat lets something else watch us.

const TIMEOUT_MS = 5000;
const CANARY_TTL_MS = 500;

/** The status of a GET, or null without an answer. The operator chose the URL, so it may be private. */
async function statusOf({ network }: Pick<Service, 'network'>, url: URL): Promise<number | null> {
  try {
    return (await fetchText({ url }, { network, guard: localGuard(url), timeoutMs: TIMEOUT_MS, maxBytes: 65_536 }))
      .status;
  } catch (error) {
    if (!(error instanceof NetError)) throw error;
    // A page that is too long to read is still an answer.
    return error.code === 'limit_exceeded' ? 200 : null;
  }
}

/** Makes the value of `Service.canary`. Checks that fail at the same time share one request. */
export function createCanary(service: Pick<Service, 'network' | 'log'>, url: URL): () => Promise<boolean> {
  let answer: Promise<boolean> = Promise.resolve(true);
  let freshUntil = -Infinity;
  let wasAlive = true;

  async function fetchCanary(): Promise<boolean> {
    freshUntil = Infinity;
    try {
      const status = await statusOf(service, url);
      // A 404 proves that the network works, and a mistyped path must not silence every alert.
      const alive = status !== null && status < 500;
      if (alive && !wasAlive) service.log.info({ host: url.host }, 'the canary answers again');
      if (!alive && wasAlive)
        service.log.warn({ host: url.host }, 'the canary fails: failed checks count as lost coverage');
      wasAlive = alive;
      return alive;
    } finally {
      freshUntil = performance.now() + CANARY_TTL_MS;
    }
  }

  return () => {
    if (performance.now() > freshUntil) answer = fetchCanary();
    return answer;
  };
}

/** Whether a check from this machine failed because its own network is out. A canary URL decides, if one is set. */
export async function failedOffline(
  { canary, connectivity }: Pick<Service, 'canary' | 'connectivity'>,
  observation: Observation,
  { monitored }: { monitored: boolean },
): Promise<boolean> {
  if (!canary) return connectivity?.isOffline(observation, monitored) ?? false;
  const { status } = observation.result;
  return (status === 'down' || status === 'degraded') && !(await canary());
}

/** For checks outside monitors: throws if our own network caused the failure, so that it is not recorded. */
export async function assertOnline(service: Service, observation: Observation): Promise<void> {
  if (await failedOffline(service, observation, { monitored: false })) {
    throw new OverloadedError("The service's own network is failing, so it cannot tell how the endpoint is.");
  }
}

/** Seeds the reference hosts from monitors that were up, in case the service starts without its network. */
export async function loadReferenceHosts({ db, connectivity, proxyFor }: Service): Promise<void> {
  // Hosts that are reached through a proxy may never answer a direct connection.
  if (proxyFor) return;
  for (const host of await selectSomeHosts(db, MONITOR_STATES.indexOf('up')))
    connectivity?.addReferenceHost(new URL(`https://${host}`));
}

export async function sendHeartbeat(service: Service, url: URL): Promise<void> {
  const status = await statusOf(service, url);
  if (status === null || status >= 400) service.log.warn({ host: url.host, status }, 'the heartbeat was not accepted');
}
