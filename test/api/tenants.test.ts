import { expect, test } from 'vitest';
import { ROUTES } from '../../src/api/routes.ts';
import { startTarget } from '../service/target.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { listInDirectory } from '../support/registry.ts';
import { startService } from '../support/service.ts';

/** For each collection, the body that creates one of its objects. */
const SAMPLES = {
  '/v1/monitors': (url) => ({ url }),
  '/v1/channels': (url) => ({ name: 'ops', type: 'webhook', url }),
  '/v1/status-pages': () => ({ slug: 'main', monitors: [] }),
  '/v1/watches': async (url, service) => {
    await listInDirectory(service, url);
    return { url };
  },
};

/** For a route that refuses an empty body before it looks for the object. */
const BODIES = {
  finishAuthorization: { callback_url: 'http://localhost/oauth/callback' },
  silenceMonitor: { for: '30m' },
};

const keyedRoutes = ROUTES.filter(({ auth }) => auth === 'key');
const collectionOf = (route) => route.path.split('/:')[0];

test('every collection with ids has a sample here', () => {
  const collections = new Set(keyedRoutes.filter(({ path }) => path.includes(':')).map(collectionOf));
  expect(Object.keys(SAMPLES).sort()).toEqual([...collections].sort());
});

test('every route that needs a key refuses a caller without one', async () => {
  const { request } = await startService();
  for (const { method, path } of keyedRoutes)
    expect((await request(method.toUpperCase(), path)).status, path).toBe(401);
});

onEveryDatabase('tenants', ({ open }) => {
  test.each(Object.keys(SAMPLES))('every route under %s gives another tenant 404', async (collection) => {
    const target = await startTarget();
    const { service, signUp } = await startService({ db: await open() });
    const [owner, other] = [await signUp(), await signUp()];
    const created = await owner.call('POST', collection, await SAMPLES[collection](target.url, service));
    expect(created.status).toBe(201);
    const { id } = created.body;
    const before = (await owner.call('GET', `${collection}/${id}`)).body;

    for (const route of keyedRoutes.filter(({ path }) => path.startsWith(`${collection}/:`))) {
      const { status } = await other.call(
        route.method.toUpperCase(),
        route.path.replace(/:\w+/, id),
        route.body && (BODIES[route.id] ?? {}),
      );
      expect(status, route.id).toBe(404);
    }
    expect((await other.call('GET', collection)).body.items).toEqual([]);
    expect(await owner.call('GET', `${collection}/${id}`)).toMatchObject({ status: 200, body: before });
    expect(target.requests).toEqual([]);
  });
});
