import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startDemo } from '../../src/hosts/node/demo/demo.ts';
import { listenOnLoopback } from '../../src/hosts/node/demo/sample-server.ts';
import { SCENES } from '../../src/hosts/node/demo/scenes.ts';
import { eventually } from '../support/eventually.ts';
import { projectRoot } from '../support/needs.ts';
import { createInstallation } from '../support/serve.ts';

test('demo logs the visitor in, labels its data, alerts, and leaves nothing behind', async () => {
  const { dir } = createInstallation();
  writeFileSync(join(dir, 'mcp-lookout.yaml'), 'not: [a config');
  const env = { TMPDIR: dir, LOOKOUT_DB: join(dir, 'real.db') };
  const child = spawn(process.execPath, [join(projectRoot, 'dist/cli.js'), 'demo', '--port', '0'], { cwd: dir, env });
  onTestFinished(() => child.kill('SIGKILL'));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  await eventually(() => expect(output).toContain('Ctrl+C'));
  const [link, statusPage] = output.match(/http:\S+/g);

  const welcome = await fetch(link, { redirect: 'manual' });
  const cookie = welcome.headers
    .getSetCookie()
    .map((line) => line.split(';')[0])
    .join('; ');
  for (const url of [new URL('/monitors', link), statusPage]) {
    expect(await (await fetch(url, { headers: { cookie } })).text()).toMatch(/sample data.*payments/s);
  }
  await eventually(() => expect(output).toMatch(/Alert received: docs-search.*The new schema refuses: .*"deep"/s));

  child.kill('SIGINT');
  expect(await once(child, 'close')).toEqual([0, null]);
  expect(readdirSync(dir)).toEqual(['mcp-lookout.yaml']);
});

test('demo ends with a clear message when its port is taken', async () => {
  const { origin, stop } = await listenOnLoopback(() => {});
  onTestFinished(stop);
  const { code, stderr } = await createInstallation().run(['demo', '--port', new URL(origin).port]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('the port is in use')]);
});

test('the demo has a month of history, and every scene ends as it says', async () => {
  const alerts = [];
  const demo = await startDemo({ host: '127.0.0.1', port: 0 }, { scene() {}, alert: (event) => alerts.push(event) });
  onTestFinished(demo.stop);
  async function call(method, path, body) {
    const url = new URL(`/v1/monitors${path}`, demo.statusPageUrl);
    const headers = { authorization: `Bearer ${demo.key}`, ...(body && { 'content-type': 'application/json' }) };
    return (await fetch(url, { method, headers, body: JSON.stringify(body) })).json();
  }
  const monitors = Object.fromEntries((await call('GET', '')).items.map((monitor) => [monitor.name, monitor]));
  for (const { id, state } of Object.values(monitors)) {
    expect(state).toBe('up');
    expect((await call('GET', `/${id}/status`)).coveragePercent).toBeGreaterThan(99.9);
  }
  const { incidents, uptimePercent } = await call('GET', `/${monitors.payments.id}/status`);
  expect([incidents.length, uptimePercent.toFixed(2)]).toEqual([3, '99.84']);
  for (const [name, resolution] of Object.entries({ notes: 'recovered', 'docs-search': 'accepted' })) {
    const past = (await call('GET', `/${monitors[name].id}/incidents`)).items;
    expect(past).toContainEqual(expect.objectContaining({ kind: 'drift', resolution }));
  }

  const directory = await (await fetch(new URL('/v1/directory', demo.statusPageUrl))).json();
  expect(new Set(directory.items.map(({ status }) => status))).toEqual(new Set(['up', 'auth_required', 'down']));

  const outcomes = {};
  await Promise.all(
    Object.values(monitors).map(async ({ id, name }) => {
      outcomes[name] = [];
      let before = monitors[name];
      const signature = ({ state, toolsHash, baselineHash }) => [state, name === 'weather' && toolsHash, baselineHash];
      for (const scene of SCENES.filter(({ server }) => server === name)) {
        demo.perform(scene);
        before = await vi.waitFor(
          async () => {
            const { monitor } = await call('POST', `/${id}/check`);
            expect(signature(monitor)).not.toEqual(signature(before));
            return monitor;
          },
          { timeout: 60_000, interval: 700 },
        );
        const { state, openIncidents, drift, suggestedIgnore } = before;
        const outcome = [state, openIncidents[0]?.kind, drift?.severity, suggestedIgnore.length > 0 && 'changing'];
        outcomes[name].push(outcome.filter(Boolean).join(' '));
      }
    }),
  );
  expect(outcomes).toEqual({
    'docs-search': ['degraded drift breaking', 'up'],
    payments: ['down outage', 'up', 'down outage', 'up'],
    orders: ['down outage', 'up', 'degraded drift cosmetic', 'up', 'degraded slow', 'up'],
    notes: ['degraded drift risky', 'up'],
    tickets: ['degraded blind', 'up'],
    crm: ['down outage', 'up'],
    shipping: ['degraded unstable', 'up'],
    calendar: ['degraded drift cosmetic changing', 'up'],
    weather: ['up', 'up'],
  });
  await eventually(() => expect(alerts).toHaveLength(22));

  const crm = `/${monitors.crm.id}`;
  const approved = await fetch((await call('POST', `${crm}/sign-in`)).authorizationUrl, { redirect: 'manual' });
  await call('POST', `${crm}/sign-in/finish`, { callback_url: approved.headers.get('location') });
  expect(await call('POST', `${crm}/check`)).toMatchObject({ status: 'up', toolCount: 1 });
});
