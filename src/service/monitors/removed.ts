import { DAY_MS } from '../../base/time.ts';
import { insertMonitor, type MonitorRow } from '../../store/monitors.ts';
import { deleteRemoved, insertRemoved, selectRemovedBefore } from '../../store/removed-monitors.ts';
import type { Service, Tenant } from '../context.ts';
import { revokeGrant } from '../oauth/revoke.ts';
import { columnsOf, withMonitor } from './edit.ts';
import { eraseHistory, planRemoval } from './manage.ts';
import { toMonitor } from './monitor.ts';
import { endsGrant, interrupt, planUpdate } from './update.ts';
import type { Validated } from './validate.ts';

// A monitor may be removed from the config file by mistake, so its baseline, history and OAuth grant are kept a while.

const KEPT_MS = 7 * DAY_MS;

export function softDelete(service: Service, tenant: Tenant, id: string): Promise<void> {
  return withMonitor(service, tenant, id, async (row, monitor) => {
    const edit = interrupt(service, monitor, 'deleted');
    // Its own webhook channel is deleted, and is created again if the monitor comes back with a `webhook_url`.
    const stopped = { ...edit.monitor, input: { ...monitor.input, webhook_url: undefined } };
    const kept = { ...row, ...columnsOf(service, stopped, null), oauth_lock: null, oauth_locked_until: null };
    const statements = [
      ...(await planRemoval(service, tenant, row, edit)),
      insertRemoved(service.db, kept, service.now()),
    ];
    return { statements, result: undefined };
  });
}

export async function restore(service: Service, tenant: Tenant, kept: MonitorRow, validated: Validated): Promise<void> {
  const { db } = service;
  const row = { ...kept, name: validated.settings.name, due_at: null };
  const before = toMonitor(service, row);
  const { statements } = await planUpdate(service, tenant, row, before, validated);
  await db.batch([deleteRemoved(db, row.id), insertMonitor(db, row), ...statements]);
  if (endsGrant(before, validated.settings)) await revokeGrant(service, tenant, before);
}

export async function forgetRemovedMonitors(service: Service): Promise<void> {
  const { db } = service;
  for (const { row, owner } of await selectRemovedBefore(db, service.now() - KEPT_MS)) {
    const erased = await db.attempt([deleteRemoved(db, row.id), ...eraseHistory(db, row.id)], { routine: true });
    if (erased && row.oauth_grant) await revokeGrant(service, owner, toMonitor(service, row));
  }
}
