import { expect, onTestFinished } from 'vitest';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { startMcpServer, startServer } from '../support/mcp-server.ts';
import { runDue } from '../support/run-due.ts';
import { startService } from '../support/service.ts';

export const failing = (call) => call.send(503, 'Unavailable');

export async function startTarget(settings) {
  const target = await startMcpServer(settings);
  onTestFinished(() => target.close());
  return target;
}

/** A service on a clock of its own, with one monitor of one server and a webhook that receives its events. */
export async function startMonitor({ db, server, input, plan, ...options } = {}) {
  const harness = await startService({ db, ...options });
  const { service, clock } = harness;
  const target = await startTarget(server);
  const receiver = await startServer((call) => call.send(204));
  onTestFinished(() => receiver.close());
  const { call, tenant, key } = await harness.signUp({ plan });
  const url = `${target.origin}/path-secret/mcp?token=query-secret`;
  const created = await call('POST', '/v1/monitors', { url, webhook_url: `${receiver.origin}/hook-secret`, ...input });
  expect(created).toMatchObject({ status: 201 });
  const path = `/v1/monitors/${created.body.id}`;

  return {
    ...harness,
    call,
    tenant,
    key,
    target,
    path,
    created: created.body,
    read: async (below = '') => (await call('GET', path + below)).body,
    /** Moves the clock to each of the next checks in turn, and runs it. */
    async check(times = 1) {
      for (let i = 0; i < times; i++) {
        const next = await service.db.first(
          service.db.query.selectFrom('monitors').select('claim_at').orderBy('claim_at'),
        );
        clock.advance(Math.max(0, next.claim_at - clock.now()));
        expect(await runDue(service)).toEqual(['stored']);
      }
    },
    async events() {
      await deliverDue(service);
      return receiver.requests.map(({ rpc }) => rpc);
    },
  };
}

export const headlines = (events) => events.map(({ type, data }) => `${type} ${data.incident?.kind ?? ''}`.trim());
