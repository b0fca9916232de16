import { json } from 'node:stream/consumers';
import type { AlertEvent } from '../../../health/events.ts';
import { parseRanges } from '../../../net/address.ts';
import { createKey, defaultTenant } from '../../../service/accounts.ts';
import { createChannel } from '../../../service/alerts/channels.ts';
import type { Banner, Service } from '../../../service/context.ts';
import { createLoginLink } from '../../../service/sessions.ts';
import { createStatusPage } from '../../../service/status-pages/manage.ts';
import type { Running } from '../jobs/repeat.ts';
import { startServer } from '../server.ts';
import type { ServeSettings } from '../settings.ts';
import { stopAll } from '../stop-all.ts';
import { startSampleRegistry } from './directory.ts';
import { HISTORY_DAYS, type MonitorIds, monitorWithHistory } from './history.ts';
import { LOOPBACK, listenOnLoopback, type SampleServers, startSampleServer } from './sample-server.ts';
import { SAMPLE_NAMES } from './samples.ts';
import type { Scene } from './scenes.ts';

export type DemoSettings = Pick<ServeSettings, 'host' | 'port' | 'publicUrl'>;

interface DemoListener {
  /** Called when a sample server changes its behaviour. */
  scene(scene: Scene): void;
  /** Called for each live alert that the webhook receives, but not for those of the sample history. */
  alert(event: AlertEvent): void;
}

interface Demo extends Running {
  loginLink: string;
  statusPageUrl: string;
  key: string;
  perform(scene: Scene): void;
}

const STATUS_PAGE = {
  slug: 'demo',
  title: 'Sample servers',
  description: 'The MCP servers that our agents rely on.',
  monitors: SAMPLE_NAMES,
};

function bannerOf(scene: Scene | undefined, ids: MonitorIds, servers: SampleServers): Banner {
  return {
    label: 'Demo',
    text: `The servers are samples, and their ${HISTORY_DAYS} days of history are sample data. What happens now is live.`,
    samples: SAMPLE_NAMES.map((name) => ({ name, url: servers[name].url })),
    event: scene && { subject: scene.server, text: scene.caption, href: `/monitors/${ids[scene.server]}` },
  };
}

/** The whole service, on a database in memory, watching sample servers in this process. It writes no file. */
export async function startDemo(settings: DemoSettings, listener: DemoListener): Promise<Demo> {
  const parts: Running[] = [];
  const stop = (): Promise<void> => stopAll(parts);
  async function keep<Part extends Running>(starting: Promise<Part>): Promise<Part> {
    const part = await starting;
    parts.push(part);
    return part;
  }

  try {
    let isLive = false;
    const receiver = await keep(
      listenOnLoopback(async (request, response) => {
        // The channel page shows this address, so a browser may request it too.
        const event = request.headers['webhook-id'] ? await json(request).catch(() => null) : null;
        if (event && isLive) listener.alert(event as AlertEvent);
        response.writeHead(event ? 204 : 400).end();
      }),
    );
    const servers = {} as SampleServers;
    for (const name of SAMPLE_NAMES) servers[name] = await keep(startSampleServer(name));
    const registry = await keep(startSampleRegistry(servers));

    let ids: MonitorIds;
    async function populate(service: Service): Promise<void> {
      const tenant = await defaultTenant(service);
      await createChannel(service, tenant, { name: 'demo-terminal', type: 'webhook', url: receiver.origin });
      ids = await monitorWithHistory(service, tenant, servers, registry.origin);
      isLive = true;
      await createStatusPage(service, tenant, STATUS_PAGE);
      service.banner = bannerOf(undefined, ids, servers);
    }
    const own = { db: ':memory:', allowPrivate: parseRanges(`${LOOPBACK}/32`), logLevel: 'error' };
    const { service } = await keep(startServer({ ...settings, ...own }, populate));

    return {
      loginLink: await createLoginLink(service),
      statusPageUrl: `${service.publicUrl}/status/${STATUS_PAGE.slug}`,
      key: (await createKey(service, await defaultTenant(service), 'Demo')).key,
      stop,
      perform(scene) {
        servers[scene.server].setBehaviour(scene.change);
        service.banner = bannerOf(scene, ids, servers);
        listener.scene(scene);
      },
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
