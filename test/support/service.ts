import { onTestFinished } from 'vitest';
import { createApp } from '../../src/api/app.ts';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { sha256 } from '../../src/hosts/node/sha256.ts';
import { createSecrets } from '../../src/hosts/node/storage/secrets.ts';
import { SqliteDriver } from '../../src/hosts/node/storage/sqlite.ts';
import { parseRanges } from '../../src/net/address.ts';
import { Admission } from '../../src/net/admission.ts';
import { HostSemaphore } from '../../src/net/host-semaphore.ts';
import { createKey, ensureTenant } from '../../src/service/accounts.ts';
import { REQUESTS_PER_HOST } from '../../src/service/context.ts';
import { DEFAULT_PLANS } from '../../src/service/plans.ts';
import { Database } from '../../src/store/database.ts';
import { migrate } from '../../src/store/migrations.ts';

export const ADMIN_SECRET = 'an admin secret for tests';

/** A clock that moves only when told to. */
export function createClock(start = Date.parse('2027-01-04T09:00:00Z')) {
  let time = start;
  return {
    now: () => time,
    advance: (ms) => {
      time += ms;
    },
  };
}

/** Resolves no name, so that a test reaches only the loopback addresses that it spells out. */
function loopbackNetwork() {
  return createNodeNetwork({
    resolve: () => Promise.reject(Object.assign(new Error('no such name'), { code: 'ENOTFOUND' })),
  });
}

/**
 * The service and its HTTP app in this process, with no socket and no background work, until the test ends. Loopback
 * is opened to trusted tenants. `app` holds options for `createApp`; any other option replaces that part of the service.
 */
export async function startService({ db, clock = createClock(), app: appOptions, ...overrides } = {}) {
  if (!db) {
    db = new Database(new SqliteDriver(':memory:'));
    onTestFinished(() => db.close());
    await migrate(db);
  }
  const logs = [];
  const logAt = (level) => (fields, message) => logs.push({ level, message, ...fields });
  const service = {
    db,
    now: clock.now,
    network: loopbackNetwork(),
    sha256,
    secrets: createSecrets('a secret for tests, long enough to be accepted'),
    log: { debug: logAt('debug'), info: logAt('info'), warn: logAt('warn'), error: logAt('error') },
    admission: new Admission(),
    semaphore: new HostSemaphore(REQUESTS_PER_HOST),
    plans: DEFAULT_PLANS,
    privateRanges: parseRanges('127.0.0.0/8'),
    publicUrl: 'http://localhost',
    ...overrides,
  };
  const app = createApp(service, { adminSecret: ADMIN_SECRET, rateLimit: 0, ...appOptions });

  /** Gives `{ status, headers, body }`, with a JSON body parsed. */
  async function request(method, path, { key, body, headers, peer = '203.0.113.7' } = {}) {
    const init = {
      method,
      headers: {
        host: 'localhost',
        ...(key && { authorization: `Bearer ${key}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    };
    const response = await app.request(path, init, { peer });
    const isJson = response.headers.get('content-type')?.includes('json');
    return {
      status: response.status,
      headers: response.headers,
      body: await (isJson ? response.json() : response.text()),
    };
  }

  let tenants = 0;
  /** A new tenant that may reach loopback, and `call(method, path, body)` to make requests with its key. */
  async function signUp({ name = `tenant-${++tenants}`, plan = 'unlimited', privateNetwork = true } = {}) {
    const tenant = await ensureTenant(service, name, { plan, privateNetwork });
    const { key } = await createKey(service, tenant);
    return { tenant, key, call: (method, path, body) => request(method, path, { key, body }) };
  }

  return { service, db, app, clock, logs, request, signUp };
}
