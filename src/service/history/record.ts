import { DAY_MS } from '../../base/time.ts';
import type { Drift } from '../../drift/model/drift.ts';
import type { LazySnapshot } from '../../drift/snapshot.ts';
import { isConclusive, SAME_MOMENT_MS, type SpanStatus } from '../../health/uptime.ts';
import { discardTotals, updateTotals } from '../../store/daily-totals.ts';
import type { Statement } from '../../store/database.ts';
import { confirmDowntime, insertSpan, moveSpanEnd } from '../../store/spans.ts';
import type { Service } from '../context.ts';
import { recordSnapshot, type SnapshotHead } from './record-snapshot.ts';

// A history is a series of status spans and a series of snapshots. Its owner (an endpoint, a monitor or a directory
// entry) keeps the head, the newest item, of each series in its own row. So these functions read no state and write
// nothing: they return the new heads, and statements for the batch that saves the owner's row.

export interface History {
  id: string;
  /** Whose storage quota its snapshots count against: a tenant's id, `anonymous` or `directory`. */
  account: string;
  /** Null keeps changes as long as the account's plan says, and uptime for a year. */
  keepDays: number | null;
}

export interface SpanHead {
  startedAt: number;
  endsAt: number;
  status: SpanStatus;
  code: string | null;
  /**
   * Set after the clock went back: the end of the spans that now lie in the future. They cut this span short, so a
   * new one starts at that time.
   */
  overlapsUntil?: number;
}

interface Sample {
  at: number;
  status: SpanStatus;
  code: string | null;
  /** The time until the next check. The status counts for twice this long, unless another check comes first. */
  expectedGapMs: number;
}

interface Recorded<Head> {
  head: Head;
  statements: Statement[];
}

export interface RecordedCheck {
  span: SpanHead;
  snapshot: SnapshotHead | null;
  /** From the snapshot before. Null for the first snapshot, for an unchanged one, and for a check without one. */
  drift: Drift | null;
  /** The size of the snapshot, if it is new. */
  addedBytes: number;
  statements: Statement[];
}

const UPTIME_KEEP_DAYS = 366;

/** Adds one check to a history: its status, and its snapshot if it read one. */
export async function recordCheck(
  service: Service,
  history: History,
  heads: { span?: SpanHead | null; snapshot?: SnapshotHead | null },
  check: Sample & { snapshot: LazySnapshot | null; observedAt?: number },
): Promise<RecordedCheck> {
  const { snapshot, observedAt = check.at } = check;
  const latest = heads.snapshot ?? null;
  const span = recordStatus(service, history, heads.span ?? null, check);
  const recorded = snapshot && (await recordSnapshot(service, history, latest, snapshot, observedAt));
  return {
    span: span.head,
    snapshot: recorded?.head ?? latest,
    drift: recorded?.drift ?? null,
    addedBytes: recorded?.addedBytes ?? 0,
    statements: [...span.statements, ...(recorded?.statements ?? [])],
  };
}

/** The same outcome as last time costs one small update. */
export function recordStatus(
  { db }: Service,
  history: History,
  open: SpanHead | null,
  sample: Sample,
): Recorded<SpanHead> {
  const { status, code } = sample;
  // Spans are keyed by their start, so a check in the same moment as the last is moved just after it.
  const isSameMoment = open !== null && sample.at <= open.startedAt && sample.at > open.startedAt - SAME_MOMENT_MS;
  const at = isSameMoment ? open.startedAt + 1 : sample.at;
  const endsAt = at + 2 * sample.expectedGapMs;
  const futureEnd = open && at < open.startedAt ? open.endsAt : 0;
  const overlapsUntil = Math.max(open?.overlapsUntil ?? 0, futureEnd);
  const isPastOverlap = overlapsUntil > 0 && at >= overlapsUntil;
  const statements: Statement[] = [];
  if (open && at > open.startedAt && at <= open.endsAt) {
    const key = { subject: history.id, startedAt: open.startedAt };
    const sameDay = Math.floor(at / DAY_MS) === Math.floor(open.startedAt / DAY_MS);
    if (sameDay && !isPastOverlap && open.status === status && open.code === code) {
      return { head: { ...open, endsAt }, statements: [moveSpanEnd(db, { ...key, endsAt, addChecks: 1 })] };
    }
    statements.push(moveSpanEnd(db, { ...key, endsAt: at, addChecks: 0 }));
  }
  // After a pause there is no telling whether the clock has been set back.
  if (!open || overlapsUntil > 0) statements.push(discardTotals(db, history.id, Math.min(at, open?.startedAt ?? at)));
  const expires_at = endsAt + (1 + (history.keepDays ?? UPTIME_KEEP_DAYS)) * DAY_MS;
  statements.push(insertSpan(db, { subject: history.id, started_at: at, ends_at: endsAt, status, code, expires_at }));
  // The check that opens an outage marks the failures before it as downtime, so they are added only after that.
  const opensOutage = status === 'down' && open?.status === 'unconfirmed';
  if (isConclusive(status) && !opensOutage) statements.push(updateTotals(db, { subject: history.id, until: at }));
  return { head: { startedAt: at, endsAt, status, code, ...(at < overlapsUntil && { overlapsUntil }) }, statements };
}

/**
 * Makes downtime of the unconfirmed failures since then, once they have opened an incident. Put it after the statements
 * of the check that opened it.
 */
export function recordDowntime({ db }: Service, subject: string, since: number): Statement[] {
  return [confirmDowntime(db, subject, since), discardTotals(db, subject, since)];
}

/** Ends the open span at `at`, as when a monitor is paused. The caller then sets its head to null. */
export function endStatus({ db }: Service, subject: string, open: SpanHead | null, at: number): Statement[] {
  if (!open || at >= open.endsAt) return [];
  return [
    moveSpanEnd(db, { subject, startedAt: open.startedAt, endsAt: Math.max(at, open.startedAt + 1), addChecks: 0 }),
  ];
}
