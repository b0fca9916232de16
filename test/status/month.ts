import { DAY_MS, MINUTE_MS } from '../../src/base/time.ts';
import { updateTotals } from '../../src/store/daily-totals.ts';

/** Gives a monitor in SQLite 30 days of checks, one a minute, up to `now`. Of a flaky one's checks, every tenth failed. */
export function fillMonth(db, subject, now, { isFlaky }) {
  const start = now - 30 * DAY_MS;
  const stepMs = isFlaky ? 10 * MINUTE_MS : DAY_MS;
  const steps = (30 * DAY_MS) / stepMs;
  const spans = (status, fromMs, toMs) => ({
    sql: `with recursive steps(at) as (select ${start} union all select at + ${stepMs} from steps limit ${steps})
      insert into spans select ?, at + ${fromMs}, at + ${toMs}, '${status}', null, ${(toMs - fromMs) / MINUTE_MS}, at + ${366 * DAY_MS}
      from steps`,
    parameters: [subject],
  });
  const failedMs = isFlaky ? MINUTE_MS : 0;
  return db.batch(
    [
      ...(isFlaky ? [spans('unconfirmed', 0, failedMs)] : []),
      spans('up', failedMs, stepMs),
      updateTotals(db, { subject, until: now - stepMs + failedMs }),
    ],
    { routine: true },
  );
}
