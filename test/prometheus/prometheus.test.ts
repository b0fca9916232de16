import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { failing, startMonitor, startTarget } from '../monitors/harness.ts';
import { startServer, tool } from '../support/mcp-server.ts';
import { findProgram, need, projectRoot } from '../support/needs.ts';
import { createClock, startService } from '../support/service.ts';
import { createAuthority } from '../support/tls.ts';

function promtool(context, args, input) {
  const program = need(context, findProgram('promtool'), 'promtool');
  const { status, stdout, stderr } = spawnSync(program, args, { input, cwd: projectRoot, encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
}

const samples = (text) =>
  Object.fromEntries([...text.matchAll(/^([a-z].*) (\S+)$/gm)].map(([, series, value]) => [series, Number(value)]));

const probePath = (url, more = '') => `/probe?target=${encodeURIComponent(url)}${more}`;

async function overTls() {
  const authority = await createAuthority();
  return { network: createNodeNetwork({ ca: authority.cert }), tls: await authority.issue({ days: 30 }) };
}

test('/metrics follows a monitor through an outage, for its owner alone', async (context) => {
  const { network, tls } = await overTls();
  const input = { name: 'a "quoted\\" name' };
  const { call, check, target, created, signUp, request } = await startMonitor({
    clock: createClock(Date.now()),
    network,
    server: { tls },
    input,
  });
  const own = `id="${created.id}",name="a \\"quoted\\\\\\" name",host="127.0.0.1:${target.port}"`;
  async function scrape() {
    const { body } = await call('GET', '/metrics');
    promtool(context, ['check', 'metrics'], body);
    expect(body).not.toContain('secret');
    return samples(body);
  }

  expect(await scrape()).not.toHaveProperty([`mcp_lookout_monitor_up{${own}}`]);
  await check();
  expect(await scrape()).toMatchObject({
    'mcp_lookout_monitors{state="up"}': 1,
    [`mcp_lookout_monitor_up{${own}}`]: 1,
    [`mcp_lookout_monitor_tools{${own}}`]: 2,
    [`mcp_lookout_monitor_certificate_expiry_timestamp_seconds{${own}}`]: expect.closeTo(
      Date.now() / 1000 + 30 * 86_400,
      -4,
    ),
  });
  target.settings.intercept = failing;
  await check();
  expect(await scrape()).toMatchObject({
    [`mcp_lookout_monitor_up{${own}}`]: 1,
    [`mcp_lookout_monitor_check_success{${own}}`]: 0,
  });
  await check(3);
  const down = await scrape();
  expect(down).toMatchObject({
    [`mcp_lookout_monitor_up{${own}}`]: 0,
    [`mcp_lookout_monitor_incident_open{${own},kind="outage"}`]: 1,
  });
  expect(Object.entries(down).find(([series]) => series.startsWith('mcp_lookout_channel_pending_alerts'))[1]).toBe(1);
  expect((await (await signUp()).call('GET', '/metrics')).body).not.toContain(created.id);
  expect((await request('GET', '/metrics')).status).toBe(401);
});

test('/probe reports one target, and a hash that follows its tools', async (context) => {
  const { network, tls } = await overTls();
  const { call } = await (await startService({ network })).signUp();
  const target = await startTarget({ tls });
  async function scrape(more) {
    const { status, body } = await call('GET', probePath(target.url, more));
    expect(status).toBe(200);
    promtool(context, ['check', 'metrics'], body);
    return samples(body);
  }

  const first = await scrape('&module=mcp');
  expect(first).toMatchObject({ probe_success: 1, probe_mcp_tools: 2, 'probe_mcp_status{status="up"}': 1 });
  expect(first.probe_ssl_earliest_cert_expiry).toBeGreaterThan(Date.now() / 1000);
  expect((await scrape()).probe_mcp_tools_hash).toBe(first.probe_mcp_tools_hash);
  target.settings.tools = [tool('other')];
  expect((await scrape()).probe_mcp_tools_hash).not.toBe(first.probe_mcp_tools_hash);
  expect(await scrape('&expected_tools=search')).toMatchObject({
    probe_success: 0,
    'probe_mcp_error{code="mcp_missing_tools"}': 1,
  });
  target.settings.intercept = (call) => call.send(401, '', { 'www-authenticate': 'Bearer' });
  expect([(await scrape()).probe_success, (await scrape('&expect_auth=true')).probe_success]).toEqual([0, 1]);
});

test("/probe gives up within Prometheus's own timeout", async () => {
  const { signUp, request } = await startService();
  const silent = await startServer(() => {});
  onTestFinished(() => silent.close());
  const headers = { 'x-prometheus-scrape-timeout-seconds': '0.5' };
  const found = samples((await request('GET', probePath(silent.url), { key: (await signUp()).key, headers })).body);
  expect(found['probe_mcp_error{code="timeout"}']).toBe(1);
  expect(found.probe_duration_seconds).toBeLessThan(14);
});

test('/probe needs a key and a target that the tenant may reach', async () => {
  const { signUp, request } = await startService();
  const { call } = await signUp({ plan: 'pro', privateNetwork: false });
  const target = await startTarget();
  expect((await request('GET', probePath(target.url))).status).toBe(401);
  expect((await call('GET', '/probe')).body.error.message).toBe('target: is required');
  expect((await call('GET', probePath(target.url))).body.error.code).toBe('blocked_target');
  expect(target.requests).toEqual([]);
});

test('the examples are valid, fire when they should, and use metrics that are documented', (context) => {
  promtool(context, ['check', 'config', '--syntax-only', 'examples/prometheus/prometheus.yml']);
  promtool(context, ['check', 'rules', 'examples/prometheus/alerts.yml']);
  promtool(context, ['test', 'rules', 'test/prometheus/alerts.test.yml']);
  const read = (path) => readFileSync(join(projectRoot, path), 'utf8');
  for (const [name] of read('examples/prometheus/alerts.yml').matchAll(/\b(mcp_lookout|probe)_\w+/g)) {
    expect(read('docs/prometheus.md')).toContain(`\`${name}\``);
  }
});
