// How long a check takes when a location makes it, beside one that the service makes itself. Plain http on loopback.

import { createLogger } from '../src/hosts/node/logger.ts';
import { openService } from '../src/hosts/node/open-service.ts';
import { parseRanges } from '../src/net/address.ts';
import { defaultTenant } from '../src/service/accounts.ts';
import { checkClaim, claimOne } from '../src/service/monitors/leases.ts';
import { createMonitor } from '../src/service/monitors/manage.ts';
import { createInstallation } from '../test/support/serve.ts';
import { median } from './support/figures.ts';
import { startFleet } from './support/fleet.ts';

const CHECKS = 500;
const secret = 'a-location-secret-for-the-bench';
const cleanUps = [];
const install = createInstallation({ LOOKOUT_LOCATION_SECRET: secret }, (cleanUp) => cleanUps.push(cleanUp));
const { url } = await install.listen('location', ['--allow-private', '127.0.0.0/8']);
const fleet = await startFleet({ hosts: ['127.0.0.1'] });
const service = await openService(':memory:', {
  log: createLogger('warn', 2),
  privateRanges: parseRanges('127.0.0.0/8'),
  locations: [{ name: 'remote', url, secret }],
});
const tenant = await defaultTenant(service);

async function msPerCheck(location) {
  const { id } = await createMonitor(service, tenant, { url: fleet.url('stateless', 0), locations: [location] });
  const times = [];
  for (let i = 0; i < 2 * CHECKS; i++) {
    const startedAt = performance.now();
    const { result } = await checkClaim(service, await claimOne(service, id));
    if (result?.status !== 'up') throw new Error(`the check from ${location} failed`);
    times.push(performance.now() - startedAt);
  }
  return median(times.slice(CHECKS));
}

const [local, remote] = [await msPerCheck('local'), await msPerCheck('remote')];
console.log(`A stored check of an unchanged 30 KB list, median of ${CHECKS}:`);
console.log(`  local               ${local.toFixed(2)} ms`);
console.log(`  through a location  ${remote.toFixed(2)} ms (${(remote / local).toFixed(1)} times)`);

fleet.close();
await service.db.close();
for (const cleanUp of cleanUps.toReversed()) await cleanUp();
