import { createLocationApp } from '../../api/location.ts';
import { literalAddress } from '../../net/address.ts';
import type { Prober } from '../../service/locations/probe-locally.ts';
import { LOCATION_PATH } from '../../service/locations/protocol.ts';
import { createCanary } from '../../service/monitors/watchdog.ts';
import { sha256 } from '../node/sha256.ts';
import { invocation } from './invocation.ts';
import { createLogger } from './logger.ts';
import { fetchNetwork, NO_ADDRESSES } from './network.ts';
import { ALWAYS_VERIFIES, type Env, NO_TLS_OPTIONS, readLocationSettings } from './settings.ts';

/** Without the service's bindings the Worker is a location alone. With them and a location's secret, it is both. */
export function isForLocation(request: Request, env: Env): boolean {
  if (!env.DB && !env.JOBS) return true;
  return Boolean(env.LOOKOUT_LOCATION_SECRET) && new URL(request.url).pathname === LOCATION_PATH;
}

export async function serveAsLocation(request: Request, env: Env): Promise<Response> {
  const settings = readLocationSettings(env);
  const prober: Prober = {
    network: fetchNetwork,
    sha256,
    now: Date.now,
    semaphore: invocation().semaphore,
    log: createLogger(settings.LOOKOUT_LOG_LEVEL),
    privateRanges: [],
  };
  prober.canary = settings.LOOKOUT_CANARY_URL && createCanary(prober, settings.LOOKOUT_CANARY_URL);
  return createLocationApp(prober, {
    secret: settings.LOOKOUT_LOCATION_SECRET,
    declines({ url, verifyTls, tls }) {
      if (verifyTls === false) return ALWAYS_VERIFIES;
      if (tls) return NO_TLS_OPTIONS;
      return URL.canParse(url) && literalAddress(new URL(url)) ? NO_ADDRESSES : null;
    },
  }).fetch(request);
}
