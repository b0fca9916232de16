import { parseRanges } from '../../../net/address.ts';
import type { Service, Tenant } from '../../../service/context.ts';
import { publishContact } from '../../../service/directory/crawler-identity.ts';
import { syncRegistry } from '../../../service/directory/registry-sync.ts';
import { createWatch } from '../../../service/directory/watches.ts';
import { visitDue } from '../jobs/crawler.ts';
import { LOOPBACK, listenOnLoopback, type SampleServers } from './sample-server.ts';
import { SAMPLE_NAMES, SAMPLES } from './samples.ts';

function listing(name: string, description: string, url: string): object {
  const remotes = [{ type: 'streamable-http', url }];
  return { server: { name: `com.example/${name}`, title: name, description, version: '1.4.0', remotes } };
}

/** Lists the sample servers, from a registry on loopback, and watches one. Returns a function that visits what is due. */
export async function fillDirectory(
  service: Service,
  tenant: Tenant,
  servers: SampleServers,
): Promise<() => Promise<void>> {
  const listings = [
    ...SAMPLE_NAMES.map((name) => listing(name, SAMPLES[name].description, servers[name].url)),
    listing('old-search', 'A listing whose server has moved.', new URL('/v1/mcp', servers['docs-search'].url).href),
  ];
  const registry = await listenOnLoopback((_, response) => {
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ servers: listings }));
  });
  const settings = {
    registry: new URL(registry.origin),
    contact: 'crawler@example.com',
    opened: parseRanges(`${LOOPBACK}/32`),
  };
  await syncRegistry(service, settings).finally(registry.stop);
  await publishContact(service, settings);
  await createWatch(service, tenant, { url: new URL(servers.weather.url) });
  return () => visitDue(service, settings, { hostsAtOnce: 1 });
}
