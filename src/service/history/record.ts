import { byteLength } from '../../base/text.ts';
import { DAY_MS, HOUR_MS } from '../../base/time.ts';
import type { Drift } from '../../drift/drift.ts';
import type { Tool } from '../../drift/tool-list.ts';
import { SAME_MOMENT_MS, type SpanStatus } from '../../health/uptime.ts';
import type { ToolList } from '../../probe/observation.ts';
import type { Statement } from '../../store/database.ts';
import { putDocument } from '../../store/documents.ts';
import { insertSnapshot, setPin } from '../../store/snapshots.ts';
import { insertSpan, moveSpanEnd } from '../../store/spans.ts';
import type { Service } from '../context.ts';
import { driftSince, snapshotText } from './snapshots.ts';

// Recording reads no state and writes nothing by itself. The owner of a history (an endpoint, a monitor, a directory
// listing) keeps the two small heads in its own row, and puts the statements in the batch that saves that row.

export interface History {
  id: string;
  /** Whose budget of bytes its snapshots use: a tenant's id, or `anonymous`. Any other name has no budget. */
  account: string;
  /** Null keeps changes as long as the account's plan says, and uptime for a year. */
  keepDays: number | null;
}

export interface SpanHead {
  startedAt: number;
  endsAt: number;
  status: SpanStatus;
  code: string | null;
  /** After the clock was set back: the end of the spans that lie ahead. They cut this one short, so another starts there. */
  overlapsUntil?: number;
}

export interface SnapshotHead {
  hash: string;
  count: number;
  observedAt: number;
  /** Null until the first list changes. */
  changedAt: number | null;
  /** When a change of wording alone was last kept. */
  wordingKeptAt: number | null;
}

interface Sample {
  at: number;
  status: SpanStatus;
  code: string | null;
  /** The result stands for twice this, unless another comes first. */
  expectedGapMs: number;
}

interface Recorded<Head> {
  head: Head;
  statements: Statement[];
}

const UPTIME_KEEP_DAYS = 366;

/** The same outcome as last time costs one small update. */
export function recordStatus(
  { db }: Service,
  subject: History,
  open: SpanHead | null,
  sample: Sample,
): Recorded<SpanHead> {
  const { status, code } = sample;
  const crowded = open !== null && sample.at <= open.startedAt && sample.at > open.startedAt - SAME_MOMENT_MS;
  const at = crowded ? open.startedAt + 1 : sample.at;
  const endsAt = at + 2 * sample.expectedGapMs;
  const takenBack = open && at < open.startedAt ? open.endsAt : 0;
  const overlapsUntil = Math.max(open?.overlapsUntil ?? 0, takenBack);
  const isPastOverlap = overlapsUntil > 0 && at >= overlapsUntil;
  const statements: Statement[] = [];
  if (open && at > open.startedAt && at <= open.endsAt) {
    const key = { subject: subject.id, startedAt: open.startedAt };
    const sameDay = Math.floor(at / DAY_MS) === Math.floor(open.startedAt / DAY_MS);
    if (sameDay && !isPastOverlap && open.status === status && open.code === code) {
      return { head: { ...open, endsAt }, statements: [moveSpanEnd(db, { ...key, endsAt, addChecks: 1 })] };
    }
    statements.push(moveSpanEnd(db, { ...key, endsAt: at, addChecks: 0 }));
  }
  const expires_at = endsAt + (1 + (subject.keepDays ?? UPTIME_KEEP_DAYS)) * DAY_MS;
  statements.push(insertSpan(db, { subject: subject.id, started_at: at, ends_at: endsAt, status, code, expires_at }));
  return { head: { startedAt: at, endsAt, status, code, ...(at < overlapsUntil && { overlapsUntil }) }, statements };
}

/** Ends the standing result now, as a pause does. The head is null afterwards. */
export function endStatus({ db }: Service, subject: string, open: SpanHead | null, at: number): Statement[] {
  if (!open || at >= open.endsAt) return [];
  return [
    moveSpanEnd(db, { subject, startedAt: open.startedAt, endsAt: Math.max(at, open.startedAt + 1), addChecks: 0 }),
  ];
}

/** Stores a list and keeps it, whatever the budget, until the subject pins another in the same role. */
export async function pinSnapshot(
  service: Service,
  subject: string,
  role: string,
  hash: string,
  tools: readonly Tool[],
): Promise<Statement[]> {
  const { db } = service;
  return [
    ...putDocument(db, hash, await snapshotText(tools), service.now()),
    setPin(db, { subject, role, tools_hash: hash }),
  ];
}

export function isWordingOnly(drift: Drift | null): boolean {
  return drift !== null && (drift.severity ?? 'cosmetic') === 'cosmetic';
}

/** An unchanged list costs nothing. `drift` is null for that and for the first list. */
export async function recordSnapshot(
  service: Service,
  subject: History,
  latest: SnapshotHead | null,
  list: ToolList,
  observedAt: number,
): Promise<Recorded<SnapshotHead> & { drift: Drift | null }> {
  const { hash, count } = list;
  if (latest?.hash === hash) return { head: { ...latest, observedAt }, statements: [], drift: null };

  const { db } = service;
  const drift = latest && (await driftSince(service, latest.hash, list));
  const at = Math.max(observedAt, latest ? (latest.changedAt ?? latest.observedAt) + 1 : 0);
  const head = { hash, count, observedAt, changedAt: latest ? at : null, wordingKeptAt: latest?.wordingKeptAt ?? null };
  const text = await snapshotText(list.read());
  const statements = [
    ...putDocument(db, hash, text, service.now()),
    setPin(db, { subject: subject.id, role: 'latest', tools_hash: hash }),
  ];

  if (isWordingOnly(drift)) {
    if (head.wordingKeptAt !== null && at - head.wordingKeptAt < HOUR_MS) return { head, statements, drift };
    head.wordingKeptAt = at;
  }
  const driftText = drift ? JSON.stringify(drift) : '';
  const driftHash = drift && service.sha256(driftText);
  if (driftHash) statements.push(...putDocument(db, driftHash, driftText, service.now()));
  statements.push(
    insertSnapshot(db, {
      subject: subject.id,
      observed_at: at,
      tools_hash: hash,
      previous_hash: latest?.hash ?? null,
      drift_hash: driftHash,
      account: subject.account,
      bytes: byteLength(text + driftText),
      expires_at: subject.keepDays === null ? null : at + subject.keepDays * DAY_MS,
    }),
  );
  return { head, statements, drift };
}
