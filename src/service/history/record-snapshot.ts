import { byteLength } from '../../base/text.ts';
import { DAY_MS } from '../../base/time.ts';
import { driftChanges } from '../../drift/describe.ts';
import type { Drift } from '../../drift/model/drift.ts';
import type { LazySnapshot, SnapshotSummary } from '../../drift/snapshot.ts';
import type { Statement } from '../../store/database.ts';
import { putDocument } from '../../store/documents.ts';
import { insertSnapshot, setPin } from '../../store/snapshots.ts';
import type { Service } from '../context.ts';
import { burstFor, type ChangeKind, type ChangeLimit, countChange, hasRoom, NO_CHANGES } from './change-limit.ts';
import type { History } from './record.ts';
import { driftSince, hashTools, snapshotText } from './snapshots.ts';

// The latest snapshot is always stored. A change joins the history at once, unless the server changes too often (see
// change-limit.ts). Then it waits, and the changes that have waited are recorded together as one.

interface Hashes {
  hash: string;
  /** Absent if version 0.1.0 stored it, where `hash` is that of the tools. Read it with `toolsHashOf`. */
  toolsHash?: string;
}

export interface SnapshotHead extends SnapshotSummary, Hashes {
  observedAt: number;
  /** Null until the first snapshot changes. */
  changedAt: number | null;
  limit?: ChangeLimit;
  /** Set while changes wait: the last snapshot that was recorded, and the burst that the most urgent of them has. */
  waiting?: Hashes & { burst: number };
}

interface RecordedSnapshot {
  head: SnapshotHead;
  statements: Statement[];
  drift: Drift | null;
  addedBytes: number;
}

/** How long the history keeps the samples of a server that never stops changing. */
const SAMPLE_KEEP_DAYS = 30;

export const toolsHashOf = ({ hash, toolsHash }: Hashes): string => toolsHash ?? hash;

function kindOf({ sha256 }: Service, drift: Drift | null): ChangeKind {
  const places = drift ? driftChanges(drift).map(({ id, path, label }) => `${id} ${path} ${label}\n`) : [];
  return { signature: sha256([...new Set(places)].sort()).slice(0, 12), isCosmetic: drift?.severity === 'cosmetic' };
}

interface HistoryEntry {
  head: SnapshotHead;
  previous: Hashes | null;
  driftText: string | null;
  keepDays: number | null;
}

function entryStatements(service: Service, history: History, entry: HistoryEntry): Statement[] {
  const { db } = service;
  const { head, previous, driftText, keepDays } = entry;
  const at = head.changedAt ?? head.observedAt;
  const driftHash = driftText && service.sha256(driftText);
  return [
    ...(driftText && driftHash ? putDocument(db, driftHash, driftText, service.now()) : []),
    insertSnapshot(db, {
      subject: history.id,
      observed_at: at,
      tools_hash: head.hash,
      previous_hash: previous?.hash ?? null,
      list_hash: toolsHashOf(head),
      previous_list_hash: previous && toolsHashOf(previous),
      drift_hash: driftHash,
      account: history.account,
      expires_at: keepDays === null ? null : at + keepDays * DAY_MS,
    }),
  ];
}

/** Records the changes since `waiting` as one, if the limit allows that now. `lastChange` led to this snapshot. */
async function recordWaiting(
  service: Service,
  history: History,
  snapshot: LazySnapshot,
  { waiting, ...head }: SnapshotHead,
  lastChange: { drift: Drift | null; from: Hashes; bytes: number } | null,
): Promise<Pick<RecordedSnapshot, 'head' | 'statements'>> {
  const { limit = NO_CHANGES, observedAt: now } = head;
  if (!waiting || waiting.hash === head.hash) return { head, statements: [] };
  if (!hasRoom(limit, waiting.burst, now)) return { head: { ...head, waiting }, statements: [] };

  const sinceRecorded = await driftSince(service, waiting.hash, snapshot);
  // If the last recorded snapshot has been pruned, the last change is all that can be recorded.
  const [previous, drift] = sinceRecorded ? [waiting, sinceRecorded] : [lastChange?.from, lastChange?.drift];
  if (!previous || drift?.changed === false) return { head, statements: [] };
  const driftText = drift ? JSON.stringify(drift) : null;
  const bytes = (lastChange?.bytes ?? byteLength(await snapshotText(snapshot.read()))) + byteLength(driftText ?? '');
  const counted = countChange(limit, kindOf(service, drift ?? null), bytes, now);
  const isSample =
    waiting.hash !== lastChange?.from.hash && lastChange !== null && !hasRoom(counted, waiting.burst, now);
  const keepDays = isSample ? Math.min(history.keepDays ?? Infinity, SAMPLE_KEEP_DAYS) : history.keepDays;
  return {
    head: { ...head, limit: counted },
    statements: entryStatements(service, history, { head, previous, driftText, keepDays }),
  };
}

/** An unchanged snapshot costs no statement, unless changes have been waiting. */
export async function recordSnapshot(
  service: Service,
  history: History,
  latest: SnapshotHead | null,
  snapshot: LazySnapshot,
  observedAt: number,
): Promise<RecordedSnapshot> {
  const { hash, count } = snapshot;
  if (latest?.hash === hash) {
    const recorded = await recordWaiting(service, history, snapshot, { ...latest, observedAt }, null);
    return { ...recorded, drift: null, addedBytes: 0 };
  }

  const { db } = service;
  const text = await snapshotText(snapshot.read());
  const addedBytes = byteLength(text);
  const toolsHash = snapshot.toolsHash ?? (await hashTools(service, snapshot.read()));
  const head: SnapshotHead = { changedAt: null, ...latest, hash, toolsHash, count, observedAt };
  const stored = [
    ...putDocument(db, hash, text, service.now()),
    setPin(db, {
      subject: history.id,
      role: 'latest',
      tools_hash: hash,
      list_hash: toolsHash,
      account: history.account,
    }),
  ];
  if (!latest) {
    const first = entryStatements(service, history, {
      head,
      previous: null,
      driftText: null,
      keepDays: history.keepDays,
    });
    return { head, statements: [...stored, ...first], drift: null, addedBytes };
  }

  const drift = await driftSince(service, latest.hash, snapshot);
  // A snapshot that only knows more or fewer parts than the last one is no change.
  if (drift?.changed === false) return { head, statements: stored, drift: null, addedBytes };

  const { waiting = { hash: latest.hash, toolsHash: latest.toolsHash, burst: 0 }, limit = NO_CHANGES } = latest;
  const changed = {
    ...head,
    // Entries are keyed by their time.
    changedAt: Math.max(observedAt, (latest.changedAt ?? latest.observedAt) + 1),
    waiting: { ...waiting, burst: Math.max(waiting.burst, burstFor(limit, kindOf(service, drift))) },
  };
  const recorded = await recordWaiting(service, history, snapshot, changed, { drift, from: latest, bytes: addedBytes });
  return { head: recorded.head, statements: [...stored, ...recorded.statements], drift, addedBytes };
}
