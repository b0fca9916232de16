import { expect, test, vi } from 'vitest';
import { createSite } from '../../src/hosts/site.ts';
import { markOverdue } from '../../src/service/monitors/overdue.ts';
import { failing, startMonitor } from '../monitors/harness.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { readOnlyTool, textResult, tool } from '../support/mcp-server.ts';
import { runDue } from '../support/run-due.ts';
import { startSite } from '../support/site.ts';

async function publish(options = {}) {
  const monitor = await startMonitor({ server: { tools: [tool('secret_tool')] }, input: { name: 'docs' }, ...options });
  await monitor.call('POST', '/v1/status-pages', { slug: 'main', title: 'Ours', monitors: [monitor.created.id] });
  const site = createSite(monitor.service, { rateLimit: 0 });
  const get = (path, headers) => site.request(`/status/${path}`, { headers }, { peer: '203.0.113.7' });
  return { ...monitor, get, text: async (path) => (await get(path)).text() };
}

onEveryDatabase('a public status page', ({ open }) => {
  test('follows an outage and drift, and reveals nothing about the server', async () => {
    const { check, target, text, clock, created } = await publish({ db: await open() });
    async function expectPublic(...wanted) {
      const texts = await Promise.all(['main', 'main/feed.atom', 'main/docs.svg'].map(text));
      for (const [index, one] of texts.entries()) {
        expect(one).toMatch(wanted[index]);
        expect(one).not.toMatch(/secret|127\.0\.0\.1|Unavailable|HTTP 503/);
        expect(one).not.toContain(created.id);
      }
    }
    await expectPublic('Waiting for the first results', '</feed>', 'docs: pending');
    await check(2);
    await expectPublic(/1 server is up.*100% uptime.*None in the last 30 days/s, '</feed>', 'docs: up');

    target.settings.intercept = failing;
    await check(3);
    await expectPublic(/1 server is down.*Happening now/s, '<title>docs is down</title>', 'docs: down');
    target.settings.intercept = undefined;
    await check(4);
    await expectPublic(/1 server is up.*was down for/s, '<title>docs was down for', 'docs: up');
    expect(await text('main/docs.svg?show=uptime')).toMatch(/docs: \d\d?\.\d\d% uptime/);

    target.settings.tools = [tool('another_secret')];
    await check(3);
    await expectPublic('1 server is degraded', /docs is degraded.*docs was down/s, 'docs: degraded');

    clock.advance(31 * 86_400_000);
    expect((await text('main/feed.atom')).match(/<title>docs[^<]*/g)).toEqual(['<title>docs is degraded']);
  });
});

test('only what is on a page is public', async () => {
  const { call, get } = await publish();
  const { body: unlisted } = await call('POST', '/v1/monitors', { name: 'private', url: 'https://127.0.0.1/mcp' });
  for (const path of [
    'none',
    'none/feed.atom',
    'none/docs.svg',
    'main/private.svg',
    `main/${unlisted.id}.svg`,
    'main/docs',
  ]) {
    expect((await get(path)).status, path).toBe(404);
  }
  const types = ['MAIN', 'main/feed.atom', 'main/docs.svg'].map(async (path) =>
    (await get(path)).headers.get('content-type'),
  );
  expect(await Promise.all(types)).toEqual(
    ['text/html', 'application/atom+xml', 'image/svg+xml'].map((type) => `${type}; charset=utf-8`),
  );
});

test('maintenance is not shown as up', async () => {
  const maintenance = [{ start: '2027-01-04T08:00:00Z', end: '2027-01-04T12:00:00Z' }];
  const { check, text } = await publish({ input: { name: 'docs', maintenance } });
  await check();
  expect(await text('main')).toContain('Maintenance is under way');
  expect(await text('main/docs.svg')).toContain('docs: maintenance');
});

test('an outage that ends with a pause is not shown as a recovery', async () => {
  const { check, target, text, call, path } = await publish();
  target.settings.intercept = failing;
  await check(3);
  await call('PATCH', path, { paused: true });
  for (const address of ['main', 'main/feed.atom']) {
    expect(await text(address)).toMatch(/had been down for \d+ s when its checks were stopped/);
    expect(await text(address)).not.toContain('was down');
  }
  expect(await text('main')).toContain('Nothing is being checked');
});

