import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { mcpServer } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { startServer } from '../support/mcp-server.ts';
import { createInstallation } from '../support/serve.ts';

/** A real `serve` with monitors of one healthy server, each checked once already, and a webhook that gets their alerts. */
export async function startWatched({ env = {}, monitors = 1 } = {}) {
  const install = createInstallation({
    LOOKOUT_DB: 'lookout.db',
    NODE_OPTIONS: `--require "${join(import.meta.dirname, 'shifted-clock.cjs')}"`,
  });
  const target = await mcpServer();
  const hook = { intercept: null, heard: new Map() };
  const receiver = await startServer((call) => {
    if (hook.intercept?.(call)) return;
    hook.heard.set(call.headers['webhook-id'], call.rpc.type);
    call.send(204);
  });
  onTestFinished(() => receiver.close());
  const service = await install.serveForOperator(env);
  const { call, child } = service;
  await call('POST', '/v1/channels', { name: 'ops', type: 'webhook', url: receiver.origin });
  const input = { url: target.url, interval: 5, confirm_for: 2 };
  const create = (name) => call('POST', '/v1/monitors', { ...input, name });
  for (let n = 0; n < monitors; n++) await create(`first-${n}`);
  const list = async () => (await call('GET', '/v1/monitors?limit=200')).items;
  const everyState = (state) =>
    eventually(async () => expect([...new Set((await list()).map((it) => it.state))]).toEqual([state]));
  await everyState('up');

  const logged = (pattern) =>
    service
      .output()
      .split('\n')
      .filter((line) => pattern.test(line));
  return {
    ...service,
    install,
    target,
    hook,
    create,
    list,
    logged,
    everyState,
    events: () => [...hook.heard.values()],
    /** Resolves once every monitor has stored a further check. */
    async checkedAgain() {
      const before = new Map((await list()).map(({ id, lastCheck }) => [id, lastCheck?.checkedAt]));
      await eventually(async () => {
        const stale = (await list()).filter(({ id, lastCheck }) => lastCheck?.checkedAt === before.get(id));
        expect(stale).toEqual([]);
      });
    },
    async shiftClock(ms) {
      const moves = logged(/moved the clock/).length;
      child.stdin.write(`${ms}\n`);
      await eventually(() => expect(logged(/moved the clock/).length).toBeGreaterThan(moves));
    },
  };
}
