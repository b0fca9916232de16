import { expect, onTestFinished, test, vi } from 'vitest';
import { invoke } from '../../src/hosts/worker/invocation.ts';
import { runCron, runJob } from '../../src/hosts/worker/jobs.ts';
import { fetchNetwork } from '../../src/hosts/worker/network.ts';
import { RetryingDriver } from '../../src/hosts/worker/retrying-driver.ts';
import { fetchText } from '../../src/net/fetch-text.ts';
import { Database } from '../../src/store/database.ts';
import { setUp } from '../alerts/harness.ts';
import { failing, startMonitor } from '../monitors/harness.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { incidentEvent } from '../support/events.ts';
import { eventually } from '../support/eventually.ts';

// The Worker's jobs in this process, on a fake clock. test/deploy/worker.test.ts runs them in workerd.

/** A cron that fires at `second`, and two queues that deliver each message after its delay unless `stalled`. */
async function startPlatform(second, options) {
  const harness = await startMonitor({ admission: undefined, ...options });
  const { service, clock } = harness;
  const platform = { ...harness, stalled: false, sent: [] };
  const queue = (name) => ({
    async sendBatch(messages) {
      for (const { body, delaySeconds = 0 } of messages)
        platform.sent.push({ name, body, at: clock.now() + delaySeconds * 1000 });
    },
  });
  const deployment = { service, settings: {}, env: { JOBS: queue('JOBS'), CHORES: queue('CHORES') } };
  platform.run = async (seconds) => {
    for (let passed = 0; passed < seconds; passed++) {
      clock.advance(1000);
      if (new Date(clock.now()).getUTCSeconds() === second) await invoke(() => runCron(deployment, clock.now()));
      for (const message of platform.sent) {
        if (platform.stalled || message.isDone || message.at > clock.now()) continue;
        message.isDone = true;
        await invoke(() => runJob(deployment, message.body));
      }
    }
  };
  return platform;
}

test.each([0, 17, 49, 59])(
  'with the cron at second %i, checks are on time and an outage takes 30 s to confirm',
  async (second) => {
    const { run, target, read, clock, events } = await startPlatform(second);
    await run(180);
    const times = new Set();
    target.settings.intercept = () => void times.add(clock.now());
    await run(180);
    const [first, ...later] = times;
    expect(later.map((time) => time - first)).toEqual([60_000, 120_000]);

    target.settings.intercept = failing;
    await run(92);
    const [{ startedAt, confirmedAt }] = (await read()).openIncidents;
    expect(Date.parse(confirmedAt) - Date.parse(startedAt)).toBe(30_000);
    expect(await events()).toHaveLength(1);
  },
);

test('the cron finds monitors overdue while the queues deliver nothing', async () => {
  const platform = await startPlatform(49);
  await platform.run(120);
  platform.stalled = true;
  await platform.run(240);
  expect(await platform.read()).toMatchObject({ state: 'degraded', openIncidents: [{ code: 'checks_overdue' }] });
  platform.stalled = false;
  await platform.run(240);
  expect((await platform.read()).state).toBe('up');
});

test('a monitor that hangs is confirmed on the slow queue, in a job without others', async () => {
  const { run, sent, target, call, created, read } = await startPlatform(49, { input: { timeout: 1000 } });
  await call('POST', '/v1/monitors', { name: 'healthy', url: target.url });
  target.settings.intercept = ({ path }) => path.includes('path-secret');
  await run(90);
  expect((await read()).state).toBe('down');
  const slow = sent.filter(({ name, body }) => name === 'CHORES' && body.kind === 'check');
  expect(new Set(slow.flatMap(({ body }) => body.leases.map(({ id }) => id)))).toEqual(new Set([created.id]));
});

test("a slow webhook leaves a connection free for D1, which renews the channel's lease", async () => {
  const { service, addChannel, emit } = await setUp();
  const hook = await addChannel();
  const held = [];
  hook.reply = () => new Promise((resolve) => held.push(resolve));
  await emit(...Array.from({ length: 14 }, (_, index) => incidentEvent(`m${index}`)));
  const job = { kind: 'alert', channelId: hook.id, isFailing: false };
  const sending = invoke(() => runJob({ service, settings: {}, env: {} }, job));
  for (const inFlight of [4, 5, 5]) {
    await eventually(() => expect(held).toHaveLength(inFlight));
    for (const answer of held.splice(0)) answer();
  }
  await sending;
  expect(hook.attempts).toHaveLength(14);
});

test.each([
  ['error code: 1016', 'dns_error', 'does not resolve'],
  ['error code: 1033', 'connection_error', 'Tunnel is not running'],
  ['<h1><span class="cf-error-type">Error</span>\n<span>1033</span></h1>', 'connection_error', 'Tunnel is not running'],
  ['error code: 1018', 'connection_error', 'error 1018'],
  ['<'.repeat(100_000), 'connection_error', 'HTTP 530'],
])("reads the cause of Cloudflare's 530, case %#", async (page, code, words) => {
  vi.stubGlobal('fetch', async () => new Response(page, { status: 530 }));
  onTestFinished(() => void vi.unstubAllGlobals());
  const options = { network: fetchNetwork, guard: () => null, timeoutMs: 15_000, maxBytes: 100 };
  const reply = fetchText({ url: new URL('https://mcp.example.test/') }, options);
  await expect(reply).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
});

onEveryDatabase('a write that meets a transient error', ({ engine, open }) => {
  /** A database whose next batches fail `before` or `after` their commit. */
  async function openFlaky(faults, message = 'D1_ERROR: Network connection lost.') {
    const { driver } = await open();
    async function batch(...args) {
      const fault = faults.shift();
      const outcomes = fault === 'before' ? null : await driver.batch(...args);
      if (fault) throw new Error(message);
      return outcomes;
    }
    const db = new Database(new RetryingDriver({ read: (statement) => driver.read(statement), batch }));
    return {
      countUp: () => db.write({ sql: 'update running_clock set running_ms = running_ms + 1', parameters: [] }),
      count: async () => (await db.first({ sql: 'select running_ms from running_clock', parameters: [] })).running_ms,
    };
  }
  const onD1 = test.runIf(engine === 'd1');

  onD1('is retried', async () => {
    const { countUp, count } = await openFlaky(['before', 'before']);
    expect([(await countUp()).changes, await count()]).toEqual([1, 1]);
  });

  onD1('is not applied twice, and its lost result is not made up', async () => {
    const { countUp, count } = await openFlaky(['after']);
    const outcome = await countUp();
    expect(await count()).toBe(1);
    expect(() => outcome.changes).toThrow('lost its result');
  });

  onD1('fails in the end, and at once for any other error', async () => {
    await expect((await openFlaky(Array(5).fill('before'))).countUp()).rejects.toThrow('connection lost');
    await expect((await openFlaky(['before'], 'D1_ERROR: no such table')).countUp()).rejects.toThrow('no such table');
  });
});