test('drift is no downtime, so it reads as degraded even where its owner is told "down"', async () => {
  const { check, target, text, read } = await publish({ input: { name: 'docs', drift_severity: 'down' } });
  await check();
  target.settings.tools = [tool('other')];
  await check(3);
  expect((await read()).state).toBe('down');
  expect(await text('main')).toMatch(/1 server is degraded.*has been degraded.*100% uptime.*>Degraded</s);
  expect(await text('main/docs.svg')).toContain('docs: degraded');
});

test('a monitor whose checks are overdue is neither up nor down', async () => {
  const { check, text, service, clock } = await publish();
  await check();
  for (let minute = 0; minute < 5; minute++) {
    clock.advance(60_000);
    await markOverdue(service, 120_000);
  }
  expect(await text('main')).toMatch(/1 server is not being checked.*has not been checked for.*100% uptime/s);
  expect(await text('main/docs.svg')).toContain('docs: not checked recently');
  await check(2);
  expect(await text('main/feed.atom')).toContain('docs was not checked for');
  expect(await text('main')).toContain('1 server is up');
});

test('the failed checks of an unstable server are downtime, and it reads as degraded', async () => {
  const { check, target, text, read } = await publish();
  await check();
  for (let round = 0; round < 8; round++) {
    for (const intercept of [failing, undefined, undefined]) {
      target.settings.intercept = intercept;
      await check();
    }
  }
  const { openIncidents, uptimePercent, successPercent } = await read();
  expect([openIncidents.map(({ kind }) => kind), successPercent]).toEqual([['unstable'], 68]);
  expect(uptimePercent).toBeLessThan(99);
  expect(await text('main')).toMatch(/1 server is degraded.*[1-9]\d\.\d\d% uptime/s);
});

test('a failed call is an outage, and nothing public quotes the server or the call', async () => {
  const onCall = () => ({ ...textResult('secret database is gone'), isError: true });
  const input = { name: 'docs', calls: [{ tool: 'secret_tool', arguments: { query: 'secret' } }] };
  const { check, text, read } = await publish({ server: { tools: [readOnlyTool('secret_tool')], onCall }, input });
  await check(3);
  expect(JSON.stringify((await read()).lastCheck.calls)).toContain('database is gone');
  for (const address of ['main', 'main/feed.atom', 'main/docs.svg']) {
    expect(await text(address)).toContain('down');
    expect(await text(address)).not.toMatch(/secret|database/);
  }
});

test('an unnamed monitor does not give away its host, unless the host is typed as its name', async () => {
  const { check, target, text, call, path, created, clock } = await publish({ input: {} });
  target.settings.intercept = failing;
  await check(3);
  const second = (await call('POST', '/v1/monitors', { url: target.url })).body;
  const [{ id }] = (await call('GET', '/v1/status-pages')).body.items;
  await call('PATCH', `/v1/status-pages/${id}`, { monitors: [created.id, second.id] });
  const badges = [created.id, encodeURIComponent(created.name)].map((file) => `main/${file}.svg`);
  for (const address of ['main', 'main/feed.atom', ...badges]) {
    expect(await text(address)).toContain('Server 1');
    expect(await text(address)).not.toContain('127.0.0.1');
  }
  expect(await text('main')).toContain('Server 2');
  await call('PATCH', path, { name: created.host });
  clock.advance(5000);
  expect(await text('main')).toContain(`<strong>${created.host}</strong>`);
});

test('a badge keeps working through renames, until another monitor on the page takes the name', async () => {
  const { check, text, call, path, clock, created } = await publish();
  await check();
  for (const name of ['manual', 'guide']) await call('PATCH', path, { name });
  for (const name of ['docs', 'manual', 'guide', created.id])
    expect(await text(`main/${name}.svg`)).toContain('guide: up');

  await call('POST', '/v1/monitors', { name: 'docs', url: 'https://127.0.0.1/mcp', paused: true });
  clock.advance(5000);
  expect(await text('main/docs.svg')).toContain('guide: up');
  const [{ id }] = (await call('GET', '/v1/status-pages')).body.items;
  await call('PATCH', `/v1/status-pages/${id}`, { monitors: ['guide', 'docs'] });
  expect(await text('main/docs.svg')).toContain('docs: paused');
});

