import type { Budget } from '../budget.ts';
import { type Decimal, divides, isMultiple, leastCommonMultiple, quotient, times, toDecimal } from './decimal.ts';
import { type Answer, type Facts, isFound } from './facts.ts';

/** How many multiples to try on each side, beyond those that are excluded by name. */
const REACH = 40;

export function exampleNumber(facts: Facts, budget: Budget): Answer<number> {
  const above = Math.max(...facts.yes('above').map(({ bound }) => bound));
  const below = Math.min(...facts.yes('below').map(({ bound }) => bound));
  const low = Math.max(above, -Number.MAX_VALUE, ...facts.no('below').map(({ bound }) => bound));
  const high = Math.min(below, Number.MAX_VALUE, ...facts.no('above').map(({ bound }) => bound));
  const wanted = facts.yes('multiple').map(({ of }) => of);
  const unwanted = facts.no('multiple').map(({ of }) => of);
  const { excluded } = facts;
  budget.spend(excluded.size / 8);

  const inRange = (value: number): boolean => value >= low && value <= high && value > above && value < below;
  const fits = (value: number): boolean =>
    inRange(value) &&
    !excluded.has(value) &&
    wanted.every((of) => isMultiple(value, of)) &&
    !unwanted.some((of) => isMultiple(value, of));
  // Many validators divide doubles, and so deny that 0.3 is a multiple of 0.1.
  const isUndisputed = (value: number): boolean =>
    wanted.every((of) => Number.isInteger(value / of)) && !unwanted.some((of) => Number.isInteger(value / of));

  if (low > high) return 'none';
  if (low === high) return fits(low) ? { value: low } : 'none';
  const nearestToOne = Math.min(Math.max(1, low), high);

  const amongMultiples = (step: Decimal): Answer<number> => {
    if (unwanted.some((of) => divides(toDecimal(of), step))) return 'none';
    const middle = quotient(toDecimal(nearestToOne), step);
    const reach = BigInt(REACH + excluded.size);
    let disputed: number | undefined;
    for (let distance = 0n; distance <= reach; distance++) {
      budget.spend(2 + 2 * (wanted.length + unwanted.length));
      const pair = [times(middle + distance, step), times(middle - distance, step)] as const;
      const value = pair.find((candidate) => fits(candidate) && isUndisputed(candidate));
      if (value !== undefined) return { value };
      disputed ??= pair.find(fits);
      if (pair[0] > high && pair[1] < low) return disputed === undefined ? 'none' : { value: disputed };
    }
    // Past 2^53 neighbouring multiples are one and the same double.
    const value = disputed ?? [2 * nearestToOne, high, low].find(fits);
    return value === undefined ? 'unknown' : { value };
  };

  if (wanted.length > 0) return amongMultiples(wanted.map(toDecimal).reduce(leastCommonMultiple));
  const finest = Math.min(0, ...[low, high, ...unwanted].map((value) => toDecimal(value).exponent)) - 3;
  for (let exponent = 0; exponent >= finest; exponent--) {
    for (const digits of exponent === 0 ? [1n] : [5n, 1n]) {
      const answer = amongMultiples({ digits, exponent });
      if (isFound(answer)) return answer;
    }
  }
  return 'unknown';
}
