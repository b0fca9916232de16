import { onTestFinished } from 'vitest';
import { createLocationApp } from '../../src/api/location.ts';
import { NetError } from '../../src/net/errors.ts';
import { startMonitor } from '../monitors/harness.ts';
import { startServer } from '../support/mcp-server.ts';
import { OWN_HOST } from '../support/own-host.ts';
import { createClock, startService } from '../support/service.ts';

export const SECRET = 'a-location-secret-for-tests';

/**
 * A location on a real socket, with a clock of its own. `responses` logs what it sent. Set `cutOff` to take the target
 * out of its reach, `edit(reply)` to change what it says, or `intercept(call)` to respond in its place.
 */
export async function startLocation(name, { declines, ...parts } = {}) {
  const { service } = await startService({ clock: createClock(Date.parse('2027-01-04T03:00:00Z')), ...parts });
  const prober = {
    ...service,
    network: { open: (options) => (location.cutOff ? unplugged : service.network).open(options) },
  };
  const app = createLocationApp(prober, { secret: SECRET, declines });
  const server = await startServer(
    async (call) => {
      if (location.intercept) return location.intercept(call);
      const { method, path, headers, body } = call;
      const response = await app.request(path, { method, headers, body: body || undefined });
      const reply = await response.json();
      if (method === 'POST') location.responses.push(reply);
      if (reply.result) location.edit?.(reply);
      call.send(response.status, reply);
    },
    { host: OWN_HOST },
  );
  onTestFinished(() => server.close());
  const location = { ...server, app, name, url: server.origin, secret: SECRET, responses: [] };
  return location;
}

const unplugged = {
  open: () => ({
    facts: { dnsMs: null, connectMs: null, tlsMs: null, certificate: null, addresses: [] },
    send(_, listener) {
      queueMicrotask(() => listener.onError(new NetError('connection_error', 'The host cannot be reached.')));
      return () => {};
    },
    close() {},
  }),
};

/** A monitor that is checked from the named locations alone. */
export async function startFrom(names, { input, location, ...options } = {}) {
  const locations = await Promise.all(names.map((name) => startLocation(name, location)));
  const monitor = await startMonitor({ locations, input: { locations: names, ...input }, ...options });
  return { ...monitor, locations };
}
