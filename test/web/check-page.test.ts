import { expect, test } from 'vitest';
import { typedUrl } from '../../src/web/typed-url.ts';
import { requireOAuth } from '../crawl/harness.ts';
import { startSite } from '../support/site.ts';
import { failing, fieldsOf, runChecks, startReceiver, startTarget, textOf } from './harness.ts';

test.for([
  ['"https://a.example/mcp",', 'https://a.example/mcp'],
  ['  "url": "https://a.example/mcp?k=1",  ', 'https://a.example/mcp?k=1'],
  ["url: 'https://a.example/mcp'", 'https://a.example/mcp'],
  ['“a.example/mcp”', 'https://a.example/mcp'],
  ['<https://a.example/mcp>', 'https://a.example/mcp'],
  ['localhost:3000/mcp', 'http://localhost:3000/mcp'],
  ['127.0.0.1:3000', 'http://127.0.0.1:3000'],
  ['localhost:8443/mcp', 'https://localhost:8443/mcp'],
  ['https://localhost:3000', 'https://localhost:3000'],
  ['a.example:3000/mcp?next=http://b', 'https://a.example:3000/mcp?next=http://b'],
  ['{ "type": "http", "url": "https://a.example/mcp" }', 'https://a.example/mcp'],
  ['npx mcp-remote https://a.example/mcp --debug', 'https://a.example/mcp'],
  ['[docs](https://a.example/mcp)', 'https://a.example/mcp'],
  ['"https://a.example/mcp(1)"', 'https://a.example/mcp(1)'],
  ['https://a.example/mcp?q=(https://b.example)', 'https://a.example/mcp?q=(https://b.example)'],
  ['weather', 'weather'],
])('%s is read as %s', ([typed, url]) => expect(typedUrl(typed)).toBe(url));

/** Checks a URL, presses "Monitor this server", saves the form as it opens, and lets the monitor run. */
async function monitorFromCheck(url) {
  const site = await startSite();
  const owner = await site.signIn();
  const receiver = await startReceiver();
  await owner.call('POST', '/v1/channels', { type: 'webhook', url: receiver.url });
  const report = await owner.post('/check', { url });
  const { location } = await owner.post('/check/monitor', fieldsOf(report, '/check/monitor'));
  const saved = await owner.post('/monitors/new', fieldsOf(await owner.get(location)));
  await runChecks(site, 5);
  const monitor = (await owner.call('GET', `/v1${saved.location}`)).body;
  expect([monitor.openIncidents, receiver.requests]).toEqual([[], []]);
  return { report: textOf(report), monitor, page: textOf(await owner.get(saved.location)) };
}

test('a monitor of a URL that redirects takes the final one, with the query', async () => {
  const target = await startTarget({
    intercept: (call) => call.path.startsWith('/old') && call.send(307, '', { location: '/mcp?token=t' }),
  });
  const { report, monitor } = await monitorFromCheck(`${target.origin}/old?token=t`);
  expect(report).toContain(`redirects to ${target.url} `);
  expect(monitor).toMatchObject({ state: 'up', config: { url: `${target.url}?***`, follow_redirects: false } });
});

test('a temporary redirect to another origin is followed', async () => {
  const target = await startTarget();
  const front = await startReceiver((call) => call.send(307, '', { location: target.url }));
  const { monitor } = await monitorFromCheck(front.url);
  expect(monitor).toMatchObject({ state: 'up', config: { url: front.url, follow_redirects: true } });
});

test('a server with prompts alone is shown whole, and monitored as up', async () => {
  const prompts = [{ name: 'triage', description: 'Sorts a ticket.' }];
  const target = await startTarget({ capabilities: { prompts: {} }, prompts, instructions: 'Be brief.' });
  const { report, monitor, page } = await monitorFromCheck(target.url);
  for (const text of [report, page])
    expect(text).toMatch(/Prompts 1 prompt triage Sorts a ticket.* Instructions Be brief/);
  expect(monitor.state).toBe('up');
});

test('a monitor of an OAuth server waits to be authorized', async () => {
  const { monitor, page } = await monitorFromCheck((await startTarget({ intercept: requireOAuth() })).url);
  expect(page).toMatch(/Needs authorization .* Authorize this monitor/);
  expect(monitor.uptimePercent ?? 100).toBe(100);
});

test('a monitor that is given no token for a server that wants one expects the challenge', async () => {
  const { monitor } = await monitorFromCheck((await startTarget({ token: 't' })).url);
  expect(monitor).toMatchObject({ state: 'up', config: { expect_auth: true } });
});

test('logging in on the way to the form keeps the URL, and puts it in no link', async () => {
  const { visitor, signUp } = await startSite();
  const browser = visitor();
  const url = 'https://mcp.example.com/mcp?token=secret';
  const form = (await browser.post('/check/monitor', { url })).location;
  const login = (await browser.get(form)).location;
  expect(form + login).not.toContain('example');
  const { location } = await browser.post('/sign-in', {
    ...fieldsOf(await browser.get(login)),
    key: (await signUp()).key,
  });
  expect(fieldsOf(await browser.get(location)).url).toEqual(['https://mcp.example.com/mcp?***']);
});

test('a failed check says what to try', async () => {
  const owner = await (await startSite()).signIn();
  const target = await startTarget({ intercept: failing });
  const check = async () => textOf(await owner.post('/check', { url: `"${target.url.replace('http://', '')}",` }));
  expect(await check()).toMatch(/503.* What to try: Look in the server's log/);
  await target.close();
  expect(await check()).toMatch(/connection_error What to try: Check that the server is running/);
});
