import { Hono } from 'hono';
import { notFound, parseInput, ServiceError, toServiceError } from '../service/errors.ts';
import { answerQuestion } from '../service/locations/answer.ts';
import type { Prober } from '../service/locations/probe-here.ts';
import { LOCATION_PATH, type Question, questionSchema } from '../service/locations/protocol.ts';
import { isSameSecret } from '../service/same-secret.ts';
import { bearerToken } from './access.ts';
import { limitBody, readJson } from './body.ts';
import { errorResponse, jsonResponse } from './responses.ts';

interface LocationOptions {
  secret: string;
  /** Why this host cannot make a check as it was asked, if it cannot. It then has no vote, rather than a false one. */
  declines?: (target: Question['target']) => string | null;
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
      const question = parseInput(questionSchema, await readJson(c));
      const reason = declines?.(question.target);
      if (reason) throw new ServiceError('conflict', reason);
      return jsonResponse(await answerQuestion(prober, question), 200);
    },
  );
  app.notFound(() => errorResponse(notFound('route')));
  app.onError((error) => errorResponse(toServiceError(error, prober.log)));
  return app;
}
