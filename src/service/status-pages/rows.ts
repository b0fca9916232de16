import { getOrCreate } from '../../base/memo.ts';
import { type MonitorName, selectReferenced } from '../../store/monitors.ts';
import type { Members, StatusPageRow } from '../../store/status-pages.ts';
import type { Service, Tenant } from '../context.ts';
import { invalidFields } from '../errors.ts';
import { newId } from '../ids.ts';
import type { StatusPageInput } from './schemas.ts';

export const SLUG_TAKEN = 'another status page on this service has this slug';

export function membersOf(row: StatusPageRow): Members {
  return { tenantId: row.tenant_id, ids: JSON.parse(row.monitor_ids) };
}

export function statusPageUrl({ publicUrl }: Service, slug: string): string {
  return `${publicUrl}/status/${slug}`;
}

/**
 * The ids that these names or ids stand for. Monitors may share a name: `isPreferred` then picks, and where it cannot
 * the name is refused, since a guess could publish the wrong one.
 */
export function pickMonitors(
  references: readonly string[],
  candidates: readonly MonitorName[],
  isPreferred: (monitor: MonitorName) => boolean = () => false,
): string[] {
  const byReference = new Map<string, MonitorName[]>();
  for (const monitor of candidates) {
    for (const key of new Set([monitor.id, monitor.name])) getOrCreate(byReference, key, () => []).push(monitor);
  }
  const ids = references.flatMap((reference, index) => {
    const found = byReference.get(reference) ?? [];
    const chosen = found.length > 1 ? found.filter(isPreferred) : found;
    if (chosen.length > 0) return chosen.map(({ id }) => id);
    const problem = found.length
      ? `${found.length} monitors are named ${reference}; give the id of one`
      : `no monitor is named ${reference}`;
    throw invalidFields({ [`monitors.${index}`]: problem });
  });
  return [...new Set(ids)];
}

export async function findMonitorIds(
  { db }: Service,
  tenant: Tenant,
  references: readonly string[],
  isPreferred?: (monitor: MonitorName) => boolean,
): Promise<string[]> {
  return pickMonitors(references, await selectReferenced(db, tenant.id, references), isPreferred);
}

export function newRow(service: Service, tenant: Tenant, input: StatusPageInput, ids: string[]): StatusPageRow {
  const { slug, title = slug, description = '' } = input;
  const own = { id: newId('page'), tenant_id: tenant.id, managed: 0, created_at: service.now() };
  return { ...own, slug, title, description, monitor_ids: JSON.stringify(ids) };
}
