import { expect, test } from 'vitest';
import { createOwnKey } from '../../src/service/accounts.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { startService } from '../support/service.ts';

const atOnce = (count, make) => Promise.allSettled(Array.from({ length: count }, (_, n) => make(n)));

onEveryDatabase("a tenant's caps, however many are made at once", ({ open }) => {
  test.each([
    ['/v1/channels', 25, (n) => ({ name: `c${n}`, type: 'webhook', url: 'https://hooks.example.com/a' })],
    ['/v1/status-pages', 10, (n) => ({ slug: `page-${n}`, title: 'Ours', monitors: [] })],
  ])('%s stops at %i', async (path, most, bodyOf) => {
    const { signUp } = await startService({ db: await open() });
    const { call } = await signUp({ plan: 'pro' });
    const replies = await atOnce(most + 10, (n) => call('POST', path, bodyOf(n)));
    const statuses = replies.map(({ value }) => value.status).sort();
    expect(statuses).toEqual([...Array(most).fill(201), ...Array(10).fill(403)]);
  });

  test('keys stop at 100', async () => {
    const { service, signUp } = await startService({ db: await open() });
    const { tenant } = await signUp({ plan: 'pro' });
    for (let keys = 1; keys < 90; keys++) await createOwnKey(service, tenant, null);
    const outcomes = await atOnce(16, () => createOwnKey(service, tenant, null));
    const failures = outcomes.flatMap(({ reason }) => reason?.code ?? reason ?? []);
    expect(failures).toEqual(Array(6).fill('plan_limit'));
  });
});
