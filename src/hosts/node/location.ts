import { getRequestListener } from '@hono/node-server';
import { createLocationApp } from '../../api/location.ts';
import { InputError } from '../../base/errors.ts';
import { BytePool } from '../../net/byte-pool.ts';
import { POOL_BYTES } from '../../service/context.ts';
import type { Prober } from '../../service/locations/probe-locally.ts';
import { locationSecretSchema } from '../../service/locations/schema.ts';
import { createCanary } from '../../service/monitors/watchdog.ts';
import { HttpServer } from './http-server.ts';
import type { Running } from './jobs/repeat.ts';
import { createLogger } from './logger.ts';
import { ReferenceHostCheck } from './network/connectivity.ts';
import { createNodeNetwork } from './network/network.ts';
import type { LocationSettings } from './settings.ts';
import { sha256 } from './sha256.ts';

/** Everything that `location` runs. */
export async function startLocation(settings: LocationSettings, givenSecret = ''): Promise<Running> {
  const { data: secret, error } = locationSecretSchema.safeParse(givenSecret);
  if (error) throw new InputError(`The variable LOOKOUT_LOCATION_SECRET ${error.issues[0]?.message}.`);
  const log = createLogger(settings.logLevel, 1);
  // It has no limit for each host, since the service has admitted every check that it sends here.
  const prober: Prober = {
    network: createNodeNetwork(),
    sha256,
    now: Date.now,
    pool: new BytePool(POOL_BYTES),
    log,
    connectivity: new ReferenceHostCheck(log),
    privateRanges: settings.allowPrivate ?? [],
  };
  if (settings.canaryUrl) prober.canary = createCanary(prober, settings.canaryUrl);
  const server = new HttpServer(getRequestListener(createLocationApp(prober, { secret }).fetch));
  const url = await server.listen(settings);
  log.info({ url }, `listening on ${url}`);
  return { stop: () => server.drain() };
}
