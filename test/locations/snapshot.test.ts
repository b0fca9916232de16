import { expect, test } from 'vitest';
import { readOnlyTool, textResult } from '../support/mcp-server.ts';
import { startFrom } from './harness.ts';

test('a location sends the whole snapshot only when it is new, and a lost prompt is drift', async () => {
  const server = { instructions: 'Be brief.', prompts: [{ name: 'triage' }] };
  const { locations, check, read, target } = await startFrom(['oslo'], { server });
  await check(2);
  expect(locations[0].responses.map(({ snapshot }) => snapshot)).toMatchObject([server, 'omitted']);
  expect((await read()).openIncidents).toEqual([]);
  target.settings.prompts = [];
  await check(3);
  expect((await read()).openIncidents).toMatchObject([{ kind: 'drift' }]);
});

test("a location makes the monitor's calls, and reports what a failed one said", async () => {
  const { check, read, target } = await startFrom(['oslo'], {
    server: { tools: [readOnlyTool('search')] },
    input: { calls: [{ tool: 'search' }] },
  });
  await check();
  expect((await read()).lastCheck).toMatchObject({ status: 'up', calls: [{ name: 'search', ok: true }] });
  target.settings.onCall = () => textResult('No database', { isError: true });
  await check(3);
  expect(await read()).toMatchObject({
    lastCheck: { error: { detail: expect.stringContaining('No database') } },
    openIncidents: [{ kind: 'outage', code: 'mcp_call_failed' }],
  });
});
