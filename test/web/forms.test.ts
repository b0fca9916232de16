import { expect, test } from 'vitest';
import { MINUTE_MS } from '../../src/base/time.ts';
import { forgetExpiredSessions } from '../../src/service/sessions.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { readOnlyTool, textResult } from '../support/mcp-server.ts';
import { startSite } from '../support/site.ts';
import { fieldsOf, notesOf, runChecks, startMonitored, startReceiver, startTarget, textOf } from './harness.ts';

// What holds for every form: it acts once, changes only what was edited, and loses nothing.

const keyIn = ({ html }) => /lk_[\da-f]{60}/.exec(html)?.[0];

onEveryDatabase('repeated forms', ({ open }) => {
  test('a reload or second press makes no second key, and shows the first for ten minutes', async () => {
    const { signIn, clock, service, db } = await startSite({ db: await open() });
    const owner = await signIn();
    const form = { ...fieldsOf(await owner.get('/keys')), label: 'CI' };
    const presses = await Promise.all([1, 2, 3].map(() => owner.post('/keys', form)));
    const reload = await owner.post('/keys', form);
    expect([...presses, reload].map(keyIn)).toEqual(Array(4).fill(expect.stringMatching(/^lk_/)));
    expect(new Set([...presses, reload].map(keyIn)).size).toBe(1);
    const stored = async () => await db.all(db.query.selectFrom('submissions').select('reply'));
    expect(JSON.stringify(await stored())).not.toContain(keyIn(reload));

    clock.advance(10 * MINUTE_MS);
    await forgetExpiredSessions(service);
    expect(await stored()).toEqual([{ reply: '' }]);
    const late = await owner.post('/keys', form);
    const page = textOf(await owner.get(late.location));
    expect(page).toContain('already sent, so nothing was done again');
    expect(page.match(/ CI /g)).toHaveLength(1);
  });
});

test("a reload keeps a new webhook's secret, and a refused form can be sent again", async () => {
  const owner = await (await startSite()).signIn();
  const { url } = await startReceiver();
  const { body: taken } = await owner.call('POST', '/v1/channels', { type: 'webhook', name: 'ops', url });
  const form = { ...fieldsOf(await owner.get('/channels/new/webhook')), name: 'ops', url };
  expect((await owner.post('/channels/new/webhook', form)).status).toBeGreaterThanOrEqual(400);
  await owner.call('DELETE', `/v1/channels/${taken.id}`);
  const secret = async () => /whsec_\S+/.exec(textOf(await owner.post('/channels/new/webhook', form)))[0];
  expect(await secret()).toBe(await secret());
  expect((await owner.call('GET', '/v1/channels')).body.items).toHaveLength(1);
});

test('an old Pause is neither repeated nor claimed', async () => {
  const { site, owner, path, read, text } = await startMonitored();
  const form = fieldsOf(await owner.get(path), `${path}/pause`);
  await owner.post(`${path}/pause`, form);
  await owner.call('PATCH', `/v1${path}`, { paused: false });
  site.clock.advance(MINUTE_MS);
  await owner.post(`${path}/pause`, form);
  expect(await text()).toContain('nothing was done again');
  expect((await read()).config.paused).toBe(false);
});

test('an edit leaves alone what was changed in another tab, also after a test', async () => {
  const { owner, path, read } = await startMonitored({}, { locations: ['local'], timeout: '15s' });
  const form = fieldsOf(await owner.get(`${path}/edit`));
  await owner.call('PATCH', `/v1${path}`, { paused: true, headers: { 'X-Key': 'k' }, labels: { team: 'a' } });
  const tested = await owner.post(`${path}/edit`, { ...form, name: 'renamed', intent: 'test' });
  await owner.post(`${path}/edit`, fieldsOf(tested));
  expect((await read()).config).toMatchObject({
    name: 'renamed',
    paused: true,
    headers: { 'X-Key': '***' },
    labels: { team: 'a' },
  });
});

test('a typed timeout that equals its default stays when the interval changes', async () => {
  const { path, press, read } = await startMonitored({}, { interval: 10, timeout: '7s' });
  await press(`${path}/edit`, `${path}/edit`, { interval: '5 min' });
  expect((await read()).config).toMatchObject({ interval: 300, timeout: 7000, confirm_for: 30 });
});

test('a setting that was also changed elsewhere is replaced only after asking', async () => {
  const { owner, path, read } = await startMonitored();
  const form = fieldsOf(await owner.get(`${path}/edit`));
  await owner.call('PATCH', `/v1${path}`, { headers: { 'X-Theirs': 'secret' } });
  const refused = await owner.post(`${path}/edit`, { ...form, headers: 'X-Mine: mine' });
  expect(notesOf(refused, 'headers')).toContain('changed elsewhere');
  expect(Object.keys((await read()).config.headers)).toEqual(['X-Theirs']);
  await owner.post(`${path}/edit`, fieldsOf(refused));
  expect(Object.keys((await read()).config.headers)).toEqual(['X-Mine']);
});

