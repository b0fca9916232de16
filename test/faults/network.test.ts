import { join } from 'node:path';
import Libsql from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { MONITOR_STATES } from '../../src/health/health.ts';
import { eventually } from '../support/eventually.ts';
import { startServer } from '../support/mcp-server.ts';
import { NO_DNS } from '../support/registry.ts';
import { createInstallation } from '../support/serve.ts';
import { startWatched } from './harness.ts';

const cut = (call) => Boolean(call.response.destroy());

test('a lost network costs coverage, is logged once, and raises no alert', async () => {
  let isLost = false;
  const canary = await startServer((call) => (isLost ? cut(call) : call.send(204)));
  onTestFinished(() => canary.close());
  const watched = await startWatched({ monitors: 5, env: { LOOKOUT_CANARY_URL: canary.origin } });
  const { target, logged, events, list, checkedAgain } = watched;

  isLost = true;
  target.settings.intercept = cut;
  for (let round = 0; round < 4; round++) await checkedAgain();
  target.settings.intercept = null;
  await checkedAgain();
  isLost = false;
  expect(events()).toEqual([]);
  expect(logged(/the canary fails/)).toHaveLength(1);
  for (const monitor of await list()) expect(monitor).toMatchObject({ state: 'up', uptimePercent: 100 });

  target.settings.intercept = cut;
  await eventually(() => expect(events()).toEqual(Array(5).fill('incident.opened')));
});

test('without a canary, `serve` that starts with no resolver blames none of the hosts that were up', async () => {
  const install = createInstallation({ ...NO_DNS, LOOKOUT_DB: 'lookout.db' });
  const first = await install.serveForOperator();
  for (const site of ['one', 'two']) await first.call('POST', '/v1/monitors', { url: `https://mcp.${site}.test/mcp` });
  await first.stop();
  const db = new Libsql(join(install.dir, 'lookout.db'));
  db.exec(`update monitors set state_rank = ${MONITOR_STATES.indexOf('up')}`);
  db.close();

  const { request, output } = await install.serve();
  const { status, body } = await request('POST', '/v1/check', { body: { url: 'https://mcp.one.test/mcp' } });
  expect([status, body.error.code]).toEqual([503, 'unavailable']);
  await eventually(() => expect(output()).toContain('network seems lost'));
});
