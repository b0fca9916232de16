import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseDuration } from '../../src/base/duration.ts';
import { PRODUCT_VERSION } from '../../src/net/identity.ts';
import { retryAfterMs } from '../../src/net/retry-after.ts';

test.each([
  ['15s', 15_000],
  ['1.5 S', 1500],
  ['1h30m', 5_400_000],
  ['250ms', 250],
  ['7d', 604_800_000],
  [60, 60_000],
  ['60', 60_000],
])('the duration %s is %i ms', (text, ms) => expect(parseDuration(text, 's')).toBe(ms));

test.each(['', 'soon', '-5s', '5 minutes', '1..2', '5s!', Number.NaN])('"%s" is no duration', (text) => {
  expect(() => parseDuration(text, 's')).toThrow('is not a duration');
});

test('Retry-After is seconds or a date', () => {
  const now = Date.parse('2027-01-01T00:00:00Z');
  const waits = ['30', 'Fri, 01 Jan 2027 00:01:00 GMT', 'Thu, 31 Dec 2026 00:00:00 GMT', 'later', undefined];
  expect(waits.map((header) => retryAfterMs(header, now))).toEqual([30_000, 60_000, 0, null, null]);
});

test('we announce the version of the package', () => {
  expect(PRODUCT_VERSION).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
});
