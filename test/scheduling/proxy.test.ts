import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { fixedProxy } from '../../src/hosts/node/network/proxy.ts';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { markOverdue } from '../../src/service/monitors/overdue.ts';
import { failing, startTarget } from '../monitors/harness.ts';
import { eventually } from '../support/eventually.ts';
import { startProxy } from '../support/proxy.ts';
import { NO_DNS } from '../support/registry.ts';
import { runDue } from '../support/run-due.ts';
import { createInstallation } from '../support/serve.ts';
import { startService } from '../support/service.ts';
import { createAuthority } from '../support/tls.ts';

const NAME = 'mcp.proxied.test';
const PUBLIC_ADDRESS = '11.0.1.1';
const authority = await createAuthority();
const tls = await authority.issue({ hosts: [NAME] });

/** A service with a proxy. Its dialer records each direct connection, and makes it to loopback instead. */
async function startProxied() {
  const proxy = await startProxy();
  const target = await startTarget({ tls });
  const receiver = await startTarget({ tls, intercept: ({ send }) => send(204) });
  const dialled = [];
  const network = createNodeNetwork({
    ca: authority.cert,
    resolve: async () => [PUBLIC_ADDRESS],
    dial(addresses, port) {
      dialled.push(...addresses);
      return connect(port, '127.0.0.1');
    },
  });
  const harness = await startService({ network, proxyFor: fixedProxy(new URL(proxy.url), '') });
  const url = `https://${NAME}:${target.port}/mcp`;

  /** Takes a new monitor of that tenant to an outage, and delivers its alert. */
  async function monitorToAlert({ call }) {
    await call('POST', '/v1/monitors', { url, webhook_url: `https://${NAME}:${receiver.port}/hook` });
    await runDue(harness.service);
    target.settings.intercept = failing;
    for (const gapMs of [90_000, 15_000, 15_000]) {
      harness.clock.advance(gapMs);
      await runDue(harness.service);
    }
    await deliverDue(harness.service);
    expect(receiver.requests.map(({ rpc }) => rpc.type)).toEqual(['incident.opened']);
  }
  return { ...harness, proxy, target, receiver, dialled, url, monitorToAlert };
}

test("the operator's monitors and channels go through the proxy, and nowhere else", async () => {
  const { proxy, target, receiver, dialled, signUp, monitorToAlert } = await startProxied();
  await monitorToAlert(await signUp());
  expect(new Set(proxy.asked)).toEqual(new Set([target, receiver].map(({ port }) => `CONNECT ${NAME}:${port}`)));
  expect(dialled).toEqual([]);
});

test.each([false, true])("another tenant's never do, with private network %s", async (privateNetwork) => {
  const { proxy, dialled, signUp, monitorToAlert } = await startProxied();
  await monitorToAlert(await signUp({ plan: 'pro', privateNetwork }));
  expect([proxy.asked, new Set(dialled)]).toEqual([[], new Set([PUBLIC_ADDRESS])]);
});

test('nor does a URL that any caller gives, through any route that probes', async () => {
  const { proxy, dialled, url, request, signUp } = await startProxied();
  const callTool = (name) => ({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: { url } } });
  const headers = { accept: 'application/json, text/event-stream', 'mcp-protocol-version': '2025-06-18' };
  const keys = [undefined, (await signUp({ plan: 'pro' })).key, (await signUp()).key];
  for (const key of keys) {
    for (const [method, path, body] of [
      ['POST', '/v1/check', { url }],
      ['POST', '/v1/connect', { url }],
      ['POST', '/mcp', callTool('check_mcp_endpoint')],
      ...(key ? [['GET', `/probe?target=${url}`]] : []),
    ]) {
      dialled.length = 0;
      const { status } = await request(method, path, { key, body, headers });
      expect([path, status, new Set(dialled)]).toEqual([path, 200, new Set([PUBLIC_ADDRESS])]);
    }
  }
  expect(proxy.asked).toEqual([]);
});

test('a proxy that is down makes monitors overdue, not down', async () => {
  const { service, clock, proxy, url, signUp } = await startProxied();
  const { call } = await signUp();
  const { id } = (await call('POST', '/v1/monitors', { url })).body;
  await markOverdue(service, 60_000);
  await runDue(service);
  proxy.close();
  for (let minute = 0; minute < 4; minute++) {
    clock.advance(60_000);
    await runDue(service);
    await markOverdue(service, 60_000);
  }
  expect((await call('GET', `/v1/monitors/${id}`)).body).toMatchObject({
    state: 'degraded',
    openIncidents: [{ code: 'checks_overdue', message: expect.stringContaining('our own proxy') }],
  });
});

test('`serve` checks through --proxy with mutual TLS from files, and follows a token that is rotated', async () => {
  const proxy = await startProxy();
  const target = await startTarget({ token: 'first-token', tls: { ...tls, ca: authority.cert, requestCert: true } });
  const install = createInstallation({ ...NO_DNS, LOOKOUT_PROXY: proxy.url });
  function save(name, text) {
    writeFileSync(join(install.dir, 'new'), text);
    renameSync(join(install.dir, 'new'), join(install.dir, name));
  }
  const files = { ca: authority.cert, ...(await authority.issue({ hosts: ['lookout'] })), token: 'first-token\n' };
  for (const [name, text] of Object.entries(files)) save(name, text);
  const fromFile = (name) => `\${file:${name}}`;
  const monitor = {
    url: `https://${NAME}:${target.port}/mcp`,
    headers: { Authorization: `Bearer ${fromFile('token')}` },
    tls: { ca: fromFile('ca'), cert: fromFile('cert'), key: fromFile('key') },
  };
  save('mcp-lookout.yaml', JSON.stringify({ monitors: [monitor] }));
  const { call, output } = await install.serveForOperator();
  await eventually(async () => expect((await call('GET', '/v1/monitors')).items).toMatchObject([{ state: 'up' }]));

  rmSync(join(install.dir, 'token'));
  await eventually(() => expect(output()).toMatch(/refused, and nothing changed.*token: no such file/));
  target.settings.token = 'second-token';
  save('token', 'second-token');
  await eventually(() =>
    expect(target.requests.map(({ headers }) => headers.authorization)).toContain('Bearer second-token'),
  );
  expect(JSON.stringify([output(), await call('GET', '/v1/monitors')])).not.toMatch(/(first|second)-token|PRIVATE KEY/);
});
