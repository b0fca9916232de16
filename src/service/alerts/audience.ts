import type { AlertKind } from '../../alerts/alert.ts';
import type { Labels } from '../../health/labels.ts';
import type { ChannelRow } from '../../store/channels.ts';
import { selectAudience } from '../../store/outbox.ts';
import type { Service, Tenant } from '../context.ts';

/** Labels as they are stored and compared. A key has no colon. */
export function labelList(labels: Labels = {}): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}:${value}`);
}

export function matchOf({ match_labels }: ChannelRow): Labels {
  return Object.fromEntries((JSON.parse(match_labels) as string[]).map((label) => label.split(/:(.*)/s, 2)));
}

export interface AudienceMember {
  id: string;
  name: string;
  kinds: AlertKind[];
  /** Why an alert would not arrive there now. */
  problem: string | null;
}

function problemOf({ status, last_error }: ChannelRow): string | null {
  if (status === 'unconfirmed') return 'Its address is not confirmed.';
  if (status === 'disabled') return 'It is disabled, because its receiver answered 410.';
  return last_error && `Its last attempt failed. ${last_error}`;
}

/** The channels that a monitor or watch alerts, by the same rule that queues its alerts. */
export async function audienceOf(
  { db }: Service,
  tenant: Tenant,
  { id, config }: { id: string; config: { channels: readonly string[] | null; labels?: Labels } },
): Promise<AudienceMember[]> {
  const audience = { tenantId: tenant.id, channels: config.channels, labels: labelList(config.labels) };
  return (await selectAudience(db, id, audience)).map((row) => ({
    id: row.id,
    name: row.monitor_id ? `webhook at ${row.host}` : row.name,
    kinds: JSON.parse(row.kinds),
    problem: problemOf(row),
  }));
}