test('monitors that an earlier version gave one name are told apart, and their badge shows the worse', async () => {
  const { clock, text, call, created, service, db, target } = await publish();
  const input = { name: 'docs', url: `${target.origin}/broken` };
  const { id } = (await call('POST', '/v1/monitors', input)).body;
  const stored = { name: 'docs', sort_key: 'docs host', input: service.secrets.seal(id, JSON.stringify(input)) };
  await db.write(db.query.updateTable('monitors').set(stored).where('id', '=', id));
  await call('POST', '/v1/status-pages', { slug: 'both', monitors: [created.id, id] });
  target.settings.intercept = (request) => request.path === '/broken' && failing(request);
  for (let round = 0; round < 3; round++) await runDue(service).then(() => clock.advance(60_000));
  expect(await text('both')).toMatch(/>docs<\/strong>.*>Up<.*>docs \(2\)<\/strong>.*>Down</s);
  expect(await text('both/docs.svg')).toContain('docs (2): down');
  expect(await text(`both/${created.id}.svg`)).toContain('docs: up');
});

test('readers share one computation for five seconds, and caches are told how long is left', async () => {
  const { check, get, clock, db } = await publish();
  await check();
  const reads = vi.spyOn(db, 'all');
  for (const address of ['main', 'main/feed.atom', 'main/docs.svg']) {
    reads.mockClear();
    const first = await get(address);
    const queries = reads.mock.calls.length;
    expect(first.headers.get('cache-control')).toBe('public, max-age=5, must-revalidate');
    clock.advance(3000);
    const again = await get(`${address}?cursor=7&nonsense=1`, { 'if-none-match': first.headers.get('etag') });
    expect([again.status, again.headers.get('cache-control')]).toEqual([304, 'public, max-age=2, must-revalidate']);
    expect(reads).toHaveBeenCalledTimes(queries);

    clock.advance(2000);
    const crowd = await Promise.all(Array.from({ length: 30 }, async () => (await get(address)).text()));
    expect(new Set(crowd)).toEqual(new Set([await first.text()]));
    expect(reads).toHaveBeenCalledTimes(2 * queries);
  }
});

test("a shared page holds nothing of one reader's session", async () => {
  const { signIn, visitor } = await startSite();
  const owner = await signIn();
  await owner.post('/status-pages/new', { slug: 'main' });
  const [own, other] = [await owner.get('/status/main'), await visitor().get('/status/main')];
  expect(own.html).toBe(other.html);
  expect(own.html).not.toMatch(/csrf|is public now/);
  expect(own.headers.has('set-cookie')).toBe(false);
});

test('a long page is shown a hundred at a time, under a verdict on all', async () => {
  const { signUp, visitor } = await startSite();
  const { call } = await signUp();
  const names = Array.from({ length: 101 }, (_, n) => `m-${n}`);
  for (const name of names)
    await call('POST', '/v1/monitors', { name, url: 'https://127.0.0.1/mcp', paused: name !== 'm-100' });
  await call('POST', '/v1/status-pages', { slug: 'all', monitors: names });
  const { get } = visitor();
  const [first, second] = [(await get('/status/all')).html, (await get('/status/all?cursor=100')).html];
  expect(first).toMatch(/Waiting for the first results.*href="\/status\/all\?cursor=100"/s);
  expect((first + second).match(/(?<=<strong>)m-\d+/g)).toEqual(names);
});

test('a server that fails in maintenance on a later page is in the verdict on all', async () => {
  const { call, created, target, path, text } = await publish();
  const paused = Array.from({ length: 100 }, (_, n) => `m-${n}`);
  for (const name of paused) await call('POST', '/v1/monitors', { name, url: target.url, paused: true });
  await call('POST', '/v1/status-pages', { slug: 'all', monitors: [...paused, created.id] });
  await call('POST', `${path}/check`);
  await call('POST', `${path}/silence`, { for: '1h' });
  target.settings.intercept = failing;
  await call('POST', `${path}/check`);
  expect(await text('all')).toContain('Maintenance is under way');
});
