import { sql } from 'kysely';
import { type Database, required, type Statement } from './database.ts';
import type { MonitorRow } from './monitors.ts';

// A grant is stored in its monitor's row, so a check reads it with no extra query. Writing it ignores the row's
// version, because a rotated token must be stored even by a check that has lost its lease.

export interface GrantLock {
  monitorId: string;
  holder: string;
}

const updateMonitor = (db: Database, id: string) => db.query.updateTable('monitors').where('id', '=', id);
const updateLocked = (db: Database, { monitorId, holder }: GrantLock) =>
  updateMonitor(db, monitorId).where('oauth_lock', '=', holder);

/**
 * Returns no row while someone else holds the lock. A lock that ends too far ahead was taken before the clock was set
 * back, and counts as expired.
 */
export function lockGrant(
  db: Database,
  { monitorId, holder }: GrantLock,
  now: number,
  ms: number,
): Statement<Pick<MonitorRow, 'input' | 'oauth_grant'>> {
  return updateMonitor(db, monitorId)
    .set({ oauth_lock: holder, oauth_locked_until: now + ms })
    .where(sql<boolean>`coalesce(oauth_locked_until, 0) not between ${now} and ${now + 10 * ms}`)
    .returning(['input', 'oauth_grant']);
}

export function extendGrantLock(db: Database, lock: GrantLock, until: number): Statement {
  return updateLocked(db, lock).set({ oauth_locked_until: until });
}

export function unlockGrant(db: Database, lock: GrantLock): Statement {
  return updateLocked(db, lock).set({ oauth_lock: null, oauth_locked_until: null });
}

/** Undoes its batch unless the stored grant is `from` or already `to`, so it is safe to retry. */
export function swapGrant(db: Database, monitorId: string, from: string | null, to: string): Statement {
  return required(
    updateMonitor(db, monitorId)
      .set({ oauth_grant: to })
      .where(sql`coalesce(oauth_grant, '')`, 'in', [from ?? '', to]),
  );
}

export function setPendingAuthorization(db: Database, monitorId: string, sealed: string): Statement {
  return updateMonitor(db, monitorId).set({ oauth_pending: sealed });
}

/** Succeeds for one caller alone. */
export function takePendingAuthorization(db: Database, monitorId: string, sealed: string): Statement {
  return required(updateMonitor(db, monitorId).set({ oauth_pending: null }).where('oauth_pending', '=', sealed));
}
