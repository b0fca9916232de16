import { expect, test } from 'vitest';
import { startMonitor } from '../monitors/harness.ts';
import { SAMPLE_TOOLS } from '../support/mcp-server.ts';

test('a check on demand does not hide the changes that a monitor has seen', async () => {
  const { target, check, call, clock } = await startMonitor();
  const url = `${target.origin}/path-secret/mcp?token=query-secret`;
  const read = async (route) => (await call('GET', `${route}?url=${encodeURIComponent(url)}`)).body;
  await check();
  target.settings.tools = [SAMPLE_TOOLS[0]];
  await check();
  const { lastChangedAt } = await read('/v1/tools');
  expect(lastChangedAt).not.toBeNull();

  clock.advance(1000);
  expect((await call('POST', '/v1/check', { url })).body.status).toBe('up');
  expect((await read('/v1/drift')).items).toMatchObject([{ drift: { removed: ['fetch'] } }]);
  expect(await read('/v1/tools')).toMatchObject({ toolCount: 1, lastChangedAt });
});
