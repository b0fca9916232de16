import { expect, test } from 'vitest';
import { DAY_MS } from '../../src/base/time.ts';
import { pruneIncidents, selectOpenIncidents } from '../../src/store/incidents.ts';
import { mapMonitors } from '../../src/store/monitors.ts';
import { countRows } from '../../src/store/queries.ts';
import { startMonitor } from '../monitors/harness.ts';
import { onEveryDatabase } from '../support/databases.ts';

onEveryDatabase('what is read or swept in parts', ({ open }) => {
  const numbers = (count) =>
    `with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${count})`;
  const run = (db, sql) => db.write({ sql, parameters: [] });

  test('holds every monitor once, though many have one name', async () => {
    const { db, tenant } = await startMonitor({ db: await open() });
    const columns =
      'tenant_id, name, host, sort_key, state_rank, managed, created_at, version, lease_ms, written_at, input, progress';
    await run(
      db,
      `${numbers(799)} insert into monitors (id, ${columns}) select 'copy' || n, ${columns} from monitors, numbers`,
    );
    const ids = await mapMonitors(db, tenant.id, [], ({ id }) => id);
    expect([ids.length, new Set(ids).size]).toEqual([800, 800]);
  });

  test('holds every open incident once, though many began together', async () => {
    const db = await open();
    await run(
      db,
      `${numbers(2500)} insert into incidents (id, tenant_id, monitor_id, kind, status, code, message, started_at, confirmed_at) select 'inc' || n, 'ten', 'mon' || n, 'outage', 'down', '', '', n % 2, 0 from numbers`,
    );
    const ids = (await selectOpenIncidents(db, 'ten')).map(({ monitor_id }) => monitor_id);
    expect([ids.length, new Set(ids).size]).toEqual([2500, 2500]);
  });

  test('loses every old incident, and no other', async () => {
    const db = await open();
    const endedAt = `case n % 3 when 0 then 0 when 1 then ${400 * DAY_MS} end`;
    await run(
      db,
      `${numbers(3000)} insert into incidents (id, monitor_id, kind, status, code, message, started_at, confirmed_at, ended_at) select 'inc' || n, 'mon', 'drift', 'down', '', '', 0, 0, ${endedAt} from numbers`,
    );
    await pruneIncidents(db, 400 * DAY_MS);
    expect(await countRows(db, 'incidents')).toBe(2000);
  });
});
