import { getRequestListener } from '@hono/node-server';
import type { Service } from '../../service/context.ts';
import { createCanary, loadReferenceHosts } from '../../service/monitors/watchdog.ts';
import { renewalsFinished } from '../../service/oauth/keeper.ts';
import { withoutPrefix } from '../../web/path-prefix.ts';
import { createSite } from '../site.ts';
import { HttpServer } from './http-server.ts';
import { BACKGROUND_JOBS } from './jobs/background.ts';
import type { Running } from './jobs/repeat.ts';
import { createLogger } from './logger.ts';
import { createMailer, relayOf } from './network/mailer.ts';
import { fixedProxy, parseProxy } from './network/proxy.ts';
import { openService } from './open-service.ts';
import type { ServeSettings } from './settings.ts';
import { stopAll } from './stop-all.ts';

/** Everything that `serve` runs. `url` is where it listens. `prepare` runs before any job or request. */
export async function startServer(
  settings: ServeSettings,
  prepare?: (service: Service) => Promise<void>,
): Promise<Running & { service: Service; url: string }> {
  const log = createLogger(settings.logLevel, 1);
  const mailer = createMailer({ relay: relayOf(settings) });
  const service = await openService(settings.db, {
    log,
    mailer,
    privateRanges: settings.allowPrivate ?? [],
    hostConcurrency: settings.hostConcurrency,
    proxyFor: settings.proxy ? fixedProxy(parseProxy(settings.proxy, '--proxy')) : undefined,
  });
  if (settings.canaryUrl) service.canary = createCanary(service, settings.canaryUrl);
  const app = createSite(service, { ...settings, adminSecret: process.env.LOOKOUT_ADMIN_SECRET?.trim() });
  const listener = getRequestListener((request, { incoming }) =>
    app.fetch(request, { peer: incoming.socket.remoteAddress ?? '' }),
  );
  const jobs: Running[] = [];
  // Requests wait for the jobs, one of which loads the config file. The jobs need the port to be known.
  let markStarted = (): void => {};
  const started = new Promise<void>((resolve) => {
    markStarted = resolve;
  });
  const server = new HttpServer(async (request, response) => {
    await started;
    request.url = withoutPrefix(service, app.routes, request.url ?? '/');
    return listener(request, response);
  });

  async function stop(): Promise<void> {
    await Promise.all([server.drain(), stopAll(jobs)]);
    await renewalsFinished();
    await service.db.close();
  }

  try {
    const url = await server.listen(settings);
    service.publicUrl = settings.publicUrl ?? url;
    await prepare?.(service);
    await loadReferenceHosts(service);
    for (const start of BACKGROUND_JOBS) jobs.push(await start(service, settings));
    markStarted();
    log.info({ url }, `listening on ${url}`);
    return { service, url, stop };
  } catch (error) {
    server.abandon();
    await stop();
    throw error;
  }
}
