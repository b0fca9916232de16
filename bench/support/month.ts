// A SQLite database of many monitors with 30 days of history. Three monitors are really checked for a month on a fake
// clock, and the others are copies of their rows.

import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/base/time.ts';
import { visitDue } from '../../src/hosts/node/jobs/crawler.ts';
import { createLogger } from '../../src/hosts/node/logger.ts';
import { openService } from '../../src/hosts/node/open-service.ts';
import { parseRanges } from '../../src/net/address.ts';
import { defaultTenant } from '../../src/service/accounts.ts';
import { createChannel } from '../../src/service/alerts/channels.ts';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { syncRegistry } from '../../src/service/directory/registry-sync.ts';
import { newId } from '../../src/service/ids.ts';
import { createMonitor } from '../../src/service/monitors/manage.ts';
import { insertLabels } from '../../src/store/labels.ts';
import { insertMonitor } from '../../src/store/monitors.ts';
import { countRows } from '../../src/store/queries.ts';
import { readOnlyTool, startMcpServer, startServer } from '../../test/support/mcp-server.ts';
import { crawlSettings, startRegistry } from '../../test/support/registry.ts';
import { runDue } from '../../test/support/run-due.ts';

/** As many as the MCP Registry lists. */
export const MONITORS = Number(process.env.MONITORS ?? 25_000);

const NAMES = ['healthy', 'down', 'drifted'];

const toolsWith = (modes) =>
  Array.from({ length: 30 }, (_, i) => {
    const fields = Array.from({ length: 8 }, (_, n) => [
      `field_${n}`,
      { type: 'string', description: 'What it is for. '.repeat(4) },
    ]);
    return readOnlyTool(`tool_${i}`, { ...Object.fromEntries(fields), mode: { enum: i < 5 ? modes : ['any'] } });
  });

/** Hourly checks with one call each, and an outage every week. The directory lists the first server. */
async function liveAMonth(opened) {
  const end = Date.now();
  let time = end - 30 * DAY_MS;
  const service = { ...opened, now: () => time };
  const tenant = await defaultTenant(service);
  const servers = await Promise.all(NAMES.map(() => startMcpServer({ tools: toolsWith(['fast', 'deep']) })));
  const receiver = await startServer((call) => call.send(204));
  const registry = await startRegistry();
  await createChannel(service, tenant, { type: 'webhook', url: receiver.origin });
  for (const [index, { url }] of servers.entries()) {
    const labels = { env: 'production', team: 'team-0' };
    await createMonitor(service, tenant, {
      name: NAMES[index],
      url,
      interval: '1h',
      labels,
      calls: [{ tool: 'tool_9' }],
    });
  }
  for (; time < end; time += HOUR_MS) {
    const hoursLeft = (end - time) / HOUR_MS;
    servers.forEach(({ settings }, index) => {
      const failing = hoursLeft % 168 > 162 || (NAMES[index] === 'down' && hoursLeft < 8);
      settings.intercept = failing ? (call) => call.send(503) : null;
      settings.tools = toolsWith(NAMES[index] === 'drifted' && hoursLeft < 8 ? ['fast'] : ['fast', 'deep']);
    });
    await runDue(service);
    await deliverDue(service);
  }
  registry.publish('io.github.example/listed', servers[0].url, { description: 'Searches the documents. '.repeat(4) });
  await syncRegistry(service, crawlSettings(registry));
  await visitDue(service, crawlSettings(registry), { hostsAtOnce: 1 });
  for (const server of [...servers, receiver, registry]) await server.close();
}

