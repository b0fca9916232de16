import { parseRanges } from '../../../net/address.ts';
import type { Service } from '../../../service/context.ts';
import { publishContact } from '../../../service/directory/crawler-identity.ts';
import { syncRegistry } from '../../../service/directory/registry-sync.ts';
import { visitDue } from '../jobs/crawler.ts';
import type { Running } from '../jobs/repeat.ts';
import { LOOPBACK, listenOnLoopback, type SampleServers } from './sample-server.ts';
import { SAMPLE_NAMES, SAMPLES } from './samples.ts';

function listing(name: string, description: string, url: string): object {
  const remotes = [{ type: 'streamable-http', url }];
  return { server: { name: `com.example/${name}`, title: name, description, version: '1.4.0', remotes } };
}

/** A registry on loopback that lists the sample servers. */
export function startSampleRegistry(servers: SampleServers): Promise<Running & { origin: string }> {
  const listings = [
    ...SAMPLE_NAMES.map((name) => listing(name, SAMPLES[name].description, servers[name].url)),
    listing('old-search', 'A listing whose server has moved.', new URL('/v1/mcp', servers['docs-search'].url).href),
  ];
  return listenOnLoopback((_, response) => {
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ servers: listings }));
  });
}

/** Reads the sample registry, and visits what is due. */
export async function crawlSamples(service: Service, registryOrigin: string): Promise<void> {
  const settings = {
    registry: new URL(registryOrigin),
    contact: 'crawler@example.com',
    opened: parseRanges(`${LOOPBACK}/32`),
  };
  await publishContact(service, settings);
  await syncRegistry(service, settings);
  await visitDue(service, settings, { hostsAtOnce: 1 });
}
