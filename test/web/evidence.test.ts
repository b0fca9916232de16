import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { markOverdue } from '../../src/service/monitors/overdue.ts';
import { readOnlyTool, SAMPLE_TOOLS, textResult } from '../support/mcp-server.ts';
import { failing, runChecks, startMonitored } from './harness.ts';

async function incidentPath({ path, read }, wanted) {
  return `${path}/incidents/${(await read()).openIncidents.find(({ kind }) => kind === wanted).id}`;
}

test('a slow incident shows the time that was too long, and the call that took it', async () => {
  const monitored = await startMonitored(
    { tools: [readOnlyTool('search')], onCall: () => sleep(120, textResult('ok')) },
    { slow_after: '100ms', calls: [{ tool: 'search' }] },
  );
  await runChecks(monitored.site, 3);
  const page = await incidentPath(monitored, 'slow');
  const { attempts } = (await monitored.owner.call('GET', `/v1${page}`)).body;
  for (const { slowMs, latencyMs } of attempts) expect(slowMs).toBeGreaterThan(latencyMs + 100);
  const text = await monitored.text(page);
  expect(text).toMatch(/Why this alert search Passed \d/);
  expect(text.match(/local Slow/g)).toHaveLength(3);
});

test('an unstable incident lists every failure that it counts, and no earlier one', async () => {
  const monitored = await startMonitored();
  const { site, target, text } = monitored;
  async function failOnce(intercept, goodChecks) {
    target.settings.intercept = intercept;
    await runChecks(site, 1);
    target.settings.intercept = undefined;
    await runChecks(site, goodChecks);
  }
  await failOnce((call) => call.send(502), 22);
  for (let i = 0; i < 4; i++) await failOnce(failing, 2);
  const [, failures] = (await text(await incidentPath(monitored, 'unstable'))).split('During this incident');
  expect(failures.match(/HTTP 50\d/g)).toEqual(Array(4).fill('HTTP 503'));
});

test('overdue checks are explained as such, also beside open drift', async () => {
  const monitored = await startMonitored();
  const { site, target, text } = monitored;
  target.settings.tools = SAMPLE_TOOLS.slice(1);
  await runChecks(site, 3);
  for (let i = 0; i < 12; i++) {
    site.clock.advance(20_000);
    await markOverdue(site.service, 20_000);
  }
  expect(await text('/monitors')).toMatch(/Overdue docs \S+ Checks are overdue: /);
  expect(await text(await incidentPath(monitored, 'blind'))).toContain('lost coverage and not downtime');
});

test('the outage of a missing tool leads to the page that can stop expecting it', async () => {
  const monitored = await startMonitored({}, { expected_tools: ['fetch'] });
  monitored.target.settings.tools = SAMPLE_TOOLS.filter(({ name }) => name !== 'fetch');
  await runChecks(monitored.site, 3);
  expect(await monitored.text(await incidentPath(monitored, 'outage'))).toContain('Review and accept');
});

test('accepting the removal of a tool that the monitor calls says that the outage stays', async () => {
  const { site, target, path, press, text } = await startMonitored(
    { tools: [readOnlyTool('search'), readOnlyTool('fetch')], onCall: () => textResult('ok') },
    { calls: [{ tool: 'fetch' }] },
  );
  target.settings.tools = [readOnlyTool('search')];
  await runChecks(site, 3);
  expect(await text(`${path}/accept`)).toMatch(/accepting does not end that\..*fetch.* Change the settings/);
  await press(`${path}/accept`, `${path}/accept`);
  expect(await text()).toContain('The outage stays open.');
});
