import { execFileSync, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { failing } from '../monitors/harness.ts';
import { workspace } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { findProgram, need, projectRoot } from '../support/needs.ts';
import { createInstallation } from '../support/serve.ts';
import { startWatched } from './harness.ts';

/** Makes every write of the process past that size fail, as on a full disk. */
function fileSizeLimiter(context) {
  const prlimit = need(context, findProgram('prlimit'), 'prlimit');
  return (pid, bytes) => execFileSync(prlimit, ['--pid', String(pid), `--fsize=${bytes}:`]);
}

async function expectToSurvive(watched, fault) {
  const { create, list, logged, events } = watched;
  const health = async () => (await watched.request('GET', '/health')).status;
  const acknowledged = (await list()).map(({ name }) => name);
  const mend = fault();
  const attempts = Array.from({ length: 40 }, (_, n) => create(`during-${n}`).then(() => 'made', String));
  const unhealthy = health();
  for (const outcome of await Promise.all(attempts)) expect(outcome).toContain('503');
  await eventually(() => expect(logged(/the scheduler cannot/)).toHaveLength(1));
  expect(await unhealthy).toBe(503);
  expect(await list()).toHaveLength(acknowledged.length);
  expect(logged(/the database failed/).length).toBeLessThan(5);

  mend();
  await eventually(async () => expect(await health()).toBe(200));
  acknowledged.push((await create('after')).name);
  await watched.checkedAgain();
  expect(logged(/can use the database again/)).not.toEqual([]);
  expect(events()).toEqual([]);
  expect((await list()).map(({ name, uptimePercent }) => [name, uptimePercent])).toEqual(
    acknowledged.sort().map((name) => [name, 100]),
  );
  watched.target.settings.intercept = failing;
  await eventually(() => expect(events()).toEqual(acknowledged.map(() => 'incident.opened')));
}

test('a full disk refuses writes, keeps reads, and passes without a restart or an alert', async (context) => {
  const limit = fileSizeLimiter(context);
  const watched = await startWatched({ monitors: 5 });
  await expectToSurvive(watched, () => {
    limit(watched.child.pid, 0);
    return () => limit(watched.child.pid, 'unlimited');
  });
});

test('so does a database that another process has locked', async () => {
  const watched = await startWatched({ monitors: 5 });
  const other = new Libsql(join(watched.install.dir, 'lookout.db'));
  onTestFinished(() => other.close());
  await expectToSurvive(watched, () => {
    other.exec('pragma busy_timeout = 10000; begin exclusive');
    return () => other.exec('rollback');
  });
});

test('an alert whose delivery could not be recorded is sent again under its id', async (context) => {
  const limit = fileSizeLimiter(context);
  const { child, hook, target, logged, events } = await startWatched();
  let sent = 0;
  hook.intercept = () => {
    if (sent++ === 0) limit(child.pid, 0);
  };
  target.settings.intercept = failing;
  await eventually(() => expect(logged(/the outbox failed/)).not.toEqual([]));
  limit(child.pid, 'unlimited');
  await eventually(() => expect(sent).toBe(2));
  expect(events()).toEqual(['incident.opened']);
});

test('a log whose disk was full for long is written again', async (context) => {
  const limit = fileSizeLimiter(context);
  const path = join(workspace().dir, 'log');
  const script = `const log = (await import('./src/hosts/node/logger.ts')).createLogger('info', 1);
    process.on('message', (count) => {
      for (let n = 0; n < count; n++) log.info({ count }, 'x'.repeat(100));
      process.send('logged');
    });
    process.send('ready');`;
  const file = openSync(path, 'w');
  const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script], {
    cwd: projectRoot,
    stdio: ['ignore', file, 'inherit', 'ipc'],
  });
  closeSync(file);
  onTestFinished(() => child.kill());
  const answer = () => new Promise((resolve) => child.once('message', resolve));
  await answer();
  for (const [bytes, lines] of [
    [50, 20_000],
    ['unlimited', 20_001],
  ]) {
    limit(child.pid, bytes);
    child.send(lines);
    await answer();
  }
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  expect(lines.map((line) => JSON.parse(line)).at(-1).count).toBe(20_001);
});

test('a log that nobody reads for a while stops nothing', async () => {
  const { child, request, output } = await createInstallation().serve(['--rate-limit', '0']);
  child.stdout.pause();
  for (let n = 0; n < 2500; n++) expect((await request('GET', '/v1/monitors')).status).toBe(401);
  child.stdout.resume();
  await eventually(async () => {
    await request('GET', '/v1/channels');
    expect(output()).toContain('/v1/channels');
  });
  expect(output().match(/"route":"\/v1\/monitors"/g)).toHaveLength(2500);
});
