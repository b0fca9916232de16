import { expect, onTestFinished, test, vi } from 'vitest';
import { watchClock } from '../../src/hosts/node/jobs/clock-watch.ts';
import { Scheduler } from '../../src/hosts/node/jobs/scheduler.ts';
import { Admission } from '../../src/net/admission.ts';
import { claimDue, claimOne, runClaim } from '../../src/service/monitors/leases.ts';
import { withSlot } from '../../src/service/slots.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { eventually } from '../support/eventually.ts';
import { startServer } from '../support/mcp-server.ts';
import { runDue } from '../support/run-due.ts';
import { failing, startMonitor } from './harness.ts';

onEveryDatabase('a lease', ({ open }) => {
  test('goes to one of the nodes that claim at once', async () => {
    const { service, call, target } = await startMonitor({ db: await open() });
    for (let i = 0; i < 11; i++) await call('POST', '/v1/monitors', { url: target.url });
    const claims = (await Promise.all([1, 2, 3, 4].map(() => claimDue(service, 5, 250)))).flat();
    expect(claims.map(({ id }) => id).sort()).toEqual([...new Set(claims.map(({ id }) => id))].sort());
    expect(claims).toHaveLength(12);
    expect(await claimDue(service, 20, 60_000)).toEqual([]);
  });

  test('of a node that froze writes nothing, whether or not another took over', async () => {
    const { service, clock, target, read } = await startMonitor({ db: await open() });
    const [first] = await claimDue(service, 1);
    clock.advance(31_000);
    expect(await runClaim(service, first)).toBe('skipped');

    const [frozen] = await claimDue(service, 1);
    const ahead = { ...service, now: () => clock.now() + 31_000 };
    expect(await runDue(ahead)).toEqual(['stored']);
    target.settings.intercept = failing;
    expect(await runClaim(service, frozen)).toBe('skipped');
    clock.advance(31_000);
    expect(await read('/status')).toMatchObject({ checks: 1, lastCheck: { status: 'up' } });
  });

  test('can be carried by a queue that delivers it twice', async () => {
    const { service } = await startMonitor({ db: await open() });
    const [{ id, version }] = await claimDue(service, 1);
    const claim = await claimOne(service, id, version);
    expect(await claimOne(service, id, version)).toBeNull();
    expect(await runClaim(service, claim)).toBe('stored');
  });

  test("gives way to the owner's change, and the check is made again", async () => {
    const { service, call, path, read } = await startMonitor({ db: await open() });
    const [claim] = await claimDue(service, 1);
    await call('PATCH', path, { name: 'new' });
    expect(await runClaim(service, claim)).toBe('skipped');
    expect(await runDue(service)).toEqual(['stored']);
    expect(await read()).toMatchObject({ name: 'new', state: 'up' });
  });

  test('survives a clock that is set back', async () => {
    const { service, clock, check, target } = await startMonitor({ db: await open() });
    await check();
    clock.advance(-86_400_000);
    const seen = target.requests.length;
    await watchClock(service).stop();
    const scheduler = new Scheduler(service);
    onTestFinished(() => scheduler.stop());
    await vi.waitFor(
      () => {
        clock.advance(10_000);
        expect(target.requests.length).toBeGreaterThan(seen);
      },
      { timeout: 20_000, interval: 100 },
    );
    await scheduler.stop();
  });
});

/** A monitor whose host has one slot, which another check keeps. */
async function startCrowded(input) {
  const harness = await startMonitor({ admission: new Admission(10), hostConcurrency: 1, input });
  withSlot(harness.service, harness.tenant, new URL(harness.target.url), () => new Promise(() => {}));
  return harness;
}

test('a check that we are too busy to make is skipped, and blames nobody', async () => {
  const { service, read, clock } = await startCrowded();
  for (let i = 0; i < 4; i++) {
    expect(await runDue(service)).toEqual(['skipped']);
    clock.advance(61_000);
  }
  expect(await read()).toMatchObject({ state: 'pending', lastCheck: null, uptimePercent: null });
});

test('a skipped check of a daily monitor is tried again within five minutes', async () => {
  const { service, clock } = await startCrowded({ interval: '24h' });
  expect(await runDue(service)).toEqual(['skipped']);
  expect(await claimDue(service, 1)).toEqual([]);
  clock.advance(301_000);
  expect(await claimDue(service, 1)).toHaveLength(1);
});

test('a timeout while the process was congested is skipped, and any other is kept', async () => {
  const { service, read, clock } = await startMonitor({ input: { timeout: 1000 }, server: { intercept: () => true } });
  expect(await runClaim(service, (await claimDue(service, 1))[0], { ownDelayMs: () => 600 })).toBe('skipped');
  clock.advance(61_000);
  expect(await runClaim(service, (await claimDue(service, 1))[0], { ownDelayMs: () => 100 })).toBe('stored');
  expect(await read('/status')).toMatchObject({ checks: 1, lastCheck: { error: { code: 'timeout' } } });
});

test('a check that outlasts its lease renews it', async () => {
  const { service, clock, target } = await startMonitor({ input: { timeout: '50s' } });
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const stolen = [];
  target.settings.intercept = async () => {
    target.settings.intercept = null;
    for (let third = 0; third < 4; third++) {
      clock.advance(10_000);
      await vi.advanceTimersByTimeAsync(10_000);
      stolen.push(...(await claimDue(service, 1)));
    }
    return false;
  };
  expect([await runDue(service), stolen]).toEqual([['stored'], []]);
});

test('the scheduler checks at once, sends a heartbeat, and releases what it has not finished', async () => {
  const { service, read, target, call } = await startMonitor({ clock: { now: Date.now } });
  const heart = await startServer((beat) => beat.send(200));
  onTestFinished(() => heart.close());
  const scheduler = new Scheduler(service, new URL(heart.url));
  await eventually(async () => expect((await read()).state).toBe('up'));
  await eventually(() => expect(heart.requests).toHaveLength(1));

  target.settings.intercept = () => true;
  const { body } = await call('POST', '/v1/monitors', { url: target.url });
  await eventually(() => expect(target.requests.at(-1).path).toBe('/mcp'));
  await scheduler.stop();
  expect(await claimDue(service, 5)).toMatchObject([{ id: body.id }]);
});
