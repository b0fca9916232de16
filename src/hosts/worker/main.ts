import { errorResponse } from '../../api/responses.ts';
import { InputError } from '../../base/errors.ts';
import { ServiceError, toServiceError } from '../../service/errors.ts';
import { createSite } from '../site.ts';
import { invoke } from './invocation.ts';
import { type Deployment, runCron, runJob } from './jobs.ts';
import { isForLocation, serveAsLocation } from './location.ts';
import { createLogger } from './logger.ts';
import { queueDue } from './monitors.ts';
import { openService } from './open-service.ts';
import type { Job } from './queue.ts';
import { type Env, readSettings } from './settings.ts';

type Opened = Deployment & { site: ReturnType<typeof createSite> };

/** A write here can make a check or an alert due at once. */
const SCHEDULING_PATH = /^(\/v1)?\/(monitors|channels)\b/;

// The result is kept, not its promise: that would never settle if the request that made it were cancelled.
const opened = new WeakMap<Env, Opened>();

async function open(env: Env): Promise<Opened> {
  const known = opened.get(env);
  if (known) return known;
  const settings = readSettings(env);
  const service = await openService(env, settings);
  const site = createSite(service, {
    adminSecret: settings.LOOKOUT_ADMIN_SECRET,
    rateLimit: settings.LOOKOUT_RATE_LIMIT,
  });
  const fresh = { env, settings, service, site };
  opened.set(env, fresh);
  return fresh;
}

function notStarted(error: unknown): Response {
  const log = createLogger('error');
  if (!(error instanceof InputError || error instanceof ServiceError)) return errorResponse(toServiceError(error, log));
  const message = `The Worker is not set up. ${error.message}`;
  log.error({}, message);
  return errorResponse(new ServiceError('unavailable', message));
}

interface Context {
  waitUntil(work: Promise<unknown>): void;
}

async function serve(request: Request, env: Env, context: Context): Promise<Response> {
  if (isForLocation(request, env)) return serveAsLocation(request, env);
  const { service, site } = await open(env);
  const response = await site.fetch(request, { peer: request.headers.get('cf-connecting-ip') ?? '' });
  if (request.method !== 'GET' && response.status < 400 && SCHEDULING_PATH.test(new URL(request.url).pathname)) {
    context.waitUntil(queueDue(service, env).catch((err) => service.log.error({ err }, 'new work waits for the cron')));
  }
  return response;
}

export default {
  fetch(request: Request, env: Env, context: Context): Promise<Response> {
    const answering = invoke(() => serve(request, env, context)).catch(notStarted);
    // Lets a check end, and close its session, after its caller has hung up.
    context.waitUntil(answering);
    return answering;
  },

  scheduled: ({ scheduledTime }: { scheduledTime: number }, env: Env): Promise<void> =>
    invoke(async () => runCron(await open(env), scheduledTime)),

  queue: ({ messages }: { messages: readonly { body: Job }[] }, env: Env): Promise<void> =>
    invoke(async () => {
      for (const { body } of messages) await runJob(await open(env), body);
    }),
};
