import { type RawBuilder, type Selectable, sql } from 'kysely';
import type { Database, Statement } from './database.ts';
import { type Placeholders, prepared, textList } from './queries.ts';
import type { Tables } from './tables.ts';

type ListingRow = Selectable<Tables['listings']>;
type NewEndpoint = Pick<Tables['directory'], 'id' | 'host' | 'status' | 'due_at' | 'name' | 'shown_url' | 'url'>;

const MAX_WORDS_LENGTH = 20_000;

/** Anyone can list any URL, so a later entry must not take the place of an earlier one. */
const OLDEST_FIRST = sql`coalesce(published_at, 0), listings.name`;

/** Marks the listings of the named entries, or all listings if `names` is null. */
export function markStale(db: Database, names: readonly string[] | null): Statement {
  const update = db.query.updateTable('listings').set({ stale: 1 });
  return names ? update.where('name', 'in', textList(db, names)) : update;
}

export const putListing = prepared((db, values: Placeholders<Omit<ListingRow, 'stale'>>) => {
  const { name, endpoint_id, version, title, description, website, deprecated, words, published_at } = values;
  const details = { version, title, description, website, deprecated, words, stale: 0 };
  return db.query
    .insertInto('listings')
    .values({ name, endpoint_id, published_at, ...details })
    .onConflict((conflict) =>
      conflict
        .columns(['name', 'endpoint_id'])
        .doUpdateSet({ ...details, published_at: sql`coalesce(listings.published_at, excluded.published_at)` }),
    );
});

/** An endpoint that is known keeps its schedule: listing it again causes no extra visit. */
export const addEndpoint = prepared(
  (db, { id, host, status, due_at, name, shown_url, url }: Placeholders<NewEndpoint>) =>
    db.query
      .insertInto('directory')
      .values({ id, host, status, due_at, name, words: '', shown_url, url })
      .onConflict((conflict) => conflict.doNothing()),
);

function copyListings(db: Database, ids: RawBuilder<string>) {
  const own = sql`from listings where endpoint_id = directory.id and stale = 0`;
  const join = sql.raw(db.dialect === 'postgres' ? 'string_agg' : 'group_concat');
  return db.query
    .updateTable('directory')
    .set({
      name: sql`(select listings.name ${own} order by ${OLDEST_FIRST} limit 1)`,
      words: sql`(select substr(${join}(listings.words, ' '), 1, ${sql.lit(MAX_WORDS_LENGTH)}) ${own})`,
      delisted_at: null,
    })
    .where('id', 'in', ids)
    .where(sql<boolean>`exists (select 1 ${own})`);
}

/** Updates the name and search words of these endpoints from their listings. */
export function refreshEndpoints(db: Database, ids: readonly string[]): Statement {
  return copyListings(db, textList(db, ids));
}

/** Ends a sync. The last statement's outcome counts the endpoints that nothing lists any more. */
export function dropStale(db: Database, now: number): Statement[] {
  return [
    copyListings(db, sql`(select endpoint_id from listings where stale = 1)`),
    db.query.deleteFrom('listings').where('stale', '=', 1),
    db.query
      .updateTable('directory')
      .set({ delisted_at: now })
      .where('delisted_at', 'is', null)
      .where(sql<boolean>`not exists (select 1 from listings where endpoint_id = directory.id)`),
  ];
}

export async function isVersionListed(db: Database, name: string, version: string): Promise<boolean> {
  const listing = db.query
    .selectFrom('listings')
    .select('name')
    .where('name', '=', name)
    .where('version', '=', version);
  return (await db.first(listing.limit(1))) !== undefined;
}

/** The oldest first. */
export function selectListingsOf(db: Database, endpointId: string, limit: number): Promise<ListingRow[]> {
  return db.all(
    db.query
      .selectFrom('listings')
      .selectAll()
      .where('endpoint_id', '=', endpointId)
      .orderBy(OLDEST_FIRST)
      .limit(limit),
  );
}
