import { kindsFor, stateKindOf, truncateEvent } from '../../alerts/alert.ts';
import { type AlertEvent, sourceOf } from '../../health/events.ts';
import type { Labels } from '../../health/labels.ts';
import type { Statement } from '../../store/database.ts';
import { enqueue } from '../../store/outbox.ts';
import type { Service } from '../context.ts';
import { newId } from '../ids.ts';
import { labelList } from './audience.ts';
import { groupDeadline } from './group-wait.ts';

interface Routing {
  tenantId: string;
  /** The channels that the subject names, or null if it names none. */
  channels: readonly string[] | null;
  labels?: Labels;
  /** How soon after its first failed check an outage must be announced. */
  confirmWithinMs?: number;
  /** For an incident that is open already: only the channels that have not heard of it. */
  newcomersOnly?: boolean;
}

/**
 * Queues events, in their order, for their subject's channels. Put these statements in the batch that stores the state
 * which caused them.
 */
export function outboxStatements(
  { db, now }: Pick<Service, 'db' | 'now'>,
  { labels, confirmWithinMs, ...routing }: Routing,
  events: readonly AlertEvent[],
): Statement[] {
  return events.map((event) => {
    const row = {
      subject_id: sourceOf(event).id,
      incident_id: 'incident' in event.data ? event.data.incident.id : null,
      event_id: newId('evt'),
      event: JSON.stringify(truncateEvent(event)),
      created_at: now(),
      kind: stateKindOf(event),
      resolves: Number(event.type === 'incident.resolved'),
      group_until: groupDeadline(event, now(), confirmWithinMs),
    };
    return enqueue(db, row, { ...routing, labels: labelList(labels), kinds: kindsFor(event) });
  });
}
