import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/base/time.ts';
import { startOfDay } from '../../src/health/uptime.ts';
import { pruneHistory } from '../../src/service/history/prune.ts';
import { endStatus, recordDowntime, recordStatus } from '../../src/service/history/record.ts';
import { readDailyUptime, readRollingUptime } from '../../src/service/history/uptime.ts';
import { MIGRATIONS, migrate } from '../../src/store/migrations.ts';
import { countRows } from '../../src/store/queries.ts';
import { insertSpan, readSpansAfter } from '../../src/store/spans.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { createClock, startService } from '../support/service.ts';
import { dailyUptime, measureUptime } from './span-uptime.ts';

const START = Date.parse('2027-01-04T09:00:00Z');
const STATUSES = ['up', 'up', 'auth_required', 'degraded', 'down', 'unconfirmed', 'inconclusive', 'maintenance'];
const status = fc.constantFrom(...STATUSES);
const wait = fc.constantFrom(0, 1, MINUTE_MS, HOUR_MS, 5 * HOUR_MS, 15 * HOUR_MS, 3 * DAY_MS);
const expectedGapMs = fc.constantFrom(MINUTE_MS, 4 * HOUR_MS, 2 * DAY_MS);

const step = fc.oneof(
  { weight: 12, arbitrary: fc.record({ status, expectedGapMs, waitMs: wait }) },
  fc.record({ confirmsMs: wait }),
  fc.record({ pauseMs: wait }),
  fc.record({ waitMs: fc.constantFrom(-HOUR_MS, -2 * DAY_MS) }),
);

/** Plays the owner of a history. */
function recorder(service, clock, id) {
  let head = null;
  return async ({ status, expectedGapMs = MINUTE_MS, waitMs = MINUTE_MS, confirmsMs, pauseMs }) => {
    const at = clock.now();
    let statements = [];
    if (status) {
      const history = { id, account: 'any', keepDays: null };
      ({ head, statements } = recordStatus(service, history, head, { at, status, code: null, expectedGapMs }));
    }
    if (confirmsMs !== undefined) statements = recordDowntime(service, id, at - confirmsMs);
    if (pauseMs !== undefined) [statements, head] = [endStatus(service, id, head, at), null];
    await service.db.batch(statements);
    clock.advance(pauseMs ?? waitMs);
  };
}

async function expectSameAsSpans(service, id) {
  const now = service.now();
  const spans = (await readSpansAfter(service.db, { [id]: 0 }, now + 1000)).get(id) ?? [];
  expect((await readDailyUptime(service, [id], 7)).get(id)).toEqual({
    ...measureUptime(spans, startOfDay(now) - 6 * DAY_MS, now),
    days: dailyUptime(spans, 7, now),
  });
  for (const days of [1, 30, 90])
    expect(await readRollingUptime(service, id, days)).toEqual(measureUptime(spans, now - days * DAY_MS, now));
}

onEveryDatabase('daily totals', ({ engine, open, empty }) => {
  const numRuns = engine === 'sqlite' ? 200 : 5;

  test('give the figures that the spans give, through pauses, confirmations and a clock that is set back', async () => {
    const { service: base } = await startService({ db: await open() });
    let runs = 0;
    const agrees = fc.asyncProperty(fc.array(step, { maxLength: 30, size: 'max' }), async (steps) => {
      const [clock, id] = [createClock(START), `subject${runs++}`];
      const service = { ...base, now: clock.now };
      const play = recorder(service, clock, id);
      for (const each of steps) await play(each);
      await expectSameAsSpans(service, id);
    });
    await fc.assert(agrees, { seed: 1, numRuns });
  });

  test('are made by the migration from the spans of the first schema', async () => {
    const db = (await empty())();
    await migrate(db, MIGRATIONS.slice(0, 1));
    const span = fc.tuple(status, expectedGapMs, wait);
    const histories = fc.sample(fc.array(span, { maxLength: 20, size: 'max' }), { seed: 2, numRuns });
    const now = START + 10 * DAY_MS;
    for (const [index, spans] of histories.entries()) {
      // Some begin before the days that the migration adds up.
      let at = START - (index % 2) * 50 * DAY_MS;
      const rows = spans.map(([status, gapMs, waitMs]) => {
        at += (at < START ? 5 : 1) * waitMs + 1;
        return { subject: `s${index}`, started_at: at, ends_at: at + 2 * gapMs, status, code: null, expires_at: at };
      });
      await db.batch(rows.filter((row) => row.started_at < now).map((row) => insertSpan(db, row)));
    }
    await migrate(db);
    expect(await countRows(db, 'daily_totals')).toBeGreaterThan(numRuns);
    const { service } = await startService({ db, clock: createClock(now) });
    for (const index of histories.keys()) await expectSameAsSpans(service, `s${index}`);
  });

  test('leave one span to read for a flaky subject, count its failed checks, and expire with its spans', async () => {
    const { service, db, clock } = await startService({ db: await open() });
    const play = recorder(service, clock, 'flaky');
    for (let check = 0; check < 40; check++)
      await play({ status: check % 4 === 1 ? 'unconfirmed' : 'up', expectedGapMs: HOUR_MS, waitMs: HOUR_MS });

    const all = db.all.bind(db);
    const rowsRead = [];
    db.all = (select) => all(select).then((rows) => rowsRead.push(rows.length) && rows);
    const uptime = (await readDailyUptime(service, ['flaky'], 30)).get('flaky');
    expect(uptime).toMatchObject({ uptimePercent: 100, successPercent: 75, checks: 40 });
    expect(rowsRead).toEqual([1, 1]);

    clock.advance(369 * DAY_MS);
    await pruneHistory(service);
    expect([await countRows(db, 'spans'), await countRows(db, 'daily_totals')]).toEqual([0, 0]);
  });
});
