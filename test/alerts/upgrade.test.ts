import { expect, onTestFinished, test } from 'vitest';
import { SqliteDriver } from '../../src/hosts/node/storage/sqlite.ts';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { Database } from '../../src/store/database.ts';
import { MIGRATIONS, migrate } from '../../src/store/migrations.ts';
import { incidentEvent } from '../support/events.ts';
import { startReceiver } from '../support/receivers.ts';
import { startService } from '../support/service.ts';

test('released channels that took every kind take the new ones, and their queued drift is still sent', async () => {
  const db = new Database(new SqliteDriver(':memory:'));
  onTestFinished(() => db.close());
  await migrate(db, MIGRATIONS.slice(0, 1));
  const { service, clock, signUp } = await startService({ db });
  const { tenant, call } = await signUp();
  const slack = await startReceiver('slack');
  const created_at = clock.now();
  const channel = (id, kinds) => ({
    ...{ id, name: id, tenant_id: tenant.id, monitor_id: '', type: 'slack', host: 'h', managed: 0, status: 'active' },
    ...{ kinds: JSON.stringify(kinds), address: service.secrets.seal(id, JSON.stringify(slack.address)), created_at },
  });
  const event = incidentEvent('docs', 'opened', { drift: {} });
  event.data.drift = {
    changed: true,
    severity: 'breaking',
    added: [],
    removed: ['fetch'],
    renamed: [],
    modified: [],
    flagged: [],
  };
  const queued = { channel_id: 'all', subject_id: 'mon_docs', event_id: 'evt_1', event: JSON.stringify(event) };
  await db.batch([
    db.query
      .insertInto('channels')
      .values([channel('all', ['drift', 'outage', 'certificate', 'blind']), channel('some', ['outage', 'drift'])]),
    db.query.insertInto('deliveries').values({ ...queued, created_at, due_at: created_at }),
  ]);

  await migrate(db);
  await deliverDue(service);
  expect((await call('GET', '/v1/channels')).body.items.map(({ kinds }) => kinds)).toEqual([
    ['outage', 'drift', 'blind', 'slow', 'unstable', 'certificate'],
    ['outage', 'drift'],
  ]);
  expect(slack.messages.map(({ text }) => text)).toEqual([expect.stringContaining('Removed (breaking): fetch')]);
});
