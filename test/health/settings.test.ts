import { describe, expect, it } from 'vitest';
import { DAY_MS, HOUR_MS } from '../../src/base/time.ts';
import { driftItems } from '../../src/drift/describe.ts';
import { withinScope } from '../../src/health/drift-scope.ts';
import { runningSummaries, tallyLatency } from '../../src/health/latency.ts';
import { inMaintenance } from '../../src/health/maintenance.ts';
import { applyPatch, maskSettings } from '../../src/health/monitor-secrets.ts';
import { monitorInputSchema } from '../../src/health/monitor-settings.ts';
import { resolveSettings } from '../../src/health/resolve-settings.ts';
import { diffSnapshots } from '../drift/diff.ts';

const url = 'https://a.example/mcp';
const CERT = '-----BEGIN CERTIFICATE-----';
const KEY = '-----BEGIN PRIVATE KEY-----';
const resolve = (input, fastestMs = 5000) => resolveSettings(monitorInputSchema.parse({ url, ...input }), fastestMs);

describe('settings', () => {
  it.each([
    [{}, 5000, { name: 'a.example', interval: 60, timeout: 15_000, confirm_for: 30, follow_redirects: false }],
    [{}, 300_000, { interval: 300 }],
    [{ interval: 10 }, 5000, { timeout: 7000, confirm_for: 10 }],
    [{ interval: '5m', timeout: '20s', confirm_for: 0 }, 5000, { interval: 300, timeout: 20_000, confirm_for: 0 }],
    [{ expected_tools: 'a, b\r\nB,,a' }, 5000, { expected_tools: ['a', 'b', 'B'] }],
  ])('resolves %j', (input, fastestMs, expected) => {
    expect(resolve(input, fastestMs)).toMatchObject(expected);
  });

  it.each([
    [{ url: 'ftp://a.example' }, 'url'],
    [{ url: 'https://me:pw@a.example' }, 'url'],
    [{ interval: 'soon' }, 'interval'],
    [{ interval: -1 }, 'interval'],
    [{ confirm_for: -1 }, 'confirm_for'],
    [{ timeout: 15 }, 'timeout'],
    [{ timeout: 60_001, interval: '5m' }, 'timeout'],
    [{ timeout: 7001, interval: 10 }, 'timeout'],
    [{ strict_protocol_version: true }, 'strict_protocol_version'],
    [{ expected_tools: ['x'.repeat(129)] }, 'expected_tools'],
    [{ expected_tools: Array.from({ length: 101 }, (_, i) => `t${i}`) }, 'expected_tools'],
    [{ headers: { a: 'b\r\nc: d' } }, 'headers'],
    [{ headers: { a: '1', A: '2' } }, 'headers'],
    [{ headers: { 'Content-Length': '2' } }, 'headers'],
    [{ slow_after: 2 }, 'write 2s for seconds'],
    [{ slow_after: '15s' }, 'less than the timeout'],
    [{ labels: { 'a:b': 'c' } }, 'must start with a letter'],
    [{ labels: { a: 'b,c' } }, 'no comma'],
    [{ drift_ignore: ['search'] }, 'tools:NAME'],
    [{ tls: { ca: '/etc/ssl/ca.pem' } }, 'not a path'],
    [{ tls: { cert: CERT } }, 'both cert and key'],
    [{ calls: [{ tool: 'a', prompt: 'b' }] }, 'exactly one'],
    [{ intervall: 5 }, 'intervall'],
    [{ maintenance: [{ start: '2027-03-01T02:00', end: '2027-03-01T03:00' }] }, 'maintenance'],
    [{ maintenance: [{ days: ['sun'], start: '02:00', end: '03:00', timezone: 'Mars/Base' }] }, 'timezone'],
  ])('refuses %j', (input, key) => {
    expect(() => resolve(input)).toThrow(key);
  });
});

