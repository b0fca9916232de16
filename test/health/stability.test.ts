import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { play, START } from './play.ts';

const good = (checks) => '.'.repeat(checks);
const times = (count, check) => Array(count).fill(check);
const count = (events, event) => events.filter((it) => it === event).length;

/** Gives `bad` with that probability, and otherwise a good check. The generator is mulberry32. */
function failingAt(rate, seed, bad = 'e') {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32 < rate ? bad : '.';
  };
}

const rates = (min, max) => fc.double({ min, max, noNaN: true });
const holds = (property) => fc.assert(property, { seed: 17, numRuns: 150 });

describe('a server that fails now and then', () => {
  it.each([
    ['is left alone after three blips', '.e..e..e..', [], 'up'],
    ['is unstable after four', '.e..e..e..e.', ['unstable opened'], 'degraded'],
    ['is unstable when two checks in three fail', 'ee.'.repeat(30), ['unstable opened'], 'degraded'],
    ['is left alone when four blips take 21 regular checks', `e.e.e.${good(17)}e.`, [], 'up'],
    ['is unstable when they take 20', `e.e.e.${good(16)}e.`, ['unstable opened'], 'degraded'],
    ['stays unstable for 19 good checks', `e.e.e.e.${good(19)}`, ['unstable opened'], 'degraded'],
    ['is stable after 20', `e.e.e.e.${good(20)}`, ['unstable opened', 'unstable resolved'], 'up'],
    ['starts counting again at each failure', `e.e.e.e.${good(19)}e.${good(19)}`, ['unstable opened'], 'degraded'],
    [
      'is not unstable for a long outage and a blip',
      `.${'e'.repeat(30)}....e..`,
      ['outage opened', 'outage resolved'],
      'up',
    ],
    ['is down, not unstable, when the fourth failure lasts', `e.e.e.${'e'.repeat(10)}`, ['outage opened'], 'down'],
    ['is not unstable for being throttled', '.t.t.t.t.t.', [], 'up'],
  ])('%s', (_, checks, events, state) => {
    expect(play(checks)).toMatchObject({ events, state });
  });

  it('is dated from its first failure, and its failed checks are downtime', () => {
    const { changes, times, uptime } = play('.e.e.e.e..e.');
    expect(changes[0].incident).toMatchObject({ startedAt: times[1], confirmedAt: times[8] });
    expect(changes[0].incident.cause.message).toMatch(/^4 of the last 4 checks failed.*http_server_error/);
    expect(uptime.slice(8)).toEqual(['degraded', 'degraded', 'down', 'degraded']);
  });

  it('raises nothing for one restart that is shorter than confirm_for', () => {
    expect(play('.eeeee..', { confirm_for: '10m' }).events).toEqual([]);
    expect(play('.ee..ee.', { confirm_for: '10m' }).events).toEqual(['unstable opened']);
  });

  it('raises nothing for failures in a maintenance window, then or afterwards', () => {
    const maintenance = [{ start: '2027-03-01T00:00:00Z', end: '2027-03-01T00:15:00Z' }];
    expect(play(`${'e.'.repeat(6)}${good(6)}e.`, { maintenance }).events).toEqual([]);
  });

  it('still has an outage confirmed within confirm_for, and that outage does not flap', () => {
    const { events, changes } = play(`e.e.e.e.${'e'.repeat(19)}${`...${'e'.repeat(10)}`.repeat(5)}${good(20)}`);
    expect(events).toEqual(['unstable opened', 'outage opened', 'outage resolved', 'unstable resolved']);
    const { incident } = changes.find(({ kind }) => kind === 'outage');
    expect(incident.confirmedAt - incident.startedAt).toBeLessThan(30_100);
  });

  it.each([
    ['a plain outage', '.eee', 4],
    ['one that came back', '.eee.e', 10],
    ['one that followed a blip', `.e.${'e'.repeat(10)}`, 10],
  ])('ends %s 15 s after its first good check', (_, failing, checks) => {
    const { events, times } = play(failing + good(checks));
    expect(events).toEqual(['outage opened', 'outage resolved']);
    expect(play(failing + good(checks - 1)).state).toBe('down');
    expect((times.at(-1) - times.at(-checks)) / 1000).toBeCloseTo(15, 1);
  });

  it.each([
    [{ interval: 5, confirm_for: 2 }, 2, 1],
    [{ interval: 60, confirm_for: '10m' }, 4, 60],
  ])('with %j, ends an outage after %d good checks and %d s', (input, checks, seconds) => {
    const { times, state } = play(`.${'e'.repeat(12)}${good(checks)}`, input);
    expect([state, times.at(-1) - times.at(-checks)]).toEqual(['up', seconds * 1000]);
  });

  it('leaves nothing in the stored state once it is steady', () => {
    expect(play(`e.e.${good(21)}`).health).toEqual(play('.').health);
  });
});