test('a new port is refused until the secret is typed again or removed', async () => {
  const { site, path, press, read } = await startMonitored({}, { headers: { 'X-Api-Key': 'old' } });
  const moved = await startTarget();
  const edit = (changes) => press(`${path}/edit`, `${path}/edit`, { url: moved.url, ...changes });
  expect(notesOf(await edit(), 'headers')).toMatch(/X-Api-Key .* Type it again, or remove it/);
  expect((await read()).config.url).not.toBe(moved.url);
  await edit({ headers: 'X-Api-Key: new' });
  await runChecks(site, 1);
  expect(moved.requests[0].headers['x-api-key']).toBe('new');
});

test('a form that is shown again hides the typed secrets, and still saves them', async () => {
  const site = await startSite();
  const owner = await site.signIn();
  const [target, receiver] = [await startTarget({ token: 'header-secret' }), await startReceiver()];
  const typed = {
    url: `${target.url}?token=query-secret`,
    headers: 'Authorization: Bearer header-secret\r\nX-Old: gone-secret',
    webhook_url: `${receiver.origin}/hook-secret`,
  };
  const blank = fieldsOf(await owner.get('/monitors/new'));
  const tested = await owner.post('/monitors/new', { ...blank, ...typed, intent: 'test' });
  const refused = await owner.post('/monitors/new', {
    ...fieldsOf(tested),
    headers: 'X-New: new-secret\r\nAuthorization: ***',
    'oauth.client_secret': 'client-secret',
  });
  expect([tested.status, refused.status]).toEqual([200, 400]);
  expect(tested.html + refused.html).not.toMatch(/\w-secret/);

  await owner.post('/monitors/new', { ...fieldsOf(refused), 'oauth.client_secret': '' });
  await runChecks(site, 1);
  const { path, headers } = target.requests.findLast(({ method }) => method === 'POST');
  expect([path, headers.authorization, headers['x-new'], headers['x-old']]).toEqual([
    '/mcp?token=query-secret',
    'Bearer header-secret',
    'new-secret',
    undefined,
  ]);
});

test("an action's error comes back on the page that its button was on", async () => {
  const { owner, target, path, press, text } = await startMonitored();
  const { body } = await owner.call('POST', '/v1/channels', { type: 'slack', name: 'ops', url: target.url });
  const page = `/channels/${body.id}/delete`;
  const form = fieldsOf(await owner.get(page));
  await owner.call('PATCH', `/v1${path}`, { channels: ['ops'] });
  expect((await owner.post(page, form)).location).toBe(page);
  expect((await owner.get(page)).html).toMatch(/id="problem".*docs.*ops/);

  expect((await press(path, `${path}/silence`, { for: 'soon' })).location).toBe(path);
  expect(await text()).toContain('is not a duration');
  expect((await press(path, `${path}/silence`, { for: 'soon', from_page: '/example.com' })).status).toBe(400);
});

test('logging in from a second tab works, and an older form keeps what was typed', async () => {
  const { owner, path, read } = await startMonitored();
  const form = { ...fieldsOf(await owner.get(`${path}/edit`)), name: 'typed' };
  expect((await owner.post('/sign-in', { key: owner.key, csrf: [] })).location).toBe('/monitors');
  const asked = await owner.post(`${path}/edit`, form);
  expect([textOf(asked), (await read()).name]).toEqual([expect.stringContaining('Send this form again?'), 'docs']);
  await owner.post(`${path}/edit`, fieldsOf(asked));
  expect((await read()).name).toBe('typed');

  owner.cookies.clear();
  expect((await owner.post(`${path}/edit`, form)).location).toBe(`/sign-in?next=${encodeURIComponent(`${path}/edit`)}`);
});

test("errors are summed up by the fields' labels", async () => {
  const { path, press } = await startMonitored();
  const summary = async (changes) => textOf(await press(`${path}/edit`, `${path}/edit`, changes));
  expect(await summary({ 'oauth.client_secret': 'x' })).toContain('OAuth client id : is required');
  expect(await summary({ 'maintenance.0.days': 'sun' })).toContain('Maintenance 1, From : is required');
  expect(await summary({ ignore_findings: 'cursor-null, nonsense' })).toContain(
    'Findings to ignore : entry 2: must be',
  );
});

test('revoking the last key warns', async () => {
  const owner = await (await startSite()).signIn();
  const page = `/keys/${owner.key.slice(0, 15)}/revoke`;
  expect(textOf(await owner.get(page))).toContain('This is your last key');
  await owner.post('/keys');
  expect(textOf(await owner.get(page))).not.toContain('last key');
});

test('a weekly window is shown in words, and is removed', async () => {
  const { path, press, read, text } = await startMonitored();
  const edit = (changes) => press(`${path}/edit`, `${path}/edit`, changes);
  const row = { days: ['sat', 'sun'], start: '02:00', end: '04:00', timezone: 'America/New_York' };
  await edit(Object.fromEntries(Object.entries(row).map(([key, value]) => [`maintenance.0.${key}`, value])));
  expect(await text()).toContain('Every Sat, Sun, 02:00 to 04:00, America/New York');
  await edit({ 'maintenance.0.remove': 'on' });
  expect((await read()).config.maintenance).toEqual([]);
});

