import { expect, test, vi } from 'vitest';
import { startSite } from '../support/site.ts';
import { fillMonth } from './month.ts';

test('a page, a badge and the list of monitors read as many rows for a flaky monitor as for a steady one', async () => {
  const { db, clock, signUp, visitor } = await startSite();
  const reads = vi.spyOn(db, 'all');
  const costs = [];
  for (const isFlaky of [false, true]) {
    const { call } = await signUp();
    const { id } = (await call('POST', '/v1/monitors', { name: 'docs', url: 'https://127.0.0.1/mcp' })).body;
    await call('POST', '/v1/status-pages', { slug: `page-${isFlaky}`, monitors: [id] });
    await fillMonth(db, id, clock.now(), { isFlaky });

    reads.mockClear();
    for (const path of ['', '/docs.svg?show=uptime'])
      expect((await visitor().get(`/status/page-${isFlaky}${path}`)).html).toContain('100% uptime');
    expect((await call('GET', '/v1/monitors')).body.items).toMatchObject([{ successPercent: isFlaky ? 90 : 100 }]);
    costs.push(reads.mock.settledResults.flatMap(({ value }) => value).length);
  }
  expect(costs[1]).toBeLessThanOrEqual(costs[0] + 3);
  expect(costs[0]).toBeLessThan(120);
});
