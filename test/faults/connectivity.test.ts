import { Socket } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MINUTE_MS } from '../../src/base/time.ts';
import { visitDue } from '../../src/hosts/node/jobs/crawler.ts';
import { ReferenceHostCheck } from '../../src/hosts/node/network/connectivity.ts';
import { systemDialer } from '../../src/hosts/node/network/dial.ts';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { markOverdue } from '../../src/service/monitors/overdue.ts';
import { loadReferenceHosts } from '../../src/service/monitors/watchdog.ts';
import { startMcpServer } from '../support/mcp-server.ts';
import { crawlSettings, listInDirectory } from '../support/registry.ts';
import { runDue } from '../support/run-due.ts';
import { startService } from '../support/service.ts';
import { createAuthority } from '../support/tls.ts';

const ADDRESSES = {
  'mcp.one.test': '11.0.1.1',
  'api.one.test': '11.0.4.1',
  'mcp.two.test': '11.0.2.1',
  'mcp.three.test': '11.0.3.1',
  'mcp.lodger.test': '11.0.1.2',
  'mcp.office.test': '127.0.0.1',
};
const [ONE, SIBLING, TWO, THREE, SAME_SUBNET, OFFICE] = Object.keys(ADDRESSES);

const authority = await createAuthority();
const tls = await authority.issue({ hosts: Object.keys(ADDRESSES) });
const failure = (code) => Object.assign(new Error(code), { code });

/** Monitors on a simulated machine, all checked once. Whatever it dials is one server on loopback, or an error. */
async function startMachine(names) {
  const server = await startMcpServer({ tls });
  onTestFinished(server.close);
  const machine = {
    /** What goes wrong for everyone, and for single addresses. */
    faults: {},
    dials: 0,
    connectGapMs: 5,
    hasInterface: () => !machine.faults.unplugged,
    elapsedMs: () => clock.now(),
    resolve: async (name) => (machine.faults.dns ? Promise.reject(failure(machine.faults.dns)) : [ADDRESSES[name]]),
    dial([address]) {
      machine.dials++;
      const code = machine.faults[address] ?? machine.faults.connect;
      return code ? new Socket().destroy(failure(code)) : systemDialer.dial(['127.0.0.1'], server.port);
    },
  };
  const network = createNodeNetwork({ ...machine, ca: authority.cert });
  const { service, clock, logs, signUp } = await startService({ network });
  const restart = () => {
    service.connectivity = new ReferenceHostCheck(service.log, machine);
    return loadReferenceHosts(service);
  };
  await restart();
  const { call } = await signUp();
  for (const name of names) await call('POST', '/v1/monitors', { url: `https://${name}/mcp` });
  const monitors = async () => (await call('GET', '/v1/monitors')).body.items;

  /** Lets that many rounds of checks pass, and gives the hosts that are then down. */
  async function downAfter(rounds, gapMs = 2 * MINUTE_MS) {
    for (let round = 0; round < rounds; round++) {
      clock.advance(gapMs);
      await runDue(service);
      await markOverdue(service, gapMs);
    }
    return (await monitors()).filter(({ state }) => state === 'down').map(({ host }) => host);
  }
  await downAfter(1);
  expect((await monitors()).map(({ state }) => state)).toEqual(names.map(() => 'up'));
  const networkLog = () => logs.map(({ message }) => /network (seems lost|is back)/.exec(message)?.[1]).filter(Boolean);
  return { service, machine, call, monitors, downAfter, restart, networkLog };
}

