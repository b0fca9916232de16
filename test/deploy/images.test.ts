import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { failingServer, mcpServer, runProgram } from '../support/cli.ts';
import { imageBuilder } from '../support/dockerfile.ts';
import { expectToMonitor, INSTALL_TIMEOUT_MS } from '../support/installed.ts';
import { createInstallation } from '../support/serve.ts';

const dir = mkdtempSync(join(tmpdir(), 'lookout-images-'));
const build = imageBuilder(dir);
afterAll(() => rmSync(dir, { recursive: true, force: true }));

const exec = ([program, ...args], { workdir, env }, more) =>
  runProgram(program, args, { cwd: workdir, env: { ...env, ...more } });

test("the Dockerfile's steps build a service that monitors a server", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const image = await build('Dockerfile');
  const env = { ...image.env, LOOKOUT_HOST: '127.0.0.1' };
  const installation = createInstallation(env, onTestFinished, image.entrypoint);
  await expectToMonitor(installation);

  const healthOf = async ({ url }) => (await exec(image.healthcheck, image, { LOOKOUT_PORT: new URL(url).port })).code;
  expect(await healthOf(await installation.listen(...image.cmd))).toBe(0);
  expect(await healthOf(await failingServer(503))).toBe(1);
});

test("the Actor's Dockerfile builds an Actor that checks a server", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const image = await build('.actor/Dockerfile');
  const { url } = await mcpServer();
  const store = join(image.workdir, 'storage/key_value_stores/default');
  mkdirSync(store, { recursive: true });
  writeFileSync(join(store, 'INPUT.json'), JSON.stringify({ urls: [url] }));

  const env = { APIFY_DISABLE_OUTDATED_WARNING: '1', LOOKOUT_ALLOW_PRIVATE: '127.0.0.1' };
  const { code, all } = await exec(image.cmd, image, env);
  expect(code, all).toBe(0);
  const row = JSON.parse(readFileSync(join(image.workdir, 'storage/datasets/default/000000001.json'), 'utf8'));
  expect(row).toMatchObject({ status: 'up', toolCount: 2 });
});
