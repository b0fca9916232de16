import { DAY_MS, HOUR_MS } from '../base/time.ts';
import { countRows } from '../store/queries.ts';
import * as store from '../store/sessions.ts';
import { expireSubmissions } from '../store/submissions.ts';
import { createKey, defaultTenant } from './accounts.ts';
import type { Service, Tenant } from './context.ts';
import { invalidFields, ServiceError } from './errors.ts';
import { randomHex } from './ids.ts';
import { REPLY_MS } from './submissions.ts';

export const SESSION_MS = 30 * DAY_MS;
const LINK_MS = HOUR_MS;

export interface Session {
  tenant: Tenant;
  /** The key that logged in. Revoking it ends the session. */
  keyId: string;
  /** What the session's forms must send back. */
  csrfToken: string;
}

/** Trades a key for a session's token, so that the browser never keeps the key. */
export async function startSession({ db, secrets, now }: Service, key: string): Promise<string> {
  const keyId = await store.findKeyId(db, secrets.hash('key', key));
  if (!keyId) throw invalidFields({ key: 'is unknown or was revoked' });
  const token = randomHex(32);
  const hash = secrets.hash('session', token);
  await store.insertSession(db, { hash, key_id: keyId, expires_at: now() + SESSION_MS });
  return token;
}

export async function readSession({ db, secrets, now }: Service, token: string): Promise<Session | null> {
  const found = await store.findSession(db, secrets.hash('session', token), now());
  return found && { ...found, csrfToken: secrets.hash('csrf', token) };
}

export function endSession({ db, secrets }: Service, token: string): Promise<void> {
  return store.deleteSession(db, secrets.hash('session', token));
}

/** A link that logs the operator in once, within an hour. */
export async function createLoginLink({ db, secrets, now, publicUrl }: Service): Promise<string> {
  const token = randomHex(20);
  await store.insertLink(db, { hash: secrets.hash('link', token), expires_at: now() + LINK_MS });
  return `${publicUrl}/welcome?token=${token}`;
}

/** Null once an API key exists, since the operator can log in with that. */
export async function firstLoginLink(service: Service): Promise<string | null> {
  return (await countRows(service.db, 'api_keys')) === 0 ? createLoginLink(service) : null;
}

/** Uses up the link, and gives a new key of the operator's tenant. */
export async function redeemLoginLink(service: Service, token: string): Promise<string> {
  if (!(await store.takeLink(service.db, service.secrets.hash('link', token), service.now()))) {
    throw new ServiceError('unauthorized', 'This link was already used, or has expired.');
  }
  return (await createKey(service, await defaultTenant(service), 'First login')).key;
}

export async function forgetExpiredSessions({ db, now }: Service): Promise<void> {
  await store.deleteExpiredSessions(db, now());
  await expireSubmissions(db, { replies: now() - REPLY_MS, rows: now() - SESSION_MS });
}
