import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import Ajv from 'ajv';
import { expect, onTestFinished, test } from 'vitest';
import { readInput } from '../../src/hosts/actor/input.ts';
import { eventually } from '../support/eventually.ts';
import { SAMPLE_TOOLS, startMcpServer, tool } from '../support/mcp-server.ts';
import { projectRoot } from '../support/needs.ts';
import { CHANGED_PARTS, DRIFT_OF_PARTS, OTHER_PARTS } from '../support/snapshot-parts.ts';

// The built Actor under the real SDK, in its local pay-per-event mode, where each event costs $1.

const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const actorFile = (name) => readJson(projectRoot, '.actor', name);
const isValidRow = new Ajv({ strict: false }).compile(actorFile(actorFile('actor.json').storages.dataset).fields);
const [EVENT] = Object.keys(actorFile('pay_per_event.json'));
const RESTART = { APIFY_PURGE_ON_START: '0' };

async function target(settings) {
  const server = await startMcpServer(settings);
  onTestFinished(() => server.close());
  return server;
}

/** One user's storage. Runs share its named stores, and a restart shares all of it. */
function account() {
  const dir = mkdtempSync(join(tmpdir(), 'lookout-actor-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const store = join(dir, 'storage/key_value_stores/default');
  mkdirSync(store, { recursive: true });

  function dataset(name) {
    const folder = join(dir, 'storage/datasets', name);
    const files = existsSync(folder) ? readdirSync(folder).filter((file) => /^\d+\.json$/.test(file)) : [];
    return files.map((file) => readJson(folder, file));
  }

  const charges = () =>
    dataset('charging_log').flatMap(({ eventName, chargedCount }) => Array(chargedCount).fill(eventName));

  function start(input, more = {}) {
    writeFileSync(join(store, 'INPUT.json'), JSON.stringify(input));
    const env = {
      PATH: process.env.PATH,
      ACTOR_TEST_PAY_PER_EVENT: 'true',
      ACTOR_USE_CHARGING_LOG_DATASET: 'true',
      APIFY_DISABLE_OUTDATED_WARNING: '1',
      LOOKOUT_ALLOW_PRIVATE: '127.0.0.1',
      ...more,
    };
    const child = spawn(process.execPath, [join(projectRoot, '.actor/dist/main.js')], { cwd: dir, env });
    onTestFinished(() => void child.kill('SIGKILL'));
    const output = [];
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => output.push(chunk));
    return { child, ended: once(child, 'close').then(([code]) => ({ code, output: output.join('') })) };
  }

  async function run(input, env) {
    const ending = await start(input, env).ended;
    const rows = dataset('default');
    for (const row of rows) expect(isValidRow(row), JSON.stringify(isValidRow.errors)).toBe(true);
    return { ...ending, rows, charges: charges() };
  }

  return { store, start, run, charges };
}

const charged = (times) => Array(times).fill(EVENT);
const urlsOn = (server, length) => Array.from({ length }, (_, at) => `${server.url}/${at}`);

test('gives a row for each URL in order, and charges the completed checks alone', async () => {
  const up = await target({ era: 'handshake' });
  const down = await target({ intercept: ({ send }) => send(500, 'broken') });
  const closed = await target({ host: '127.0.0.2' });
  const urls = [`${up.url}?token=hunter2`, 'not a URL hunter2', down.url, closed.url, '', ` ${down.url}`];
  const { code, output, rows, charges } = await account().run({ urls });

  expect(code).toBe(0);
  expect(rows.map(({ index, status, error }) => [index, status, error?.code])).toEqual([
    [0, 'up', undefined],
    [1, 'down', 'invalid_request'],
    [2, 'down', 'http_server_error'],
    [3, 'down', 'blocked_target'],
  ]);
  expect(rows[0]).toMatchObject({ endpoint: up.url, toolCount: 2, firstSeen: true, drift: null });
  expect(rows[0]).not.toHaveProperty('tools');
  expect(charges).toEqual(charged(2));
  expect([up.sessions.size, closed.requests]).toEqual([0, []]);
  expect(output + JSON.stringify(rows)).not.toContain('hunter2');
});

test('reaches no private address unless its owner opens it', async () => {
  const server = await target();
  const { rows, charges } = await account().run({ urls: [server.url] }, { LOOKOUT_ALLOW_PRIVATE: '' });
  expect([rows[0].error.code, charges, server.requests]).toEqual(['blocked_target', [], []]);
});

test('measures drift from the last whole list in the named store', async () => {
  const server = await target();
  const { run } = account();
  const row = async (more) => (await run({ urls: [server.url], ...more })).rows[0];
  expect(await row({ include_tools: true })).toMatchObject({ firstSeen: true, tools: SAMPLE_TOOLS });
  server.settings.tools = [];
  expect(await row()).toMatchObject({ status: 'degraded', drift: null, firstSeen: false });
  server.settings.tools = SAMPLE_TOOLS.slice(1);
  expect(await row({ store_name: 'staging' })).toMatchObject({ firstSeen: true, drift: null });
  expect((await row()).drift).toMatchObject({ severity: 'breaking', removed: ['search'] });
  expect(await row({ include_tools: true })).toMatchObject({ drift: { changed: false }, tools: SAMPLE_TOOLS.slice(1) });
});

test('reports a lost prompt, and nothing for the parts that a state of tools alone lacks', async () => {
  const server = await target({ instructions: 'Be brief.', prompts: [{ name: 'triage' }] });
  const { run, store } = account();
  const drift = async () => (await run({ urls: [server.url] })).rows[0].drift;
  const { toolsHash } = (await run({ urls: [server.url] })).rows[0];
  const folder = join(store, '../mcp-lookout');
  const released = { list: { hash: toolsHash, tools: SAMPLE_TOOLS }, memory: null };
  writeFileSync(join(folder, readdirSync(folder)[0]), gzipSync(JSON.stringify(released)));
  expect(await drift()).toMatchObject({ changed: false });
  server.settings.prompts = [];
  expect(await drift()).toMatchObject({ severity: 'breaking', prompts: { removed: ['triage'] } });
});

test('lists every part of a snapshot, compares each with the last run, and calls nothing', async () => {
  const server = await target({ era: 'both', pageSize: 1, ...OTHER_PARTS });
  const { run } = account();
  const row = async () => (await run({ urls: [server.url], include_tools: true })).rows[0];
  const first = await row();
  expect(first).toMatchObject({ status: 'up', tools: SAMPLE_TOOLS, ...OTHER_PARTS });

  Object.assign(server.settings, CHANGED_PARTS);
  const second = await row();
  expect(second).toMatchObject({ toolsHash: first.toolsHash, drift: DRIFT_OF_PARTS });
  expect(second.snapshotHash).not.toBe(first.snapshotHash);
  expect(await row()).toMatchObject({ snapshotHash: second.snapshotHash, drift: { changed: false } });
  expect(server.calls().filter((method) => /\/(call|get|read)$/.test(method))).toEqual([]);
});

test('reads a snapshot that was kept as plain JSON', async () => {
  const server = await target();
  const { run, store } = account();
  await run({ urls: [server.url] });
  const folder = join(store, '../mcp-lookout');
  const file = join(folder, readdirSync(folder)[0]);
  writeFileSync(file.replace(/\.gz$/, '.json'), gunzipSync(readFileSync(file)));
  rmSync(file);
  server.settings.tools = SAMPLE_TOOLS.slice(1);
  expect((await run({ urls: [server.url] })).rows[0].drift.removed).toEqual(['search']);
});

test('sends headers to their own origin, masks an echo of them, and judges for clients', async () => {
  const token = 'a-long-secret-token';
  const guarded = await target({ token, tools: [tool('search', {}, { description: `For ${token}` })] });
  const open = await target({ era: 'both' });
  const headers = { [guarded.origin]: { Authorization: `Bearer ${token}` } };
  const input = { urls: [guarded.url, open.url], headers, include_tools: true, clients: ['typescript-sdk-2'] };
  const { output, rows } = await account().run(input);
  expect(rows.map(({ status }) => status)).toEqual(['up', 'up']);
  expect(rows[1].clients).toMatchObject([{ id: 'typescript-sdk-2', verdict: 'works' }]);
  expect(JSON.stringify([open.requests, rows, output])).not.toContain(token);

  const alone = await account().run({ urls: [guarded.url], headers: headers[guarded.origin] });
  expect(alone.rows[0].status).toBe('up');
});

test.for([
  [{ allow_private: '127.0.0.0/8' }, 'allow_private: is not a known field'],
  [{ clients: ['netscape'] }, 'clients.0'],
  [{ headers: { Authorization: 'Bearer hunter2' } }, 'headers: would go to several origins'],
  [{ urls: [] }, 'urls: must hold a URL'],
  [{ urls: ['', ' '] }, 'urls: must hold a URL'],
])('fails on %j, with nothing sent or charged', async ([more, message]) => {
  const servers = [await target(), await target()];
  const { code, output, rows, charges } = await account().run({ urls: servers.map(({ url }) => url), ...more });
  expect([code, rows, charges, servers.flatMap(({ requests }) => requests)]).toEqual([1, [], [], []]);
  expect(output).toContain(message);
});

test.for([null, {}])('fails on the empty input %j, and names the field to fill in', async (input) => {
  const { code, output, rows, charges } = await account().run(input);
  expect([code, rows, charges]).toEqual([1, [], []]);
  expect(output).toContain('Nothing was checked. urls: is required');
});

test("passes Apify Store's daily test on its prefilled input, even if that server is down", async () => {
  const { properties } = actorFile(actorFile('actor.json').input);
  const prefilled = Object.fromEntries(
    Object.entries(properties).map(([name, field]) => [name, field.prefill ?? field.default]),
  );
  expect(readInput(prefilled).entries).toMatchObject([{ url: expect.any(URL) }]);

  // A local server stands in for the public one.
  const down = await target({ intercept: ({ send }) => send(503) });
  const { code, rows } = await account().run({ ...prefilled, urls: [down.url] });
  expect([code, rows.map(({ status }) => status)]).toEqual([0, ['down']]);
});

test('has an output schema that leads to its rows', () => {
  expect(actorFile(actorFile('actor.json').output)).toMatchObject({
    actorOutputSchemaVersion: 1,
    properties: { checks: { type: 'string', template: '{{links.apiDefaultDatasetUrl}}/items' } },
  });
});

/** The path of each check that a server got. */
const checksOf = ({ requests }) => requests.filter(({ rpc }) => rpc?.method === 'tools/list').map(({ path }) => path);

test('probes no more than the budget covers, stops cleanly, and stays stopped after a restart', async () => {
  const server = await target();
  const input = { urls: ['not a URL', ...urlsOn(server, 8)] };
  const budget = { ACTOR_MAX_TOTAL_CHARGE_USD: '3.5' };
  const { run } = account();
  for (const env of [budget, { ...budget, ...RESTART }]) {
    const { code, output, rows, charges } = await run(input, env);
    expect([code, rows.length, charges, checksOf(server).length]).toEqual([0, 4, charged(3), 3]);
    expect(output).toContain("Stopped at the run's maximum cost");
  }
});

test('goes on after SIGKILL, and neither checks nor charges a stored URL again', async () => {
  const server = await target({ intercept: ({ path }) => /\/[345]$/.test(path) });
  const input = { urls: urlsOn(server, 6) };
  const { start, run, charges } = account();
  const { child, ended } = start(input);
  await eventually(() => expect(charges()).toEqual(charged(3)));
  child.kill('SIGKILL');
  await ended;

  server.settings.intercept = null;
  server.requests.length = 0;
  const after = await run(input, RESTART);
  expect(after.rows.map(({ index }) => index)).toEqual([0, 1, 2, 3, 4, 5]);
  expect(after.charges).toEqual(charged(6));
  expect(checksOf(server).sort()).toEqual(['/mcp/3', '/mcp/4', '/mcp/5']);
});

test('checks on while one server is silent, and still stores the rows in order', async () => {
  const others = await target();
  const silent = await target({
    intercept: () => eventually(() => void expect(checksOf(others)).toHaveLength(40)),
  });
  const { rows, charges } = await account().run({ urls: [silent.url, ...urlsOn(others, 40)] });
  expect(rows.map(({ index, status }) => [index, status])).toEqual(Array.from({ length: 41 }, (_, at) => [at, 'up']));
  expect(charges).toEqual(charged(41));
});

test('keeps a row that is too large for a dataset in the key-value store', async () => {
  const tools = Array.from({ length: 12 }, (_, at) => tool(`t${at}`, {}, { description: 'word '.repeat(170_000) }));
  const { run, store } = account();
  const { rows, charges } = await run({ urls: [(await target({ tools })).url], include_tools: true });
  expect([rows[0].toolCount, rows[0].tools, charges]).toEqual([12, undefined, charged(1)]);
  expect(readJson(store, `${rows[0].wholeRow}.json`).tools).toHaveLength(12);
});

test('installs the SDK that is tested here, which the main package does not need', () => {
  const { dependencies, devDependencies } = readJson(projectRoot, 'package.json');
  expect(actorFile('package.json').dependencies).toEqual({ apify: devDependencies.apify });
  expect(dependencies).not.toHaveProperty('apify');
});
