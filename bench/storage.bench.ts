// What a monitor stores in a simulated month when its server's 90 KB list differs at every check. The checks are real,
// on a fake clock. `INTERVAL=60` checks each minute, as by default, and takes five times as long.

import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DAY_MS } from '../src/base/time.ts';
import { createLogger } from '../src/hosts/node/logger.ts';
import { openService } from '../src/hosts/node/open-service.ts';
import { parseRanges } from '../src/net/address.ts';
import { defaultTenant } from '../src/service/accounts.ts';
import { HOUSEKEEPING_GAP_MS, runHousekeeping } from '../src/service/housekeeping.ts';
import { createMonitor } from '../src/service/monitors/manage.ts';
import { countRows } from '../src/store/queries.ts';
import { startMcpServer, tool } from '../test/support/mcp-server.ts';
import { runDue } from '../test/support/run-due.ts';
import { report } from './support/load.ts';

const INTERVAL_MS = 1000 * Number(process.env.INTERVAL ?? 300);
const DAYS = Number(process.env.DAYS ?? 30);

const STEADY_TOOLS = Array.from({ length: 30 }, (_, index) => ({
  ...tool(`tool_${index}`),
  description: `Does thing ${index}. `.repeat(190),
}));

const folder = mkdtempSync(join(tmpdir(), 'lookout-storage-'));
const path = join(folder, 'lookout.db');
const server = await startMcpServer();
try {
  let time = Date.now();
  const opened = await openService(path, { log: createLogger('error', 2), privateRanges: parseRanges('127.0.0.0/8') });
  const service = { ...opened, now: () => time };
  await createMonitor(service, await defaultTenant(service), { url: server.url, interval: INTERVAL_MS / 1000 });

  let [checks, cleanedAt] = [0, time];
  for (const end = time + DAYS * DAY_MS; time < end; time += INTERVAL_MS) {
    server.settings.tools = [tool('search', { until: { type: 'integer', default: time } }), ...STEADY_TOOLS];
    server.requests.length = 0;
    checks += (await runDue(service)).length;
    if (time - cleanedAt < HOUSEKEEPING_GAP_MS) continue;
    await runHousekeeping(service);
    cleanedAt = time;
  }

  report('Checks of a list of', `${(JSON.stringify(server.settings.tools).length / 1000).toFixed(0)} KB`, `${checks}`);
  report('Changes in the history', String(await countRows(service.db, 'snapshots')));
  report('Incidents', String(await countRows(service.db, 'incidents')));
  await service.db.close();
  report(`The database after ${DAYS} days`, `${(statSync(path).size / 1e6).toFixed(1)} MB`);
} finally {
  await server.close();
  rmSync(folder, { recursive: true });
}