/** Of every hundred, five are down and two have drifted. Every tenth has another `env`, and there are 20 teams. */
async function copyMonitors({ db, secrets }) {
  const run = (sql, ...parameters) => db.write({ sql, parameters }, { routine: true });
  const originals = await db.all(db.query.selectFrom('monitors').selectAll());
  const [healthy, down, drifted] = NAMES.map((name) => originals.find((row) => row.name === name));
  await run('create temp table copies (n integer primary key, copy text, original text)');
  const ids = Array.from({ length: MONITORS - NAMES.length }, () => newId('mon')).sort();
  for (let from = 0; from < ids.length; from += 1000) {
    const statements = ids.slice(from, from + 1000).flatMap((id, offset) => {
      const n = from + offset;
      const row = n % 100 < 5 ? down : n % 100 < 7 ? drifted : healthy;
      const name = `server-${(n * 7919) % MONITORS}`;
      const reseal = (sealed, changes = {}) =>
        secrets.seal(id, JSON.stringify({ ...JSON.parse(secrets.open(row.id, sealed)), ...changes }));
      const labels = { env: n % 10 ? 'production' : 'staging', team: `team-${n % 20}` };
      const sealed = { input: reseal(row.input, { name, labels }), last_check: reseal(row.last_check) };
      return [
        insertMonitor(db, { ...row, ...sealed, id, name, url_hash: id, sort_key: `${name} ${row.host}` }),
        ...insertLabels(db, row.tenant_id, id, labels),
        { sql: 'insert into copies values (?, ?, ?)', parameters: [n, id, row.id] },
      ];
    });
    await db.batch(statements, { routine: true });
  }

  // Without a spread, thousands of incidents would start in the same millisecond.
  const earlier = (column) => `${column} - n * 7919 % ${600 * MINUTE_MS}`;
  const ofIncident = '(select monitor_id from incidents where id = incident_id)';
  const incident_id = "incident_id || '_' || n";
  const times = { started_at: earlier('started_at'), confirmed_at: earlier('confirmed_at') };
  await copyRows(db, 'incident_rounds', `copies, incident_rounds where original = ${ofIncident}`, { incident_id });
  await copyRows(db, 'incident_notes', `copies, incident_notes where original = ${ofIncident}`, { incident_id });
  for (const [table, owner, changes] of [
    ['incidents', 'monitor_id', { id: "id || '_' || n", ...times }],
    ['deliveries', 'subject_id', { seq: 'null', incident_id }],
    ...['spans', 'daily_totals', 'snapshots', 'pins'].map((table) => [table, 'subject']),
    // A copy's failed checks stay sealed for the original, so only those of the originals can be read.
    ...['latencies', 'failed_checks'].map((table) => [table, 'monitor_id']),
  ]) {
    const source = `copies cross join ${table} where ${owner} = original`;
    await copyRows(db, table, source, { [owner]: 'copy', ...changes });
  }
}

/** As many entries as monitors, on 15,000 hosts. */
async function copyDirectory({ db }) {
  const name = "'io.github.owner' || (n * 7919 % 9000) || '/server-' || n";
  const own = { name, words: `${name} || ' ' || words` };
  await copyRows(db, 'directory', 'copies, directory', { ...own, id: "'ep_' || n", host: "'host-' || (n % 15000)" });
  await copyRows(db, 'listings', 'copies, listings', { ...own, endpoint_id: "'ep_' || n" });
}

/** Inserts what `source` selects into the table, with SQL expressions in place of some columns. */
async function copyRows(db, table, source, changes) {
  const columns = await db.all({ sql: `select name from pragma_table_info('${table}')`, parameters: [] });
  const values = columns.map(({ name }) => changes[name] ?? name).join(', ');
  await db.write({ sql: `insert into ${table} select ${values} from ${source}`, parameters: [] }, { routine: true });
}

/**
 * Opens the database at `path`, and fills it if it has no monitors. Its monitors are named `healthy`, `down`, `drifted`
 * and `server-N`. Their servers are gone, so nothing should check them.
 */
export async function openMonth(path) {
  const service = await openService(path, { log: createLogger('error', 2), privateRanges: parseRanges('127.0.0.0/8') });
  if ((await countRows(service.db, 'monitors')) > 0) return service;
  await liveAMonth(service);
  await copyMonitors(service);
  await copyDirectory(service);
  return service;
}
