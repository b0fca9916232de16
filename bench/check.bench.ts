// Whole-process CPU for one check of a 30 KB list over a new TLS connection, beside the peers. Linux only.
// Runs on this Node, and on $NEWER_NODE too where that is set. SHORT=1 measures only the SDK and the service, in about
// a minute. CALL=1 adds one tool call to each check of those two.
// A process that idles between checks runs each on cold caches, so the Node contenders start their checks as the
// service does: one by one, at the rate of 10,000 monitors. The floor and the SDK of the ratios are given our key
// exchange, so that all do the same TLS work; the SDK with Node's own is shown apart where the two differ.

import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { keyExchangeGroups } from '../src/hosts/node/network/key-exchange.ts';
import { startServer } from '../test/support/mcp-server.ts';
import { findProgram } from '../test/support/needs.ts';
import { createInstallation } from '../test/support/serve.ts';
import { createAuthority } from '../test/support/tls.ts';
import { cpuMsOf } from './support/cpu.ts';
import { median } from './support/figures.ts';
import { startFleet } from './support/fleet.ts';

const ERAS = ['stateless', 'handshake'];
const CALL = process.env.CALL && { tool: 'tool_0', arguments: { field_0: 'a' }, allow_side_effects: true };
const SHORT = Boolean(process.env.SHORT || CALL);
const ROUNDS = SHORT ? 3 : 5;
/** V8 is still compiling the path after 2,000 checks. The service gets about as many before it is measured. */
const WARM_UP_ROUNDS = 5;
const CHECKS = 300;
/** At 5 s each, the rate of 10,000 monitors at 60 s. */
const MONITORS = 830;
const GAP_MS = 5000 / MONITORS;

const hosts = Array.from({ length: 50 }, (_, i) => `127.0.1.${i + 1}`);
const authority = await createAuthority();
let served = 0;
const fleet = await startFleet({ hosts, authority, withAllParts: true, onCheck: () => served++ });
const cleanups = [];
const install = createInstallation({}, (cleanup) => cleanups.unshift(cleanup));
const caFile = join(install.dir, 'ca.pem');
writeFileSync(caFile, authority.cert);
const env = { PATH: process.env.PATH, NODE_EXTRA_CA_CERTS: caFile };

const urlsOf = (era) => Array.from({ length: CHECKS }, (_, n) => fleet.url(era, n % hosts.length));

async function startContender(name, groups = keyExchangeGroups()) {
  const child = fork(join(import.meta.dirname, 'support/contender.js'), [name, groups], { env, execArgv: [] });
  cleanups.unshift(() => child.kill());
  child.on('exit', (status) => status && process.exit(1));
  await once(child, 'message');
  const run = (urls, gapMs) => child.send({ urls, gapMs, call: CALL }) && once(child, 'message');
  return { pid: child.pid, eras: ERAS, run };
}

/** One POST and a regular expression: it cannot do the handshake, and reads the tools alone. */
async function startBlackbox(program) {
  const config = join(install.dir, 'blackbox.json');
  const http = {
    method: 'POST',
    body: '{"jsonrpc":"2.0","id":1,"method":"tools/list"}',
    fail_if_body_not_matches_regexp: ['tool_29'],
    tls_config: { ca_file: caFile },
    preferred_ip_protocol: 'ip4',
  };
  writeFileSync(config, JSON.stringify({ modules: { mcp: { prober: 'http', http } } }));
  const spare = await startServer(() => {});
  await spare.close();
  const child = spawn(program, [`--config.file=${config}`, `--web.listen-address=127.0.0.1:${spare.port}`], {
    stdio: 'ignore',
  });
  cleanups.unshift(() => child.kill());
  await sleep(1000);
  async function run(urls) {
    for (const url of urls) {
      const metrics = await (
        await fetch(`${spare.origin}/probe?module=mcp&target=${url}`, { headers: { 'accept-encoding': 'identity' } })
      ).text();
      if (!metrics.includes('probe_success 1')) throw new Error(`blackbox_exporter failed on ${url}`);
    }
  }
  return { pid: child.pid, eras: ['stateless'], run };
}

