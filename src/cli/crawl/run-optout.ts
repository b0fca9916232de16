import { plural } from '../../base/text.ts';
import { assertDatabaseExists, isMissingFile, withService } from '../../hosts/node/open-service.ts';
import type { Service } from '../../service/context.ts';
import {
  type AddedOptout,
  addOptout,
  findOptout,
  listOptouts,
  type Optout,
  removeOptout,
} from '../../service/directory/optouts.ts';
import { table } from '../layout.ts';
import { jsonLine, notice, print, safe } from '../terminal.ts';

const PAGE_SIZE = 1000;

function describeAdded({ host, endpoints, subdomains }: AddedOptout): string {
  const covered = endpoints
    ? `That covers ${plural(endpoints, 'listed endpoint')}.`
    : 'No listed endpoint has this host name, so check its spelling.';
  const uncovered = subdomains.length > 0 ? ` These need opt-outs of their own: ${subdomains.join(', ')}.` : '';
  return `${host} will be left alone. ${covered}${uncovered}`;
}

export function runAdd(hosts: string[], { db }: { db: string }): Promise<void> {
  // An opt-out may be added before the first crawl. Warn anyway, since one in a mistyped database has no effect.
  const isNew = isMissingFile(db);
  return withService(db, async (service) => {
    if (isNew) notice(safe(`Made a new database at ${db}. If the crawler uses another, name it with --db.`));
    for (const host of hosts) notice(safe(describeAdded(await addOptout(service, host))));
  });
}

export async function runRemove(host: string, { db }: { db: string }): Promise<void> {
  assertDatabaseExists(db);
  await withService(db, (service) => removeOptout(service, host));
  notice(`${safe(host)} may be visited again.`);
}

async function readOptouts(service: Service, host: string | undefined): Promise<Optout[]> {
  if (host) return [await findOptout(service, host)].filter((optout) => optout !== null);
  const all: Optout[] = [];
  for (let cursor: string | null = ''; cursor !== null; ) {
    const page = await listOptouts(service, { cursor, limit: PAGE_SIZE });
    all.push(...page.items);
    cursor = page.nextCursor;
  }
  return all;
}

export async function runList(host: string | undefined, { db, json }: { db: string; json?: boolean }): Promise<void> {
  assertDatabaseExists(db);
  const found = await withService(db, (service) => readOptouts(service, host));
  if (found.length === 0) notice(host ? `${safe(host)} has not opted out.` : 'No host has opted out.');
  const lines = json ? found.map(jsonLine) : table(found.map((each) => [each.host, each.createdAt.slice(0, 10)]));
  for (const line of lines) print(line);
}
