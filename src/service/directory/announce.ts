import { isoTime } from '../../base/time.ts';
import { withinScope } from '../../health/drift-scope.ts';
import type { AlertSource, EventData, WatchEvent } from '../../health/events.ts';
import type { Statement } from '../../store/database.ts';
import { selectWatchesOf } from '../../store/watches.ts';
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
