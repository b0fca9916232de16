import { type RawBuilder, type Selectable, sql } from 'kysely';
import type { AlertKind } from '../alerts/alert.ts';
import { CHANNEL_TYPE_NAMES, channelType } from '../alerts/channel-types.ts';
import { type ChannelRow, SHARED } from './channels.ts';
import { type Database, required, type Statement } from './database.ts';
import { type Placeholders, prepared, textList } from './queries.ts';
import type { Tables } from './tables.ts';

export type DeliveryRow = Selectable<Tables['deliveries']>;

interface Audience {
  tenantId: string;
  /** Names of shared channels; null for all that have no `match`. The subject's own channel is always included. */
  channels: readonly string[] | null;
  /** The subject's labels as `key:value`. */
  labels: readonly string[];
  kinds: readonly AlertKind[];
  /** Only the channels that have no alert of this incident yet, and only while it is open. */
  newcomersOnly?: boolean;
}

type Queued = Pick<
  DeliveryRow,
  'subject_id' | 'incident_id' | 'event_id' | 'event' | 'created_at' | 'kind' | 'resolves' | 'group_until'
>;

/** Whether a row of `channels` is one that the subject alerts, whatever kinds it takes. */
function isPicked(db: Database, { channels, labels }: Pick<Audience, 'channels' | 'labels'>): RawBuilder<boolean> {
  const isOwn = sql<boolean>`monitor_id != ${SHARED}`;
  if (channels?.length === 0) return isOwn;
  const wanted =
    db.dialect === 'postgres' ? sql`json_array_elements_text(match_labels::json)` : sql`json_each(match_labels)`;
  const matches = sql<boolean>`not exists (select 1 from ${wanted} where value not in ${textList(db, labels)})`;
  if (!channels) return matches;
  return sql`(${isOwn} or name in ${textList(db, channels)} or (match_labels != '[]' and ${matches}))`;
}

const channelsOf = (db: Database, tenantId: string, subjectId: string) =>
  db.query.selectFrom('channels').where('tenant_id', '=', tenantId).where('monitor_id', 'in', [SHARED, subjectId]);

/** The channels that a subject alerts, by name. */
export function selectAudience(
  db: Database,
  subjectId: string,
  audience: Omit<Audience, 'kinds'>,
): Promise<ChannelRow[]> {
  const picked = channelsOf(db, audience.tenantId, subjectId).where(isPicked(db, audience));
  return db.all(picked.where('status', '!=', 'retired').selectAll().orderBy('monitor_id').orderBy('name'));
}

/**
 * Adds a row for each channel of the audience, as the channels are when the batch commits. The end of an incident also
 * goes to the channels that were notified of it earlier, so that none is left with it open.
 */
export function enqueue(db: Database, row: Queued, audience: Audience): Statement {
  const values = { ...row, due_at: row.created_at };
  const notifiedBefore = db.query
    .selectFrom('deliveries')
    .select('channel_id')
    .where('incident_id', '=', row.incident_id);
  const isOpen = sql<boolean>`exists (select 1 from incidents where incidents.id = ${row.incident_id} and ended_at is null)`;
  const receivers = channelsOf(db, audience.tenantId, row.subject_id)
    .select(['id', ...Object.entries(values).map(([column, value]) => sql.val(value).as(column))])
    .where((eb) => {
      const isSubscribed = eb.and([
        eb('status', '!=', 'retired'),
        eb.or(audience.kinds.map((kind) => eb('kinds', 'like', `%"${kind}"%`))),
        isPicked(db, audience),
      ]);
      if (audience.newcomersOnly) return isSubscribed.and('id', 'not in', notifiedBefore).and(isOpen);
      return row.resolves ? isSubscribed.or('id', 'in', notifiedBefore) : isSubscribed;
    });
  return db.query
    .insertInto('deliveries')
    .columns(['channel_id', ...(Object.keys(values) as (keyof typeof values)[])])
    .expression(receivers);
}

/** A delivery waits for the earlier ones of its channel and subject, except for a failed one that is resent later. */
const FIRST_IN_LINE = sql<boolean>`not exists (
  select 1 from deliveries earlier
  where earlier.channel_id = deliveries.channel_id and earlier.subject_id = deliveries.subject_id
    and earlier.seq < deliveries.seq and earlier.due_at is not null
    and (earlier.failed = 0 or earlier.due_at <= deliveries.due_at))`;

const TRACKING_TYPES = CHANNEL_TYPE_NAMES.filter((type) => channelType(type).tracksIncidents);

/** Whether the row `other` reports the same state. Where the receiver tracks incidents, each one's end stands alone. */
const isSameState = (other: string): RawBuilder<boolean> => {
  const row = sql.raw(other);
  return sql`${row}.channel_id = deliveries.channel_id and ${row}.subject_id = deliveries.subject_id
    and ${row}.kind = deliveries.kind
    and (deliveries.resolves = 0 or ${row}.incident_id = deliveries.incident_id or not exists (
      select 1 from channels receiver
      where receiver.id = deliveries.channel_id and receiver.type in (${sql.join(TRACKING_TYPES.map(sql.lit))})))`;
};

/** A later alert reports the same kind of state for the same subject, so this one is no longer true. */
export const IS_REPLACED = sql<boolean>`exists (
  select 1 from deliveries later where ${isSameState('later')} and later.seq > deliveries.seq)`;

