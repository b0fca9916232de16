import { byteLength, truncate } from '../base/text.ts';
import { truncateDrift } from '../drift/truncate.ts';
import { type AlertEvent, INCIDENT_KINDS, type IncidentEvent } from '../health/events.ts';

/** What a channel can subscribe to. */
export const ALERT_KINDS = [...INCIDENT_KINDS, 'certificate'] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

export interface TestEvent {
  type: 'channel.test';
  timestamp: string;
  data: { channel: { id: string; name: string } };
}

export interface Alert {
  /** The same on every attempt. */
  id: string;
  event: AlertEvent | TestEvent;
  /** The page of the monitor or watch. */
  link: string;
  /** The page of the incident, if the event is about one. */
  incidentLink?: string;
  /** How many incidents of its kind are open for this channel, including those of earlier messages. */
  openOfKind?: number;
}

export function kindOf(event: AlertEvent): AlertKind {
  if ('incident' in event.data) return event.data.incident.kind;
  if (event.type === 'certificate.expiring') return 'certificate';
  return event.type === 'status.changed' ? 'outage' : 'drift';
}

/** A channel gets the event if it takes any of these kinds. */
export function kindsFor(event: AlertEvent): AlertKind[] {
  return event.type === 'watch.stopped' ? ['outage', 'drift'] : [kindOf(event)];
}

// Standard Webhooks asks for bodies under 20 KB; the rest is reserved for the link.
const MAX_EVENT_BYTES = 18_000;

/** The kind of state that an event reports, which a later event replaces. Null for a change, which stays true. */
export function stateKindOf(event: AlertEvent): AlertKind | null {
  return 'incident' in event.data || kindOf(event) !== 'drift' ? kindOf(event) : null;
}

/**
 * The event at a size that every channel can carry. A long drift keeps its worst changes, the messages of many failed
 * calls are shortened, and the event gains `truncated`.
 */
export function truncateEvent(event: AlertEvent, maxBytes = MAX_EVENT_BYTES): AlertEvent {
  const { drift, calls } = event.data as Partial<IncidentEvent['data']>;
  let result = event;
  // The last round, at 0.5, empties every list.
  for (let max = 64; (drift || calls) && max >= 0.5 && byteLength(JSON.stringify(result)) > maxBytes; max /= 2) {
    const shorter = {
      ...(drift && { drift: truncateDrift(drift, Math.floor(max)) }),
      ...(calls && {
        calls: calls.map((call) => ({ ...call, message: call.message && truncate(call.message, max * 8) })),
      }),
    };
    result = { ...event, data: { ...event.data, ...shorter, truncated: true } } as unknown as AlertEvent;
  }
  return result;
}
