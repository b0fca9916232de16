import { sql } from 'kysely';
import { MINUTE_MS } from '../base/time.ts';
import { type Database, required } from './database.ts';
import { optedOutHosts } from './optouts.ts';
import { type Placeholders, prepared, textList } from './queries.ts';

export interface HostLease {
  host: string;
  token: string;
}

/** A lease that ends this much later than a new one would was written before the clock was set back. */
const CLOCK_TOLERANCE_MS = 10 * MINUTE_MS;

/** Changes no row if the host is already leased, or has opted out. */
export const takeHost = prepared(
  (db, { host, token, now, until }: Placeholders<HostLease & { now: number; until: number }>) =>
    db.query
      .insertInto('host_leases')
      .columns(['host', 'token', 'expires_at'])
      .expression(sql`select ${host}, ${token}, ${until} where not exists (select 1 from optouts where host = ${host})`)
      .onConflict((conflict) =>
        conflict
          .column('host')
          .doUpdateSet({ token, expires_at: until })
          .where(
            sql<boolean>`(host_leases.expires_at <= ${now} or host_leases.expires_at - ${sql.lit(CLOCK_TOLERANCE_MS)} > ${until})`,
          ),
      ),
);

/** Returns the tokens whose leases were renewed. */
export async function renewHosts(db: Database, tokens: readonly string[], until: number): Promise<Set<string>> {
  const renew = db.query
    .updateTable('host_leases')
    .set({ expires_at: until })
    .where('token', 'in', textList(db, tokens))
    .where('host', 'not in', optedOutHosts(db))
    .returning('token');
  return new Set((await db.write(renew, { routine: true })).rows.map((row) => row.token));
}

/** Undoes its batch if the lease was lost, or the host has opted out. */
export const underHostLease = prepared((db, { host, token }: Placeholders<HostLease>) =>
  required(
    db.query
      .updateTable('host_leases')
      .set({ token })
      .where('host', '=', host)
      .where('token', '=', token)
      .where(sql<boolean>`not exists (select 1 from optouts where host = ${host})`),
  ),
);

export const releaseHost = prepared((db, { host, token }: Placeholders<HostLease>) =>
  db.query.deleteFrom('host_leases').where('host', '=', host).where('token', '=', token),
);
