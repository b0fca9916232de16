import * as z from 'zod';
import { runYielding } from '../../base/steps.ts';
import { diffSnapshotsSteps } from '../../drift/diff.ts';
import { hashSnapshotSteps, type Snapshot } from '../../drift/snapshot.ts';
import { acceptRegressions } from '../../health/clients.ts';
import { acceptSome, withinScope } from '../../health/drift-scope.ts';
import { isInHistory } from '../../store/snapshots.ts';
import type { Service, Tenant } from '../context.ts';
import { invalidFields, ServiceError } from '../errors.ts';
import { pinSnapshot } from '../history/record.ts';
import { readSnapshot } from '../history/snapshots.ts';
import { hashPrefix, readPinned } from './baseline.ts';
import { reassess, saveEdit, withMonitor } from './edit.ts';
import type { Monitor } from './monitor.ts';
import type { MonitorView } from './schemas.ts';
import { getMonitor } from './views.ts';

export const acceptSchema = z.strictObject({
  tools_hash: z
    .string()
    .max(128)
    .nullish()
    .describe('The `toolsHash` that you looked at. Only a monitor that has seen no tools needs none'),
  tools: z.array(z.string()).min(1).max(10_000).optional().describe('Accept only these'),
});

type Acceptance = z.infer<typeof acceptSchema>;

/** Refuses if the server has changed, within the monitor's scope, since the snapshot that the owner looked at. */
async function assertSeen(service: Service, monitor: Monitor, hash: string, current: Snapshot): Promise<void> {
  const { latest, passedOver } = monitor.progress.lists;
  if (hash === latest?.hash) return;
  const known = passedOver.includes(hashPrefix(hash)) || (await isInHistory(service.db, monitor.id, hash));
  const seen = known ? await readSnapshot(service, hash) : null;
  if (!seen || withinScope(await runYielding(diffSnapshotsSteps(seen, current)), monitor.settings).changed) {
    throw new ServiceError('conflict', 'The tools are no longer those of that tools_hash. Look at the monitor again.');
  }
}

/** Null for a monitor that has no snapshot yet. */
async function newBaseline(
  service: Service,
  monitor: Monitor,
  { tools_hash, tools: names }: Acceptance,
): Promise<Snapshot | null> {
  const { latest, baselineHash } = monitor.progress.lists;
  if (!latest || !baselineHash) {
    if (monitor.progress.health.signIn && !tools_hash && !names) return null;
    throw new ServiceError('conflict', 'The monitor has not read a whole tool list yet.');
  }
  if (!tools_hash) throw invalidFields({ tools_hash: 'is required' });
  const current = await readPinned(service, latest.hash);
  await assertSeen(service, monitor, tools_hash, current);
  if (!names) return current;

  const baseline = await readPinned(service, baselineHash);
  const known = new Set([...baseline.tools, ...current.tools].map(({ name }) => name));
  const unknown = names.find((name) => !known.has(name));
  if (unknown !== undefined)
    throw invalidFields({ tools: `${unknown.slice(0, 128)} is in neither the baseline nor the current list` });
  return { tools: acceptSome(baseline.tools, current.tools, names) };
}

/**
 * Moves the baseline to the latest snapshot, or takes only the named tools from it. Accepting everything also accepts a
 * change of authorization, and any client regressions.
 */
export async function acceptDrift(
  service: Service,
  tenant: Tenant,
  id: string,
  acceptance: Acceptance,
): Promise<MonitorView> {
  await withMonitor(service, tenant, id, async (row, monitor) => {
    const baseline = await newBaseline(service, monitor, acceptance);
    const baselineHash = baseline && (await runYielding(hashSnapshotSteps(baseline, service.sha256)));
    const { health, lists } = monitor.progress;
    const signIn =
      health.signIn && !acceptance.tools ? { ...health.signIn, baseline: health.signIn.latest } : health.signIn;
    const clients = health.clients && !acceptance.tools ? acceptRegressions(health.clients) : health.clients;
    const progress = { ...monitor.progress, health: { ...health, signIn, clients }, lists: { ...lists, baselineHash } };
    const edit = await reassess(
      service,
      { ...monitor, progress },
      { type: 'accepted', message: 'Accepted.' },
      baseline ?? undefined,
    );
    if (baseline && baselineHash)
      edit.statements.push(...(await pinSnapshot(service, id, 'baseline', baselineHash, baseline)));
    // Without a new check, the history would show the last check's `degraded` for a whole interval.
    const recheck = edit.changes.some(({ event }) => event === 'resolved');
    return { statements: await saveEdit(service, row, edit, recheck ? { due_at: null } : {}), result: null };
  });
  return getMonitor(service, tenant, id);
}