test.for([
  ['', '2027-07-01T02:00', 'Z'],
  ['Europe/Berlin', '2027-07-01T02:00', '+02:00'],
  ['Europe/London', '2027-01-10T02:00', '+00:00'],
  ['America/St_Johns', '2027-01-10T02:00', '-03:30'],
  ['+05:45', '2027-01-10T02:00', '+05:45'],
  // On the night when the clocks go forward, and on the night when they go back.
  ['Europe/Berlin', '2027-03-28T02:30', '+01:00'],
  ['Europe/Berlin', '2027-03-28T03:00', '+02:00'],
  ['Europe/Berlin', '2027-10-31T02:30', '+02:00'],
  ['Europe/Berlin', '2027-10-31T03:00', '+01:00'],
])('a one-off window in the zone "%s" from %s is stored with the offset %s', async ([timezone, start, offset]) => {
  const { path, press, read } = await startMonitored();
  const row = {
    'maintenance.1.start': start,
    'maintenance.1.end': '2028-01-01T00:00',
    'maintenance.1.timezone': timezone,
  };
  await press(`${path}/edit`, `${path}/edit`, row);
  expect((await read()).config.maintenance[0].start).toBe(`${start}:00${offset}`);
});

test("adding a window in the weekly one's zone moves no stored window", async () => {
  const maintenance = [
    { days: ['sun'], start: '02:00', end: '04:00', timezone: 'Europe/Berlin' },
    { start: '2027-10-31T02:30:00+02:00', end: '2027-10-31T02:30:00+01:00' },
    { start: '2027-10-31T01:30:15.250Z', end: '2027-11-01T00:00-08:00' },
  ];
  const { path, press, read } = await startMonitored({}, { maintenance });
  const added = { 'maintenance.4.start': '2027-08-01T09:00', 'maintenance.4.end': '2027-08-01T10:00' };
  await press(`${path}/edit`, `${path}/edit`, added);
  expect((await read()).config.maintenance).toEqual([
    maintenance[0],
    { start: '2027-10-31T02:30:00+02:00', end: '2027-10-31T03:30:00+02:00' },
    { start: '2027-10-31T01:30:15.250Z', end: '2027-11-01T08:00:00Z' },
    { start: '2027-08-01T09:00:00+02:00', end: '2027-08-01T10:00:00+02:00' },
  ]);
});

test('deleting twice ends on the list, and a mistake in a query on its own page', async () => {
  const { owner, path, text } = await startMonitored();
  const wrong = await owner.get(`/monitors?q=${'a'.repeat(201)}`);
  expect([wrong.status, textOf(wrong)]).toEqual([400, expect.stringMatching(/the search must be at most 200 .* docs/)]);

  const form = fieldsOf(await owner.get(`${path}/delete`));
  await owner.call('DELETE', `/v1${path}`);
  expect((await owner.post(`${path}/delete`, form)).location).toBe('/monitors');
  expect(await text('/monitors')).toContain('No such monitor. It may have been deleted in another tab.');
});

test('labels may be separated by commas, as in the form of a channel', async () => {
  const { path, press, read } = await startMonitored();
  await press(`${path}/edit`, `${path}/edit`, { labels: 'team:payments, env: prod\ntier=1' });
  expect((await read()).labels).toEqual({ team: 'payments', env: 'prod', tier: '1' });
});

test('a monitor that is silenced and paused does not say that checks go on', async () => {
  const { path, press, text } = await startMonitored();
  await press(path, `${path}/silence`);
  expect(await text()).toContain('Checks go on');
  await press(path, `${path}/pause`);
  expect(await text()).toMatch(/Silenced until [^.]+\. End silence/);
});

test("a call's default name follows what is called, and a removed call leaves the monitor's page", async () => {
  const tools = [readOnlyTool('search'), readOnlyTool('lookup')];
  const calls = [{ tool: 'search' }, { name: 'smoke', tool: 'search' }];
  const { path, press, read, text } = await startMonitored({ tools, onCall: () => textResult('ok') }, { calls });
  expect(await text()).toMatch(/search Passed .* smoke Passed/);
  await press(`${path}/edit`, `${path}/edit`, { 'calls.0.target': 'lookup', 'calls.1.target': 'lookup' });
  expect((await read()).config.calls.map(({ name }) => name)).toEqual(['lookup', 'smoke']);
  expect(await text()).not.toContain('search Passed');
});

test("the channel list links a monitor's own webhook to it, and offers only what the service can send", async () => {
  const { owner, path, text } = await startMonitored({}, { webhook_url: (await startReceiver()).origin });
  expect((await owner.get('/channels')).html).toContain(`Everything from <a href="${path}">its monitor</a>`);
  expect(await text('/channels')).toMatch(/Telegram Through your own bot ntfy/);
});
