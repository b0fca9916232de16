import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import type { Service } from '../../../service/context.ts';
import type * as optouts from '../../../service/crawl/optouts.ts';
import { dbOption } from '../env-options.ts';
import { examples } from '../help.ts';
import { table } from '../layout.ts';
import { jsonLine, notice, print, safe } from '../terminal.ts';

const PAGE_SIZE = 1000;

type Work = (service: Service, useCases: typeof optouts) => Promise<void>;

async function withOptouts(db: string, work: Work): Promise<void> {
  const { withService } = await import('../../node/open-service.ts');
  const useCases = await import('../../../service/crawl/optouts.ts');
  await withService(db, (service) => work(service, useCases));
}

async function add(hosts: string[], { db }: { db: string }): Promise<void> {
  // An opt-out may come before the first crawl, but one that lands in a mistyped database protects nobody.
  const isNew = !db.includes('://') && !existsSync(db);
  await withOptouts(db, async (service, { addOptout }) => {
    if (isNew) notice(safe(`Made a new database at ${db}. If the crawler uses another, name it with --db.`));
    for (const host of hosts) notice(`${(await addOptout(service, host)).host} will be left alone.`);
  });
}

async function withExisting(db: string, work: Work): Promise<void> {
  (await import('../../node/open-service.ts')).assertDatabaseExists(db);
  await withOptouts(db, work);
}

function remove(host: string, { db }: { db: string }): Promise<void> {
  return withExisting(db, async (service, { removeOptout }) => {
    await removeOptout(service, host);
    notice(`${safe(host)} may be visited again.`);
  });
}

async function readAll(service: Service, { listOptouts }: typeof optouts): Promise<optouts.Optout[]> {
  const all: optouts.Optout[] = [];
  for (let cursor: string | null = ''; cursor !== null; ) {
    const page = await listOptouts(service, { cursor, limit: PAGE_SIZE });
    all.push(...page.items);
    cursor = page.nextCursor;
  }
  return all;
}

function list(host: string | undefined, { db, json }: { db: string; json?: boolean }): Promise<void> {
  return withExisting(db, async (service, useCases) => {
    const found = host ? [(await useCases.findOptout(service, host)) ?? []].flat() : await readAll(service, useCases);
    if (found.length === 0) notice(host ? `${safe(host)} has not opted out.` : 'No host has opted out.');
    const lines = json ? found.map(jsonLine) : table(found.map((each) => [each.host, each.createdAt.slice(0, 10)]));
    for (const line of lines) print(line);
  });
}

export function register(program: Command): void {
  const optout = program
    .command('optout')
    .description('Keep the crawler and callers without a key away from a host name')
    .addHelpText('after', examples({ 'optout add mcp.example.com': 'Also while the crawler runs' }));
  optout
    .command('add')
    .description('Never visit these host names again')
    .argument('<host...>', 'a host name, or a URL on it; its subdomains are other hosts')
    .addOption(dbOption())
    .action(add);
  optout.command('remove').description('Take an opt-out back').argument('<host>').addOption(dbOption()).action(remove);
  optout
    .command('list')
    .description('List the hosts that have opted out, and since when')
    .argument('[host]', 'only this one')
    .option('--json', 'one JSON object a line')
    .addOption(dbOption())
    .action(list);
}
