import { type Tenant, toTenant } from './accounts.ts';
import { type Database, required } from './database.ts';
import { type Placeholders, prepared } from './queries.ts';
import type { Tables } from './tables.ts';

const MAX_SESSIONS_PER_KEY = 100;

export async function findKeyId(db: Database, hash: string): Promise<string | null> {
  return (await db.first(db.query.selectFrom('api_keys').select('id').where('hash', '=', hash)))?.id ?? null;
}

/** Deletes the key's oldest sessions at the limit, so that repeated logins cannot fill the table. */
export async function insertSession(db: Database, session: Tables['sessions']): Promise<void> {
  const newest = db.query
    .selectFrom('sessions')
    .select('hash')
    .where('key_id', '=', session.key_id)
    .orderBy('expires_at', 'desc')
    .limit(MAX_SESSIONS_PER_KEY - 1);
  await db.batch([
    db.query.deleteFrom('sessions').where('key_id', '=', session.key_id).where('hash', 'not in', newest),
    db.query.insertInto('sessions').values(session),
  ]);
}

const liveSession = prepared((db, { hash, now }: Placeholders<{ hash: string; now: number }>) =>
  db.query
    .selectFrom('sessions')
    .innerJoin('api_keys', 'api_keys.id', 'key_id')
    .innerJoin('tenants', 'tenants.id', 'tenant_id')
    .selectAll('tenants')
    .select('key_id')
    .where('sessions.hash', '=', hash)
    .where('expires_at', '>', now),
);

export async function findSession(
  db: Database,
  hash: string,
  now: number,
): Promise<{ tenant: Tenant; keyId: string } | null> {
  const row = await db.first(liveSession(db, { hash, now }));
  return row ? { tenant: toTenant(row), keyId: row.key_id } : null;
}

export async function deleteSession(db: Database, hash: string): Promise<void> {
  await db.write(db.query.deleteFrom('sessions').where('hash', '=', hash));
}

export async function insertLink(db: Database, link: Tables['sign_in_links']): Promise<void> {
  await db.write(db.query.insertInto('sign_in_links').values(link));
}

/** If this link is valid, deletes every login link. Of concurrent callers, only one gets true. */
export async function takeLink(db: Database, hash: string, now: number): Promise<boolean> {
  const links = db.query.deleteFrom('sign_in_links');
  return (await db.attempt([required(links.where('hash', '=', hash).where('expires_at', '>', now)), links])) !== null;
}

export async function deleteExpiredSessions(db: Database, now: number): Promise<void> {
  const tables = ['sessions', 'sign_in_links'] as const;
  await db.batch(
    tables.map((table) => db.query.deleteFrom(table).where('expires_at', '<=', now)),
    { routine: true },
  );
}
