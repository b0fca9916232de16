import { onTestFinished } from 'vitest';
import { systemDialer } from '../../src/hosts/node/network/dial.ts';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { sha256 } from '../../src/hosts/node/sha256.ts';
import { probe } from '../../src/probe/probe.ts';

/** Probes a test's server on a network that knows no name but localhost and reaches no port but that test's own. */
export function probeServer(server, target = {}, tools = {}) {
  const ports = [server.port, server.bystander?.port];
  const network = createNodeNetwork({
    ca: server.ca,
    resolve: async (name) => (name === 'localhost' ? ['127.0.0.1'] : []),
    dial(addresses, port) {
      if (addresses.join() !== '127.0.0.1' || !ports.includes(port)) throw new Error('not a server of this test');
      return systemDialer.dial(addresses, port);
    },
  });
  return probe({ url: server.url, ...target }, { network, guard: () => null, sha256, now: Date.now, ...tools });
}

/** Waits for a server to start, and closes it when the test ends. */
export async function started(starting) {
  const server = await starting;
  onTestFinished(() => server.close());
  return server;
}

export const findingIds = ({ findings }) => findings.map(({ id }) => id);
