import * as z from 'zod';
import { acceptItems, hasId, toItemId, unknownIds } from '../../drift/accept.ts';
import { driftItems, listNames } from '../../drift/describe.ts';
import { itemId } from '../../drift/parts.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import { acceptRegressions } from '../../health/clients.ts';
import { findInHistory } from '../../store/snapshots.ts';
import type { Service, Tenant } from '../context.ts';
import { invalidFields, ServiceError } from '../errors.ts';
import { toolsHashOf } from '../history/record-snapshot.ts';
import { readDrift, readSnapshot } from '../history/snapshots.ts';
import { setBaseline } from './baseline.ts';
import { acceptChanging } from './changing-fields.ts';
import { reassess, saveEdit, withMonitor } from './edit.ts';
import { scopedDrift } from './judge-drift.ts';
import type { Monitor } from './monitor.ts';
import type { MonitorView } from './schemas.ts';
import { type Drifted, hasDrift, hashPrefix, readPinned } from './snapshot-state.ts';
import { getMonitor } from './views.ts';

const hash = z.string().max(128).nullish();
const names = z.array(z.string().max(4096)).min(1).max(10_000).optional();

export const acceptSchema = z.strictObject({
  snapshot_hash: hash.describe('The `snapshotHash` that you looked at. A monitor that has read nothing needs none'),
  tools_hash: hash.describe('In its place, the `toolsHash` that you looked at'),
  tools: names.describe('Accept only these tools'),
  items: names.describe('Accept only these items, such as `prompts:triage`, `instructions` or `resources`'),
});

type Acceptance = z.infer<typeof acceptSchema>;

/** A hash of the tools says nothing of the other parts, so it does not accept a change to them that nobody has heard of. */
async function hasUnannouncedParts(service: Service, { progress }: Monitor, drifted: Drifted): Promise<boolean> {
  const incident = progress.health.tracks.drift?.incident;
  if (!incident || incident.cause.key.includes(drifted.cause.key)) return false;
  const drift = await readDrift(service, drifted.driftHash);
  return drift !== null && driftItems(drift).some(({ part }) => part !== 'tools' && part !== 'clients');
}

/** Whether the snapshot that the owner looked at is the current one, as far as the monitor's scope goes. */
async function isCurrent(service: Service, monitor: Monitor, seenHash: string, current: Snapshot): Promise<boolean> {
  const { latest, drifted, changing } = monitor.progress.lists;
  const shown = hasDrift(drifted, latest?.hash) ? drifted : null;
  if (seenHash === latest?.hash || seenHash === shown?.toolsHash) return true;
  if ((latest && seenHash === toolsHashOf(latest)) || seenHash === shown?.listHash) {
    return !shown || !(await hasUnannouncedParts(service, monitor, shown));
  }
  if (shown?.earlier?.includes(hashPrefix(seenHash))) return true;
  const stored = await findInHistory(service.db, monitor.id, seenHash);
  const seen = stored && (await readSnapshot(service, stored));
  return Boolean(seen && !(await scopedDrift(monitor, seen, current, changing?.entries)).changed);
}

/** Undefined to accept everything. */
function acceptedIds({ tools, items }: Acceptance): string[] | undefined {
  if (!tools && !items) return undefined;
  // A client is affected by what changed in other items, and recovers when those are accepted.
  const own = (items ?? []).filter((id) => !id.startsWith('clients:'));
  return [...(tools ?? []).map((name) => itemId('tools', name)), ...own.map(toItemId)];
}

/** Null for a monitor that has no snapshot yet. */
async function newBaseline(service: Service, monitor: Monitor, acceptance: Acceptance): Promise<Snapshot | null> {
  const { latest, baselineHash } = monitor.progress.lists;
  const seenHash = acceptance.snapshot_hash ?? acceptance.tools_hash;
  const ids = acceptedIds(acceptance);
  if (!latest || !baselineHash) {
    if (monitor.progress.health.signIn && !seenHash && !ids) return null;
    throw new ServiceError('conflict', 'The monitor has not read a whole tool list yet.');
  }
  if (!seenHash) throw invalidFields({ tools_hash: 'is required, or else snapshot_hash' });
  const [baseline, current] = await Promise.all([readPinned(service, baselineHash), readPinned(service, latest.hash)]);
  if (!(await isCurrent(service, monitor, seenHash, current))) {
    throw new ServiceError('conflict', 'The server has changed since you looked at it. Look at the monitor again.');
  }
  if (!ids) return current;
  const [unknown] = unknownIds(ids, baseline, current);
  if (unknown === undefined) return acceptItems(baseline, current, hasId(ids));
  const [field, name] = acceptance.items ? ['items', unknown] : ['tools', unknown.slice('tools:'.length)];
  throw invalidFields({ [field]: `${name.slice(0, 128)} is in neither the baseline nor the current list` });
}

/**
 * Moves the baseline to the latest snapshot, or takes only the named items from it. Accepting everything also accepts a
 * change of authorization, and any client regressions.
 */
export async function acceptDrift(
  service: Service,
  tenant: Tenant,
  id: string,
  acceptance: Acceptance,
): Promise<MonitorView> {
  const ids = acceptedIds(acceptance);
  const what = ids ? listNames(ids, 10, (item) => item.slice(0, 100)) : 'every change';
  await withMonitor(service, tenant, id, async (row, monitor) => {
    const baseline = await newBaseline(service, monitor, acceptance);
    const { health, lists } = monitor.progress;
    const { state, statements } = baseline
      ? await setBaseline(service, monitor, baseline)
      : { state: lists, statements: [] };
    const signIn = health.signIn && !ids ? { ...health.signIn, baseline: health.signIn.latest } : health.signIn;
    const clients = health.clients && !ids ? acceptRegressions(health.clients) : health.clients;
    const progress = {
      ...monitor.progress,
      health: { ...health, signIn, clients },
      lists: { ...state, changing: state.changing && acceptChanging(state.changing, ids) },
    };
    const note = { type: 'accepted' as const, message: `Accepted ${what}.` };
    const edit = await reassess(service, { ...monitor, progress }, note, baseline ?? undefined);
    edit.statements.push(...statements);
    // Without a new check, the history would show the last check's `degraded` for a whole interval.
    const recheck = edit.changes.some(({ event }) => event === 'resolved');
    return { statements: await saveEdit(service, row, edit, recheck ? { due_at: null } : {}), result: null };
  });
  return getMonitor(service, tenant, id);
}
