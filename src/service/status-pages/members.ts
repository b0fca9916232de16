import { groupBy } from '../../base/memo.ts';
import { isDefaultName } from '../../health/monitor-settings.ts';
import { selectFormerlyNamed } from '../../store/former-names.ts';
import { selectMonitorsById, selectReferenced } from '../../store/monitors.ts';
import type { Members } from '../../store/status-pages.ts';
import type { Service } from '../context.ts';
import { type Monitor, toMonitor } from '../monitors/monitor.ts';

export interface Member {
  monitor: Monitor;
  /** What the public calls it. No two on a page read alike, and none is a host that the owner did not type. */
  label: string;
}

/** A monitor without a name is called after its host, with a number if that is taken. */
function isUnnamed({ input, settings }: Monitor): boolean {
  const { host } = new URL(settings.url);
  return input.name === undefined || (input.name !== host && isDefaultName(input.name, host));
}

/** Some of a page's monitors, by id and in the order given. Those that were deleted are left out. */
export async function readMembers(
  service: Service,
  page: Members,
  ids: readonly string[],
): Promise<Map<string, Member>> {
  const { db } = service;
  const rows = await selectMonitorsById(db, page.tenantId, ids);
  const monitors = new Map(rows.map((row) => [row.id, toMonitor(service, row)]));
  const names = Array.from(monitors.values(), ({ settings }) => settings.name);
  // Monitors that an earlier version made may share a name.
  const namesakes = groupBy(await selectReferenced(db, page.tenantId, names), ({ name }) => name);
  const positions = new Map(page.ids.map((id, index) => [id, index]));

  function labelOf(monitor: Monitor): string {
    const position = positions.get(monitor.id) ?? -1;
    if (isUnnamed(monitor)) return `Server ${position + 1}`;
    const { name } = monitor.settings;
    const earlier = (namesakes.get(name) ?? []).filter(({ id }) => (positions.get(id) ?? Infinity) < position).length;
    return earlier > 0 ? `${name} (${earlier + 1})` : name;
  }

  return new Map(
    ids.flatMap((id) => {
      const monitor = monitors.get(id);
      return monitor ? [[id, { monitor, label: labelOf(monitor) }] as const] : [];
    }),
  );
}

/** The page's monitors that have this id or name, or else the last one that had this name. */
export async function findMemberIds({ db }: Service, page: Members, reference: string): Promise<string[]> {
  const isOnPage = (id: string): boolean => page.ids.includes(id);
  if (isOnPage(reference)) return [reference];
  const named = (await selectReferenced(db, page.tenantId, [reference])).map(({ id }) => id).filter(isOnPage);
  return named.length > 0 ? named : (await selectFormerlyNamed(db, reference)).filter(isOnPage).slice(0, 1);
}
