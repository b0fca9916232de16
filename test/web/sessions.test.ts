import { expect, test, vi } from 'vitest';
import { DAY_MS, HOUR_MS } from '../../src/base/time.ts';
import { createLoginLink, firstLoginLink, forgetExpiredSessions } from '../../src/service/sessions.ts';
import { countRows } from '../../src/store/queries.ts';
import { PAGE_ROUTES } from '../../src/web/pages.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { createInstallation } from '../support/serve.ts';
import { startSite } from '../support/site.ts';
import { textOf } from './harness.ts';

const keyIn = ({ html }) => /lk_[\da-f]{60}/.exec(html)?.[0];
const isLoggedIn = async (visitor) => (await visitor.get('/monitors')).status === 200;

test('a key is traded for an HttpOnly cookie, and neither is stored', async () => {
  const { visitor, signUp, db } = await startSite();
  const { key } = await signUp();
  const browser = visitor();
  expect((await browser.get('/monitors?q=a')).location).toBe('/sign-in?next=%2Fmonitors%3Fq%3Da');
  const refused = await browser.post('/sign-in', { key: `${key}0` });
  expect(textOf(refused)).toContain('unknown or was revoked');
  expect(refused.html).not.toContain(key);

  const { headers, location } = await browser.post('/sign-in', { key: ` ${key}\n`, next: '/monitors?q=a' });
  expect(location).toBe('/monitors?q=a');
  expect(headers.get('set-cookie')).toMatch(/^lookout_session=[\da-f]{64};.* HttpOnly; SameSite=Lax$/);
  expect(await isLoggedIn(browser)).toBe(true);
  expect(textOf(await browser.get('/nowhere'))).toContain('Log out');
  const stored = JSON.stringify(await db.all(db.query.selectFrom('sessions').selectAll()));
  expect(stored).not.toContain(browser.cookies.get('lookout_session'));
  expect((await browser.get('/v1/monitors')).status).toBe(401);
});

test('the cookie is Secure behind https', async () => {
  const { visitor, signUp } = await startSite();
  const { headers } = await visitor().post('/sign-in', { key: (await signUp()).key }, { origin: 'https://localhost' });
  expect(headers.get('set-cookie')).toContain('; Secure');
});

test.for([
  ['lookout.example.com', true],
  ['lookout.example.com:8787', false],
  ['lookout', false],
])('with an https public URL, a login at http://%s gets a Secure cookie: %s', async ([host, secure]) => {
  const { visitor, signUp, service } = await startSite();
  service.publicUrl = 'https://lookout.example.com';
  const { headers } = await visitor().post(`http://${host}/sign-in`, { key: (await signUp()).key });
  expect(headers.get('set-cookie').includes('; Secure')).toBe(secure);
});

test.for(['//example.com', '/\\example.com', '/\t/example.com', 'https://example.com', 'javascript:1'])(
  'logging in does not lead to %j',
  async (next) => {
    const { visitor, signUp } = await startSite();
    expect((await visitor().post('/sign-in', { key: (await signUp()).key, next })).location).toBe('/monitors');
  },
);

test('neither keys nor sessions pile up without bound', async () => {
  const { signIn, visitor, db, clock } = await startSite();
  const owner = await signIn();
  for (let i = 0; i < 105; i++) {
    clock.advance(1);
    await owner.post('/keys');
  }
  for (let i = 0; i < 105; i++) await visitor().post('/sign-in', { key: owner.key });
  expect([await countRows(db, 'api_keys'), await countRows(db, 'sessions')]).toEqual([100, 100]);
});

