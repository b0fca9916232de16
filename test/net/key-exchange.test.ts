import { once } from 'node:events';
import { createServer } from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { byteBudget } from '../../src/net/exchange.ts';
import { HttpClient } from '../../src/net/http-client.ts';
import { createAuthority } from '../support/tls.ts';

const authority = await createAuthority();
const identity = await authority.issue();

test.each([
  ['X25519', 'TLSv1.3'],
  ['P-256', 'TLSv1.3'],
  ['P-384', 'TLSv1.3'],
  ['P-521', 'TLSv1.3'],
  ['P-256', 'TLSv1.2'],
])('reaches a server that takes only %s, in %s', async (ecdhCurve, maxVersion) => {
  const server = createServer({ ...identity, ecdhCurve, maxVersion }, (_, response) => response.end('hello'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = new HttpClient({
    network: createNodeNetwork({ ca: authority.cert }),
    guard: () => null,
    timeoutMs: 15_000,
  });
  onTestFinished(() => {
    client.close();
    server.close();
  });
  const url = new URL(`https://127.0.0.1:${server.address().port}/`);
  const reply = await client.send({ url, method: 'GET', headers: {}, budget: byteBudget(1024, 'in all') });
  expect(await reply.text()).toBe('hello');
});
