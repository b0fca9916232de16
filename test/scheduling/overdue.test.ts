import { describe, expect, test } from 'vitest';
import { DAY_MS } from '../../src/base/time.ts';
import { Admission } from '../../src/net/admission.ts';
import { claimDue, runClaim } from '../../src/service/monitors/leases.ts';
import { markOverdue } from '../../src/service/monitors/overdue.ts';
import { withSlot } from '../../src/service/slots.ts';
import { failing, headlines, startMonitor } from '../monitors/harness.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { runDue } from '../support/run-due.ts';

const GAP_MS = 20_000;

/** A monitor that has just been found up. `run(seconds)` is the service running, with checks only if told. */
async function startRunning(options) {
  const harness = await startMonitor(options);
  const { service, clock, read } = harness;
  await markOverdue(service, GAP_MS);
  await harness.check();
  async function run(seconds, { checking = false, nodes = [service] } = {}) {
    for (let left = seconds * 1000; left > 0; left -= GAP_MS) {
      clock.advance(Math.min(left, GAP_MS));
      if (checking) await runDue(service);
      await Promise.all(nodes.map((node) => markOverdue(node, GAP_MS)));
    }
    return (await read()).state;
  }
  const heard = async () => headlines(await harness.events());
  return { ...harness, run, heard, message: async () => (await read()).openIncidents.at(-1)?.message };
}

onEveryDatabase('a monitor that no node checks', ({ open }) => {
  test('is overdue after three intervals, which costs coverage and not uptime, and is up after two checks', async () => {
    const { run, read, heard, check, message } = await startRunning({ db: await open() });
    expect(await run(179)).toBe('up');
    expect(await run(1)).toBe('degraded');
    expect((await read()).openIncidents).toMatchObject([{ kind: 'blind', code: 'checks_overdue' }]);
    expect(await message()).toContain('node is overloaded');
    await run(200);
    expect(await heard()).toEqual(['incident.opened blind']);

    await check(2);
    expect(await run(120, { checking: true })).toBe('up');
    expect(await heard()).toEqual(['incident.opened blind', 'incident.resolved blind']);
    const { uptimePercent, coveragePercent } = await read('/status');
    expect(uptimePercent).toBe(100);
    expect(coveragePercent).toBeLessThan(80);
  });

  test('gets one incident, on time, from several nodes whose clocks differ', async () => {
    const { service, clock, run, read } = await startRunning({ db: await open() });
    const nodes = [service, { ...service, now: () => clock.now() - 4000 }, service];
    expect(await run(170, { nodes })).toBe('up');
    expect(await run(15, { nodes })).toBe('degraded');
    expect((await read('/incidents')).items).toHaveLength(1);
  });

  test('keeps its incident when a check that was claimed before it ends', async () => {
    const { service, run, read } = await startRunning({ db: await open() });
    await run(170);
    const [claim] = await claimDue(service, 1);
    expect(await run(10)).toBe('degraded');
    expect(await runClaim(service, claim)).toBe('skipped');
    expect(await runDue(service)).toEqual(['stored']);
    expect((await read()).openIncidents).toHaveLength(1);
  });
});

describe('only running time counts', () => {
  test.each([
    ['a day in which the service was stopped', DAY_MS],
    ['a clock that is set back', -DAY_MS],
  ])('not %s', async (_, jumpMs) => {
    const { run, clock } = await startRunning();
    await run(100);
    clock.advance(jumpMs);
    expect(await run(60)).toBe('up');
    expect(await run(40)).toBe('degraded');
  });

  test('and a minute at least', async () => {
    const { run } = await startRunning({ input: { interval: 5 } });
    expect([await run(59), await run(1)]).toEqual(['up', 'degraded']);
  });

  test('not a pause', async () => {
    const { run, call, path } = await startRunning();
    await call('PATCH', path, { paused: true });
    expect(await run(400)).toBe('paused');
    await call('PATCH', path, { paused: false });
    expect(await run(160)).not.toBe('degraded');
    expect(await run(60)).toBe('degraded');
  });

  test('by the new interval after an edit', async () => {
    const { run, call, path } = await startRunning({ input: { interval: '1h' } });
    await call('PATCH', path, { interval: 60 });
    expect(await run(220)).toBe('degraded');
  });

  test('and nothing opens during a silence', async () => {
    const { run, call, path } = await startRunning();
    await call('POST', `${path}/silence`, { for: '5m' });
    expect([await run(280), await run(100)]).toEqual(['up', 'degraded']);
  });
});

describe('the message names', () => {
  test('a crowded host', async () => {
    const { service, tenant, target, run, message } = await startRunning({
      admission: new Admission(5),
      hostConcurrency: 1,
    });
    withSlot(service, tenant, new URL(target.url), () => new Promise(() => {}));
    expect(await run(180, { checking: true })).toBe('degraded');
    expect(await message()).toContain('host is crowded');
  });

  test('our own network', async () => {
    const { target, run, message } = await startRunning({ canary: async () => false });
    target.settings.intercept = failing;
    expect(await run(180, { checking: true })).toBe('degraded');
    expect(await message()).toContain('our own network');
  });

  test('a server that asked for a long wait', async () => {
    const { target, run, message } = await startRunning();
    target.settings.intercept = ({ send }) => send(429, 'Slow down', { 'retry-after': '3000' });
    expect(await run(300, { checking: true })).toBe('degraded');
    expect(await message()).toContain('asked us to wait');
  });
});

test('a monitor that is checked now and then under overload keeps one incident', async () => {
  const { service, run, heard } = await startRunning();
  for (let round = 0; round < 4; round++) {
    expect(await run(240)).toBe('degraded');
    expect(await runDue(service)).toEqual(['stored']);
  }
  expect(await heard()).toEqual(['incident.opened blind']);
});

test('checks that find an outage end the incident of overdue checks', async () => {
  const { run, target, check, read } = await startRunning();
  await run(180);
  target.settings.intercept = failing;
  await check(3);
  expect((await read()).openIncidents.map(({ kind }) => kind)).toEqual(['outage']);
});

test('a daily monitor does not wait a day for the check that resolves it', async () => {
  const { service, clock, run } = await startRunning({ input: { interval: '24h' } });
  await markOverdue(service, 4 * DAY_MS);
  clock.advance(3 * DAY_MS);
  expect(await run(1)).toBe('degraded');
  expect(await run(500, { checking: true })).toBe('up');
});

test('every reader shows it, for more monitors than one batch holds', async () => {
  const { run, call, target, request, key } = await startRunning();
  for (let n = 0; n < 120; n++) await call('POST', '/v1/monitors', { name: `more-${n}`, url: target.url });
  await run(200);
  expect((await call('GET', '/v1/monitors?state=degraded&limit=200')).body.items).toHaveLength(121);
  const metrics = (await request('GET', '/metrics', { key })).body;
  expect(metrics.match(/^mcp_lookout_monitor_checks_overdue\{.*\} 1$/gm)).toHaveLength(121);
  expect(metrics).not.toMatch(/^mcp_lookout_monitor_up\{.*\} 1$/m);
});
