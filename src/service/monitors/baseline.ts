import { runYielding } from '../../base/steps.ts';
import { acceptItems, hasId } from '../../drift/accept.ts';
import { driftItems } from '../../drift/describe.ts';
import { diffSnapshotsSteps } from '../../drift/diff.ts';
import type { Change, Drift } from '../../drift/model/drift.ts';
import { adoptParts, itemId, partOf } from '../../drift/parts.ts';
import { hashSnapshotSteps, type LazySnapshot, type Snapshot } from '../../drift/snapshot.ts';
import { isFailure, type Vote } from '../../health/verdict.ts';
import type { Statement } from '../../store/database.ts';
import { putDocument } from '../../store/documents.ts';
import { setPin } from '../../store/snapshots.ts';
import type { Service } from '../context.ts';
import { type SnapshotHead, toolsHashOf } from '../history/record-snapshot.ts';
import { driftSince, hashTools, pinSnapshot } from '../history/snapshots.ts';
import { judgeDrift, judgePlainDrift, needsOnlyPlainDrift, scopedDrift } from './judge-drift.ts';
import { driftSubject, type Monitor } from './monitor.ts';
import {
  type Drifted,
  hasDrift,
  hashPrefix,
  missingPin,
  partsUnknownToBaseline,
  readPinned,
  type SnapshotState,
  summarizeBaseline,
} from './snapshot-state.ts';

// A monitor measures drift from its baseline, the snapshot that its owner last accepted, and not from the last check.

export interface BaselineComparison {
  snapshot: LazySnapshot;
  vote: Vote;
  /** Null if the outcome was known from the hash alone. */
  drift: Drift | null;
  /** The `drift_ignore` entries for the part of the drift that changes at every check. */
  changing?: string[];
  /** The baseline with the parts that it did not know, if this snapshot has any. */
  extended?: Snapshot;
}

interface SnapshotUpdate {
  state: SnapshotState;
  statements: Statement[];
}

const MAX_EARLIER_HASHES = 30;

/** The outcome for a hash that the monitor has judged before. Undefined if the snapshot has to be read and compared. */
export function knownOutcome({ settings, progress }: Monitor, hash: string): Vote | undefined {
  const { baselineHash, harmlessHash, drifted } = progress.lists;
  if (settings.drift_mode === 'off') return null;
  if (baselineHash === null || hash === baselineHash || hash === harmlessHash) return 'good';
  return hasDrift(drifted, hash) ? drifted.cause : undefined;
}

/**
 * Version 0.1.0 let some changes pass that now count, such as reworded text or a schema that a client refuses. Those
 * tools join the baseline as that version last saw them, so that an upgrade raises no drift.
 */
async function readBaseline(service: Service, monitor: Monitor): Promise<Snapshot> {
  const { settings, progress } = monitor;
  const { baselineHash, baseline: summary, latest, harmlessHash } = progress.lists;
  const baseline = await readPinned(service, baselineHash as string);
  if (summary || !latest || latest.hash === baselineHash || settings.drift_scope === 'all') return baseline;
  const lastSeen = await readPinned(service, latest.hash);
  const { modified } = await runYielding(diffSnapshotsSteps(baseline, lastSeen));
  const wasCosmetic = ({ severity, path }: Change): boolean => severity === 'cosmetic' || path.startsWith('/_meta');
  const passed = modified.filter(({ changes }) => changes.every(wasCosmetic));
  const countsNow = harmlessHash === latest.hash ? driftItems(await scopedDrift(monitor, baseline, lastSeen)) : [];
  const ids = [...passed.map(({ name }) => itemId('tools', name)), ...countsNow.map(({ id }) => id)];
  return acceptItems(baseline, lastSeen, hasId(ids));
}

