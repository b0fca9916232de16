import { isoTime } from '../../base/time.ts';
import { withinScope } from '../../health/drift-scope.ts';
import type { AlertEvent, AlertSource, EventData, WatchEvent } from '../../health/events.ts';
import type { Statement } from '../../store/database.ts';
import { markStopped, selectNewlyStopped, selectWatchesOf, unmarkResumed } from '../../store/watches.ts';
import { outboxStatements } from '../alerts/enqueue.ts';
import type { Service } from '../context.ts';
import type { WatchSettings } from './watch-settings.ts';

type Change<Type extends WatchEvent['type']> = Omit<EventData[Type], 'watch'> | null;

/** What one visit confirmed. */
export interface Changes {
  status: Change<'status.changed'>;
  auth: Change<'auth.changed'>;
  tools: Change<'tools.changed'>;
}

function eventsFor(watch: AlertSource, settings: WatchSettings, changes: Changes, timestamp: string): WatchEvent[] {
  const { status, auth, tools } = changes;
  const events: WatchEvent[] = [];
  if (status) events.push({ type: 'status.changed', timestamp, data: { watch, ...status } });
  if (auth) events.push({ type: 'auth.changed', timestamp, data: { watch, ...auth } });
  if (tools) {
    const drift = withinScope(tools.drift, { drift_scope: settings.drift_scope, drift_tools: [] });
    if (drift.changed) events.push({ type: 'tools.changed', timestamp, data: { watch, ...tools, drift } });
  }
  return events.filter(({ type }) => settings.events.includes(type));
}

/** The statements that queue an endpoint's changes for its watchers, for the batch that stores the visit. */
export async function notifyWatchers(
  service: Service,
  endpointId: string,
  host: string,
  changes: Changes,
): Promise<Statement[]> {
  if (!changes.status && !changes.auth && !changes.tools) return [];
  const watches = await service.db.all(selectWatchesOf(service.db, { endpointId }));
  return watches.flatMap((row) => {
    const settings: WatchSettings = JSON.parse(row.settings);
    const events = eventsFor({ id: row.id, name: settings.name, host }, settings, changes, isoTime(service.now()));
    return outboxStatements(service, { tenantId: row.tenant_id, channels: settings.channels }, events);
  });
}

const WATCHES_AT_ONCE = 100;

/**
 * Sends one last message for each watch whose endpoint has been delisted or has opted out, whatever events the watch
 * asked for: silence would read as "nothing has changed".
 */
export async function announceStoppedWatches(service: Service): Promise<void> {
  const { db } = service;
  const now = service.now();
  await db.write(unmarkResumed(db), { routine: true });
  for (let count = WATCHES_AT_ONCE; count === WATCHES_AT_ONCE; ) {
    const stopped = await selectNewlyStopped(db, WATCHES_AT_ONCE);
    const statements = stopped.flatMap(({ id, tenant_id, host, delisted_at, settings }) => {
      const { name, channels }: WatchSettings = JSON.parse(settings);
      const data = { watch: { id, name, host }, reason: delisted_at === null ? 'opted_out' : 'delisted' } as const;
      const event: AlertEvent<'watch.stopped'> = { type: 'watch.stopped', timestamp: isoTime(now), data };
      return [markStopped(db, id, now), ...outboxStatements(service, { tenantId: tenant_id, channels }, [event])];
    });
    await db.attempt(statements);
    count = stopped.length;
  }
}