describe('an update', () => {
  const stored = {
    url: `${url}?key=s1`,
    headers: { Authorization: 's2' },
    oauth: { client_id: 'c', client_secret: 's3' },
    webhook_url: 'https://hook.example/s4',
  };
  const shown = maskSettings(resolve(stored));

  it('keeps the secrets when it sends back what was shown', () => {
    expect(JSON.stringify(shown)).not.toMatch(/s\d/);
    expect(applyPatch(stored, shown)).toMatchObject(stored);
  });

  it.each([
    ['headers', { headers: { 'X-Key': 's' } }],
    ['oauth', { oauth: { client_id: 'c', client_secret: 's' } }],
    ['tls', { tls: { cert: CERT, key: KEY } }],
    ['calls', { calls: [{ tool: 'search', arguments: { token: 's' } }] }],
  ])('neither drops a secret in %s nor sends it to another origin unasked', (key, secret) => {
    const before = { url, ...secret };
    const moved = 'https://a.example:8443/mcp';
    for (const patch of [{}, maskSettings(resolve(before))]) {
      expect(() => applyPatch(before, { ...patch, url: moved })).toThrow(new RegExp(`^${key}: .* Type it again`));
      expect(applyPatch(before, { ...patch, url: `${url}/v2` })).toMatchObject(secret);
    }
    expect(applyPatch(before, { url: moved, ...secret })).toEqual({ url: moved, ...secret });
    expect(applyPatch(before, { url: moved, [key]: null })).toEqual({ url: moved });
  });

  it('refuses a mask that stands for nothing, but not a password with stars in it', () => {
    expect(() => applyPatch(stored, { headers: { Authorization: 'Bearer ***' } })).toThrow('Authorization holds ***');
    expect(() => applyPatch(stored, { headers: { Other: '***' } })).toThrow('Other has no stored value');
    expect(() => applyPatch(stored, { url: 'https://b.example/mcp?***' })).toThrow('url');
    expect(applyPatch(stored, { headers: { Key: 'a***b' } }).headers).toEqual({ Key: 'a***b' });
  });

  it("keeps a call's own arguments when an earlier call of the same tool is removed", () => {
    const calls = ['first', 'second'].map((query) => ({ tool: 'search', arguments: { query, limit: 1 } }));
    const [, second] = maskSettings(resolve({ calls })).calls;
    expect(second.arguments).toEqual({ query: '***', limit: '***' });
    const edited = { ...second, arguments: { ...second.arguments, limit: 2 } };
    expect(applyPatch({ url, calls }, { calls: [edited] }).calls[0].arguments).toEqual({ query: 'second', limit: 2 });
    expect(() => applyPatch({ url, calls }, { calls: [{ ...edited, name: undefined }] })).toThrow('no stored value');
  });

  it('returns a key to its default with null', () => {
    expect(applyPatch({ url, interval: 5, name: 'n' }, { interval: null })).toEqual({ url, name: 'n' });
  });
});

describe('a weekly maintenance window', () => {
  const windows = [{ days: ['Saturday'], start: '23:00', end: '01:30', timezone: 'Europe/Berlin' }];
  it.each([
    ['2027-01-02T21:59:59Z', false],
    ['2027-01-02T22:00:00Z', true],
    ['2027-01-03T00:29:59Z', true],
    ['2027-01-03T00:30:00Z', false],
    ['2027-01-03T22:30:00Z', false],
    ['2027-01-02T00:00:00Z', false],
    ['2027-07-03T21:00:00Z', true],
  ])('at %s is %s', (time, inside) => {
    expect(inMaintenance(windows, Date.parse(time))).toBe(inside);
  });
});

describe('drift scope', () => {
  const withParameters = (name, properties, more = {}) => ({
    name,
    inputSchema: { type: 'object', properties },
    ...more,
  });
  const text = { q: { type: 'string' } };
  const before = {
    instructions: 'Prices are in cents.',
    prompts: [{ name: 'triage' }],
    tools: [
      withParameters('gone', { id: { type: 'integer' } }),
      withParameters('cosmetic', text, { description: 'Finds things' }),
      withParameters('reworded', text, { description: 'Gives cents.' }),
      withParameters('compatible', text),
      withParameters('risky', { q: { type: 'string', default: 'a' } }),
      withParameters('breaking', text),
    ],
  };
  const after = {
    instructions: 'Prices are in dollars.',
    prompts: [],
    tools: [
      withParameters('new', {}),
      withParameters('wipe', { all: {} }, { annotations: { destructiveHint: true } }),
      withParameters('cosmetic', text, { description: 'Finds things.' }),
      withParameters('reworded', text, { description: 'Gives dollars.' }),
      withParameters('compatible', { ...text, limit: {} }),
      withParameters('risky', { q: { type: 'string', default: 'b' } }),
      withParameters('breaking', { q: { type: 'number' } }),
    ],
  };
  it.each([
    ['names', [], 'gone new triage wipe'],
    ['breaking', [], 'breaking gone risky triage wipe'],
    ['schemas', [], 'breaking compatible gone instructions new reworded risky triage wipe'],
    ['all', [], 'breaking compatible cosmetic gone instructions new reworded risky triage wipe'],
    ['all', ['co*', 'g?ne'], 'compatible cosmetic gone instructions triage'],
  ])('%s of %j', (drift_scope, drift_tools, names) => {
    const items = driftItems(withinScope(diffSnapshots(before, after), { drift_scope, drift_tools }));
    expect(items.map(({ name }) => name).sort()).toEqual(names.split(' '));
  });
});

describe('latency', () => {
  it('gives percentiles within 2%, and a day that counts all of its hours', () => {
    let tally = null;
    const finished = [];
    for (let i = 0; i <= 2400; i++) {
      const step = tallyLatency(tally, (i * HOUR_MS) / 100, ((i % 100) + 1) * 10);
      tally = step.tally;
      finished.push(...step.finished);
    }
    expect(finished.map(({ period, checks }) => `${period} ${checks}`)).toEqual([
      ...Array(24).fill('hour 100'),
      'day 2400',
    ]);
    for (const { p50Ms, p95Ms, maxMs } of finished) {
      expect(Math.abs(p50Ms / 500 - 1)).toBeLessThan(0.021);
      expect(Math.abs(p95Ms / 950 - 1)).toBeLessThan(0.021);
      expect(maxMs).toBe(1000);
    }
    expect(runningSummaries(tally)[1]).toMatchObject({ start: DAY_MS, checks: 1 });
  });
});