describe('without a canary', () => {
  test.each([
    ['the resolver is out of reach', { dns: 'EAI_AGAIN' }],
    ['there is no route', { connect: 'ENETUNREACH' }],
  ])('no outage opens while %s, and one does afterwards', async (_, faults) => {
    const { machine, monitors, downAfter, networkLog } = await startMachine([ONE, TWO]);
    machine.faults = faults;
    expect(await downAfter(3)).toEqual([]);
    machine.faults = {};
    await downAfter(1);
    expect((await monitors()).map(({ uptimePercent }) => uptimePercent)).toEqual([100, 100]);
    expect(networkLog()).toEqual(['seems lost', 'is back']);
    machine.faults = { [ADDRESSES[ONE]]: 'ETIMEDOUT' };
    expect(await downAfter(3)).toEqual([ONE]);
  });

  test('while no host responds, monitors are overdue and say why, and neither up nor down', async () => {
    const { machine, monitors, downAfter } = await startMachine([ONE, TWO, THREE]);
    machine.faults = { connect: 'ETIMEDOUT' };
    expect(await downAfter(2)).toEqual([]);
    const incident = { kind: 'blind', code: 'checks_overdue', message: expect.stringContaining('our own network') };
    expect(await monitors()).toMatchObject(Array(3).fill({ state: 'degraded', openIncidents: [incident] }));
    expect(await downAfter(3, 30 * MINUTE_MS)).toEqual([]);
    machine.faults = {};
    await downAfter(3);
    expect(await monitors()).toMatchObject(Array(3).fill({ state: 'up', uptimePercent: 100 }));
  });

  test('a lone monitor is not blamed for as long as the machine has no interface', async () => {
    const { machine, downAfter } = await startMachine([ONE]);
    machine.faults = { unplugged: true, dns: 'ENOTFOUND' };
    expect(await downAfter(15, 5 * MINUTE_MS)).toEqual([]);
  });

  test('a service that starts without its network blames nobody', async () => {
    const { machine, downAfter, restart } = await startMachine([ONE, TWO]);
    machine.faults = { dns: 'EAI_AGAIN' };
    await restart();
    expect(await downAfter(3)).toEqual([]);
  });

  test.each([
    ['a lone monitor', [ONE], { connect: 'ETIMEDOUT' }],
    ['a lone name that is gone', [ONE], { dns: 'ENOTFOUND' }],
    ['names of one site', [SIBLING, ONE], { connect: 'ETIMEDOUT' }],
    ['sites on one subnet', [SAME_SUBNET, ONE], { connect: 'EHOSTUNREACH' }],
    ['hosts that all refuse', [ONE, TWO], { connect: 'ECONNREFUSED' }],
  ])('nothing delays the outage of %s', async (_, names, faults) => {
    const { machine, downAfter, networkLog } = await startMachine(names);
    machine.faults = faults;
    expect(await downAfter(3)).toEqual(names);
    expect(networkLog()).toEqual([]);
  });

  test('nor that of a private address, whatever the rest of the network does', async () => {
    const { machine, downAfter } = await startMachine([OFFICE, ONE, TWO]);
    machine.faults = { unplugged: true, connect: 'ETIMEDOUT' };
    expect(await downAfter(3)).toEqual([OFFICE]);
  });

  test('nor that of a host which fails after the only other one did', async () => {
    const { machine, downAfter } = await startMachine([ONE, TWO]);
    machine.faults = { [ADDRESSES[ONE]]: 'ETIMEDOUT' };
    await downAfter(1);
    machine.faults = { connect: 'ETIMEDOUT' };
    expect(await downAfter(3)).toEqual([ONE, TWO]);
  });

  test('checks that pass make no further connection', async () => {
    const { machine, downAfter } = await startMachine([ONE, TWO]);
    machine.dials = 0;
    await downAfter(2);
    expect(machine.dials).toBe(4);
  });

  test('an on-demand check is refused, and leaves its history alone', async () => {
    const { machine, call } = await startMachine([ONE]);
    const url = `https://${TWO}/mcp`;
    expect((await call('POST', '/v1/check', { url })).body.status).toBe('up');
    machine.faults = { dns: 'EAI_AGAIN' };
    expect((await call('POST', '/v1/check', { url })).status).toBe(503);
    expect((await call('GET', `/v1/status?url=${url}`)).body).toMatchObject({ checks: 1, incidents: [] });
  });

  test('the crawler, whose reference host is the registry, puts its visits off', async () => {
    const { service, machine } = await startMachine([]);
    await listInDirectory(
      { ...service, network: createNodeNetwork({ resolve: async () => [] }) },
      `https://${ONE}/mcp`,
    );
    machine.faults = { dns: 'EAI_AGAIN' };
    const outcomes = [];
    const options = { hostsAtOnce: 1, onVisit: (outcome) => outcomes.push(outcome) };
    await visitDue(service, crawlSettings({ origin: `https://${TWO}` }), options);
    expect(outcomes).toEqual(['postponed']);
  });
});
