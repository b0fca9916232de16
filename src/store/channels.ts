import { type Insertable, type Selectable, sql } from 'kysely';
import type { Database, Statement } from './database.ts';
import type { ChannelStatus } from './schema/alerts.ts';
import type { Tables } from './tables.ts';

export type ChannelRow = Selectable<Tables['channels']>;
type NewChannelRow = Insertable<Tables['channels']>;

/** The `monitor_id` of a channel that belongs to no single monitor. */
export const SHARED = '';

export function findChannel(db: Database, tenantId: string | null, id: string): Promise<ChannelRow | undefined> {
  const select = db.query.selectFrom('channels').selectAll().where('id', '=', id).where('status', '!=', 'retired');
  return db.first(tenantId === null ? select : select.where('tenant_id', '=', tenantId));
}

/** The channels of one monitor alone, or with `SHARED` those of the whole tenant. */
export function selectChannelsOf(db: Database, tenantId: string, monitorId: string): Promise<ChannelRow[]> {
  return db.all(
    db.query
      .selectFrom('channels')
      .selectAll()
      .where('tenant_id', '=', tenantId)
      .where('monitor_id', '=', monitorId)
      .where('status', '!=', 'retired'),
  );
}

/** Shared channels by name, and then those of single monitors. */
export function selectChannelPage(
  db: Database,
  tenantId: string,
  after: { monitorId: string; name: string },
  limit: number,
): Promise<ChannelRow[]> {
  return db.all(
    db.query
      .selectFrom('channels')
      .selectAll()
      .where('tenant_id', '=', tenantId)
      .where('status', '!=', 'retired')
      .where(({ eb, refTuple, tuple }) => eb(refTuple('monitor_id', 'name'), '>', tuple(after.monitorId, after.name)))
      .orderBy('monitor_id')
      .orderBy('name')
      .limit(limit),
  );
}

export function selectChannelSummaries(
  db: Database,
  tenantId: string,
): Promise<(Pick<ChannelRow, 'name' | 'type' | 'host' | 'status' | 'last_error'> & { pending: number })[]> {
  const pending = sql<number>`(select count(*) from deliveries where channel_id = channels.id and due_at is not null)`;
  return db.all(
    db.query
      .selectFrom('channels')
      .select(['name', 'type', 'host', 'status', 'last_error', pending.as('pending')])
      .where('tenant_id', '=', tenantId)
      .where('status', '!=', 'retired'),
  );
}

/** Changes no row if the name is taken. */
export function insertChannel(db: Database, row: NewChannelRow): Statement {
  return db.query
    .insertInto('channels')
    .values(row)
    .onConflict((conflict) => conflict.doNothing());
}

export function updateChannel(db: Database, id: string, changes: Partial<Omit<ChannelRow, 'id'>>): Statement {
  return db.query.updateTable('channels').set(changes).where('id', '=', id);
}

/** Records how the last attempt went, unless the channel has been given another address since `row` was read. */
export function noteAttempt(db: Database, row: ChannelRow, at: number, error: string | null): Statement {
  return db.query
    .updateTable('channels')
    .set({ last_attempt_at: at, last_error: error })
    .where('id', '=', row.id)
    .where('address', '=', row.address);
}

/** Changes no row if the channel has been given another address since `row` was read. */
export function changeStatus(db: Database, row: ChannelRow, from: ChannelStatus, to: ChannelStatus): Statement {
  return db.query
    .updateTable('channels')
    .set({ status: to })
    .where('id', '=', row.id)
    .where('address', '=', row.address)
    .where('status', '=', from);
}

/** Frees the name and takes no new alerts. It still sends its queued alerts, and the resolutions of their incidents. */
export function retireChannel(db: Database, id: string): Statement {
  return updateChannel(db, id, { status: 'retired', name: id });
}

export function deleteChannel(db: Database, id: string): Statement[] {
  return [
    db.query.deleteFrom('channels').where('id', '=', id),
    db.query.deleteFrom('deliveries').where('channel_id', '=', id),
  ];
}

export function deleteRetiredChannels(db: Database): Statement {
  return db.query
    .deleteFrom('channels')
    .where('status', '=', 'retired')
    .where(sql<boolean>`not exists (select 1 from deliveries where channel_id = channels.id)`);
}
