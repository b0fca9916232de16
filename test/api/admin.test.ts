import { expect, test } from 'vitest';
import { ROUTES } from '../../src/api/routes.ts';
import { listKeys, revokeKey } from '../../src/service/accounts.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { ADMIN_SECRET, startService } from '../support/service.ts';

const DRIFT = '/v1/drift?url=https://mcp.example.com/mcp';

test('without the secret every admin route looks like no route', async () => {
  const { request, signUp } = await startService();
  const unset = await startService({ app: { adminSecret: '' } });
  const { key } = await signUp();
  const { body } = await request('GET', '/nothing');
  for (const { method, path } of ROUTES.filter((route) => route.path.startsWith('/admin'))) {
    for (const options of [{}, { key }, { key: 'wrong' }]) {
      expect(await request(method.toUpperCase(), path, options)).toMatchObject({ status: 404, body });
    }
    expect(await unset.request(method.toUpperCase(), path, { key: ADMIN_SECRET })).toMatchObject({ status: 404, body });
  }
});

onEveryDatabase('accounts', ({ open }) => {
  test('the operator makes a tenant, changes its plan and revokes its key', async () => {
    const { request } = await startService({ db: await open() });
    const admin = (method, path, body) => request(method, `/admin${path}`, { key: ADMIN_SECRET, body });

    const made = await admin('POST', '/tenants', { name: 'acme' });
    expect(made).toMatchObject({ status: 201, body: { plan: 'free', privateNetwork: false } });
    expect((await request('GET', DRIFT, { key: made.body.key })).status).toBe(200);
    expect((await admin('POST', '/tenants', { name: 'acme' })).status).toBe(409);
    expect((await admin('PATCH', '/tenants/acme', { plan: 'constructor' })).body.error.message).toBe(
      'plan: must be one of free, pro, unlimited',
    );
    await admin('PATCH', `/tenants/${made.body.id}`, { plan: 'pro' });
    await admin('POST', '/tenants', { name: 'beta' });

    const page = (await admin('GET', '/tenants?limit=1')).body;
    expect(page.items).toMatchObject([{ name: 'acme', plan: 'pro' }]);
    expect((await admin('GET', `/tenants?cursor=${page.nextCursor}`)).body).toMatchObject({
      items: [{ name: 'beta' }],
      nextCursor: null,
    });

    const { keys } = (await admin('GET', '/tenants/acme')).body;
    expect(JSON.stringify(keys)).not.toContain(made.body.key);
    expect((await admin('DELETE', `/tenants/beta/keys/${keys[0].id}`)).status).toBe(404);
    expect((await admin('DELETE', `/tenants/acme/keys/${keys[0].id}`)).status).toBe(204);
    expect((await request('GET', DRIFT, { key: made.body.key })).status).toBe(401);
    expect((await admin('GET', '/stats')).body).toMatchObject({ tenants: 2, keys: 1, endpoints: 0, probes: [] });
  });

  test("a tenant can neither see nor revoke another's keys", async () => {
    const { service, signUp } = await startService({ db: await open() });
    const [owner, other] = [await signUp(), await signUp()];
    expect((await listKeys(service, other.tenant)).map((key) => key.tenant)).toEqual([other.tenant.name]);
    await expect(revokeKey(service, other.tenant, owner.key)).rejects.toMatchObject({ code: 'not_found' });
  });
});
