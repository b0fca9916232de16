import { type Insertable, type Selectable, sql } from 'kysely';
import type { AlertKind } from '../alerts/alert.ts';
import { type ChannelRow, SHARED } from './channels.ts';
import { type Database, required, type Statement } from './database.ts';
import { type Placeholders, prepared, textList } from './queries.ts';
import { sweepTable } from './retention.ts';
import type { Tables } from './tables.ts';

export type DeliveryRow = Selectable<Tables['deliveries']>;

interface Audience {
  tenantId: string;
  /** Names of shared channels; null for all of them. The subject's own channel is always included. */
  channels: readonly string[] | null;
  kind: AlertKind;
  /** Also the channels that were notified of this incident earlier, so that none is left with it open. */
  closesIncident: boolean;
}

type Queued = Pick<DeliveryRow, 'subject_id' | 'incident_id' | 'event_id' | 'event' | 'created_at'>;

/** Adds a row for each channel of the audience, as the channels are when the batch commits. */
export function enqueue(db: Database, row: Queued, { tenantId, channels, kind, closesIncident }: Audience): Statement {
  const values = { ...row, due_at: row.created_at };
  const notifiedBefore = db.query
    .selectFrom('deliveries')
    .select('channel_id')
    .where('incident_id', '=', row.incident_id);
  const audience = db.query
    .selectFrom('channels')
    .select(['id', ...Object.entries(values).map(([column, value]) => sql.val(value).as(column))])
    .where('tenant_id', '=', tenantId)
    .where('monitor_id', 'in', [SHARED, row.subject_id])
    .where('status', '!=', 'unconfirmed')
    .where((eb) => {
      const named = channels && eb('name', 'in', textList(db, channels)).or('monitor_id', '!=', SHARED);
      const isSubscribed = eb.and([
        eb('status', '!=', 'retired'),
        eb('kinds', 'like', `%"${kind}"%`),
        ...(named ? [named] : []),
      ]);
      return closesIncident ? isSubscribed.or('id', 'in', notifiedBefore) : isSubscribed;
    });
  return db.query
    .insertInto('deliveries')
    .columns(['channel_id', ...(Object.keys(values) as (keyof typeof values)[])])
    .expression(audience);
}

/** For a message that was sent outside the queue. */
export function logDelivery(db: Database, row: Omit<Insertable<Tables['deliveries']>, 'due_at'>): Statement {
  return db.query.insertInto('deliveries').values({ ...row, due_at: null });
}

/** A delivery waits for the earlier ones of its channel and subject. */
const FIRST_IN_LINE = sql<boolean>`not exists (
  select 1 from deliveries earlier
  where earlier.channel_id = deliveries.channel_id and earlier.subject_id = deliveries.subject_id
    and earlier.seq < deliveries.seq and earlier.due_at is not null)`;

const dueChannels = prepared((db, { now }: Placeholders<{ now: number }>) =>
  db.query
    .selectFrom('channels')
    .select(['id', 'host', 'last_error'])
    .where('id', 'in', db.query.selectFrom('deliveries').select('channel_id').where('due_at', 'is not', null))
    .where('busy_until', '<=', now)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom('deliveries')
          .select('seq')
          .whereRef('channel_id', '=', 'channels.id')
          .where('due_at', '<=', now)
          .where(FIRST_IN_LINE),
      ),
    )
    .orderBy('busy_until'),
);

/** Those that have waited longest come first. */
export function selectDueChannels(
  db: Database,
  now: number,
): Promise<Pick<ChannelRow, 'id' | 'host' | 'last_error'>[]> {
  return db.all(dueChannels(db, { now }));
}

/** When the channel can next send something; null if nothing waits. */
export async function selectNextSend(
  db: Database,
  channelId: string,
): Promise<{ at: number; isFailing: boolean } | null> {
  const next = await db.first(
    db.query
      .selectFrom('deliveries')
      .innerJoin('channels', 'channels.id', 'deliveries.channel_id')
      .select(['due_at', 'busy_until', 'last_error'])
      .where('channel_id', '=', channelId)
      .where('due_at', 'is not', null)
      .where(FIRST_IN_LINE)
      .orderBy('due_at')
      .limit(1),
  );
  return next ? { at: Math.max(next.due_at ?? 0, next.busy_until), isFailing: next.last_error !== null } : null;
}

export interface Lease {
  channelId: string;
  token: string;
}

