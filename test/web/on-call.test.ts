import { expect, test } from 'vitest';
import { readOnlyTool, SAMPLE_TOOLS, textResult, tool } from '../support/mcp-server.ts';
import { failing, fieldsOf, runChecks, startMonitored, startReceiver, textOf } from './harness.ts';

const incidentPath = async ({ path, read }) => `${path}/incidents/${(await read()).openIncidents[0].id}`;
const choice = (id) => JSON.stringify(id);

test('an incident is silenced from its page, and the silence is ended there', async () => {
  const monitored = await startMonitored();
  const { site, target, path, press, read, text } = monitored;
  target.settings.intercept = failing;
  await runChecks(site, 3);
  const page = await incidentPath(monitored);
  expect((await press(page, `${path}/silence`, { for: '4 h' })).location).toBe(page);
  expect(Date.parse((await read()).silencedUntil)).toBe(site.clock.now() + 4 * 3_600_000);
  expect(await text(page)).toMatch(
    /Outage: docs Open .* Silenced until Jan 4, 2027, 13:08 .* Jan 4, 09:04:00 local Down/,
  );
  await press(page, `${path}/unsilence`);
  expect((await read()).silencedUntil).toBeNull();
});

test('a server that fails during maintenance is not all clear', async () => {
  const { site, target, path, press, text } = await startMonitored();
  await press(path, `${path}/silence`);
  await runChecks(site, 1);
  expect(await text('/monitors')).toContain('All clear');
  target.settings.intercept = failing;
  await runChecks(site, 3);
  expect(await text('/monitors')).toMatch(
    /1 monitor failing in maintenance\..* Maintenance docs .* The last check failed/,
  );
  expect(await text()).toMatch(/docs Maintenance .* No incident opens during maintenance/);
});

test('labels narrow the overview and the incidents, which page both ways with their filter', async () => {
  const { site, owner, target, text } = await startMonitored();
  for (const name of ['pay-a', 'pay-b', 'pay-c'])
    await owner.call('POST', '/v1/monitors', { url: target.url, name, labels: { team: 'payments' } });
  target.settings.intercept = failing;
  await runChecks(site, 3);
  expect(await text('/monitors?label=team:payments')).toMatch(/3 monitors found/);
  expect(await text('/incidents?open=true')).toContain('docs: Outage');
  expect(await text('/incidents?open=false')).toContain('No incident has ended');

  let page = await owner.get('/incidents?label=team:payments&limit=1');
  const seen = [];
  for (const rel of ['next', 'next', 'prev', 'prev', null]) {
    seen.push(
      textOf(page)
        .match(/\S+(?=: Outage)/g)
        .join(),
    );
    if (rel)
      page = await owner.get(new RegExp(`rel="${rel}" href="([^"]+)"`).exec(page.html)[1].replaceAll('&amp;', '&'));
  }
  expect(seen.slice(0, 3).sort()).toEqual(['pay-a', 'pay-b', 'pay-c']);
  expect(seen).toEqual(seen.toReversed());
  expect((await (await site.signIn()).get('/incidents')).html).not.toContain('Outage');
});

test('the page says who hears of what, and warns if nobody does', async () => {
  const { owner, text } = await startMonitored();
  expect(await text()).toContain('Nobody would hear of an outage');
  const { url } = await startReceiver();
  await owner.call('POST', '/v1/channels', { type: 'webhook', name: 'pager', url, kinds: ['drift'] });
  await owner.call('POST', '/v1/channels', { type: 'webhook', name: 'theirs', url, match: { team: 'other' } });
  expect(await text()).toMatch(
    /Nobody would hear .* pager takes drift\. Nobody hears of outages, blind spots and instability/,
  );
  expect(await text()).not.toContain('theirs');
  await owner.call('POST', '/v1/channels', { type: 'webhook', name: 'all', url });
  expect(await text()).not.toContain('Nobody');
});

