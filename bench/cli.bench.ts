// Wall time of whole CLI runs, start-up included, against TLS servers on loopback.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cliPath, runProgram } from '../test/support/cli.ts';
import { startMcpServer, tool } from '../test/support/mcp-server.ts';
import { createAuthority } from '../test/support/tls.ts';
import { median } from './support/figures.ts';

const { check } = await import(new URL('../dist/library.js', import.meta.url).href);
const sdkScript = join(import.meta.dirname, 'support/minimal-sdk-script.js');
const dir = mkdtempSync(join(tmpdir(), 'lookout-bench-'));
const authority = await createAuthority();
const tls = await authority.issue();
const servers = [];

function write(name, text) {
  writeFileSync(join(dir, name), text);
  return name;
}

const env = { PATH: process.env.PATH, NODE_EXTRA_CA_CERTS: join(dir, write('ca.pem', authority.cert)) };

/** About 1 KB each. */
const toolsOf = (count, modes = ['fast', 'deep']) =>
  Array.from({ length: count }, (_, index) =>
    tool(`tool_${index}`, {
      query: { type: 'string', description: 'What to find. '.repeat(60) },
      [`mode_${index}`]: { enum: modes },
    }),
  );

async function serve(settings) {
  const server = await startMcpServer({ tls, tools: toolsOf(30), ...settings });
  servers.push(server);
  return server.url;
}

/** The median milliseconds of each command. The runs are interleaved, so that a busy machine slows all alike. */
async function medianTimes(commands, { rounds = 5, status = 0 } = {}) {
  const times = commands.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, args] of commands.entries()) {
      const start = performance.now();
      const { code, all } = await runProgram(process.execPath, args, { cwd: dir, env });
      if (code !== status) throw new Error(`${args.join(' ')} exited with ${code}:\n${all}`);
      times[index].push(performance.now() - start);
    }
  }
  return times.map((list) => Math.round(median(list)));
}

try {
  console.log(`One check of 30 tools, Node ${process.version} (target: under 0.60 of the SDK script)`);
  for (const era of ['stateless', 'handshake']) {
    const url = await serve({ era });
    const [ours, sdk, node] = await medianTimes(
      [
        [cliPath, 'check', url],
        [sdkScript, url],
        ['-e', ''],
      ],
      { rounds: 15 },
    );
    console.log(
      `  ${era}: check ${ours} ms, SDK script ${sdk} ms, ratio ${(ours / sdk).toFixed(2)}; empty Node ${node} ms`,
    );
  }

  console.log('Many targets on 20 origins, each answering after 200 ms');
  const slow = await Promise.all(Array.from({ length: 20 }, () => serve({ intercept: () => sleep(200) })));
  for (const count of [20, 200]) {
    const list = write(
      'urls.txt',
      Array.from({ length: count }, (_, index) => `${slow[index % 20]}/${index}`).join('\n'),
    );
    const lock = ['--lock', `${count}.lock.json`];
    const commands = [
      ['check', '--from', list],
      ['lock', '--from', list, ...lock],
      ['verify', ...lock],
    ];
    const [checking, locking, verify] = await medianTimes(
      commands.map((args) => [cliPath, ...args]),
      { rounds: 3 },
    );
    console.log(
      `  ${count}: check ${checking} ms, lock ${locking} ms, verify ${verify} ms; one after another, the waiting alone would be ${count * 200} ms`,
    );
  }

  console.log('One server of the handshake era with prompts and resources, which answers after 20 ms');
  for (const scale of [1, 10]) {
    const named = (count, more) =>
      Array.from({ length: count }, (_, index) => ({ name: `n${index}`, ...more?.(index) }));
    const tools = toolsOf(30 * scale).map((each) => ({ ...each, annotations: { readOnlyHint: true } }));
    const url = await serve({
      era: 'handshake',
      tools,
      prompts: named(5 * scale),
      resources: named(10 * scale, (index) => ({ uri: `docs://${index}` })),
      intercept: () => sleep(20),
    });
    const calls = tools.slice(0, 2 * scale).map(({ name }) => ({ tool: name, arguments: { query: 'report' } }));
    const callFlags = calls.flatMap((call) => ['--call', JSON.stringify(call)]);
    const lock = ['--lock', `one-${scale}.lock.json`];
    const commands = {
      check: ['check', url],
      [`check with ${calls.length} calls`]: ['check', url, ...callFlags],
      lock: ['lock', url, ...lock],
      verify: ['verify', ...lock],
      [`verify with ${calls.length} calls`]: ['verify', ...lock, ...callFlags],
    };
    const times = await medianTimes(Object.values(commands).map((args) => [cliPath, ...args]));
    const figures = Object.keys(commands).map((name, index) => `${name} ${times[index]} ms`);
    console.log(`  ${tools.length} tools: ${figures.join(', ')}`);

    const libraryTimes = [];
    for (let round = 0; round < 5; round++) {
      const start = performance.now();
      const { status } = await check(url, { calls, tls: { ca: authority.cert } });
      if (status !== 'up') throw new Error(`The library's check is ${status}.`);
      libraryTimes.push(performance.now() - start);
    }
    console.log(`    the library's check with ${calls.length} calls: ${Math.round(median(libraryTimes))} ms`);
  }

  console.log('diff of two files in which every tool has a break');
  for (const count of [40, 400, 4000]) {
    const sides = [
      write('a.json', JSON.stringify(toolsOf(count))),
      write('b.json', JSON.stringify(toolsOf(count, ['fast']))),
    ];
    const [ms] = await medianTimes([[cliPath, 'diff', ...sides]], { rounds: 3, status: 1 });
    console.log(`  ${count} tools: ${ms} ms`);
  }
} finally {
  await Promise.all(servers.map((server) => server.close()));
  rmSync(dir, { recursive: true });
}