/** Leases the channel and returns it, unless it is already leased or is backing off. */
export async function claimChannel(
  db: Database,
  { channelId, token }: Lease,
  now: number,
  until: number,
): Promise<ChannelRow | undefined> {
  const claim = db.query
    .updateTable('channels')
    .set({ lease_token: token, busy_until: until })
    .where('id', '=', channelId)
    .where('busy_until', '<=', now)
    .returningAll();
  return (await db.write(claim, { routine: true })).rows[0];
}

/** Undoes its batch if the lease was lost. Returns the updated channel. */
export function underLease(db: Database, lease: Lease, changes: Partial<ChannelRow>): Statement<ChannelRow> {
  return required(
    db.query
      .updateTable('channels')
      .set(changes)
      .where('id', '=', lease.channelId)
      .where('lease_token', '=', lease.token)
      .returningAll(),
  );
}

/** At most one for each subject. */
export function selectDue(db: Database, channelId: string, now: number, limit: number): Promise<DeliveryRow[]> {
  return db.all(
    db.query
      .selectFrom('deliveries')
      .selectAll()
      .where('channel_id', '=', channelId)
      .where('due_at', '<=', now)
      .where(FIRST_IN_LINE)
      .orderBy('due_at')
      .orderBy('seq')
      .limit(limit),
  );
}

/** Due or not, oldest first. */
export function selectPending(db: Database, channelId: string, limit: number): Promise<DeliveryRow[]> {
  return db.all(
    db.query
      .selectFrom('deliveries')
      .selectAll()
      .where('channel_id', '=', channelId)
      .where('due_at', 'is not', null)
      .orderBy('seq')
      .limit(limit),
  );
}

export function recordAttempt(
  db: Database,
  rows: readonly DeliveryRow[],
  outcome: Pick<DeliveryRow, 'due_at' | 'last_attempt_at' | 'error'>,
): Statement {
  const seqs = sql.raw<number>(`(${rows.map(({ seq }) => Number(seq)).join(',')})`);
  return db.query
    .updateTable('deliveries')
    .set((eb) => ({ ...outcome, attempts: eb('attempts', '+', 1) }))
    .where('seq', 'in', seqs);
}

/** Moves a channel's pending deliveries, or one subject's, to `dueAt`, but only in the given direction. */
export function reschedule(
  db: Database,
  channelId: string,
  move: { direction: 'sooner' | 'later'; dueAt: number; subjectId?: string },
): Statement {
  const update = db.query
    .updateTable('deliveries')
    .set({ due_at: move.dueAt })
    .where('channel_id', '=', channelId)
    .where('due_at', move.direction === 'sooner' ? '>' : '<', move.dueAt);
  return move.subjectId === undefined ? update : update.where('subject_id', '=', move.subjectId);
}

/** Ends a channel's backoff and makes its deliveries due, for when its receiver is likely to work again. */
export function retryNow(db: Database, channelId: string, now: number): Statement[] {
  return [
    db.query
      .updateTable('channels')
      .set({ busy_until: now })
      .where('id', '=', channelId)
      .where('lease_token', 'is', null),
    reschedule(db, channelId, { direction: 'sooner', dueAt: now }),
  ];
}

export interface DeliveryFilter {
  channelId?: string;
  incidentId?: string;
  beforeSeq?: number;
}

/** Newest first. */
export function selectDeliveries(
  db: Database,
  tenantId: string,
  { channelId, incidentId, beforeSeq }: DeliveryFilter,
  limit: number,
): Promise<(DeliveryRow & { channel_name: string })[]> {
  let select = db.query
    .selectFrom('deliveries')
    .innerJoin('channels', 'channels.id', 'channel_id')
    .selectAll('deliveries')
    .select('name as channel_name')
    .where('tenant_id', '=', tenantId);
  if (channelId !== undefined) select = select.where('channel_id', '=', channelId);
  if (incidentId !== undefined) select = select.where('incident_id', '=', incidentId);
  if (beforeSeq !== undefined) select = select.where('seq', '<', beforeSeq);
  return db.all(select.orderBy('seq', 'desc').limit(limit));
}

/**
 * Keeps pending deliveries, unless their channel was deleted while they were being queued. Also keeps those of open
 * incidents, which record the channels to notify of the resolution.
 */
export function deleteDeliveriesBefore(db: Database, time: number): Promise<void> {
  const old = db.query
    .deleteFrom('deliveries')
    .where('created_at', '<', time)
    .where((eb) => eb('due_at', 'is', null).or('channel_id', 'not in', eb.selectFrom('channels').select('id')))
    .where(sql<boolean>`not exists (select 1 from incidents where incidents.id = incident_id and ended_at is null)`);
  return sweepTable(db, 'deliveries', 'seq', (inRange) => [old.where(inRange)]);
}
