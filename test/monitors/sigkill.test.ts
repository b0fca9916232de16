import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test, vi } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { readOnlyTool, startServer, textResult } from '../support/mcp-server.ts';
import { createInstallation } from '../support/serve.ts';
import { OTHER_PARTS } from '../support/snapshot-parts.ts';
import { failing, startTarget } from './harness.ts';

const KILLS = 50;
const INTERVAL_MS = 5000;
/** A target that failed more often would rightly be called unstable. */
const MAX_OUTAGES = 2;

const draws = fc.sample(fc.noBias(fc.integer({ min: 0, max: 999 })), { seed: 9, numRuns: 10_000 });
const between = (least, most) => least + ((most - least) * draws.pop()) / 1000;

const HEALTHY = { tools: [readOnlyTool('search')], ...OTHER_PARTS, intercept: null, onCall: null };
const FAULTS = [
  { settings: { intercept: failing }, incident: { kind: 'outage', code: 'http_server_error' } },
  {
    settings: { onCall: () => textResult('No database', { isError: true }) },
    incident: { kind: 'outage', code: 'mcp_call_failed' },
  },
  { settings: { prompts: [] }, incident: { kind: 'drift' } },
];

/** Fails and recovers at random until `signal`, and gives the times between which it failed. */
async function flap({ target, fault }, signal) {
  const outages = [];
  while (!signal.aborted && outages.length < MAX_OUTAGES) {
    await sleep(between(6000, 30_000), null, { signal }).catch(() => {});
    if (signal.aborted) break;
    const from = Date.now();
    Object.assign(target.settings, fault.settings);
    await sleep(between(8000, 16_000), null, { signal }).catch(() => {});
    Object.assign(target.settings, HEALTHY);
    outages.push({ from, to: Date.now() });
  }
  return outages;
}

test(`${KILLS} kills lose no event, reorder none, and charge no target`, async () => {
  const install = createInstallation();
  const received = [];
  let refusing = false;
  const receiver = await startServer(async ({ path, headers, body, send }) => {
    const entry = { path, headers, body, id: headers['webhook-id'], at: Date.now(), accepted: !refusing };
    received.push(entry);
    // A slow answer lets a kill fall between the delivery and its record.
    await sleep(between(0, 400));
    send(entry.accepted ? 204 : 500);
  });
  onTestFinished(() => receiver.close());

  let service = await install.serveForOperator();
  const monitors = [];
  for (let i = 0; i < 12; i++) {
    const target = await startTarget({ ...HEALTHY, host: `127.0.0.${i + 1}`, era: i % 2 ? 'handshake' : 'stateless' });
    const input = {
      url: target.url,
      interval: INTERVAL_MS / 1000,
      confirm_for: 0,
      calls: [{ tool: 'search' }],
      webhook_url: `${receiver.origin}/${i}`,
    };
    const fault = FAULTS[i % FAULTS.length];
    monitors.push({ ...(await service.call('POST', '/v1/monitors', input)), target, fault, hook: `/${i}` });
  }
  // Each baseline must be the healthy snapshot.
  await eventually(async () => expect((await service.call('GET', '/v1/monitors?state=pending')).items).toEqual([]));
  const calm = new AbortController();
  const histories = Promise.all(monitors.map((monitor, i) => (i < 2 ? [] : flap(monitor, calm.signal))));

  // How many outages are confirmed between the kills is chance, so the kills go on until some were, of each fault.
  const announced = () => received.map(({ body }) => JSON.parse(body).data.incident);
  const wasAnnounced = ({ incident }) =>
    announced().some((one) => Object.entries(incident).every(([field, value]) => one[field] === value));
  const isEventful = () => new Set(announced().map(({ id }) => id)).size > 5 && FAULTS.every(wasAnnounced);
  for (let kill = 1; kill <= KILLS || !isEventful(); kill++) {
    await sleep(between(50, 1500));
    await service.stop('SIGKILL');
    if (between(0, 1) < 0.25) refusing = !refusing;
    if (kill === KILLS / 2) await sleep(3 * INTERVAL_MS);
    service = await install.serveForOperator();
  }
  calm.abort();
  refusing = false;
  const outagesOf = await histories;
  const calmAt = Date.now();

  const read = (monitor, below = '') => service.call('GET', `/v1/monitors/${monitor.id}${below}`);
  let incidentCount = 0;
  for (const [index, monitor] of monitors.entries()) {
    const own = () => received.filter(({ path }) => path === monitor.hook);
    const incidents = await vi.waitFor(
      async () => {
        const { state, lastCheck } = await read(monitor);
        expect([state, lastCheck.status, Date.parse(lastCheck.checkedAt) > calmAt]).toEqual(['up', 'up', true]);
        const stored = (await read(monitor, '/incidents')).items.toReversed();
        // Repeats of one event, accepted or not, come in a row and under one id.
        const heard = own().filter(({ id }, i, all) => id !== all[i + 1]?.id);
        expect(
          heard.map(({ body }) => JSON.parse(body)).map(({ type, data }) => `${type} ${data.incident.id}`),
        ).toEqual(stored.flatMap(({ id }) => [`incident.opened ${id}`, `incident.resolved ${id}`]));
        expect(heard.every(({ accepted }) => accepted)).toBe(true);
        return stored;
      },
      { timeout: 90_000, interval: 500 },
    );
    incidentCount += incidents.length;
    // On a busy machine, the kills can keep a monitor unchecked for long enough that it rightly says so.
    const charged = incidents.filter(({ code }) => code !== 'checks_overdue');
    expect(charged).toMatchObject(charged.map(() => monitor.fault.incident));
    // `verify` would judge their age by the present, which may be many minutes on.
    for (const { id, body, headers, at } of own()) {
      const signedAt = new Date(headers['webhook-timestamp'] * 1000);
      expect(headers['webhook-signature']).toBe(new Webhook(monitor.webhookSecret).sign(id, signedAt, body));
      expect(Math.abs(at - signedAt)).toBeLessThan(60_000);
    }

    const outages = outagesOf[index];
    for (const { attempts } of incidents) {
      for (const { checkedAt } of attempts.filter(({ status }) => status !== 'up')) {
        const at = Date.parse(checkedAt);
        expect(outages.some(({ from, to }) => at > from - INTERVAL_MS && at <= to)).toBe(true);
      }
    }
    const { uptimePercent } = await read(monitor, '/status');
    if (outages.length === 0) expect([uptimePercent, incidents]).toEqual([100, []]);
  }
  expect(incidentCount).toBeGreaterThan(5);
  expect(received.length).toBeGreaterThan(new Set(received.map(({ id }) => id)).size);
}, 600_000);
