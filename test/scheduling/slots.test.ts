import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startGateway } from '../../bench/support/gateway.ts';
import { Admission } from '../../src/net/admission.ts';
import { claimConfirming, claimDue, runClaim } from '../../src/service/monitors/leases.ts';
import { withSlot } from '../../src/service/slots.ts';
import { failing, startMonitor, startTarget } from '../monitors/harness.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { eventually } from '../support/eventually.ts';
import { runDue } from '../support/run-due.ts';
import { startService } from '../support/service.ts';

const range = (length) => Array.from({ length }, (_, n) => n);

async function startBehindGateway(options) {
  let mostChecks = 0;
  const gateway = await startGateway({
    delayMs: 20,
    onCheck(n) {
      mostChecks = Math.max(mostChecks, new Set([n, ...gateway.sessions.values()]).size);
    },
  });
  onTestFinished(gateway.close);
  const harness = await startService(options);
  async function addTenant(plan, numbers, input) {
    const { call } = await harness.signUp({ plan });
    for (const n of numbers) await call('POST', '/v1/monitors', { name: `${n}`, url: gateway.url(n), ...input });
    return async (state) =>
      (await call('GET', `/v1/monitors?limit=200&state=${state}`)).body.items.map(({ name }) => +name);
  }
  return { ...harness, gateway, addTenant, mostChecks: () => mostChecks };
}

test('a crowded host gets whole checks, no more at once than allowed, and keeps no session', async () => {
  const { service, gateway, addTenant, mostChecks } = await startBehindGateway({ hostConcurrency: 8 });
  const inState = await addTenant('unlimited', range(60));
  expect(await runDue(service)).toEqual(Array(60).fill('stored'));
  expect(await inState('up')).toHaveLength(60);
  expect(gateway.sessions.size).toBe(0);
  expect(gateway.requests.peak).toBeGreaterThan(6);
  expect(mostChecks()).toBeLessThanOrEqual(8);
});

test('with the default, three rounds announce every outage among many that hang', async () => {
  const { service, clock, gateway, addTenant } = await startBehindGateway();
  const inState = await addTenant('unlimited', range(50), { timeout: '3s' });
  await runDue(service);
  for (const n of range(45)) gateway.faults.set(n, n < 40 ? 'hang' : 503);
  for (const gapMs of [90_000, 15_000, 15_000]) {
    clock.advance(gapMs);
    expect(await runDue(service)).not.toContain('skipped');
  }
  expect((await inState('down')).sort((a, b) => a - b)).toEqual(range(45));
  expect(await inState('up')).toHaveLength(5);
  expect(gateway.requests.peak).toBeGreaterThanOrEqual(40);
});

test("a tenant has six slots at a host, and takes none of another's", async () => {
  const { service, gateway, addTenant } = await startBehindGateway();
  for (const n of range(20)) gateway.faults.set(n, 'hang');
  await addTenant('pro', range(20), { timeout: '50s' });
  const stuck = runDue(service);
  await eventually(() => expect([gateway.requests.inFlight, service.admission.waiting]).toEqual([6, 14]));

  const others = [await addTenant('free', [20]), await addTenant('unlimited', [21])];
  expect(await runDue(service)).toEqual(['stored', 'stored']);
  expect([await others[0]('up'), await others[1]('up')]).toEqual([[20], [21]]);
  gateway.close();
  await stuck;
});

test('callers without a key share three slots at a host, and the operator is not among them', async () => {
  const service = { admission: new Admission() };
  const started = [];
  const start = (account, host) =>
    withSlot(service, account, new URL(`https://${host}/mcp`), () => new Promise(() => started.push(host)));
  for (const host of ['a.test', 'a.test.', 'A.test:8443', 'a.test', 'b.test']) start(null, host).catch(() => {});
  start({ id: 'operator', plan: 'unlimited' }, 'a.test');
  await sleep(0);
  expect(started).toEqual(['a.test', 'a.test.', 'A.test:8443', 'b.test', 'a.test']);
});

test("redirects from many hosts do not multiply a tenant's slots at the host that they lead to", async () => {
  const { service, gateway, signUp, mostChecks } = await startBehindGateway();
  const { call } = await signUp({ plan: 'pro' });
  for (const n of range(12)) {
    const intercept = ({ send }) => send(307, '', { location: gateway.url(n) });
    const front = await startTarget({ host: `127.0.9.${n + 1}`, intercept });
    await call('POST', '/v1/monitors', { url: front.url, follow_redirects: true });
  }
  expect(await runDue(service)).toEqual(Array(12).fill('stored'));
  expect(mostChecks()).toBeGreaterThan(0);
  expect(mostChecks()).toBeLessThanOrEqual(6);
});

describe('a check that has waited for its slot sends nothing', () => {
  /** Runs the monitor's check, and `meanwhile` while it waits. */
  async function checkAfterWait(meanwhile, timing) {
    const harness = await startMonitor({ hostConcurrency: 1 });
    const { service, tenant, target, clock } = harness;
    const [claim] = await claimDue(service, 1);
    const { checking } = await withSlot(service, tenant, new URL(target.url), async () => {
      const checking = runClaim(service, claim, timing);
      await eventually(() => expect(service.admission.waiting).toBe(1));
      clock.advance(2000);
      await meanwhile(harness);
      return { checking };
    });
    expect([await checking, target.requests]).toEqual(['skipped', []]);
    return harness;
  }

  test('if its monitor was paused meanwhile', () =>
    checkAfterWait(({ call, path }) => call('PATCH', path, { paused: true })));

  test('if the service is stopping, and stays due', async () => {
    const stop = new AbortController();
    const { service } = await checkAfterWait(() => stop.abort(), { stopping: stop.signal });
    expect(await runDue(service)).toEqual(['stored']);
  });
});

onEveryDatabase('a node that is behind', ({ open }) => {
  test('can claim a confirming check before those that have waited longer', async () => {
    const { service, clock, call, target, check, created } = await startMonitor({ db: await open() });
    await check();
    target.settings.intercept = failing;
    await check();
    await call('POST', '/v1/monitors', { name: 'new', url: target.url });
    clock.advance(15_000);
    expect(await claimConfirming(service, 5)).toMatchObject([{ id: created.id }]);
  });
});