test('every part is shown with its word diff and accepted by itself, and the incident keeps its cause', async () => {
  const prompts = [{ name: 'triage' }];
  const monitored = await startMonitored({ instructions: 'Ask before a refund.', prompts });
  const { site, owner, target, path, press, read, text } = monitored;
  Object.assign(target.settings, {
    instructions: 'Ask after a refund.',
    prompts: [],
    tools: [...SAMPLE_TOOLS, tool('create_page')],
  });
  await runChecks(site, 3);
  const incident = await incidentPath(monitored);
  for (const page of [path, incident, `${path}/accept`]) {
    expect((await owner.get(page)).html).toMatch(
      /prompt triage.*Breaking.*Text change.*<del>before<\/del><ins>after<\/ins>/s,
    );
  }
  await press(`${path}/accept`, `${path}/accept`, { tools: [choice('prompts:triage'), choice('instructions')] });
  expect(await text()).toContain('Accepted 2 changes. The rest of the drift stays open.');
  expect((await read()).drift).toMatchObject({ added: ['create_page'], prompts: { removed: [] }, server: [] });
  await press(`${path}/accept`, `${path}/accept`);
  expect(await text(incident)).toMatch(/Drift: docs Accepted .*breaking.* prompt triage removed Breaking/);
});

test('choices survive a refused accept', async () => {
  const { site, owner, target, path } = await startMonitored();
  target.settings.tools = [tool('a')];
  await runChecks(site, 3);
  const seen = fieldsOf(await owner.get(`${path}/accept`));
  target.settings.tools = [tool('a'), tool('b')];
  await runChecks(site, 3);
  const refused = await owner.post(`${path}/accept`, { ...seen, tools: choice('tools:a') });
  expect(refused.status).toBe(409);
  expect(fieldsOf(refused).tools).toEqual([choice('tools:a'), choice('tools:b')]);
});

test.for([
  [{}, 'no longer expects fetch', 'up'],
  [{ stop_expecting: [] }, 'stays down, because it still expects fetch', 'down'],
])('accepting the removal of an expected tool with %j', async ([changes, notice, state]) => {
  const { site, target, path, press, read, text } = await startMonitored({}, { expected_tools: ['search', 'fetch'] });
  target.settings.tools = SAMPLE_TOOLS.filter(({ name }) => name !== 'fetch');
  await runChecks(site, 3);
  await press(`${path}/accept`, `${path}/accept`, changes);
  expect(await text()).toContain(notice);
  await runChecks(site, 2);
  expect((await read()).state).toBe(state);
});

test('a field that changes at every check is ignored with one press', async () => {
  let count = 0;
  const monitored = await startMonitored({ tools: () => [tool('search', { until: { default: ++count } })] });
  const { site, path, press, read, text } = monitored;
  await runChecks(site, 6);
  const entry = 'tools:search/inputSchema/properties/until/default';
  const incident = await incidentPath(monitored);
  for (const page of [incident, `${path}/accept`]) expect(await text(page)).toContain(entry);
  await press(incident, `${path}/ignore`);
  await runChecks(site, 3);
  expect(await read()).toMatchObject({ state: 'up', config: { drift_ignore: [entry] } });
});

test('a failing call is shown on the monitor and its incident, and a blip among the failed checks', async () => {
  const server = { tools: [readOnlyTool('search')], onCall: () => textResult('Q3 report') };
  const monitored = await startMonitored(server, { calls: [{ tool: 'search', expect: { contains: 'Q3' } }] });
  const { site, target, text } = monitored;
  expect(await text()).toMatch(/Checks passed 100% .* Calls .* search Passed \d+ ms/);
  target.settings.intercept = failing;
  await runChecks(site, 1);
  expect(await text()).toMatch(/Checks passed 50.00% .* did not get to search.* Recent failed checks .* 503/);
  Object.assign(target.settings, { intercept: null, onCall: () => textResult('<b>database is down') });
  await runChecks(site, 3);
  for (const page of [undefined, await incidentPath(monitored)])
    expect(await text(page)).toMatch(/search Failed .*Q3.*<b>database is down/);
});

test('drift names the call that it breaks', async () => {
  const search = (modes) => ({
    ...readOnlyTool('search'),
    inputSchema: { type: 'object', properties: { mode: { enum: modes } } },
  });
  const calls = [{ name: 'deep search', tool: 'search', arguments: { mode: 'deep' } }];
  const { site, target, path, text } = await startMonitored(
    { tools: [search(['fast', 'deep'])], onCall: () => textResult('ok') },
    { calls },
  );
  target.settings.tools = [search(['fast'])];
  await runChecks(site, 3);
  expect(await text(`${path}/accept`)).toMatch(/deep search.* monitor-call-broken/);
});

test("a redirect's target is shown to the owner, without what may be a token", async () => {
  const { site, target, text } = await startMonitored();
  target.settings.intercept = (call) => call.send(307, '', { location: '/sk_4f9a8b7c6d5e/mcp/' });
  await runChecks(site, 3);
  expect(await text()).toContain(`It leads to ${target.origin}/***/mcp/`);
  expect(await text()).not.toContain('sk_4f9');
});
