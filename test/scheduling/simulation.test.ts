import { expect, onTestFinished, test, vi } from 'vitest';
import { judgeCheck, NEW_HEALTH, stateOf } from '../../src/health/health.ts';
import { resolveSettings } from '../../src/health/resolve-settings.ts';
import { nextScheduledAt, planNextCheck } from '../../src/health/schedule.ts';
import { Admission } from '../../src/net/admission.ts';
import { OverloadedError } from '../../src/net/errors.ts';
import { priorityOf } from '../../src/service/monitors/leases.ts';
import { withSlot } from '../../src/service/slots.ts';

// The full-size targets of bench/gateway.bench.ts on a fake clock: the real admission, confirmation and schedule,
// with a timer in place of each probe.

const URL_AT_GATEWAY = new URL('https://gateway.example.com/mcp');
const OPERATOR = { id: 'operator', plan: 'unlimited' };
const settings = resolveSettings({ url: URL_AT_GATEWAY.href });
const OUTCOMES = {
  healthy: { latencyMs: 400, status: 'up', error: null },
  hanging: { latencyMs: settings.timeout, status: 'down', error: { code: 'timeout', message: 'No answer.' } },
  refusing: { latencyMs: 100, status: 'down', error: { code: 'http_server_error', message: 'HTTP 503.' } },
};

/** Monitors that are all due at once, as after their config file is applied. `phases` is how many distinct times they have. */
function simulate({ count, hostConcurrency, phases = count }) {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const service = { admission: new Admission(), hostConcurrency };
  // One timer for each moment, since the fake clock is slow with thousands of them.
  const moments = new Map();
  const until = (time) => {
    const at = Math.ceil(Math.max(time, Date.now() + 1) / 100) * 100;
    if (!moments.has(at)) moments.set(at, new Promise((resolve) => setTimeout(resolve, at - Date.now())));
    return moments.get(at);
  };

  async function check(monitor, dueAt) {
    const startedAt = Date.now();
    monitor.worstDelayMs = Math.max(monitor.worstDelayMs, startedAt - dueAt);
    const outcome = OUTCOMES[monitor.server];
    await until(startedAt + outcome.latencyMs);
    const result = { ...outcome, checkedAt: new Date(startedAt).toISOString(), findings: [], tls: null };
    const locationResults = [{ location: 'local', offline: false, result, tools: 'good' }];
    const times = { startedAt, endedAt: Date.now() };
    const { health, changes } = judgeCheck(monitor.health, { ...times, locationResults }, settings, () => 'inc');
    for (const { kind, event } of changes) if (event) monitor.alerts.push({ kind, event, at: Date.now() });
    const last = { ...times, status: result.status, retryAfterMs: null };
    const next = planNextCheck(monitor.id, settings, health.tracks, last, locationResults);
    const brief = JSON.stringify({ ...result, code: result.error?.code });
    Object.assign(monitor, { health, brief, confirming: next.confirming });
    return next.dueAt;
  }

  async function run(monitor) {
    for (let dueAt = 0; ; ) {
      await until(dueAt);
      const admitted = withSlot(service, OPERATOR, URL_AT_GATEWAY, () => check(monitor, dueAt), priorityOf(monitor));
      dueAt = await admitted.catch((error) => {
        if (!(error instanceof OverloadedError)) throw error;
        monitor.worstDelayMs = Infinity;
        return nextScheduledAt(monitor.id, 60_000, Date.now() + 1000);
      });
    }
  }

  const monitors = Array.from({ length: count }, (_, n) => ({
    id: `mon_${n % phases}`,
    server: 'healthy',
    health: NEW_HEALTH,
    brief: null,
    confirming: 0,
    alerts: [],
    worstDelayMs: 0,
  }));
  for (const monitor of monitors) run(monitor);

  /** Lets that much time pass, with fresh figures for the delays. */
  async function pass(ms) {
    for (const monitor of monitors) monitor.worstDelayMs = 0;
    await vi.advanceTimersByTimeAsync(ms);
  }
  return { monitors, pass };
}

const isLate = ({ worstDelayMs }) => worstDelayMs > 1000;
const isAnnounced = ({ alerts }) => alerts.length === 1 && alerts[0].kind === 'outage' && alerts[0].event === 'opened';

function breakServers(monitors, { hanging, refusing }) {
  for (const [n, monitor] of monitors.slice(0, hanging + refusing).entries()) {
    monitor.server = n < hanging ? 'hanging' : 'refusing';
  }
  return { broken: monitors.slice(0, hanging + refusing), healthy: monitors.slice(hanging + refusing) };
}

test('the default carries 5,000 monitors behind one host, and announces 505 outages among them within 120 s', async () => {
  const { monitors, pass } = simulate({ count: 5000 });
  await pass(120_000);
  expect(monitors.filter(({ health }) => stateOf(health, settings) !== 'up')).toEqual([]);
  await pass(60_000);
  expect(monitors.filter(isLate)).toEqual([]);

  const { broken, healthy } = breakServers(monitors, { hanging: 500, refusing: 5 });
  await pass(120_000);
  expect(broken.filter(isAnnounced)).toHaveLength(505);
  expect(healthy.filter((monitor) => isLate(monitor) || monitor.alerts.length > 0)).toEqual([]);
});

test('500 that hang are announced in time even if all are due at the same moment', async () => {
  const { monitors, pass } = simulate({ count: 505, phases: 1 });
  await pass(120_000);
  const { broken } = breakServers(monitors, { hanging: 500, refusing: 5 });
  await pass(120_000);
  expect(broken.filter(isAnnounced)).toHaveLength(505);
});

test('with few slots, monitors that are known to hang delay neither healthy ones nor a new outage', async () => {
  const { monitors, pass } = simulate({ count: 200, hostConcurrency: 10 });
  await pass(120_000);
  const { healthy } = breakServers(monitors, { hanging: 40, refusing: 0 });
  await pass(180_000);

  const { broken, healthy: rest } = breakServers(healthy, { hanging: 0, refusing: 5 });
  await pass(120_000);
  expect(broken.filter(isAnnounced)).toHaveLength(5);
  expect(rest.filter(isLate)).toEqual([]);
});
