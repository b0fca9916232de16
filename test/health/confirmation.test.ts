import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { advanceStreak } from '../../src/health/confirmation.ts';
import { advanceIncident } from '../../src/health/incident-state.ts';
import { advanceAuth, advanceStatus, advanceValue } from '../../src/health/watched-value.ts';

const seeded = { seed: 14, numRuns: 300 };
const history = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 60, size: 'max' });
const stored = (value) => JSON.parse(JSON.stringify(value));

describe('a streak', () => {
  it('is confirmed exactly when it has enough checks and has lasted long enough', () => {
    const gaps = fc.array(fc.nat(20), { minLength: 1, maxLength: 12 });
    fc.assert(
      fc.property(gaps, fc.integer({ min: 1, max: 6 }), fc.nat(60), (gaps, checks, minDurationMs) => {
        const since = 1000 + gaps[0];
        let at = 1000;
        let before = null;
        gaps.forEach((gap, index) => {
          at += gap;
          const step = advanceStreak(before, at, { checks, minDurationMs });
          expect(step).toEqual({
            streak: { since, checks: index + 1 },
            isConfirmed: index + 1 >= checks && at >= since + minDurationMs,
          });
          before = Object.freeze(step.streak);
        });
      }),
      seeded,
    );
  });

  it('is confirmed by its length alone if no duration is asked, even when the clock is set back', () => {
    expect(advanceStreak({ since: 5000, checks: 1 }, 1000, { checks: 2 }).isConfirmed).toBe(true);
  });
});

// In a history, `.` is a good check, `x` a failed one and `?` an inconclusive one.
// Each function returns the positions at which a failure or a recovery is confirmed.

function expectedChanges(checks) {
  const positions = [];
  let conclusive = '';
  [...checks].forEach((letter, index) => {
    if (letter === '?') return;
    conclusive += letter;
    if (conclusive.endsWith(positions.length % 2 === 0 ? 'xxx' : '..')) positions.push(index);
  });
  return positions;
}

function monitorChanges(checks) {
  const votes = { '.': 'good', x: { key: 'timeout', code: 'timeout', message: 'Timed out.' }, '?': null };
  const policy = { kind: 'outage', confirmForMs: 0, recoveryMs: 0, forgetAfterMs: 1000, newId: () => 'id' };
  let state = null;
  return [...checks].flatMap((letter, at) => {
    const step = advanceIncident(state, { at, attempts: [] }, votes[letter], policy);
    state = stored(step.state);
    return step.change?.event ? [at] : [];
  });
}

function directoryChanges(checks) {
  const statuses = { '.': 'up', x: 'down', '?': 'inconclusive' };
  let state = advanceStatus(null, 'up').state;
  return [...checks].flatMap((letter, index) => {
    const step = advanceStatus(state, statuses[letter]);
    state = stored(step?.state ?? state);
    return step?.change ? [index] : [];
  });
}

it.each([
  ['a monitor', monitorChanges],
  ['the directory', directoryChanges],
])('%s takes three checks to confirm a failure and two to recover, and skips inconclusive ones', (_, changesOf) => {
  expect(changesOf('xx.xx?x.x..')).toEqual([6, 10]);
  fc.assert(
    fc.property(history('..xxx?'), (checks) => void expect(changesOf(checks)).toEqual(expectedChanges(checks))),
    seeded,
  );
});

describe('a watched value', () => {
  it('changes exactly when three visits in a row see the same new value', () => {
    fc.assert(
      fc.property(history('aabbc'), (values) => {
        let state = advanceValue(null, 'a').state;
        let confirmed = 'a';
        [...values].forEach((value, index) => {
          const changes = value !== confirmed && values.slice(0, index + 1).endsWith(value.repeat(3));
          const step = advanceValue(state, value);
          expect(step.change).toEqual(changes ? { from: confirmed, to: value } : null);
          if (changes) confirmed = value;
          state = stored(step.state);
        });
      }),
      seeded,
    );
  });

  it('continues a stored streak through different kinds of failure', () => {
    const step = advanceStatus({ confirmed: 'up', latest: 'down', visits: 2 }, 'degraded');
    expect(step.state).toEqual({ confirmed: 'degraded', latest: 'degraded', visits: 0 });
    expect(step.change).toEqual({ from: 'up', to: 'degraded' });
  });

  it('ignores the order of OAuth scopes, and a visit that could not fetch the metadata', () => {
    const visit = (scopes, findings = []) => ({ status: 'auth_required', auth: { method: 'oauth', scopes }, findings });
    const state = advanceAuth(null, visit(['read', 'write'])).state;
    const reordered = advanceAuth(state, visit(['write', 'read', 'read']));
    expect(reordered).toMatchObject({ change: null, moved: false });
    expect(reordered.state).toEqual(state);
    expect(advanceAuth(state, visit(['read']))).toMatchObject({ change: null, moved: true });
    expect(advanceAuth(state, visit([], [{ id: 'metadata-unreachable' }]))).toBeNull();
  });
});
