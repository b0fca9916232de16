// The gate on servers that limit requests or sessions.
import { expect, test } from 'vitest';
import { mcpServer, workspace } from '../support/cli.ts';

const LOCK = 'mcp-lookout.lock.json';
const NOT_TRIED = "Not compared: each client's own opening";
const isInitialize = (call) => call.rpc?.method === 'initialize';
const refusesForms = (call) => call.rpc?.params?.capabilities?.elicitation?.form && call.error(200, -32603, 'No forms');

/** Each run of the CLI starts with a full quota of `server.settings.quota` requests. */
async function limitedServer(quota, intercept = () => false) {
  const [space, server] = [workspace(), await mcpServer({ era: 'handshake', quota })];
  server.settings.intercept = (call) =>
    server.requests.length > server.settings.quota ? call.send(429) : intercept(call, server);
  const cli = (...args) => {
    server.requests.length = 0;
    return space.cli(args);
  };
  return { ...space, server, cli, output: (await cli('lock', `docs=${server.url}`)).stdout };
}

test('a server with one session at a time is compared in full', async () => {
  const { cli } = await limitedServer(
    Infinity,
    (call, { sessions }) => isInitialize(call) && sessions.size > 0 && call.send(409),
  );
  expect(await cli('verify')).toMatchObject({ code: 0, stdout: '✔ docs: no changes\n\nPassed.\n' });
});

test('a server that throttled the lock is spared the openings, and the reports say so', async () => {
  const { cli, server, output, read } = await limitedServer(30, refusesForms);
  const text = read(LOCK);
  expect(output).toContain(NOT_TRIED);
  server.settings.quota = 25;
  await cli('lock');
  expect(read(LOCK)).toBe(text);

  // The openings that were never tried fail now as they would have then.
  server.settings.quota = Infinity;
  expect(await cli('verify')).toMatchObject({ code: 0, stdout: expect.stringContaining(NOT_TRIED) });
  expect(server.requests.length).toBeLessThan(20);
  expect(await cli('lock')).toMatchObject({ code: 0, stdout: expect.stringMatching(/^unchanged/) });
  expect(await cli('verify')).toMatchObject({ code: 0, stdout: '✔ docs: no changes\n\nPassed.\n' });
});

test('a server that refuses DELETE keeps six sessions of a lock, and one of a verify', async () => {
  const { cli, server, output } = await limitedServer(Infinity, (call) => call.method === 'DELETE' && call.send(405));
  expect([output, server.sessions.size]).toEqual([expect.stringContaining(NOT_TRIED), 6]);
  expect(await cli('verify')).toMatchObject({ code: 0, stdout: expect.stringContaining(NOT_TRIED) });
  expect(server.sessions.size).toBe(7);
});

test.each([
  [30, NOT_TRIED],
  [3, 'rate_limited'],
])('a verify that is throttled after %i requests says so, and does not start again', async (quota, words) => {
  const { cli, server } = await limitedServer(Infinity, refusesForms);
  server.settings.quota = quota;
  expect(await cli('verify')).toMatchObject({ code: quota > 3 ? 0 : 4, stdout: expect.stringContaining(words) });
  expect(server.calls().filter((method) => method === 'server/discover').length).toBeLessThan(3);
});

test('verify waits for a Retry-After that is within its timeout', async () => {
  const { cli, server } = await limitedServer(Infinity);
  const throttleFirst = (seconds) => {
    server.settings.intercept = (call) =>
      server.requests.length === 1 && call.send(429, '', { 'retry-after': seconds });
  };
  throttleFirst('1');
  expect(await cli('verify')).toMatchObject({ code: 0, stderr: expect.stringContaining('waiting 1 s') });
  throttleFirst('3600');
  expect((await cli('verify')).code).toBe(4);
});

test('a server without tools is not taken for a limited one', async () => {
  const { cli } = workspace();
  const { url } = await mcpServer({ era: 'handshake', capabilities: { prompts: {} }, prompts: [{ name: 'triage' }] });
  await cli(['lock', `docs=${url}`]);
  expect(await cli(['verify'])).toMatchObject({ code: 0, stdout: '✔ docs: no changes\n\nPassed.\n' });
});
