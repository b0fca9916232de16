import type { Drift } from '../../drift/model/drift.ts';
import type { LazySnapshot, Snapshot } from '../../drift/snapshot.ts';
import { toolsCause, withinScope } from '../../health/drift-scope.ts';
import type { Vote } from '../../health/verdict.ts';
import type { Statement } from '../../store/database.ts';
import { putDocument } from '../../store/documents.ts';
import { setPin } from '../../store/snapshots.ts';
import type { Service } from '../context.ts';
import { isWordingOnly, type RecordedCheck } from '../history/record.ts';
import { driftSince, readSnapshot } from '../history/snapshots.ts';
import { driftSubject, type Monitor, type SnapshotState } from './monitor.ts';

// A monitor measures drift from its baseline, the snapshot that its owner last accepted, and not from the last check.

export interface BaselineComparison {
  snapshot: LazySnapshot;
  vote: Vote;
  /** Null if the outcome was known from the hash alone. */
  drift: Drift | null;
}

export interface SnapshotUpdate {
  state: SnapshotState;
  statements: Statement[];
}

const MAX_UNRECORDED_HASHES = 30;

export const hashPrefix = (hash: string): string => hash.slice(0, 16);

function missingPin(): never {
  throw new Error('A pinned snapshot is missing from the database.');
}

/** For a snapshot that the monitor has pinned, and that therefore cannot have been pruned. */
export async function readPinned(service: Service, hash: string): Promise<Snapshot> {
  return (await readSnapshot(service, hash)) ?? missingPin();
}

/** Narrows a drift from the baseline to the monitor's scope, and says whether what is left counts as a fault. */
export function judgeDrift(
  service: Service,
  { settings }: Monitor,
  snapshot: LazySnapshot,
  fullDrift: Drift,
): BaselineComparison {
  const drift = withinScope(fullDrift, settings);
  return { snapshot, drift, vote: drift.changed ? toolsCause(drift, settings, service.sha256) : 'good' };
}

/** The outcome for a hash that the monitor has judged before. Undefined if the snapshot has to be read and compared. */
export function knownOutcome({ settings, progress }: Monitor, hash: string): Vote | undefined {
  const { baselineHash, harmlessHash, drifted } = progress.lists;
  if (settings.drift_mode === 'off') return null;
  if (baselineHash === null || hash === baselineHash || hash === harmlessHash) return 'good';
  return hash === drifted?.toolsHash ? drifted.cause : undefined;
}

export async function compareWithBaseline(
  service: Service,
  monitor: Monitor,
  snapshot: LazySnapshot,
): Promise<BaselineComparison> {
  const vote = knownOutcome(monitor, snapshot.hash);
  if (vote !== undefined) return { snapshot, vote, drift: null };
  const drift = await driftSince(service, monitor.progress.lists.baselineHash as string, snapshot);
  return judgeDrift(service, monitor, snapshot, drift ?? missingPin());
}

/** Remembers the outcome of a comparison, so that the same snapshot is not compared again. */
export function rememberComparison(
  service: Service,
  { id, progress: { lists: state } }: Monitor,
  { snapshot, vote, drift }: BaselineComparison,
): SnapshotUpdate {
  if (!drift || vote === null) return { state, statements: [] };
  if (vote === 'good') return { state: { ...state, harmlessHash: snapshot.hash }, statements: [] };
  const text = JSON.stringify(drift);
  const driftHash = service.sha256(text);
  return {
    state: { ...state, drifted: { toolsHash: snapshot.hash, driftHash, cause: vote } },
    statements: [
      ...putDocument(service.db, driftHash, text, service.now()),
      setPin(service.db, { subject: driftSubject(id), role: 'drift', tools_hash: driftHash }),
    ],
  };
}

/** What the monitor knows of its snapshots once a check is recorded. The first snapshot becomes the baseline. */
export function snapshotsAfterCheck(
  service: Service,
  monitor: Monitor,
  comparison: BaselineComparison | undefined,
  recorded: RecordedCheck,
): SnapshotUpdate {
  if (!comparison) return { state: monitor.progress.lists, statements: [] };
  const { hash } = comparison.snapshot;
  const { state, statements } = rememberComparison(service, monitor, comparison);
  if (state.baselineHash === null)
    statements.push(setPin(service.db, { subject: monitor.id, role: 'baseline', tools_hash: hash }));
  const passedOver = isWordingOnly(recorded.drift)
    ? [...state.passedOver, hashPrefix(hash)].slice(-MAX_UNRECORDED_HASHES)
    : state.passedOver;
  return {
    state: { ...state, latest: recorded.snapshot, baselineHash: state.baselineHash ?? hash, passedOver },
    statements,
  };
}
