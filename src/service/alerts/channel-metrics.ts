import { selectChannelSummaries } from '../../store/channels.ts';
import type { Service, Tenant } from '../context.ts';

export interface ChannelMetrics {
  name: string;
  type: string;
  host: string;
  working: boolean;
  pendingAlerts: number;
}

/** A few figures for every one of a tenant's channels, read without decrypting anything. */
export async function readChannelMetrics({ db }: Service, tenant: Tenant): Promise<ChannelMetrics[]> {
  return (await selectChannelSummaries(db, tenant.id)).map(({ name, type, host, status, last_error, pending }) => ({
    name,
    type,
    host,
    working: status === 'active' && last_error === null,
    pendingAlerts: pending,
  }));
}
