import { expect, test } from 'vitest';
import { mcpServer, paste, workspace } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { SAMPLE_TOOLS, tool } from '../support/mcp-server.ts';
import { createInstallation } from '../support/serve.ts';

test('lists by label, shows incidents, silences, and accepts one item', async () => {
  const installation = createInstallation();
  const service = await installation.serveForOperator();
  const env = { LOOKOUT_KEY: await installation.createKey(), LOOKOUT_SERVICE: service.url };
  const space = workspace();
  const cli = (...args) => space.cli(args, { env });
  const server = await mcpServer({ instructions: 'Amounts are in cents.', prompts: [{ name: 'triage' }] });
  const create = (name, url, labels) =>
    service.call('POST', '/v1/monitors', { name, url, labels, interval: 5, confirm_for: 1 });
  const { id } = await create('docs', server.url, { team: 'payments' });
  await create('wiki', (await mcpServer()).url, { team: 'web' });
  const monitor = () => service.call('GET', `/v1/monitors/${id}`);
  await eventually(async () => expect((await monitor()).state).toBe('up'));
  await cli('lock', `docs=${server.url}`);
  Object.assign(server.settings, { instructions: 'Amounts are in dollars.', prompts: [] });
  await eventually(async () => expect((await monitor()).openIncidents).toHaveLength(1));

  const [listed, open, none, verified] = await Promise.all([
    cli('monitors', '--label', 'team:payments'),
    cli('incidents', '--open', '--label', 'team'),
    cli('incidents', 'wiki'),
    cli('verify', '--service', service.url, '--json'),
  ]);
  expect(listed.stdout).toMatch(/^NAME.*\ndocs .* team:payments +drift \(breaking\) .*\n$/);
  expect(open.stdout).toMatch(/^MONITOR.*\ndocs +drift .* UTC +open .*triage/);
  expect(none).toMatchObject({ code: 0, stdout: '', stderr: 'No incident matches.\n' });
  expect(verified.json()).toMatchObject([{ passed: false, drift: { prompts: { removed: ['triage'] } } }]);

  expect(await cli('silence', 'docs', '30')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('silence docs 30m'),
  });
  expect((await cli('silence', 'docs', '30m')).stdout).toContain('docs is silenced until');
  expect((Date.parse((await monitor()).silencedUntil) - Date.now()) / 60_000).toBeGreaterThan(25);
  expect((await cli('silence', 'docs', '--end')).stdout).toBe('The silence of docs has ended.\n');
  expect((await monitor()).silencedUntil).toBeNull();

  expect((await cli('accept', 'docs', '--item', 'search', '--yes')).stderr).toContain('prompts:triage, instructions');
  const { stdout } = await cli('accept', 'docs', '--item', 'instructions', '--yes');
  expect(stdout).toMatch(/\[-cents\.-\]\{\+dollars\.\+\}\nAccepted\. .* other changes remain/);
  expect((await monitor()).drift).toMatchObject({ textChanges: [], prompts: { removed: ['triage'] } });
});

test('verify --service says when the monitor sees tools that a lock of format 1 could not', async () => {
  const installation = createInstallation();
  const service = await installation.serveForOperator();
  const { url } = await mcpServer({
    tools: (offered) => (offered?.roots ? [...SAMPLE_TOOLS, tool('roots')] : SAMPLE_TOOLS),
  });
  const { id } = await service.call('POST', '/v1/monitors', { name: 'docs', url });
  await eventually(async () => expect((await service.call('GET', `/v1/monitors/${id}`)).state).toBe('up'));
  const space = workspace();
  space.write('mcp-lookout.lock.json', { lockVersion: 1, servers: { docs: { source: { url }, tools: SAMPLE_TOOLS } } });
  const env = { LOOKOUT_KEY: await installation.createKey() };
  const verify = () => space.cli(['verify', '--service', service.url], { env });
  const { code, stdout } = await verify();
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /Only the monitor offers elicitation, sampling and roots, .* roots\. Such tools are not compared/,
  );
  await paste(space, stdout);
  expect(await verify()).toMatchObject({ code: 0, stdout: '✔ docs: no changes\n\nPassed.\n' });
});
