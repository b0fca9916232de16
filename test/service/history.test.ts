import { expect, test } from 'vitest';
import { runYielding } from '../../src/base/steps.ts';
import { DAY_MS, HOUR_MS } from '../../src/base/time.ts';
import { hashSnapshotSteps, lazySnapshot } from '../../src/drift/snapshot.ts';
import { pruneHistory } from '../../src/service/history/prune.ts';
import { readChanges, readUptime } from '../../src/service/history/read.ts';
import { recordStatus } from '../../src/service/history/record.ts';
import { recordSnapshot } from '../../src/service/history/record-snapshot.ts';
import { pinSnapshot, readSnapshot } from '../../src/service/history/snapshots.ts';
import { DEFAULT_PLANS } from '../../src/service/plans.ts';
import { countRows } from '../../src/store/queries.ts';
import { deleteHistory, findInHistory } from '../../src/store/snapshots.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { hashTools } from '../support/hash.ts';
import { startService } from '../support/service.ts';

const MINUTE_MS = 60_000;
const tool = (name, description = '') => ({ name, description, inputSchema: { type: 'object' } });

onEveryDatabase('history', ({ open }) => {
  /** Plays the owner of one history, which keeps the heads. */
  async function startHistory(plan = 'unlimited', options = {}) {
    const { service, db, clock, signUp } = await startService({ db: await open(), ...options });
    const subject = { id: 'subject', account: (await signUp({ plan })).tenant.id, keepDays: null };
    const heads = { span: null, tools: null };
    return {
      service,
      db,
      clock,
      account: subject.account,
      async check(status, minutesAfter = 1) {
        const { head, statements } = recordStatus(service, subject, heads.span, {
          at: clock.now(),
          status,
          code: null,
          expectedGapMs: MINUTE_MS,
        });
        await db.batch(statements);
        heads.span = head;
        clock.advance(minutesAfter * MINUTE_MS);
        return statements;
      },
      async list(tools, parts) {
        const snapshot = { tools, ...parts };
        const list = lazySnapshot(await runYielding(hashSnapshotSteps(snapshot, service.sha256)), snapshot);
        const { head, statements, drift } = await recordSnapshot(service, subject, heads.tools, list, clock.now());
        await db.batch(statements);
        heads.tools = head;
        clock.advance(MINUTE_MS);
        return { hash: list.hash, statements, drift };
      },
      changes: async () => (await readChanges(service, subject.id, 0, { limit: 50 })).items,
      uptime: () => readUptime(service, subject.id, 30),
    };
  }

  test('an unchanged check is one update and adds no row', async () => {
    const { db, check, list, uptime } = await startHistory();
    await check('up');
    await list([tool('a')]);
    expect((await check('up')).map(({ sql }) => sql.split(' ')[0])).toEqual(['update']);
    expect((await list([tool('a')])).statements).toEqual([]);
    expect(await countRows(db, 'spans')).toBe(1);
    expect(await uptime()).toMatchObject({ checks: 2, uptimePercent: 100 });
  });

  test('a result counts for twice the expected gap, and the time without checks after that does not count', async () => {
    const { check, uptime } = await startHistory();
    await check('down', 600);
    await check('down');
    await check('up');
    const report = await uptime();
    expect(report.uptimePercent).toBe(25);
    expect(report.incidents.map(({ startedAt, endedAt }) => Date.parse(endedAt) - Date.parse(startedAt))).toEqual([
      MINUTE_MS,
      2 * MINUTE_MS,
    ]);
  });

  test('checks in one millisecond, and after the clock is set back, are all kept', async () => {
    const { check, clock, uptime } = await startHistory();
    for (const status of ['up', 'down', 'up', 'up']) await check(status, 0);
    expect((await uptime()).checks).toBe(4);
    clock.advance(-DAY_MS);
    await check('down');
    expect(await uptime()).toMatchObject({ uptimePercent: 0, incidents: [{ endedAt: null }] });
    clock.advance(2 * DAY_MS);
    expect((await uptime()).checks).toBe(5);
  });

  test('a list of 16 MiB comes back whole', async () => {
    const { service, db, list } = await startHistory();
    const tools = Array.from({ length: 16 }, (_, index) =>
      tool(`t${index}`, index % 2 ? '😀'.repeat(262_000) : '語'.repeat(349_000)),
    );
    const { hash } = await list(tools);
    expect(JSON.stringify(await readSnapshot(service, hash)) === JSON.stringify({ tools })).toBe(true);
    const parts = await db.all(db.query.selectFrom('documents').select('body'));
    expect(Math.max(...parts.map(({ body }) => Buffer.byteLength(body)))).toBeLessThan(2_000_000);
  });

  test('a whole snapshot comes back as it was stored, and knowing more parts is no change', async () => {
    const { service, list, changes, db } = await startHistory();
    const tools = [tool('a', 'one,\ntwo')];
    const parts = {
      instructions: null,
      capabilities: { tools: {}, prompts: {}, resources: {} },
      prompts: [{ name: 'p' }, { name: 'q' }],
      resources: [],
    };
    const released = await list(tools);
    const whole = await list(tools, parts);
    expect(await readSnapshot(service, whole.hash)).toEqual({ tools, ...parts });
    expect(await changes()).toEqual([]);

    const grown = await list([...tools, tool('b')], parts);
    const toolsHash = hashTools([...tools, tool('b')], service.sha256);
    expect(await changes()).toMatchObject([{ toolsHash, previousHash: released.hash, snapshotHash: grown.hash }]);
    expect(await findInHistory(db, 'subject', toolsHash)).toBe(grown.hash);
    expect(await findInHistory(db, 'subject', whole.hash)).toBe(whole.hash);
    expect(await findInHistory(db, 'another', whole.hash)).toBeNull();
  });

  test('a repeated rewording waits, a real change does not, and the latest list is always current', async () => {
    const { service, clock, list, changes } = await startHistory();
    await list([tool('a', 'one')]);
    await list([tool('a', 'two')]);
    const skipped = await list([tool('a', 'three')]);
    expect(skipped.drift.severity).toBe('cosmetic');
    expect(await readSnapshot(service, skipped.hash)).toEqual({ tools: [tool('a', 'three')] });
    await list([tool('a', 'three'), tool('b')]);
    const last = await list([tool('a', 'four'), tool('b')]);
    expect((await changes()).map(({ drift }) => drift.severity)).toEqual(['compatible', 'cosmetic']);

    // The server has settled, and the change that waited is recorded with the time at which it was seen.
    const seenAt = new Date(clock.now() - MINUTE_MS).toISOString();
    clock.advance(2 * HOUR_MS);
    await list([tool('a', 'four'), tool('b')]);
    const recorded = await changes();
    expect(recorded[0]).toMatchObject({ toolsHash: last.hash, observedAt: seenAt, drift: { severity: 'cosmetic' } });
    expect(recorded.slice(0, 2).map((it) => it.previousHash)).toEqual(recorded.slice(1).map((it) => it.toolsHash));
    expect((await list([tool('a', 'four'), tool('b')])).statements).toEqual([]);
  });

  test('two lists that alternate are each charged once', async () => {
    const plans = { ...DEFAULT_PLANS, free: { ...DEFAULT_PLANS.free, storedBytes: 40_000 } };
    const { service, clock, list, changes } = await startHistory('free', { plans });
    const big = tool('big', 'x'.repeat(10_000));
    await list([big, tool('old')]);
    for (let turn = 0; turn < 10; turn++) await list(turn % 2 ? [big] : [big, tool('extra')]);
    clock.advance(HOUR_MS);
    await pruneHistory(service);
    expect(await changes()).toHaveLength(10);
  });

  test('past the budget, which counts pinned lists, the oldest snapshots go, but never a baseline or the latest', async () => {
    const plans = { ...DEFAULT_PLANS, free: { ...DEFAULT_PLANS.free, storedBytes: 48_000 } };
    const { service, db, clock, list, changes, account } = await startHistory('free', { plans });
    const big = (index) => ({ ...tool('big'), _meta: { padding: 'x'.repeat(10_000) }, name: `t${index}` });
    const lists = Array.from({ length: 6 }, (_, index) => [big(index)]);
    const hashes = [];
    for (const tools of lists) hashes.push((await list(tools)).hash);
    await db.batch(await pinSnapshot(service, 'subject', 'baseline', hashes[0], { tools: lists[0] }, account));
    const kept = () => Promise.all(hashes.map(async (hash) => (await readSnapshot(service, hash)) !== null));

    clock.advance(HOUR_MS);
    await pruneHistory(service);
    expect((await changes()).map((change) => change.toolsHash)).toEqual([hashes[5], hashes[4]]);
    expect(await kept()).toEqual([true, false, false, true, true, true]);

    service.plans = { ...plans, free: { ...plans.free, storedBytes: 1 } };
    await pruneHistory(service);
    expect(await kept()).toEqual([true, false, false, false, false, true]);

    await db.batch(deleteHistory(db, 'subject'));
    await pruneHistory(service);
    expect(await countRows(db, 'documents')).toBe(0);
  });

  test('a tenant whose plan has left the table loses no history', async () => {
    const { service, clock, list, changes } = await startHistory('team', {
      plans: { ...DEFAULT_PLANS, team: DEFAULT_PLANS.pro },
    });
    for (const name of ['a', 'b']) await list([tool(name)]);
    const { plans } = service;
    service.plans = { ...DEFAULT_PLANS, free: { ...DEFAULT_PLANS.free, storedBytes: 1 } };
    clock.advance(8 * DAY_MS);
    await pruneHistory(service);
    service.plans = plans;
    expect(await changes()).toHaveLength(1);
  });

  test.each([
    ['free', 0],
    ['pro', 1],
  ])('after eight days the plan %s keeps %i changes', async (plan, count) => {
    const { service, clock, list, changes } = await startHistory(plan);
    await list([tool('a')]);
    await list([tool('b')]);
    clock.advance(8 * DAY_MS);
    await pruneHistory(service);
    expect(await changes()).toHaveLength(count);
  });
});