test('every form refuses a missing token, the token of another session, and another site', async () => {
  const { signIn, visitor } = await startSite();
  const [owner, other] = [await signIn(), await signIn()];
  const foreign = /name="csrf" value="([^"]+)"/.exec((await other.get('/keys')).html)[1];
  const forms = PAGE_ROUTES.filter(({ method, ignoresSession }) => method === 'post' && !ignoresSession);
  expect(forms.length).toBeGreaterThan(15);
  for (const { path } of forms) {
    const refusals = [
      await owner.post(path, { csrf: '' }),
      await owner.post(path, { csrf: foreign }),
      await owner.post(path, {}, { 'sec-fetch-site': 'same-site' }),
      await owner.post(path, {}, { origin: 'http://localhost:81' }),
      await owner.post(path, {}, { origin: 'null' }),
    ];
    expect([path, ...refusals.map(({ status }) => status)]).toEqual([path, 403, 403, 403, 403, 403]);
  }
  const planted = await visitor().post('/sign-in', { key: other.key }, { 'sec-fetch-site': 'cross-site' });
  expect(planted.status).toBe(403);
});

onEveryDatabase('sessions', ({ open }) => {
  test('logging out ends the session itself, and so do 30 days', async () => {
    const { signIn, clock, service, db } = await startSite({ db: await open() });
    const [loggedOut, stillLoggedIn] = [await signIn(), await signIn()];
    const token = loggedOut.cookies.get('lookout_session');
    await loggedOut.post('/sign-out');
    loggedOut.cookies.set('lookout_session', token);
    expect(await isLoggedIn(loggedOut)).toBe(false);

    clock.advance(30 * DAY_MS - 1);
    expect(await isLoggedIn(stillLoggedIn)).toBe(true);
    clock.advance(1);
    expect(await isLoggedIn(stillLoggedIn)).toBe(false);
    await forgetExpiredSessions(service);
    expect(await countRows(db, 'sessions')).toBe(0);
  });

  test('a new key is shown once, and revoking it ends its sessions alone', async () => {
    const { signIn, visitor, request } = await startSite({ db: await open() });
    const [owner, otherTenant] = [await signIn(), await signIn()];
    const key = keyIn(await owner.post('/keys', { label: 'Laptop' }));
    const list = await owner.get('/keys');
    expect(textOf(list)).toContain('Laptop');
    expect(list.html).not.toContain(key);
    const laptop = visitor();
    await laptop.post('/sign-in', { key });

    const revoke = `/keys/${key.slice(0, 15)}/revoke`;
    expect([(await otherTenant.get(revoke)).status, (await otherTenant.post(revoke)).status]).toEqual([404, 404]);
    expect(textOf(await owner.get(revoke))).toContain('Revoke the key Laptop?');
    expect(await isLoggedIn(laptop)).toBe(true);
    await owner.post(revoke);
    expect([await isLoggedIn(laptop), await isLoggedIn(owner)]).toEqual([false, true]);
    expect((await request('GET', '/v1/monitors', { key })).status).toBe(401);
  });

  test('a login link works for one of many who race for it, and not after an hour', async () => {
    const { service, visitor, site, clock } = await startSite({ db: await open() });
    const [link, spare] = [await firstLoginLink(service), await firstLoginLink(service)];
    await site.request(link, { method: 'HEAD' }, { peer: '' });
    const replies = await Promise.all([1, 2, 3].map(() => visitor().get(link)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 401, 401]);
    expect((await visitor().get(spare)).status).toBe(401);
    expect(await firstLoginLink(service)).toBeNull();

    const late = await createLoginLink(service);
    clock.advance(HOUR_MS);
    expect(textOf(await visitor().get(late))).toContain('already used, or has expired');
  });
});

test('serve prints a link that logs the operator in, until there is a key', async () => {
  const installation = createInstallation();
  const first = await installation.serve();
  const [link] = await vi.waitUntil(() => /http\S+\/welcome\?token=\w+/.exec(first.output()), 30_000);
  const html = await (await fetch(link)).text();
  expect(html).toContain('Add your first monitor');
  expect((await first.request('GET', '/v1/monitors', { key: keyIn({ html }) })).status).toBe(200);
  await first.stop();
  expect(first.output()).not.toContain(keyIn({ html }));

  const second = await installation.serve();
  await second.stop();
  expect(second.output()).not.toContain('/welcome');
});
