import { once } from 'node:events';
import { createServer } from 'node:http';
import { Socket } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { byteBudget } from '../../src/net/exchange.ts';
import { HttpClient } from '../../src/net/http-client.ts';

function openClient(options = {}) {
  const client = new HttpClient({ network: createNodeNetwork(options), guard: () => null, timeoutMs: 15_000 });
  onTestFinished(() => client.close());
  const get = async (url, headers = {}) =>
    (await client.send({ url: new URL(url), method: 'GET', headers, budget: byteBudget(1024, 'in all') })).text();
  return { client, get };
}

async function startHttp(handle = (_request, response) => response.end('hello')) {
  const sockets = [];
  const server = createServer(handle).on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { sockets, host: `127.0.0.1:${server.address().port}` };
}

test('requests of one job share a connection, which closes with the job', async () => {
  const { sockets, host } = await startHttp();
  const { client, get } = openClient();
  expect([await get(`http://${host}/a`), await get(`http://${host}/b`)]).toEqual(['hello', 'hello']);
  expect(sockets).toHaveLength(1);
  client.close();
  await once(sockets[0], 'close');
});

test('an https request never goes over an idle plain connection to the same port', async () => {
  const { host } = await startHttp();
  const { get } = openClient();
  await get(`http://${host}/`);
  await expect(get(`https://${host}/`)).rejects.toMatchObject({ code: 'tls_error' });
});

test('a request on a reused connection that the server closes is sent again on a new one', async () => {
  let requests = 0;
  const { sockets, host } = await startHttp((request, response) =>
    ++requests === 2 ? request.socket.destroy() : response.end('hello'),
  );
  const { get } = openClient();
  expect([await get(`http://${host}/`), await get(`http://${host}/`)]).toEqual(['hello', 'hello']);
  expect(sockets).toHaveLength(2);
});

test('dropping a request destroys the socket that is still connecting', async () => {
  const socket = new Socket();
  const dial = vi.fn(() => socket);
  const { client, get } = openClient({ dial });
  const failed = expect(get('http://127.0.0.1:8080/')).rejects.toMatchObject({ code: 'connection_error' });
  await vi.waitFor(() => expect(dial).toHaveBeenCalled());
  client.drop(() => true);
  await failed;
  expect(socket.destroyed).toBe(true);
});

test('a header value that Node refuses fails the request with a network error', async () => {
  const { host } = await startHttp();
  await expect(openClient().get(`http://${host}/`, { a: 'b\nc' })).rejects.toMatchObject({ code: 'connection_error' });
});
