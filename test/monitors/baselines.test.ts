import { describe, expect, test } from 'vitest';
import { tool } from '../support/mcp-server.ts';
import { headlines, startMonitor } from './harness.ts';

describe('an OAuth server whose metadata is unreachable', () => {
  /** `metadata.is` says how the well-known paths answer. */
  async function startAuthorization(is) {
    const metadata = { is };
    const intercept = ({ path, origin, send }) => {
      if (!path.includes('.well-known')) return false;
      const status = { failing: 503, absent: 404, throttled: 429 }[metadata.is];
      if (status) return send(status, '');
      if (metadata.is === 'issuer-throttled' && !path.includes('oauth-protected-resource')) return send(429, '');
      return path.includes('oauth-protected-resource')
        ? send(200, { resource: `${origin}/path-secret/mcp`, authorization_servers: [origin] })
        : send(200, { issuer: origin, authorization_endpoint: `${origin}/a`, token_endpoint: `${origin}/t` });
    };
    const monitor = await startMonitor({ input: { expect_auth: true }, server: { token: 't', intercept } });
    // The URL has to be the resource that the metadata names.
    await monitor.call('PATCH', monitor.path, { url: `${monitor.target.origin}/path-secret/mcp` });
    await monitor.check();
    return { ...monitor, metadata };
  }

  test.each([
    ['failing', 'oauth', []],
    ['failing', 'absent', []],
    ['failing', 'failing', []],
    ['absent', 'failing', []],
    ['oauth', 'throttled', []],
    ['oauth', 'failing', [expect.stringContaining('whose metadata cannot be fetched')]],
  ])('%s at the first check and then %s', async (first, then, messages) => {
    const { metadata, check, events } = await startAuthorization(first);
    metadata.is = then;
    await check(4);
    expect((await events()).map(({ data }) => data.incident.message)).toEqual(messages);
  });

  test('is no outage while the authorization server throttles the check', async () => {
    const { metadata, check, events, read } = await startAuthorization('oauth');
    metadata.is = 'issuer-throttled';
    await check(4);
    expect(headlines(await events())).toEqual(['incident.opened blind']);
    expect((await read()).uptimePercent).toBe(100);
  });

  test('takes its baseline once that can be read', async () => {
    const { metadata, check, events } = await startAuthorization('failing');
    metadata.is = 'oauth';
    await check();
    metadata.is = 'absent';
    await check(3);
    expect(headlines(await events())).toEqual(['incident.opened drift']);
  });

  test('is still drift when it is taken away', async () => {
    const { target, check, events } = await startAuthorization('failing');
    target.settings.token = undefined;
    await check(3);
    expect(headlines(await events())).toEqual(['incident.opened drift']);
  });
});

test('accepting drift ends the degraded time, however slow the monitor', async () => {
  const { target, check, call, path, read, clock } = await startMonitor({ input: { interval: '1h' } });
  await check();
  target.settings.tools = [tool('other')];
  await check(3);
  await call('POST', `${path}/accept`, { tools_hash: (await read()).toolsHash });
  const acceptedAt = clock.now();
  await check();
  expect(clock.now() - acceptedAt).toBeLessThan(1000);
  clock.advance(3_600_000);
  expect((await read('/status')).degradedPercent).toBeLessThan(0.1);
});
