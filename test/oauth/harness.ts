import { expect, onTestFinished } from 'vitest';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { startServer } from '../support/mcp-server.ts';
import { runDue } from '../support/run-due.ts';
import { createClock } from '../support/service.ts';
import { startSite } from '../support/site.ts';
import { authorize, startGuardedServer, startProvider } from './provider.ts';

async function authorizeThroughApi(call, path, request = {}) {
  const started = await call('POST', `${path}/sign-in`, request);
  expect(started).toMatchObject({ status: 200 });
  const callback = await authorize(started.body.authorizationUrl);
  expect(await call('POST', `${path}/sign-in/finish`, { callback_url: callback.href })).toMatchObject({ status: 200 });
  return started.body;
}

/** A service on a clock of its own, with one monitor of a server that oidc-provider guards. `input` may be a function of the provider. */
export async function startOAuthMonitor({ input = {}, kind = 'v2', provider: providerOptions = {}, ...options } = {}) {
  const clock = createClock();
  const site = await startSite({ clock, ...options });
  const provider = await startProvider({ now: clock.now, ...providerOptions });
  const server = await startGuardedServer(provider, kind);
  const receiver = await startServer((call) => call.send(204));
  onTestFinished(() => receiver.close());
  const owner = await site.signIn();
  const { call } = owner;
  const created = await call('POST', '/v1/monitors', {
    url: server.url,
    webhook_url: receiver.url,
    ...(typeof input === 'function' ? input(provider) : input),
  });
  expect(created).toMatchObject({ status: 201 });
  const { id } = created.body;
  const path = `/v1/monitors/${id}`;
  const read = async (below = '') => (await call('GET', path + below)).body;

  return {
    ...site,
    provider,
    server,
    owner,
    call,
    id,
    path,
    read,
    authorizeMonitor: (request) => authorizeThroughApi(call, path, request),
    /** Runs the next scheduled checks, and gives the monitor afterwards. */
    async check(times = 1) {
      for (let i = 0; i < times; i++) {
        clock.advance(90_000);
        expect(await runDue(site.service)).toEqual(['stored']);
      }
      return read();
    },
    async events() {
      await deliverDue(site.service);
      return receiver.requests.map(({ rpc }) => rpc);
    },
  };
}