export async function compareWithBaseline(
  service: Service,
  monitor: Monitor,
  snapshot: LazySnapshot,
): Promise<BaselineComparison> {
  const vote = knownOutcome(monitor, snapshot.hash);
  if (vote !== undefined) return { snapshot, vote, drift: null };
  const { lists } = monitor.progress;
  const extendsBaseline =
    !lists.baseline || partsUnknownToBaseline(lists).some((part) => partOf(snapshot.read(), part) !== undefined);
  if (!extendsBaseline && needsOnlyPlainDrift(monitor)) {
    // The history needs this drift too, and other monitors of the same server may have worked it out already.
    const plain = await driftSince(service, lists.baselineHash as string, snapshot);
    return { snapshot, ...judgePlainDrift(service, monitor, plain ?? missingPin()) };
  }
  const baseline = adoptParts(await readBaseline(service, monitor), snapshot.read());
  const judged = await judgeDrift(service, monitor, baseline, snapshot.read());
  if (!extendsBaseline) return { snapshot, ...judged };
  // Version 0.1.0 made its keys in another way. A drift that it has announced must not be announced again.
  const { drifted } = lists;
  const isAnnounced = !lists.baseline && drifted?.toolsHash === (await hashTools(service, snapshot.read()));
  const sameCause = isAnnounced && isFailure(judged.vote) && { vote: { ...judged.vote, key: drifted.cause.key } };
  return { snapshot, ...judged, ...sameCause, extended: baseline };
}

/** Makes a snapshot the baseline. What was judged against the old one no longer holds. */
export async function setBaseline(service: Service, monitor: Monitor, snapshot: Snapshot): Promise<SnapshotUpdate> {
  const baseline = await summarizeBaseline(service, snapshot);
  const baselineHash = await runYielding(hashSnapshotSteps(snapshot, service.sha256, baseline.toolsHash));
  return {
    state: { ...monitor.progress.lists, baselineHash, baseline, harmlessHash: null, drifted: null },
    statements: await pinSnapshot(service, monitor.id, 'baseline', baselineHash, snapshot, monitor.tenantId),
  };
}

/** The first two stay, since they are the ones that an alert gave. */
function withEarlier({ earlier = [] }: Drifted, ...hashes: string[]): string[] {
  const all = [...new Set([...earlier, ...hashes.map(hashPrefix)])];
  return all.toSpliced(2, Math.max(0, all.length - MAX_EARLIER_HASHES));
}

/** Remembers the outcome of a comparison with the latest snapshot, so that the same one is not compared again. */
export async function rememberComparison(
  service: Service,
  monitor: Monitor,
  { snapshot, vote, drift, changing, extended }: BaselineComparison,
): Promise<SnapshotUpdate> {
  const { lists } = monitor.progress;
  const { state, statements } = extended
    ? await setBaseline(service, monitor, extended)
    : { state: lists, statements: [] };
  if (!drift || vote === null) return { state, statements };
  if (!isFailure(vote)) return { state: { ...state, harmlessHash: snapshot.hash }, statements };
  const before = state.drifted?.cause.key === vote.key ? state.drifted : null;
  const listHash = toolsHashOf(lists.latest ?? snapshot);
  // A field that changes at every check must not store a drift at every check.
  if (changing && before) {
    const earlier = withEarlier(before, snapshot.hash, listHash);
    return { state: { ...state, drifted: { ...before, sameAs: snapshot.hash, earlier } }, statements };
  }
  const text = JSON.stringify(drift);
  const driftHash = service.sha256(text);
  const earlier = before ? withEarlier(before, before.toolsHash, before.listHash ?? before.toolsHash) : undefined;
  return {
    state: { ...state, drifted: { toolsHash: snapshot.hash, listHash, driftHash, cause: vote, changing, earlier } },
    statements: [
      ...statements,
      ...putDocument(service.db, driftHash, text, service.now()),
      setPin(service.db, {
        subject: driftSubject(monitor.id),
        role: 'drift',
        tools_hash: driftHash,
        account: monitor.tenantId,
      }),
    ],
  };
}

/** What the monitor knows of its snapshots once a check is recorded. The first snapshot becomes the baseline. */
export async function snapshotsAfterCheck(
  service: Service,
  monitor: Monitor,
  comparison: BaselineComparison | undefined,
  latest: SnapshotHead | null,
): Promise<SnapshotUpdate> {
  const { progress } = monitor;
  if (!comparison || !latest) return { state: progress.lists, statements: [] };
  const { snapshot } = comparison;
  const lists = { ...progress.lists, latest };
  if (lists.baselineHash !== null)
    return rememberComparison(service, { ...monitor, progress: { ...progress, lists } }, comparison);

  // The history has just stored this snapshot.
  const baseline = await summarizeBaseline(service, snapshot.read(), toolsHashOf(latest));
  const pin = { subject: monitor.id, role: 'baseline', tools_hash: snapshot.hash, list_hash: baseline.toolsHash };
  return {
    state: { ...lists, baselineHash: snapshot.hash, baseline },
    statements: [setPin(service.db, { ...pin, account: monitor.tenantId })],
  };
}
