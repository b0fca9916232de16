import { expect, test } from 'vitest';
import { markOverdue } from '../../src/service/monitors/overdue.ts';
import { startMonitor } from '../monitors/harness.ts';

test('an overdue monitor is up neither in /metrics nor for a monitored URL, until it is checked again', async () => {
  const { service, clock, check, call, target } = await startMonitor();
  const url = encodeURIComponent(`${target.origin}/path-secret/mcp?token=query-secret`);
  async function read() {
    const { body } = await call('GET', '/metrics');
    const sampleOf = (name) => new RegExp(`^mcp_lookout_monitor_${name}\\{.*\\} (.*)$`, 'm').exec(body)?.[1];
    const { monitor } = (await call('GET', `/v1/status?url=${url}`)).body;
    return [monitor.state, ...['up', 'check_success', 'checks_overdue'].map(sampleOf)];
  }
  await check();
  expect(await read()).toEqual(['up', '1', '1', undefined]);
  for (let step = 0; step < 8; step++) {
    await markOverdue(service, 60_000);
    clock.advance(30_000);
  }
  expect(await read()).toEqual(['degraded', undefined, undefined, '1']);
  await check(3);
  expect(await read()).toEqual(['up', '1', '1', undefined]);
});
