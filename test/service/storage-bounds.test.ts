import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS } from '../../src/base/time.ts';
import { lazySnapshot } from '../../src/drift/snapshot.ts';
import { pruneHistory } from '../../src/service/history/prune.ts';
import { readChanges } from '../../src/service/history/read.ts';
import { recordSnapshot } from '../../src/service/history/record-snapshot.ts';
import { DEFAULT_PLANS } from '../../src/service/plans.ts';
import { putDocument } from '../../src/store/documents.ts';
import { countRows } from '../../src/store/queries.ts';
import { setPin } from '../../src/store/snapshots.ts';
import { startMonitor, startTarget } from '../monitors/harness.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { hashTools } from '../support/hash.ts';
import { tool } from '../support/mcp-server.ts';
import { startService } from '../support/service.ts';

const padded = (name, bytes) => ({ ...tool(name), _meta: { padding: name.padEnd(bytes, '.') } });
const stamped = (now) => tool('search', { until: { type: 'integer', default: now } });

async function storedBytes(db) {
  const size = sql`coalesce(sum(octet_length(body)), 0)`.as('bytes');
  return (await db.first(db.query.selectFrom('documents').select(size))).bytes;
}

test.each([
  ['a default', (now) => [stamped(now)]],
  ['the name of a tool', (now) => [tool(`search_${now}`)]],
])('a list in which %s differs at every check stops growing, even without a budget', async (_, changing) => {
  const { service, db, clock, signUp } = await startService();
  const history = { id: 'subject', account: (await signUp()).tenant.id, keepDays: null };
  let head = null;
  async function sizeAfter(days) {
    for (let hour = 0; hour < days * 24; hour += 2) {
      const tools = [padded('big', 90_000), ...changing(clock.now())];
      const snapshot = lazySnapshot(hashTools(tools, service.sha256), { tools });
      const recorded = await recordSnapshot(service, history, head, snapshot, clock.now());
      await db.batch(recorded.statements);
      head = recorded.head;
      clock.advance(2 * HOUR_MS);
    }
    await pruneHistory(service);
    return storedBytes(db);
  }
  const afterAMonth = await sizeAfter(40);
  expect(afterAMonth).toBeLessThan(25e6);
  expect(await sizeAfter(20)).toBeLessThan(afterAMonth * 1.15);
});

test.each([{}, { drift_mode: 'off' }])(
  'a real change is recorded at once amid endless ones, with %o',
  async (input) => {
    const { target, check, clock, service, created } = await startMonitor({ input });
    async function serve(tools, times) {
      for (let time = 0; time < times; time++) {
        target.settings.tools = [stamped(clock.now()), ...tools];
        await check();
      }
      return (await readChanges(service, created.id, 0, { limit: 100 })).items;
    }
    expect((await serve([tool('fetch')], 40)).length).toBeLessThanOrEqual(13);
    expect((await serve([], 2))[0].drift).toMatchObject({ severity: 'breaking', removed: ['fetch'] });
  },
);

onEveryDatabase('the storage budget', ({ open }) => {
  const plans = { ...DEFAULT_PLANS, free: { ...DEFAULT_PLANS.free, storedBytes: 35_000 } };

  test('bounds the latest lists of the URLs that a caller checks, and a dropped one is read again', async () => {
    const { service, db, clock, signUp } = await startService({ db: await open(), plans });
    const { call } = await signUp({ plan: 'free' });
    const target = await startTarget();
    const urlOf = (index) => `${target.url}?n=${index}`;
    async function check(index) {
      target.settings.tools = [padded(`t${index}`, 10_000)];
      expect((await call('POST', '/v1/check', { url: urlOf(index) })).body.status).toBe('up');
      clock.advance(HOUR_MS);
    }
    const toolsStatus = async (index) =>
      (await call('GET', `/v1/tools?url=${encodeURIComponent(urlOf(index))}`)).status;

    for (const index of [0, 1, 2, 3, 4, 0]) await check(index);
    await pruneHistory(service);
    expect(await storedBytes(db)).toBeLessThanOrEqual(35_000);
    expect(await Promise.all([0, 1, 2, 3, 4].map(toolsStatus))).toEqual([200, 404, 404, 200, 200]);
    await check(1);
    expect(await toolsStatus(1)).toBe(200);
  });

  test('holds between two prunings when the lists are large', async () => {
    const roomy = { ...plans, free: { ...plans.free, storedBytes: 700_000 } };
    const { db, signUp, clock } = await startService({ db: await open(), plans: roomy });
    const { call } = await signUp({ plan: 'free' });
    const target = await startTarget();
    for (let index = 0; index < 4; index++) {
      target.settings.tools = [padded(`t${index}`, 300_000)];
      expect((await call('POST', '/v1/check', { url: `${target.url}?n=${index}` })).body.status).toBe('up');
      clock.advance(1000);
    }
    expect(Math.round((await storedBytes(db)) / 300_000)).toBe(2);
  });

  test("drops the drifts of closed incidents, but not an open one's nor another account's", async () => {
    const { service, db, clock, signUp } = await startService({ db: await open(), plans });
    const [own, other] = [(await signUp({ plan: 'free' })).tenant.id, (await signUp()).tenant.id];
    const incidents = [
      ['open', null, own],
      ['old', 1, own],
      ['new', 2, own],
      ['foreign', 1, other],
    ];
    for (const [id, ended_at, account] of incidents) {
      const cause = { kind: 'drift', status: 'degraded', code: 'mcp_tools_changed', message: '' };
      const row = { id, monitor_id: 'any', ...cause, started_at: 0, confirmed_at: 0, ended_at, drift_hash: id };
      await db.batch([
        db.query.insertInto('incidents').values(row),
        ...putDocument(db, id, 'x'.repeat(15_000), clock.now()),
        setPin(db, { subject: id, role: 'drift', tools_hash: id, account }),
      ]);
    }
    clock.advance(DAY_MS);
    await pruneHistory(service);
    const withDrift = db.query.selectFrom('incidents').select('id').where('drift_hash', 'is not', null).orderBy('id');
    expect((await db.all(withDrift)).map(({ id }) => id)).toEqual(['foreign', 'new', 'open']);
    expect(await countRows(db, 'documents')).toBe(3);
  });
});
