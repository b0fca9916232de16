import { Hono } from 'hono';
import { notFound, parseInput, ServiceError, toServiceError } from '../service/errors.ts';
import { handleLocationRequest } from '../service/locations/handle-request.ts';
import type { Prober } from '../service/locations/probe-locally.ts';
import { LOCATION_PATH, type LocationRequest, locationRequestSchema } from '../service/locations/protocol.ts';
import { isSameSecret } from '../service/same-secret.ts';
import { bearerToken } from './access.ts';
import { limitBody, readJson } from './body.ts';
import { errorResponse, jsonResponse } from './responses.ts';

interface LocationOptions {
  secret: string;
  /** Gives the reason if this host cannot run the check as requested. It then reports no result, not a wrong one. */
  declines?: (target: LocationRequest['target']) => string | null;
}

/** A location's HTTP interface. It needs no database. */
export function createLocationApp(prober: Prober, { secret, declines }: LocationOptions): Hono {
  const app = new Hono();
  app.on('GET', ['/health', LOCATION_PATH], () => jsonResponse({ status: 'ok' }, 200));
  app.post(
    LOCATION_PATH,
    (c, next) => {
      if (isSameSecret(prober, bearerToken(c), secret)) return limitBody(c, next);
      throw new ServiceError('unauthorized', 'Send the secret of this location as "Authorization: Bearer SECRET".');
    },
    async (c) => {
      const request = parseInput(locationRequestSchema, await readJson(c));
      const reason = declines?.(request.target);
      if (reason) throw new ServiceError('conflict', reason);
      return jsonResponse(await handleLocationRequest(prober, request), 200);
    },
  );
  app.notFound(() => errorResponse(notFound('route')));
  app.onError((error) => errorResponse(toServiceError(error, prober.log)));
  return app;
}
