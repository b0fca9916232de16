import { kindOf, truncateEvent } from '../../alerts/alert.ts';
import { type AlertEvent, sourceOf } from '../../health/events.ts';
import type { Statement } from '../../store/database.ts';
import { enqueue } from '../../store/outbox.ts';
import type { Service } from '../context.ts';
import { newId } from '../ids.ts';

/**
 * Queues events, in their order, for the named channels (null: all the tenant's) and their subject's own webhook. Put
 * these statements in the batch that stores the state which caused them.
 */
export function outboxStatements(
  { db, now }: Pick<Service, 'db' | 'now'>,
  { tenantId, channels }: { tenantId: string; channels: readonly string[] | null },
  events: readonly AlertEvent[],
): Statement[] {
  return events.map((event) => {
    const row = {
      subject_id: sourceOf(event).id,
      incident_id: 'incident' in event.data ? event.data.incident.id : null,
      event_id: newId('evt'),
      event: JSON.stringify(truncateEvent(event)),
      created_at: now(),
    };
    const closesIncident = event.type === 'incident.resolved';
    return enqueue(db, row, { tenantId, channels, kind: kindOf(event), closesIncident });
  });
}
