import type * as z from 'zod';
import { type LazySnapshot, lazySnapshot } from '../../drift/snapshot.ts';
import { probeTargetOf } from '../../health/resolve-settings.ts';
import { parseEndpoint } from '../../probe/endpoint.ts';
import type { Observation, ProbeTarget } from '../../probe/observation.ts';
import type { CheckResult } from '../../probe/result.ts';
import { selectMonitorsOfUrl, selectReferenced, setUrlHash } from '../../store/monitors.ts';
import { isTrusted, type Owner, type Service, type Tenant } from '../context.ts';
import { invalidFields, ServiceError } from '../errors.ts';
import { toolsHashOf } from '../history/record-snapshot.ts';
import { driftSince } from '../history/snapshots.ts';
import { type Probed, probeLocally } from '../locations/probe-locally.ts';
import { checkMonitorNow } from '../monitors/check-now.ts';
import { urlHashOf } from '../monitors/edit.ts';
import { loadMonitor, type Monitor } from '../monitors/monitor.ts';
import { type MonitorView, monitorSchema } from '../monitors/schemas.ts';
import { readPinned } from '../monitors/snapshot-state.ts';
import { grantUpdater } from '../oauth/keeper.ts';
import { observeWithGrant } from '../oauth/observe-with-grant.ts';
import { withQuota } from '../quota.ts';
import { withSlot } from '../slots.ts';

// For a tenant that monitors a URL, the monitor is the one source of truth: reads come from it, and checks go into it.

/** By one request, which keeps its write small. */
const MAX_HASHES_STORED = 200;

export const monitorStateSchema = monitorSchema
  .pick({ id: true, name: true, state: true, inMaintenance: true, openIncidents: true })
  .optional()
  .describe('Your monitor of this URL, which the answer comes from. Its `state` also covers what one check cannot see');

export type MonitorStateView = z.infer<typeof monitorStateSchema>;

export function stateOfMonitor({ id, name, state, inMaintenance, openIncidents }: MonitorView): MonitorStateView {
  return { id, name, state, inMaintenance, openIncidents };
}

/** The tenant's monitor of exactly this URL. Of several, it is the one in the worst state. */
export async function findMonitorOf(service: Service, tenant: Tenant | null, url: URL): Promise<Monitor | null> {
  if (!tenant) return null;
  const { db, secrets } = service;
  const hashOf = ({ href }: URL): string => urlHashOf(service, href);
  const wanted = hashOf(url);
  const rows = await selectMonitorsOfUrl(db, tenant.id, wanted, url.host);
  // A monitor that an earlier version stored has no hash of its URL until it is first looked for.
  const unhashed = rows.filter(({ url_hash }) => url_hash === null);
  for (const row of unhashed) row.url_hash = hashOf(parseEndpoint(JSON.parse(secrets.open(row.id, row.input)).url));
  await db.batch(
    unhashed.slice(0, MAX_HASHES_STORED).map((row) => setUrlHash(db, row)),
    { routine: true },
  );
  const found = rows.find(({ url_hash }) => url_hash === wanted);
  return found ? (await loadMonitor(service, tenant, found.id)).monitor : null;
}

/** The id of the monitor that has this id, name or URL. An unknown one is an error, and not an empty answer. */
export async function resolveMonitor(service: Service, tenant: Tenant, text: string): Promise<string> {
  const named = await selectReferenced(service.db, tenant.id, [text]);
  if (named.length > 1) throw invalidFields({ monitor: 'is the name of several monitors. Give the id' });
  const found =
    named[0] ?? (/^https?:\/\//i.test(text) ? await findMonitorOf(service, tenant, parseEndpoint(text)) : null);
  if (!found) throw new ServiceError('not_found', 'You have no monitor with this id, name or URL.');
  return found.id;
}

interface MonitoredCheck {
  result: CheckResult & { monitor: MonitorStateView };
  /** Null if this check read none. */
  snapshot: LazySnapshot | null;
  lastChangedAt: number | null;
}

/**
 * Runs the monitor's own check, but without its calls. The drift is measured from `sinceHash` if there is one. Otherwise
 * it is the monitor's drift from its baseline or, without that, the change since the check before.
 */
export async function checkMonitored(
  service: Service,
  owner: Owner,
  before: Monitor,
  sinceHash: string | null,
): Promise<MonitoredCheck> {
  const { monitor: view, ...checked } = await checkMonitorNow(service, owner, before.id, { withoutCalls: true });
  const { latest } = (await loadMonitor(service, owner.tenant, before.id)).monitor.progress.lists;
  const result = { ...checked, drift: view.drift, monitor: stateOfMonitor(view) };
  const lastChangedAt = latest?.changedAt ?? null;
  if (checked.snapshotHash === null) return { result, snapshot: null, lastChangedAt };
  // A check that left out calls always stores its snapshot, and never becomes the last check.
  const isStored = before.settings.calls.length > 0 || (view.lastCheck?.checkedAt ?? '') >= checked.checkedAt;
  if (!latest || (!isStored && checked.snapshotHash !== latest.hash)) {
    throw new ServiceError('unavailable', 'Another check of this monitor is running.', { retryAfterMs: 1_000 });
  }
  // A check of the older protocol era may list other tools, so the answer is about the monitor's snapshot.
  const snapshot = lazySnapshot(latest.hash, await readPinned(service, latest.hash));
  const from = sinceHash ?? (view.drift ? null : before.progress.lists.latest?.hash);
  const drift = from ? await driftSince(service, from, snapshot) : view.drift;
  const hashes = { snapshotHash: latest.hash, toolsHash: checked.toolsHash && toolsHashOf(latest) };
  return { result: { ...result, ...hashes, drift }, snapshot, lastChangedAt };
}

interface ThoroughCheck {
  observation: Observation;
  /** What a client sees before it has the credentials. Absent if the monitor has none. */
  anonymous?: Observation;
}

/** A thorough check with the monitor's credentials, and none of its expectations or calls. It is not stored. */
export function probeAsMonitor(
  service: Service,
  owner: Owner,
  monitor: Monitor,
  openings: ProbeTarget['openings'],
): Promise<ThoroughCheck> {
  const { tenant } = owner;
  const { settings, grant } = monitor;
  const { url, timeoutMs, verifyTls, tls } = probeTargetOf(settings);
  async function observe(admitted: Service): Promise<ThoroughCheck> {
    const probeWith = (more: Partial<ProbeTarget>): Promise<Probed> =>
      probeLocally(admitted, { url, timeoutMs, verifyTls, tls, thorough: true, ...more }, isTrusted(tenant));
    const withHeaders = async (headers: ProbeTarget['headers']): Promise<Probed[]> => [
      await probeWith({ headers, openings }),
    ];
    const [probed] = await (grant
      ? observeWithGrant(admitted, tenant, { ...monitor, grant }, grantUpdater(admitted, monitor), withHeaders)
      : withHeaders(settings.headers));
    const hasCredentials = grant !== null || Object.keys(settings.headers).length > 0;
    const anonymous = hasCredentials ? (await probeWith({})).observation : undefined;
    return { observation: (probed as Probed).observation, anonymous };
  }
  return withQuota(service, owner, () => withSlot(service, tenant, new URL(url), observe));
}