/** The contenders alternate, so that a busy machine slows all alike. */
async function race(contenders) {
  const samples = {};
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const [name, { pid, eras, run }] of Object.entries(contenders)) {
      for (const era of eras) {
        const before = cpuMsOf(pid);
        await run(urlsOf(era), round < 0 ? 0 : GAP_MS);
        samples[`${name} ${era}`] ??= [];
        if (round >= 0) samples[`${name} ${era}`].push((cpuMsOf(pid) - before) / CHECKS);
      }
    }
  }
  return (name) => ERAS.map((era) => samples[`${name} ${era}`] && median(samples[`${name} ${era}`]));
}

/** Claim, probe, compare, judge and store, in a `serve` process on SQLite. */
async function measureScheduled() {
  const service = await install.serveForOperator(env);
  for (let n = 0; n < MONITORS; n++) {
    const calls = CALL ? [CALL] : [];
    await service.call('POST', '/v1/monitors', { name: `m${n}`, url: fleet.url(ERAS[n % 2], n), interval: 5, calls });
  }
  await sleep(25_000);
  const samples = [];
  for (let round = 0; round < ROUNDS; round++) {
    const before = { cpuMs: cpuMsOf(service.child.pid), served };
    await sleep(5000);
    samples.push((cpuMsOf(service.child.pid) - before.cpuMs) / (served - before.served));
  }
  const {
    items: [worst],
  } = await service.call('GET', '/v1/monitors?order=trouble&limit=1');
  if (worst.state !== 'up') throw new Error(`A monitor is ${worst.state}.`);
  if (worst.lastCheck.promptCount !== 5) throw new Error('A monitor did not read the whole snapshot.');
  if (CALL && !worst.lastCheck.calls?.length) throw new Error('A monitor made no call.');
  await service.stop();
  return median(samples);
}

try {
  const blackbox = !SHORT && findProgram(['prometheus-blackbox-exporter', 'blackbox_exporter']);
  const groupsDiffer = !SHORT && keyExchangeGroups() !== 'auto';
  const costOf = await race({
    sdk: await startContender('sdk'),
    ...(groupsDiffer && { stock: await startContender('sdk', 'auto') }),
    ...(!SHORT && { floor: await startContender('floor'), library: await startContender('library') }),
    ...(blackbox && { blackbox: await startBlackbox(blackbox) }),
  });
  const mixed = ([stateless, handshake]) => (stateless + handshake) / 2;
  const cell = (value) => (value ? value.toFixed(2) : '-').padStart(11);
  const print = (title, costs, both = mixed(costs)) => {
    const ratios = [both / mixed(costOf('sdk')), both / mixed(costOf('floor'))];
    console.log(title.padEnd(38) + [...costs, both, ...ratios].map(cell).join(''));
  };
  const heads = ['2026-07-28', 'handshake', 'mixed', 'of SDK', 'of floor'].map((head) => head.padStart(11));
  console.log(`CPU ms for each check, Node ${process.version}`.padEnd(38) + heads.join(''));
  print('Official SDK client, bare', costOf('sdk'));
  if (groupsDiffer) print("The same with Node's key exchange", costOf('stock'));
  if (!SHORT) {
    print(blackbox ? 'blackbox_exporter' : 'blackbox_exporter (not installed)', costOf('blackbox'));
    print('Floor: undici and a hash', costOf('floor'));
    print('mcp-lookout library, repeated', costOf('library'));
  }
  print('mcp-lookout scheduled and stored', [null, null], await measureScheduled());
  console.log('Targets: repeated at most 0.33 of the SDK; scheduled at most 0.40, with 0.33 as the goal.');
} finally {
  for (const cleanup of cleanups) await cleanup();
  fleet.close();
}

const newer = process.env.NEWER_NODE;
if (newer && newer !== process.execPath && !SHORT) {
  const child = spawn(newer, ['--import', 'tsx', import.meta.filename], {
    stdio: 'inherit',
    env: { ...process.env, NEWER_NODE: '' },
  });
  process.exitCode = (await once(child, 'exit'))[0];
}