/** The last that the channel received about this kind of state is that an incident is open. */
const IS_KNOWN_OPEN = sql<boolean>`coalesce((
  select resolves from deliveries sent
  where ${isSameState('sent')} and sent.due_at is null and sent.error is null
  order by sent.seq desc limit 1), 1) = 0`;

/** Stops resending the failed alerts that were replaced, and the ends of incidents that the channel never heard of. */
export const dropOutdated = prepared((db, { channelId }: Placeholders<{ channelId: string }>) =>
  db.query
    .updateTable('deliveries')
    .set({ due_at: null })
    .where('channel_id', '=', channelId)
    .where(sql<boolean>`failed = 1 and due_at is not null`)
    .where(sql<boolean>`(${IS_REPLACED} or (resolves = 1 and not ${IS_KNOWN_OPEN}))`),
);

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
  const outcomes = await db.attempt([required(claim), dropOutdated(db, { channelId })], { routine: true });
  return outcomes?.[0].rows[0];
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

/** At most one for each subject, and none for the subjects in `except`. */
export function selectDue(
  db: Database,
  channelId: string,
  { now, limit, except }: { now: number; limit: number; except: readonly string[] },
): Promise<DeliveryRow[]> {
  return db.all(
    db.query
      .selectFrom('deliveries')
      .selectAll()
      .where('channel_id', '=', channelId)
      .where('due_at', '<=', now)
      .where('subject_id', 'not in', textList(db, except))
      .where(FIRST_IN_LINE)
      .orderBy('due_at')
      .orderBy('seq')
      .limit(limit),
  );
}

const pendingOf = (db: Database, channelId: string) =>
  db.query.selectFrom('deliveries').where('channel_id', '=', channelId).where('due_at', 'is not', null);

/** Due or not, by subject and then oldest first, starting after the given row. */
export function selectPending(
  db: Database,
  channelId: string,
  after: DeliveryRow | undefined,
  limit: number,
): Promise<DeliveryRow[]> {
  const position = sql<boolean>`(subject_id, seq) > (${after?.subject_id ?? ''}, ${after?.seq ?? 0})`;
  return db.all(pendingOf(db, channelId).selectAll().where(position).orderBy('subject_id').orderBy('seq').limit(limit));
}

export interface QueueSummary {
  /** The JSON of the oldest event. */
  firstEvent: string;
  newestAt: number;
  groupUntil: number;
  maxAttempts: number;
}

/** Sums up the pending deliveries that have not failed. Null if there are none. */
export async function summarizeQueue(db: Database, channelId: string): Promise<QueueSummary | null> {
  const waiting = pendingOf(db, channelId).where('failed', '=', 0);
  const summary = await db.first(
    waiting.select([
      sql<string | null>`${waiting.select('event').orderBy('due_at').orderBy('seq').limit(1)}`.as('firstEvent'),
      sql<number>`max(created_at)`.as('newestAt'),
      sql<number>`min(coalesce(group_until, created_at))`.as('groupUntil'),
      sql<number>`max(attempts)`.as('maxAttempts'),
    ]),
  );
  return summary?.firstEvent ? (summary as QueueSummary) : null;
}

/** How many incidents of each kind are open, of those that the channel is alerted about. */
export function countAlertedIncidentsByKind(
  db: Database,
  channelId: string,
): Promise<{ kind: string; count: number }[]> {
  return db.all(
    db.query
      .selectFrom('incidents')
      .select(['kind', sql<number>`count(*)`.as('count')])
      .where('ended_at', 'is', null)
      .where(
        sql<boolean>`exists (select 1 from deliveries where incident_id = incidents.id and channel_id = ${channelId})`,
      )
      .groupBy('kind'),
  );
}

/** D1 limits the length of a statement. */
const ROWS_PER_STATEMENT = 2000;

export type Outcome = Pick<DeliveryRow, 'due_at' | 'failed' | 'error'> & {
  /** Null if nothing was sent, which does not count as an attempt. */
  attemptedAt: number | null;
};

export function recordOutcome(db: Database, rows: readonly DeliveryRow[], outcome: Outcome): Statement[] {
  const { attemptedAt, ...changes } = outcome;
  const attempt = attemptedAt === null ? {} : { last_attempt_at: attemptedAt, attempts: sql<number>`attempts + 1` };
  return Array.from({ length: Math.ceil(rows.length / ROWS_PER_STATEMENT) }, (_, index) => {
    const seqs = rows.slice(index * ROWS_PER_STATEMENT, (index + 1) * ROWS_PER_STATEMENT).map(({ seq }) => Number(seq));
    return db.query
      .updateTable('deliveries')
      .set({ ...changes, ...attempt })
      .where('seq', 'in', sql.raw<number>(`(${seqs.join(',')})`));
  });
}

/** Puts a failed delivery back in the queue. Undoes its batch if it is no longer failed, or was replaced. */
export function requeue(db: Database, seq: number, now: number): Statement {
  return required(
    db.query
      .updateTable('deliveries')
      .set({ failed: 0, due_at: now })
      .where('seq', '=', seq)
      .where('failed', '=', 1)
      .where(sql<boolean>`not ${IS_REPLACED}`),
  );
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
