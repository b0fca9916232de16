import * as z from 'zod';
import { parseDuration } from '../../base/duration.ts';
import { InputError } from '../../base/errors.ts';
import { DAY_MS, isoTime } from '../../base/time.ts';
import { INCIDENT_KINDS } from '../../health/events.ts';
import { noteOn } from '../../health/health.ts';
import { silenceEnd } from '../../health/silence.ts';
import type { Service, Tenant } from '../context.ts';
import { invalidFields } from '../errors.ts';
import { saveEdit, withMonitor } from './edit.ts';
import type { MonitorView } from './schemas.ts';
import { getMonitor } from './views.ts';

const MAX_SILENCE_MS = 30 * DAY_MS;

export const silenceSchema = z.strictObject({
  for: z
    .union([z.string().max(40), z.number()], { error: 'must be a duration such as 30m' })
    .describe('A duration such as 30m, from 1s to 30d. A number is seconds'),
});

function lengthMsOf(duration: string | number): number {
  try {
    const ms = parseDuration(duration, 's');
    if (ms < 1000 || ms > MAX_SILENCE_MS) throw new InputError('must be from 1 second to 30 days');
    return ms;
  } catch (error) {
    throw error instanceof InputError ? invalidFields({ for: error.message }) : error;
  }
}

async function setSilence(service: Service, tenant: Tenant, id: string, until?: number): Promise<MonitorView> {
  await withMonitor(service, tenant, id, async (row, monitor) => {
    const { health } = monitor.progress;
    if (!until && !silenceEnd(health, service.now())) return { statements: [], result: null };
    const message = until ? `Silenced until ${isoTime(until)}.` : 'The silence was ended.';
    const changes = INCIDENT_KINDS.flatMap((kind) => {
      const incident = health.tracks[kind]?.incident;
      return incident ? [noteOn(kind, incident, { type: 'silenced', message })] : [];
    });
    const progress = { ...monitor.progress, health: { ...health, silencedUntil: until } };
    const edit = { monitor: { ...monitor, progress }, changes, statements: [] };
    // The time until the next check counts as the last one did, so the window starts and ends with a check.
    return { statements: await saveEdit(service, row, edit, { due_at: null }), result: null };
  });
  return getMonitor(service, tenant, id);
}

/** Starts a maintenance window now, in place of any silence that is running. */
export async function silenceMonitor(
  service: Service,
  tenant: Tenant,
  id: string,
  request: z.infer<typeof silenceSchema>,
): Promise<MonitorView> {
  return setSilence(service, tenant, id, service.now() + lengthMsOf(request.for));
}

/** Planned maintenance windows stay as they are. */
export function endSilence(service: Service, tenant: Tenant, id: string): Promise<MonitorView> {
  return setSilence(service, tenant, id);
}
