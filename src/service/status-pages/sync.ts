import { type MonitorName, selectReferenced } from '../../store/monitors.ts';
import * as store from '../../store/status-pages.ts';
import type { Service, Tenant } from '../context.ts';
import { invalidFields } from '../errors.ts';
import { findMonitorIds, newRow, pickMonitors, SLUG_TAKEN } from './rows.ts';
import type { StatusPageInput } from './schemas.ts';
import { forgetShared } from './shared.ts';

// The config file's status pages. Where monitors share a name, the one that the file declares is chosen.

const isDeclared = ({ managed }: MonitorName): boolean => managed === 1;

/** Throws unless the page can be written once the file's monitors are those of `monitorNames`. */
export async function assertDeclarable(
  { db }: Service,
  tenant: Tenant,
  { slug, monitors }: StatusPageInput,
  monitorNames: readonly string[],
): Promise<void> {
  const holder = await store.findBySlug(db, slug);
  if (holder && holder.tenant_id !== tenant.id) throw invalidFields({ slug: SLUG_TAKEN });
  const others = (await selectReferenced(db, tenant.id, monitors)).filter((monitor) => !isDeclared(monitor));
  pickMonitors(monitors, [...others, ...monitorNames.map((name) => ({ id: name, name, managed: 1 }))], isDeclared);
}

/** Makes the file's pages exactly these. One that was made through the API under a slug is taken over. */
export async function syncStatusPages(
  service: Service,
  tenant: Tenant,
  inputs: readonly StatusPageInput[],
): Promise<void> {
  const { db } = service;
  const slugs = inputs.map(({ slug }) => slug);
  const statements = [store.deleteManagedExcept(db, tenant.id, slugs)];
  for (const input of inputs) {
    const ids = await findMonitorIds(service, tenant, input.monitors, isDeclared);
    const row = { ...newRow(service, tenant, input, ids), managed: 1 };
    const existing = await store.findBySlug(db, row.slug);
    statements.push(
      existing?.tenant_id === tenant.id
        ? store.updateStatusPage(db, existing, { ...row, id: existing.id, created_at: existing.created_at })
        : store.insertStatusPage(db, row),
    );
  }
  await db.batch(statements);
  forgetShared(service);
}
