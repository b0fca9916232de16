import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failingServer, mcpServer, workspace } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { tool } from '../support/mcp-server.ts';
import { OWN_HOST } from '../support/own-host.ts';
import { startReceiver, WEBHOOK_SECRET } from '../support/receivers.ts';
import { createInstallation } from '../support/serve.ts';

test('from a config file to an alert, a verified lock and accepted drift', async () => {
  const [target, hook] = [await mcpServer({ token: 'the-token' }), await startReceiver('webhook')];
  const inbox = await startReceiver('email');
  const install = createInstallation({ LOOKOUT_SMTP_URL: inbox.address.url, LOOKOUT_MAIL_FROM: 'lookout@example.com' });
  const config = join(install.dir, 'mcp-lookout.yaml');
  const text = `
defaults: { interval: 5s, confirm_for: 1s }
channels:
  - { name: ops, type: webhook, url: "${hook.address.url}", secret: "\${HOOK_SECRET}" }
  - { type: email, to: ops@example.com }
monitors:
  - { name: docs, url: "${target.url}", headers: { Authorization: "Bearer \${DOCS_TOKEN}" } }
`;
  writeFileSync(config, text);
  const secrets = { DOCS_TOKEN: 'the-token', HOOK_SECRET: WEBHOOK_SECRET };
  const service = await install.serve(['--allow-private', '127.0.0.1'], secrets);

  const { cli } = workspace();
  const key = (await install.run(['keys', 'create', '--tenant', 'default'])).stdout;
  const run = (...args) => cli([...args, '--service', service.url], { env: { LOOKOUT_KEY: key } });
  await eventually(async () =>
    expect((await run('monitors')).stdout).toMatch(/^docs +up +127\.0\.0\.1:\d+ .* ms +2$/m),
  );
  expect((await cli(['lock', '--from', config], { env: secrets })).code).toBe(0);
  expect((await run('verify')).code).toBe(0);
  expect((await run('accept', 'docs')).stdout).toBe('docs has no drift to accept.\n');

  target.settings.tools = [tool('search', { query: { type: 'number' } })];
  await eventually(() => expect(hook.messages).toHaveLength(1));
  const { incident, toolsHash, snapshotHash, link, monitor } = hook.messages[0].body.data;
  expect([incident.kind, link]).toEqual(['drift', `${service.url}/monitors/${monitor.id}`]);
  expect(await run('verify')).toMatchObject({ code: 1, stdout: expect.stringContaining('fetch') });
  expect((await run('monitors', '--state', 'degraded')).stdout).toContain('drift (breaking) since');

  // The lock is the gate's baseline, whatever the monitor has accepted.
  await cli(['lock', '--update', 'docs'], { env: secrets });
  expect((await run('verify')).code).toBe(0);

  // A mail that was still waiting to be grouped would tell only of the acceptance.
  await eventually(() => expect(inbox.messages[0].text).toContain('docs has drifted'));
  expect(await run('accept', 'docs')).toMatchObject({ code: 2, stderr: expect.stringContaining(snapshotHash) });
  expect((await run('accept', 'docs', '--tools-hash', 'another')).code).toBe(1);
  expect((await run('accept', 'docs', '--tools', 'fetch', '--yes')).stdout).toContain('other changes remain');
  expect((await run('accept', 'docs', '--tools-hash', toolsHash, '--json')).json()).toMatchObject([{ state: 'up' }]);
  await eventually(() => expect(hook.messages.at(-1).body.data.incident.resolution).toBe('accepted'));

  writeFileSync(config, text.replace('name: docs,', 'name: docs, paused: true,'));
  await eventually(async () => expect((await run('monitors', '--json')).json()).toMatchObject([{ state: 'paused' }]));
  expect(await run('verify')).toMatchObject({ code: 4, stdout: expect.stringContaining('paused') });
  expect(service.output()).not.toMatch(/the-token|T0KEN|whsec_/);
});

test('a bad config file stops the start', async () => {
  const { cli, write } = workspace();
  write('mcp-lookout.yaml', 'monitors:\n  - url: https://mcp.example.com\n    timeout: 90s');
  const { code, stderr } = await cli(['serve', '--port', '0']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('mcp-lookout.yaml:3: monitors[0].timeout: must be')]);
});

test('verify reads a large lock with a request for the monitors, and one for each list that differs', async () => {
  const { cli, write } = workspace();
  const [same, other] = [await mcpServer(), await mcpServer()];
  const urls = Array.from({ length: 25 }, (_, at) => [`m-${at}`, at === 7 ? other.url : same.url]);
  write('urls.txt', urls.map((pair) => pair.join('=')).join('\n'));
  await cli(['lock', '--from', 'urls.txt']);
  other.settings.tools = [tool('search')];

  const installation = createInstallation();
  const service = await installation.serveForOperator();
  for (const [name, url] of urls) await service.call('POST', '/v1/monitors', { name, url });
  await eventually(async () => expect((await service.call('GET', '/v1/monitors?state=up')).items).toHaveLength(25));
  const env = { LOOKOUT_KEY: await installation.createKey() };
  const before = service.output().length;
  const verified = (await cli(['verify', '--service', service.url, '--json'], { env })).json();
  expect([verified.length, verified.filter(({ passed }) => !passed)]).toMatchObject([25, [{ name: 'm-7' }]]);
  const routes = () =>
    service
      .output()
      .slice(before)
      .match(/\/v1\/monitors[^"]*/g);
  await eventually(() => expect(routes()).toEqual(['/v1/monitors', '/v1/monitors/:id/tools']));
});

test('a service that cannot be used is named as the cause', async () => {
  const { cli } = workspace();
  const other = await failingServer(404, { host: OWN_HOST });
  const run = async (...args) => (await cli(['monitors', '--service', other.origin, ...args])).stderr;
  expect(await run()).toContain('Set LOOKOUT_KEY');
  expect(await run('--key', 'k')).toContain('is not an mcp-lookout service');
  await other.close();
  expect(await run('--key', 'k')).toContain('Cannot reach the service');
});
