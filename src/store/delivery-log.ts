import { type Insertable, sql } from 'kysely';
import type { ChannelRow } from './channels.ts';
import type { Database, Statement } from './database.ts';
import { type DeliveryRow, IS_REPLACED } from './outbox.ts';
import { sweepTable } from './retention.ts';
import type { Tables } from './tables.ts';

/** For a message that was sent outside the queue. */
export function logDelivery(db: Database, row: Omit<Insertable<Tables['deliveries']>, 'due_at'>): Statement {
  return db.query.insertInto('deliveries').values({ ...row, due_at: null });
}

export interface DeliveryFilter {
  channelId?: string;
  incidentId?: string;
  eventId?: string;
  beforeSeq?: number;
}

export type LoggedDelivery = DeliveryRow &
  Pick<ChannelRow, 'status' | 'busy_until' | 'lease_token'> & { channel_name: string; replaced: number };

/** Newest first. */
export function selectDeliveries(
  db: Database,
  tenantId: string,
  { channelId, incidentId, eventId, beforeSeq }: DeliveryFilter,
  limit: number,
): Promise<LoggedDelivery[]> {
  let select = db.query
    .selectFrom('deliveries')
    .innerJoin('channels', 'channels.id', 'channel_id')
    .selectAll('deliveries')
    .select([
      'name as channel_name',
      'status',
      'busy_until',
      'lease_token',
      sql<number>`case when ${IS_REPLACED} then 1 else 0 end`.as('replaced'),
    ])
    .where('tenant_id', '=', tenantId);
  if (channelId !== undefined) select = select.where('channel_id', '=', channelId);
  if (incidentId !== undefined) select = select.where('incident_id', '=', incidentId);
  if (eventId !== undefined) select = select.where('event_id', '=', eventId);
  if (beforeSeq !== undefined) select = select.where('seq', '<', beforeSeq);
  return db.all(select.orderBy('seq', 'desc').limit(limit));
}

/**
 * Keeps pending deliveries, unless their channel was deleted while they were being queued. Also keeps those of
 * incidents that were open since `time`, which record the channels that must hear of the end.
 */
export function deleteDeliveriesBefore(db: Database, time: number): Promise<void> {
  const old = db.query
    .deleteFrom('deliveries')
    .where('created_at', '<', time)
    .where((eb) => eb('due_at', 'is', null).or('channel_id', 'not in', eb.selectFrom('channels').select('id')))
    .where(sql<boolean>`not exists (
      select 1 from incidents where incidents.id = incident_id and (ended_at is null or ended_at >= ${time}))`);
  return sweepTable(db, 'deliveries', 'seq', (inRange) => [old.where(inRange)]);
}
