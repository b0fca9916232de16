// For tests that install the project outside its checkout.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { mcpServer, runProgram } from './cli.ts';
import { eventually } from './eventually.ts';
import { projectRoot } from './needs.ts';

export const INSTALL_TIMEOUT_MS = 900_000;

export async function succeed(cwd, command, ...args) {
  const env = {
    ...process.env,
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_prefer_offline: 'true',
  };
  const { code, all, stdout } = await runProgram(command, args, { cwd, env });
  expect(code, all).toBe(0);
  return stdout;
}

/** The files that a fresh clone would have, with any that are not committed yet. */
export async function sourceFiles() {
  const listed = await succeed(projectRoot, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  return listed.split('\0').filter((file) => file && existsSync(join(projectRoot, file)));
}

/** Its `serve` checks a server unasked, serves a page with its assets, and stops cleanly. */
export async function expectToMonitor(installation) {
  const service = await installation.serveForOperator();
  const { url } = await mcpServer();
  const { id } = await service.call('POST', '/v1/monitors', { url });
  await eventually(async () =>
    expect(await service.call('GET', `/v1/monitors/${id}`)).toMatchObject({ state: 'up', lastCheck: { toolCount: 2 } }),
  );
  const assets = (await service.call('GET', '/')).match(/\/assets\/[^"]+\.(css|js)/g);
  expect(assets).toContainEqual(expect.stringMatching(/\.css$/));
  for (const asset of assets) expect(await service.call('GET', asset), asset).toMatch(/\{.*\}/s);
  expect(await service.stop()).toBe(0);
}
