import { byteLength, truncate } from '../base/text.ts';
import type { Drift, ToolDrift } from '../drift/drift.ts';
import { SEVERITIES } from '../drift/severity.ts';
import { type AlertEvent, INCIDENT_KINDS } from '../health/events.ts';

/** What a channel can choose to hear of. */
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
  /** Where to read more. */
  link: string;
}

export function kindOf(event: AlertEvent): AlertKind {
  if ('incident' in event.data) return event.data.incident.kind;
  if (event.type === 'certificate.expiring') return 'certificate';
  return event.type === 'status.changed' ? 'outage' : 'drift';
}

// Standard Webhooks asks for bodies under 20 KB; the rest is room for the link.
const MAX_EVENT_BYTES = 18_000;
const MAX_WITNESS_BYTES = 2000;

const sizeOf = (value: unknown): number => byteLength(JSON.stringify(value ?? null));

export function worstFirst<Item extends { severity: ToolDrift['severity'] }>(items: readonly Item[]): Item[] {
  return items.toSorted((a, b) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity));
}

function shortTools(tools: ToolDrift[], most: number): ToolDrift[] {
  const small = (witness: unknown): unknown => (sizeOf(witness) <= MAX_WITNESS_BYTES ? witness : undefined);
  return worstFirst(tools)
    .slice(0, most)
    .map((tool) => ({
      name: truncate(tool.name, 200),
      fields: tool.fields.slice(0, most).map((field) => truncate(field, 100)),
      severity: tool.severity,
      changes: worstFirst(tool.changes)
        .slice(0, most)
        .map(({ rule, severity, path, message, witness, outputWitness }) => ({
          rule,
          severity,
          path: truncate(path, 300),
          message: truncate(message, 300),
          witness: small(witness),
          outputWitness: small(outputWitness),
        })),
    }));
}

function shortDrift(drift: Drift, most: number): Drift {
  const names = (all: string[]): string[] => all.slice(0, most * 4).map((name) => truncate(name, 200));
  return {
    ...drift,
    added: names(drift.added),
    removed: names(drift.removed),
    renamed: drift.renamed.slice(0, most).map(({ from, to }) => ({ from: truncate(from, 200), to: truncate(to, 200) })),
    modified: shortTools(drift.modified, most),
    flagged: shortTools(drift.flagged, most),
  };
}

/** The event at a size that every channel can carry. A long drift keeps its worst changes and gains `truncated`. */
export function bounded(event: AlertEvent): AlertEvent {
  const drift = 'drift' in event.data ? event.data.drift : null;
  let result = event;
  for (let most = 64; drift && most >= 0.5 && sizeOf(result) > MAX_EVENT_BYTES; most /= 2) {
    const data = { ...event.data, drift: shortDrift(drift, Math.floor(most)), truncated: true };
    result = { ...event, data } as AlertEvent;
  }
  return result;
}
