import { isoTime } from '../../base/time.ts';
import { assertCapacity } from '../../store/caps.ts';
import { selectMonitors } from '../../store/monitors.ts';
import * as store from '../../store/status-pages.ts';
import type { Service, Tenant } from '../context.ts';
import { invalidFields, notFound, ServiceError } from '../errors.ts';
import { type Page, type PageQuery, toPage } from '../paging.ts';
import { capFor } from '../plans.ts';
import { readMembers } from './members.ts';
import { findMonitorIds, membersOf, newRow, SLUG_TAKEN, statusPageUrl } from './rows.ts';
import type { StatusPage, StatusPageInput, StatusPagePatch } from './schemas.ts';
import { forgetShared } from './shared.ts';

const MAX_PAGES = 10;

/** By id. */
type Names = Record<string, string>;

/** Pages often share monitors, whose names are then read once. */
function namesOn({ db }: Service, tenantId: string, rows: readonly store.StatusPageRow[]): Promise<Names> {
  const ids = [...new Set(rows.flatMap((row) => membersOf(row).ids))];
  return store.selectMemberNames(db, { tenantId, ids });
}

async function view(service: Service, row: store.StatusPageRow, known?: Names): Promise<StatusPage> {
  const names = known ?? (await namesOn(service, row.tenant_id, [row]));
  const monitorIds = membersOf(row).ids.filter((id) => id in names);
  return {
    id: row.id,
    slug: row.slug,
    title: row.title,
    description: row.description,
    url: statusPageUrl(service, row.slug),
    monitors: monitorIds.map((id) => names[id] as string),
    monitorIds,
    managed: row.managed === 1,
    createdAt: isoTime(row.created_at),
  };
}

async function ownRow({ db }: Service, tenant: Tenant, id: string): Promise<store.StatusPageRow> {
  const row = await store.findStatusPage(db, tenant.id, id);
  if (!row) throw notFound('status page');
  return row;
}

async function editableRow(service: Service, tenant: Tenant, id: string): Promise<store.StatusPageRow> {
  const row = await ownRow(service, tenant, id);
  if (row.managed) throw new ServiceError('conflict', 'The config file declares this status page; change it there.');
  return row;
}

export async function getStatusPage(service: Service, tenant: Tenant, id: string): Promise<StatusPage> {
  return view(service, await ownRow(service, tenant, id));
}

export async function listStatusPages(service: Service, tenant: Tenant, query: PageQuery): Promise<Page<StatusPage>> {
  const rows = await store.selectStatusPages(service.db, tenant.id, query.cursor ?? '', query.limit + 1);
  const { items, nextCursor } = toPage(rows, query.limit, (last) => last.slug);
  const names = await namesOn(service, tenant.id, items);
  return { items: await Promise.all(items.map((row) => view(service, row, names))), nextCursor };
}

export interface BadgeChoice {
  name: string;
  /** What the public calls the monitor. */
  label: string;
  /** For the badge's address: the name, unless that is not public or not the monitor's alone. */
  reference: string;
}

/** For the first monitors of a page. */
export async function badgeChoices(
  service: Service,
  tenant: Tenant,
  page: StatusPage,
  max: number,
): Promise<BadgeChoice[]> {
  const all = membersOf(await ownRow(service, tenant, page.id));
  const members = await readMembers(service, all, page.monitorIds.slice(0, max));
  return Array.from(
    members.values(),
    ({
      label,
      monitor: {
        id,
        settings: { name },
      },
    }) => {
      const isUnique = page.monitors.indexOf(name) === page.monitors.lastIndexOf(name);
      return { name, label, reference: label === name && isUnique ? name : id };
    },
  );
}

/** The tenant's monitors by name, or null if there are more than `max`. */
export async function monitorChoices(
  { db }: Service,
  tenant: Tenant,
  max: number,
): Promise<{ id: string; name: string }[] | null> {
  const rows = await selectMonitors(db, tenant.id, { unhealthyFirst: false, limit: max + 1 });
  return rows.length > max ? null : rows.map(({ id, name }) => ({ id, name }));
}

export async function createStatusPage(service: Service, tenant: Tenant, input: StatusPageInput): Promise<StatusPage> {
  const { db } = service;
  const row = newRow(service, tenant, input, await findMonitorIds(service, tenant, input.monitors));
  const capacityCheck = assertCapacity(db, 'status_pages', tenant.id, capFor(tenant, MAX_PAGES));
  if (await db.attempt([...capacityCheck, store.insertStatusPage(db, row)])) return view(service, row);
  if (await store.findBySlug(db, row.slug)) throw invalidFields({ slug: SLUG_TAKEN });
  throw new ServiceError('plan_limit', `This plan allows ${MAX_PAGES} status pages.`);
}

export async function updateStatusPage(
  service: Service,
  tenant: Tenant,
  id: string,
  { slug, title, description, monitors }: StatusPagePatch,
): Promise<StatusPage> {
  const row = await editableRow(service, tenant, id);
  const shown = new Set(membersOf(row).ids);
  const ids = monitors && (await findMonitorIds(service, tenant, monitors, (monitor) => shown.has(monitor.id)));
  const changes = {
    slug,
    title: title === null ? (slug ?? row.slug) : title,
    description: description === null ? '' : description,
    monitor_ids: ids && JSON.stringify(ids),
  };
  const updated = await service.db.attempt([store.updateStatusPage(service.db, row, changes)]);
  forgetShared(service);
  const page = await getStatusPage(service, tenant, id);
  if (!updated) throw invalidFields({ slug: SLUG_TAKEN });
  return page;
}

export async function deleteStatusPage(service: Service, tenant: Tenant, id: string): Promise<void> {
  await service.db.write(store.deleteStatusPage(service.db, await editableRow(service, tenant, id)));
  forgetShared(service);
}
