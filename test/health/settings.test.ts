import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DAY_MS, HOUR_MS } from '../../src/base/time.ts';
import { diffTools } from '../../src/drift/diff.ts';
import { acceptSome, matchesGlob, withinScope } from '../../src/health/drift-scope.ts';
import { runningSummaries, tallyLatency } from '../../src/health/latency.ts';
import { inMaintenance } from '../../src/health/maintenance.ts';
import { applyPatch, maskSettings } from '../../src/health/monitor-secrets.ts';
import { monitorInputSchema } from '../../src/health/monitor-settings.ts';
import { resolveSettings } from '../../src/health/resolve-settings.ts';

const url = 'https://a.example/mcp';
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

  it('drops credentials at another origin, even if it sends their masks', () => {
    for (const patch of [{}, shown]) {
      expect(JSON.stringify(applyPatch(stored, { ...patch, url: 'https://a.example:8443/' }))).not.toMatch(/s[123]/);
    }
    expect(applyPatch(stored, { url: 'https://a.example/v2' }).headers).toEqual(stored.headers);
    expect(() => applyPatch(stored, { url: 'https://b.example/mcp?***' })).toThrow('url');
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
  const changed = (name, severity) => ({ name, severity, fields: [], changes: [] });
  const drift = {
    added: ['new', 'wipe'],
    removed: ['gone'],
    renamed: [],
    flagged: [changed('wipe', 'risky')],
    modified: ['cosmetic', 'compatible', 'risky', 'breaking'].map((severity) => changed(severity, severity)),
  };
  it.each([
    ['names', [], 'new wipe gone'],
    ['breaking', [], 'wipe gone risky breaking'],
    ['schemas', [], 'new wipe gone compatible risky breaking'],
    ['all', [], 'new wipe gone cosmetic compatible risky breaking'],
    ['all', ['co*', 'g?ne'], 'gone cosmetic compatible'],
  ])('%s of %j', (drift_scope, drift_tools, names) => {
    const { added, removed, modified } = withinScope(drift, { drift_scope, drift_tools });
    expect([...added, ...removed, ...modified.map(({ name }) => name)].join(' ')).toBe(names);
  });

  it('matches a glob as a regular expression would', () => {
    const over = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
    fc.assert(
      fc.property(over('ab*?'), over('ab*'), (glob, name) => {
        const pattern = new RegExp(`^${glob.replaceAll('?', '.').replaceAll('*', '.*')}$`);
        expect(matchesGlob(glob, name)).toBe(pattern.test(name));
      }),
      { seed: 5, numRuns: 2000 },
    );
  });

  it('accepting some tools leaves the drift of exactly the others', () => {
    const name = fc.constantFrom('a', 'b', 'c', 'd');
    const list = fc.uniqueArray(fc.record({ name, title: fc.constantFrom('x', 'y') }), {
      selector: (tool) => tool.name,
    });
    const names = ({ added, removed, modified }) => [...added, ...removed, ...modified.map((tool) => tool.name)];
    fc.assert(
      fc.property(list, list, fc.array(name), (baseline, current, accepted) => {
        const others = names(diffTools(baseline, current)).filter((tool) => !accepted.includes(tool));
        expect(names(diffTools(acceptSome(baseline, current, accepted), current))).toEqual(others);
      }),
      { seed: 5 },
    );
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
