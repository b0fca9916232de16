import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { closeIncidents, NEW_HEALTH } from '../../src/health/health.ts';
import { resolveSettings } from '../../src/health/resolve-settings.ts';
import { nextCheckAt, nextScheduledAt } from '../../src/health/schedule.ts';
import { play, result, START } from './play.ts';

const seeded = { seed: 5, numRuns: 300 };

const text = (letters, minLength, maxLength) => fc.string({ unit: fc.constantFrom(...letters), minLength, maxLength });

describe('a monitor', () => {
  it.each([
    ['stays pending until it is seen alive', 'xx', {}, [], 'pending'],
    ['opens an outage on the third failure', '.xxx', {}, ['outage opened'], 'down'],
    ['needs four good checks to close', '.xxx...', {}, ['outage opened'], 'down'],
    [
      'keeps one incident through a false recovery',
      'xxx.x.x..........',
      {},
      ['outage opened', 'outage resolved'],
      'up',
    ],
    ['counts a degraded check as an outage', 'ddd', {}, ['outage opened'], 'down'],
    ['waits out confirm_for', 'xxxx', { confirm_for: '5m' }, [], 'pending'],
    ['notifies of another cause once', 'xxxeeexxxeee', {}, ['outage opened', 'outage updated'], 'down'],
    ['does not notify of a passing cause', 'xxxexexexe', {}, ['outage opened'], 'down'],
    ['is blind when throttled', '.ttt', {}, ['blind opened'], 'degraded'],
    ['does not end an outage because it is throttled', 'xxxtt', {}, ['outage opened'], 'down'],
    ['takes a challenge for an outage', '.aaa', {}, ['outage opened'], 'down'],
    ['takes a credential that never worked for an outage', 'aaa', { headers: { k: 'v' } }, ['outage opened'], 'down'],
    ['is blind when a credential expires', '.aaa', { headers: { k: 'v' } }, ['blind opened'], 'degraded'],
    [
      'knows a key in the query for a credential',
      '.aaa',
      { url: 'https://a.example/?key=1' },
      ['blind opened'],
      'degraded',
    ],
    ['is up on an expected challenge', 'aaaa', { expect_auth: true }, [], 'up'],
    ['is down on an invalid challenge', 'bbb', { expect_auth: true }, ['outage opened'], 'down'],
    ['ignores a finding when told to', 'bbb', { expect_auth: true, ignore_findings: ['login-redirect'] }, [], 'up'],
    ['sees another issuer as drift', 'aoooaa', { expect_auth: true }, ['drift opened', 'drift resolved'], 'up'],
    ['sees dropped authorization as drift', 'a...', { expect_auth: true }, ['drift opened'], 'degraded'],
    ['takes the state of drift from drift_severity', '.BBB', { drift_severity: 'down' }, ['drift opened'], 'down'],
    ['notifies of further drift', '.BBBCCC', {}, ['drift opened', 'drift updated'], 'degraded'],
    ['closes drift on a rollback', '.BBB..', {}, ['drift opened', 'drift resolved'], 'up'],
    ['raises no drift with drift_mode off', '.BBB', { drift_mode: 'off' }, [], 'up'],
    ['blames nobody while the canary fails', '.nnnnn', {}, [], 'up'],
  ])('%s', (_, checks, input, events, state) => {
    expect(play(checks, input)).toMatchObject({ events, state });
  });

  it('confirms within confirm_for, and dates the incident from the first failure to the first good check', () => {
    const { times, changes } = play('.xxx....');
    expect(times[3] - times[1]).toBe(30_000);
    expect(changes.at(-1)).toMatchObject({
      endedAt: times[4],
      incident: { startedAt: times[1], confirmedAt: times[3] },
    });
  });

  it('counts only outages as downtime', () => {
    const { uptime } = play('.xxxtnaaaBB', { headers: { k: 'v' } });
    expect(uptime).toEqual(
      'up unconfirmed unconfirmed down inconclusive inconclusive up degraded degraded degraded up'.split(' '),
    );
  });

  it('is silent in a maintenance window, and starts counting afresh after it', () => {
    const maintenance = [{ start: '2027-03-01T00:00:20Z', end: '2027-03-01T00:10:00Z' }];
    const { times, uptime, changes } = play('x'.repeat(16), { maintenance });
    const after = times.findIndex((at) => at >= START + 600_000);
    expect(new Set(uptime.slice(2, after))).toEqual(new Set(['maintenance']));
    expect(changes.map(({ incident }) => incident.startedAt)).toEqual([times[after]]);
  });

  it.each([
    ['outage', `xxx${'.x'.repeat(12)}`],
    ['drift', `BBB${'.B'.repeat(12)}`],
  ])('keeps one %s incident through a maintenance window in which it comes and goes', (kind, checks) => {
    const maintenance = [{ start: '2027-03-01T00:00:40Z', end: '2027-03-01T00:10:00Z' }];
    expect(play(checks, { maintenance }).events).toEqual([`${kind} opened`]);
  });

  it('warns of a certificate 14, 7 and 1 days ahead', () => {
    const tls = { issuer: 'CA', expiresAt: new Date(START + 20 * 86_400_000).toISOString() };
    const checks = Array(24 * 22).fill({ result: result('up', null, { tls }) });
    expect(play(checks, { interval: '1h' }).warnings).toEqual([14, 7, 1]);
  });

  it.each([
    ['a six-day certificate once, and again when its renewal stops', 6, 3, [6, 1]],
    ['every certificate that is renewed late', 30, 20, [14, 14, 14, 7, 1]],
  ])('warns of %s', (_, life, renewedAfter, warnings) => {
    const checks = Array.from({ length: 40 + life }, (_, day) => {
      const issued = Math.floor(Math.min(day, 40) / renewedAfter) * renewedAfter;
      const tls = { issuer: 'CA', expiresAt: new Date(START + (issued + life) * 86_400_000).toISOString() };
      return Array(24).fill({ result: result('up', null, { tls }) });
    });
    expect(play(checks.flat(), { interval: '1h' }).warnings).toEqual(warnings);
  });

  it('keeps what each location saw, without paths', () => {
    const { evidence } = play(['xx.', 'xe?', 'xxt']).changes[0];
    expect(evidence.map(({ attempts }) => attempts.map(({ status }) => status).join())).toEqual([
      'down,down,up',
      'down,down,unreachable',
      'down,down,inconclusive',
    ]);
    expect(JSON.stringify(evidence)).not.toMatch(/secret|key=/);
  });

  it.each([
    ['x..', false],
    ['xx.', true],
    ['x.', false],
    ['x??', true],
    ['x.?', false],
    ['???', false],
  ])('with locations that see %s, an outage is %s', (word, opens) => {
    expect(play([word, word, word]).events).toEqual(opens ? ['outage opened'] : []);
  });

  it('closes only the kinds that it is told to', () => {
    const { health, changes } = closeIncidents(play('.BBBxxx').health, ['drift'], 'accepted', START);
    expect(changes.map((it) => [it.kind, it.event, it.resolution])).toEqual([['drift', 'resolved', 'accepted']]);
    expect(health.tracks.outage.incident).not.toBeNull();
  });
});

