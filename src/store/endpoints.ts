import { required } from './database.ts';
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
