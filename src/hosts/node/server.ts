import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { InputError } from '../../net/errors.ts';
import type { Service } from '../../service/context.ts';
import { createSite } from '../site.ts';
import { BACKGROUND_JOBS } from './background.ts';
import { createLogger } from './logger.ts';
import { createMailer, relayOf } from './mailer.ts';
import { openService } from './open-service.ts';
import type { Running } from './repeat.ts';
import type { ServeSettings } from './settings.ts';

/** Long enough for a check to time out and close its session. */
const DRAIN_MS = 20_000;

async function listen(server: Server, { host, port }: ServeSettings): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === 'EADDRINUSE' ? 'the port is in use. Choose another with --port.' : message;
    throw new InputError(`Cannot listen on ${host}:${port}: ${cause}`);
  }
  const name = ['0.0.0.0', '::'].includes(host) ? 'localhost' : isIPv6(host) ? `[${host}]` : host;
  return `http://${name}:${(server.address() as AddressInfo).port}`;
}

async function drain(server: Server, handlers: Set<Promise<void>>): Promise<void> {
  const closeIdle = setInterval(() => server.closeIdleConnections(), 50);
  const closeAll = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(closeIdle);
  clearTimeout(closeAll);
  // A check goes on after its caller hangs up.
  await Promise.allSettled(handlers);
}

/** Everything that `serve` runs. `url` is where it listens. `prepare` runs before any job or request. */
export async function startServer(
  settings: ServeSettings,
  prepare?: (service: Service) => Promise<void>,
): Promise<Running & { service: Service; url: string }> {
  const log = createLogger(settings.logLevel, 1);
  const mailer = createMailer({ relay: relayOf(settings) });
  const service = await openService(settings.db, { log, mailer, privateRanges: settings.allowPrivate ?? [] });
  const app = createSite(service, { ...settings, adminSecret: process.env.LOOKOUT_ADMIN_SECRET?.trim() });
  const listener = getRequestListener((request, { incoming }) =>
    app.fetch(request, { peer: incoming.socket.remoteAddress ?? '' }),
  );
  const handlers = new Set<Promise<void>>();
  const jobs: Running[] = [];
  const server = createServer({ requestTimeout: 30_000, headersTimeout: 15_000, keepAliveTimeout: 75_000 });
  // Requests wait for the jobs, one of which loads the config file. The jobs need the port to be known.
  const started = new Promise((resolve) => server.once('started', resolve));
  server.on('request', (request, response) => {
    const handler = started.then(() => listener(request, response)).finally(() => handlers.delete(handler));
    handlers.add(handler);
  });

  async function stopJobs(): Promise<void> {
    for (const job of jobs.toReversed()) await job.stop();
  }

  async function stop(): Promise<void> {
    await Promise.all([drain(server, handlers), stopJobs()]);
    await service.db.close();
  }

  try {
    const url = await listen(server, settings);
    service.publicUrl = settings.publicUrl ?? url;
    await prepare?.(service);
    for (const start of BACKGROUND_JOBS) jobs.push(await start(service, settings));
    server.emit('started');
    log.info({ url }, `listening on ${url}`);
    return { service, url, stop };
  } catch (error) {
    server.closeAllConnections();
    handlers.clear();
    await stop();
    throw error;
  }
}