// The seeds are fixed and the clock is simulated, so these give the same result in every run.
describe('over many seeds', () => {
  it('a blip or a rolling deploy that is shorter than confirm_for alerts nobody', () => {
    holds(
      fc.property(fc.integer(), rates(0.1, 1), fc.nat(600), fc.constantFrom('e', 's'), (seed, rate, from, bad) => {
        const during = failingAt(rate, seed, bad);
        const check = (second) => (second >= from && second < from + 29 ? during() : '.');
        expect(play(times(40, check), { slow_after: '1s' }).events).toEqual([]);
      }),
    );
  });

  it('a deploy of three minutes is never unstable', () => {
    holds(
      fc.property(fc.integer(), rates(0.1, 0.9), fc.nat(600), (seed, rate, from) => {
        const during = failingAt(rate, seed);
        const check = (second) => (second >= from && second < from + 175 ? during() : '.');
        expect(play(times(60, check)).events).not.toContain('unstable opened');
      }),
    );
  });

  it('failures that last are announced, do not flap, and end once', () => {
    holds(
      fc.property(fc.integer(), rates(0.5, 0.95), (seed, rate) => {
        const failing = times(300, failingAt(rate, seed));
        const run = play(['.', ...failing]);
        const { events, state, changes } = run;
        expect(state).not.toBe('up');
        expect(count(events, 'unstable opened')).toBeLessThanOrEqual(1);
        // The first failures look like any short outage. After those, nothing ends while the fault lasts.
        const ended = changes.filter(({ event }) => event === 'resolved');
        expect(ended.length).toBeLessThanOrEqual(1);
        for (const { kind, incident } of ended) {
          expect(kind).toBe('outage');
          expect(incident.startedAt - START).toBeLessThan(30 * 60_000);
        }
        expect(play(good(21), {}, run).state).toBe('up');
      }),
    );
  });

  // The rest begin with three failures and four good checks, which is exactly what a short outage looks like, or grow
  // from unstable to down by failing for all of `confirm_for`.
  it.each([
    [0.3, 95],
    [0.5, 95],
    [0.67, 95],
    [0.8, 90],
  ])('failures at a rate of %d are one incident in at least %d of 100 runs', (rate, least) => {
    const runs = Array.from({ length: 100 }, (_, seed) => play(['.', ...times(120, failingAt(rate, seed * 7919))]));
    const opened = runs.map(({ changes }) => changes.filter(({ event }) => event === 'opened').length);
    expect(count(opened, 1)).toBeGreaterThanOrEqual(least);
    expect(count(opened, 0)).toBe(0);
  });

  it('a slow spell that lasts is one incident, or two if it begins with a pause', () => {
    holds(
      fc.property(fc.integer(), rates(0.5, 1), (seed, rate) => {
        const { events, state } = play(times(400, failingAt(rate, seed, 's')), { slow_after: '1s' });
        expect(state).toBe('degraded');
        expect(count(events, 'slow opened')).toBeLessThanOrEqual(2);
      }),
    );
  });
});

it('a monitor that is throttled every other time stays blind, and does not flap', () => {
  expect(play(`t.t.t.${'ttt..'.repeat(8)}${good(20)}`).events).toEqual(['blind opened', 'blind resolved']);
});

describe('a slow server', () => {
  it.each([
    ['is up without slow_after', '.ssss', undefined, [], 'up'],
    ['is confirmed like any fault', '.ss.sss', '1s', ['slow opened'], 'degraded'],
    ['recovers after two fast checks', '.sss..', '1s', ['slow opened', 'slow resolved'], 'up'],
    ['does not recover by failing', '.sssee', '1s', ['slow opened'], 'degraded'],
    ['is not slow at exactly the limit', '.ssss', '3s', [], 'up'],
  ])('%s', (_, checks, slow_after, events, state) => {
    const run = play(checks, { slow_after });
    expect(run).toMatchObject({ events, state });
    expect(run.uptime).not.toContain('down');
  });
});
