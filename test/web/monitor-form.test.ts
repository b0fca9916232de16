import { expect, test } from 'vitest';
import { monitorInputSchema } from '../../src/health/monitor-settings.ts';
import { readOnlyTool, textResult } from '../support/mcp-server.ts';
import { startSite } from '../support/site.ts';
import { fieldsOf, notesOf, runChecks, startReceiver, startTarget, textOf } from './harness.ts';

async function start({ server, account } = {}) {
  const site = await startSite();
  const owner = await site.signIn(account);
  const target = await startTarget(server);
  const submit = async (path, changes) => owner.post(path, { ...fieldsOf(await owner.get(path)), ...changes });
  const monitors = async () => (await owner.call('GET', '/v1/monitors')).body.items;
  return { site, owner, target, submit, monitors };
}

test('the form has a field for every setting, and the defaults of the API', async () => {
  const { owner, target, submit, monitors } = await start();
  await owner.call('POST', '/v1/channels', { type: 'slack', url: target.url });
  const { html } = await submit('/monitors/new', { intent: 'add_call' });
  for (const key of Object.keys(monitorInputSchema.shape)) expect(html).toMatch(new RegExp(`name="${key}[".]`));

  await submit('/monitors/new', { url: target.url });
  await owner.call('POST', '/v1/monitors', { url: target.url });
  const [first, second] = await monitors();
  expect(first.config).toEqual({ ...second.config, name: first.name });
});

test('saving an untouched form changes nothing, and shows no secret', async () => {
  const { site, owner, target, submit } = await start({
    server: { token: 'header-secret', tools: [readOnlyTool('search')], onCall: () => textResult('{"a":[1]}') },
  });
  await owner.call('POST', '/v1/channels', { type: 'slack', name: 'ops, "day"', url: target.url });
  const { body: before } = await owner.call('POST', '/v1/monitors', {
    url: `${target.url}?token=query-secret`,
    name: 'Docs & <more>',
    headers: { Authorization: 'Bearer header-secret', 'X-Team': 'a: b' },
    interval: 45,
    timeout: 2500,
    confirm_for: 0,
    protocol_version: '2026-07-28',
    strict_protocol_version: true,
    expected_tools: ['search'],
    require_tools: false,
    drift_mode: 'off',
    drift_scope: 'names',
    drift_tools: ['odd,name', 'get_*'],
    drift_severity: 'down',
    ignore_findings: ['tool-name'],
    verify_tls: false,
    follow_redirects: true,
    clients: ['vscode', 'cursor'],
    labels: { team: 'a: b' },
    slow_after: 1500,
    drift_ignore: ['resources', 'tools:odd,name/description'],
    calls: [
      { tool: 'search', arguments: { query: 'call-secret' }, expect: { json: { a: [1] }, within: 900 }, every: 600 },
    ],
    channels: ['ops, "day"'],
    webhook_url: `${(await startReceiver()).origin}/hook-secret`,
    maintenance: [
      { start: '2027-03-01T02:00:00Z', end: '2027-03-01T04:00:30Z' },
      { days: ['sat', 'sun'], start: '23:00', end: '01:00', timezone: 'Europe/Berlin' },
    ],
  });
  const path = `/monitors/${before.id}`;
  expect((await submit(`${path}/edit`)).location).toBe(path);
  await runChecks(site, 1);
  const { body: after } = await owner.call('GET', `/v1${path}`);
  expect(after.config).toEqual(before.config);
  expect(after.state).toBe('up');
  expect(target.requests[0].path).toBe('/mcp?token=query-secret');
  for (const page of ['/monitors', path, `${path}/edit`, '/channels']) {
    expect((await owner.get(page)).html).not.toMatch(/\w+-secret|whsec_/);
  }
});

test('an OAuth client secret is kept without being shown', async () => {
  const { owner, target, submit, monitors } = await start();
  const oauth = { 'oauth.client_id': 'id', 'oauth.client_secret': 'client-secret', 'oauth.issuer': target.origin };
  const { location } = await submit('/monitors/new', { url: target.url, ...oauth });
  expect((await owner.get(`${location}/edit`)).html).not.toContain('client-secret');
  await submit(`${location}/edit`, { 'oauth.scope': 'read' });
  expect((await monitors())[0].config.oauth).toEqual({
    client_id: 'id',
    client_secret: '***',
    scope: 'read',
    issuer: target.origin,
  });
});

test('the timeout is in seconds, and a default one follows the interval', async () => {
  const { target, submit, monitors } = await start();
  const { location } = await submit('/monitors/new', { url: target.url });
  await submit(`${location}/edit`, { interval: '10' });
  expect((await monitors())[0].config).toMatchObject({ interval: 10, timeout: 7000, confirm_for: 10 });
  await submit(`${location}/edit`, { timeout: '1.5' });
  expect((await monitors())[0].config.timeout).toBe(1500);
});

