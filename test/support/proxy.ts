import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

/**
 * A forward proxy on loopback, until the test ends. Whatever host it is asked for, it connects to that port on
 * 127.0.0.1. `asked` lists each `METHOD host:port`. `login` is the `user:password` that it demands, and while `refusal`
 * holds an HTTP status it answers with that.
 */
export async function startProxy({ login = undefined, tls = undefined } = {}) {
  const sockets = new Set();
  function refusalOf({ method, headers }, host) {
    proxy.asked.push(`${method} ${host}`);
    return login && headers['proxy-authorization'] !== `Basic ${btoa(login)}` ? 407 : proxy.refusal;
  }

  function forward(request, response) {
    const { host, port, pathname, search } = new URL(request.url);
    const refusal = refusalOf(request, host);
    if (refusal) return response.writeHead(refusal).end();
    const { 'proxy-authorization': _, ...headers } = request.headers;
    const options = { host: '127.0.0.1', port, path: pathname + search, method: request.method, headers, agent: false };
    const onward = http.request(options, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
    request.pipe(onward.on('error', () => response.destroy()));
  }

  function tunnel(request, socket) {
    const refusal = refusalOf(request, request.url);
    if (refusal) return socket.end(`HTTP/1.1 ${refusal} Refused\r\n\r\n`);
    if (proxy.isSilent) return socket.resume().on('end', () => socket.destroy());
    const onward = connect(Number(request.url.split(':').at(-1)), '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    onward.on('error', () => socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n'));
    socket.on('close', () => onward.destroy());
  }

  const server = (tls ? https.createServer(tls, forward) : http.createServer(forward)).on('connect', tunnel);
  server.on('connection', (socket) => {
    sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`,
    asked: [],
    refusal: 0,
    isSilent: false,
    openSockets: () => sockets.size,
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
  onTestFinished(proxy.close);
  return proxy;
}
