import { expect, test } from 'vitest';
import { mock, startCrawl } from '../crawl/harness.ts';
import { textOf } from './harness.ts';

async function openEntry(query = '') {
  const { registry, crawl, directory, signIn } = await startCrawl();
  const { url } = await mock({ era: 'both' });
  registry.publish('docs', url + query);
  await crawl();
  const user = await signIn();
  return { url, user, page: await user.get(`/directory/${(await directory())[0].id}`) };
}

const verdictOf = ({ html }, client) => new RegExp(`data-client="${client}" data-verdict="(\\w+)"`).exec(html)[1];

test("an endpoint's page says once that no client was tried, and its full check tries them", async () => {
  const { url, user, page } = await openEntry();
  expect(textOf(page).match(/when it connects/g)).toHaveLength(1);
  expect(textOf(page)).not.toContain('Run connect');
  expect(verdictOf(page, 'cursor')).toBe('unknown');
  expect(page.html).toContain(`name="url" value="${url}">Run the full check`);
  expect(verdictOf(await user.post('/check', { url }), 'cursor')).toBe('works');
});

test('the full check is not offered for a URL whose query is left out', async () => {
  const { page } = await openEntry('?token=hidden-value');
  expect(textOf(page)).toContain('check its whole URL');
  expect(page.html).not.toMatch(/Run the full check|hidden-value/);
});