describe('for any history', () => {
  it('one or two failed checks open no outage, and alert nobody until it has happened four times', () => {
    const blip = fc.tuple(text('xedta', 1, 2), text('.', 1, 4)).map((parts) => parts.join(''));
    fc.assert(
      fc.property(fc.array(blip), (blips) => {
        expect(play(blips.slice(0, 3).join('')).events).toEqual([]);
        expect(play(blips.join('')).events.filter((event) => !event.startsWith('unstable'))).toEqual([]);
      }),
      seeded,
    );
  });

  it('a long outage alerts once, resolves once, and stays small', () => {
    const piece = fc.constantFrom('x', 'xx', '.x', 'tx', 'nx', '?x');
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 300, size: 'max' }), (middle) => {
        const { events, changes } = play(`.xxx${middle.join('')}${'.'.repeat(20)}`);
        expect(events).toEqual(['outage opened', 'outage resolved']);
        expect(changes.flatMap(({ evidence }) => evidence).length).toBeLessThanOrEqual(201);
      }),
      { ...seeded, numRuns: 50 },
    );
  });

  it('an outage during unaccepted drift still pages, and leaves the drift open', () => {
    fc.assert(
      fc.property(text('B', 3, 9), text('x', 3, 9), (drift, outage) => {
        expect(play(`.${drift}${outage}BBBB`)).toMatchObject({
          events: ['drift opened', 'outage opened', 'outage resolved'],
          state: 'degraded',
        });
      }),
      seeded,
    );
  });

  it('alternating replicas give one incident', () => {
    const turn = fc.tuple(text('B', 1, 4), text('.', 1, 2)).map((parts) => parts.join(''));
    fc.assert(
      fc.property(fc.array(turn, { minLength: 3, maxLength: 40 }), (turns) => {
        expect(play(`.B.${turns.join('')}BBB`).events).toEqual(['drift opened']);
        expect(play(`.B.${turns.join('')}....`).events).toEqual(['drift opened', 'drift resolved']);
      }),
      seeded,
    );
  });

  it('each incident opens once, is updated only while open, and is over after enough good checks', () => {
    fc.assert(
      fc.property(text('..xxeBCta?n', 0, 80), (checks) => {
        const { changes, health } = play(`${checks}${'.'.repeat(22)}`);
        for (const id of new Set(changes.map(({ incident }) => incident.id))) {
          const own = changes.filter((change) => change.event && change.incident.id === id);
          expect(own.map((change) => change.event).join(' ')).toMatch(/^opened( updated)* resolved$/);
          expect(own[0].incident.confirmedAt - own[0].incident.startedAt).toBeGreaterThanOrEqual(30_000);
        }
        expect(health.tracks).toEqual(NEW_HEALTH.tracks);
      }),
      seeded,
    );
  });
});

describe('the schedule', () => {
  const settings = resolveSettings({ url: 'https://a.example' }, 5000);
  const next = (status, retryAfterMs) =>
    nextCheckAt('m', settings, NEW_HEALTH.tracks, { startedAt: START, endedAt: START, status, retryAfterMs }) - START;

  it('spreads monitors evenly over the interval', () => {
    const seconds = Array(60).fill(0);
    for (let i = 0; i < 12_000; i++) seconds[Math.floor((nextScheduledAt(`mon_${i}`, 60_000, START) - START) / 1000)]++;
    expect(Math.min(...seconds)).toBeGreaterThan(150);
    expect(Math.max(...seconds)).toBeLessThan(250);
  });

  it('keeps to the interval', () => {
    const { times } = play('.....');
    expect(times[4] - times[1]).toBe(180_000);
  });

  it('honours Retry-After, but a server that is down cannot put off its alert with it', () => {
    expect(next('inconclusive', 600_000)).toBeGreaterThanOrEqual(600_000);
    expect(next('down', 3_600_000)).toBeLessThanOrEqual(120_000);
  });
});
