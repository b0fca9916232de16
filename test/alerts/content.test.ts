import { expect, test } from 'vitest';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { startMonitor } from '../monitors/harness.ts';
import { readOnlyTool, textResult, tool } from '../support/mcp-server.ts';
import { startReceiver } from '../support/receivers.ts';

/** A real monitor with a Slack channel. `alertAfter` changes the server, and gives the message that follows. */
async function setUp(options) {
  const monitor = await startMonitor({ ...options, input: { name: 'docs', ...options.input } });
  const slack = await startReceiver('slack');
  await monitor.call('POST', '/v1/channels', { type: 'slack', ...slack.address });
  await monitor.check();
  async function alertAfter(changes) {
    Object.assign(monitor.target.settings, changes);
    await monitor.check(4);
    monitor.clock.advance(5000);
    await deliverDue(monitor.service);
    return slack.messages.at(-1).text;
  }
  return { ...monitor, alertAfter };
}

test('a text change is called one, and shows its words', async () => {
  const refund = (unit) => tool('refund', {}, { description: `Refunds an amount in ${unit}.` });
  const { alertAfter } = await setUp({ server: { tools: [refund('cents')], instructions: 'Be brief.' } });
  const text = await alertAfter({ tools: [refund('dollars')] });
  expect(text).toMatch(/^docs has drifted \(text change\)/);
  expect(text).toMatch(/refund \(text change\).*\n {2}Refunds an amount in \[-cents\.?-\]\{\+dollars/);
  expect(text).not.toContain('cosmetic');
});

test('the worst change comes first, one edit to many tools is said once, and prompts are named', async () => {
  const harmless = (properties) => ['a', 'b', 'c', 'd', 'e'].map((name) => tool(name, properties));
  const mode = (values) => tool('z_search', { mode: { enum: values } });
  const { alertAfter } = await setUp({
    server: { tools: [...harmless({}), mode(['fast', 'deep'])], prompts: [{ name: 'triage' }] },
  });
  const text = await alertAfter({ tools: [...harmless({ page: { type: 'number' } }), mode(['fast'])], prompts: [] });
  expect(text).toMatch(
    /Removed \(breaking\): prompt triage\n.*z_search \(breaking\).*"deep".*\na, b, c and 2 more \(compatible\)/s,
  );
});

test("a failed call's alert gives each call's outcome, and links to the incident", async () => {
  const server = { tools: [readOnlyTool('ping'), readOnlyTool('search')], onCall: () => textResult('ok') };
  const calls = [{ tool: 'ping' }, { tool: 'search' }];
  const { alertAfter, events, read, path, call } = await setUp({
    server,
    input: { calls, labels: { team: 'payments', host: 'eu', 'cost-center': '7' } },
  });
  const onCall = ({ name }) =>
    name === 'ping' ? textResult('ok') : { ...textResult('No database, @here'), isError: true };
  const text = await alertAfter({ onCall });
  expect(text).toMatch(/Call search failed in \d+ ms: .*No database, ＠here.*\nCall ping passed in \d+ ms/);
  expect(text.match(/No database/g)).toHaveLength(1);

  const link = `http://localhost${path.replace('/v1', '')}`;
  const incidentLink = `${link}/incidents/${(await read()).openIncidents[0].id}`;
  expect(text).toContain(incidentLink);
  expect((await events())[0].data).toMatchObject({ link, incidentLink, calls: [{ ok: true }, { ok: false }] });

  const metrics = (await call('GET', '/metrics')).body;
  expect(metrics).toMatch(/^mcp_lookout_monitor_call_success\{.*team="payments".*call="search"\} 0$/m);
  expect(metrics).toMatch(/^mcp_lookout_monitor_call_duration_seconds\{.*call="ping"\} [\d.]+$/m);
  const [up] = /^mcp_lookout_monitor_up.*/m.exec(metrics);
  for (const label of ['host="127.0.0.1', 'label_host="eu"', 'cost_center="7"']) expect(up).toContain(label);
});

test("an outage's alert quotes the server", async () => {
  const { alertAfter } = await setUp({});
  const error = { code: -32603, message: 'MCP server process failed' };
  const text = await alertAfter({ intercept: (call) => call.send(200, { jsonrpc: '2.0', id: call.rpc.id, error }) });
  expect(text).toMatch(/The server said: .*MCP server process failed/);
});