test.for([
  [{ timeout: '90' }, 'timeout', 'Must be from 1 s to 60 s'],
  [{ interval: '10', timeout: '9' }, 'timeout', 'Must be at most 7 s, the interval less 3 s'],
  [{ interval: 'soon' }, 'interval', 'is not a duration'],
  [{ interval: '1' }, 'interval', 'The fastest that your plan allows is 5 s'],
  [{ url: 'https://a b' }, 'url', 'not a valid URL'],
  [{ headers: 'A: b\r\n\r\nno colon' }, 'headers', 'must read Name: value'],
  [{ headers: 'A: b\r\nA: c' }, 'headers', 'given twice'],
  [{ headers: 'Bad Name: b' }, 'headers', 'Bad Name is not a valid header name'],
  [{ headers: 'Authorization: Bearer ***' }, 'headers', 'Type its whole value'],
  [{ labels: 'payments' }, 'labels', 'must read Name: value'],
  [{ 'tls.cert': 'nonsense' }, 'tls.cert', 'PEM'],
  [{ 'calls.0.target': 'search', 'calls.0.arguments': '{query: 1}' }, 'calls.0.arguments', 'Must be JSON'],
  [{ 'calls.0.target': ' ' }, 'calls.0.target', 'Is required'],
  [{ 'maintenance.0.days': 'sun' }, 'maintenance.0.start', 'Is required'],
  [{ locations: [] }, 'locations', 'Tick at least one'],
  [{ strict_protocol_version: 'on' }, 'strict_protocol_version', 'Needs an explicit protocol version'],
  [{ 'oauth.client_secret': 'x' }, 'oauth.client_id', 'Is required'],
  [{ 'maintenance.0.start': '02:00', 'maintenance.0.end': '03:00' }, 'maintenance.0.days', 'Tick at least one'],
  [
    { 'maintenance.1.start': '2027-03-02T00:00', 'maintenance.1.end': '2027-03-01T00:00' },
    'maintenance.0.end',
    'after',
  ],
  [
    {
      'maintenance.1.start': '2027-03-01T00:00',
      'maintenance.1.end': '2027-03-02T00:00',
      'maintenance.1.timezone': 'Mars/Olympus',
    },
    'maintenance.0.timezone',
    'not a time zone',
  ],
])('%j is refused beside its field, and what was typed is kept', async ([changes, field, message]) => {
  const { target, submit, monitors } = await start();
  const reply = await submit('/monitors/new', { url: target.url, name: 'Typed', ...changes });
  expect(notesOf(reply, field)).toContain(message);
  expect(fieldsOf(reply).name).toEqual(['Typed']);
  expect(await monitors()).toEqual([]);
});

test('a test saves nothing, and offers the tools that it found', async () => {
  const { owner, target, submit, monitors } = await start({ server: { token: 't' } });
  const typed = { url: target.url, headers: 'Authorization: Bearer t', expected_tools: 'search' };
  const tested = await submit('/monitors/new', { ...typed, intent: 'test' });
  expect([...tested.html.matchAll(/name="found_tools" value="(\w+)"/g)].map(([, name]) => name)).toEqual(['fetch']);
  expect(await monitors()).toEqual([]);

  await owner.post('/monitors/new', { ...fieldsOf(tested), found_tools: 'fetch' });
  const [{ config }] = await monitors();
  expect(config).toMatchObject({ expected_tools: ['search', 'fetch'], headers: { Authorization: '***' } });
});

test('a test sends stored headers to their own origin alone', async () => {
  const { target, submit } = await start();
  const elsewhere = await startTarget();
  const { location } = await submit('/monitors/new', { url: target.url, headers: 'Authorization: Bearer t' });
  await submit(`${location}/edit`, { intent: 'test' });
  const moved = await submit(`${location}/edit`, { intent: 'test', url: elsewhere.url });
  expect(notesOf(moved, 'headers')).toContain('Type it again, or remove it');
  expect([target.requests[0].headers.authorization, elsewhere.requests]).toEqual(['Bearer t', []]);
});

test('the address guard and the plan apply to the form as to the API', async () => {
  const untrusted = await start({ account: { plan: 'free', privateNetwork: false } });
  for (const intent of ['test', '']) {
    expect((await untrusted.submit('/monitors/new', { url: untrusted.target.url, intent })).status).toBe(400);
  }
  expect(untrusted.target.requests).toEqual([]);

  const { target, submit } = await start({ account: { plan: 'free' } });
  for (let i = 0; i < 3; i++) await submit('/monitors/new', { url: target.url });
  expect(textOf(await submit('/monitors/new', { url: target.url }))).toContain('Your plan allows 3 monitors');
});

test("a monitor's webhook secret is shown once", async () => {
  const { target, submit } = await start();
  expect(textOf(await submit('/monitors/new', { url: target.url, webhook_url: target.url }))).toMatch(/whsec_\S+/);
});
