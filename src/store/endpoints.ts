import { type Database, required } from './database.ts';
import { type Placeholders, prepared } from './queries.ts';
import type { Tables } from './tables.ts';

export const selectEndpoint = prepared((db, { id }: Placeholders<{ id: string }>) =>
  db.query.selectFrom('endpoints').select(['version', 'state']).where('id', '=', id),
);

/** Undoes its batch unless the stored row is the version before, or there is none. */
export const saveEndpoint = prepared(
  (db, { id, host, version, checked_at, state }: Placeholders<Tables['endpoints']>) =>
    required(
      db.query
        .insertInto('endpoints')
        .values({ id, host, version, checked_at, state })
        .onConflict((conflict) =>
          conflict.column('id').doUpdateSet({ version, checked_at, state }).where('endpoints.version', '<', version),
        ),
    ),
);

type MonitorUrl = Pick<Tables['monitors'], 'id' | 'input' | 'url_hash'>;

/** The monitors whose URL has this hash, and those on its host that have no hash yet. The worst state is first. */
export function selectMonitorsOfUrl(db: Database, tenantId: string, hash: string, host: string): Promise<MonitorUrl[]> {
  const own = db.query.selectFrom('monitors').where('tenant_id', '=', tenantId);
  const rows = own.select(['id', 'input', 'url_hash', 'state_rank', 'sort_key']);
  return db.all(
    rows
      .where('url_hash', '=', hash)
      .unionAll(rows.where('url_hash', 'is', null).where('host', '=', host))
      .orderBy('state_rank')
      .orderBy('sort_key'),
  );
}

export function selectMonitorsNamed(db: Database, tenantId: string, idOrName: string): Promise<{ id: string }[]> {
  const own = db.query.selectFrom('monitors').select('id').where('tenant_id', '=', tenantId);
  return db.all(own.where((eb) => eb('id', '=', idOrName).or('name', '=', idOrName)).limit(2));
}

/** Changes nothing if the monitor was edited meanwhile, since an edit stores the hash itself. */
export const setUrlHash = prepared((db, { id, url_hash }: Placeholders<Omit<MonitorUrl, 'input'>>) =>
  db.query.updateTable('monitors').set({ url_hash }).where('id', '=', id).where('url_hash', 'is', null),
);
