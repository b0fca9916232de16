import type { Budget } from '../logic/budget.ts';
import { type Decimal, divides, isMultiple, leastCommonMultiple, quotient, times, toDecimal } from './decimal.ts';
import { type Assumptions, isFound, type Solution } from './solution.ts';

/** How many multiples to try in each direction, in addition to one for each excluded value. */
const MAX_MULTIPLES = 40;

export function exampleNumber(assumptions: Assumptions, budget: Budget): Solution<number> {
  const above = Math.max(...assumptions.yes('above').map(({ bound }) => bound));
  const below = Math.min(...assumptions.yes('below').map(({ bound }) => bound));
  const low = Math.max(above, -Number.MAX_VALUE, ...assumptions.no('below').map(({ bound }) => bound));
  const high = Math.min(below, Number.MAX_VALUE, ...assumptions.no('above').map(({ bound }) => bound));
  const wanted = assumptions.yes('multiple').map(({ of }) => of);
  const unwanted = assumptions.no('multiple').map(({ of }) => of);
  const { excluded } = assumptions;
  budget.spend(excluded.size / 8);

  const inRange = (value: number): boolean => value >= low && value <= high && value > above && value < below;
  const fits = (value: number): boolean =>
    inRange(value) &&
    !excluded.has(value) &&
    wanted.every((of) => isMultiple(value, of)) &&
    !unwanted.some((of) => isMultiple(value, of));
  // Many validators divide doubles, and so deny that 0.3 is a multiple of 0.1.
  const holdsForDoubles = (value: number): boolean =>
    wanted.every((of) => Number.isInteger(value / of)) && !unwanted.some((of) => Number.isInteger(value / of));

  if (low > high) return 'none';
  if (low === high) return fits(low) ? { value: low } : 'none';
  const nearestToOne = Math.min(Math.max(1, low), high);

  const amongMultiples = (step: Decimal): Solution<number> => {
    if (unwanted.some((of) => divides(toDecimal(of), step))) return 'none';
    const middle = quotient(toDecimal(nearestToOne), step);
    const reach = BigInt(MAX_MULTIPLES + excluded.size);
    let decimalOnly: number | undefined;
    for (let distance = 0n; distance <= reach; distance++) {
      budget.spend(2 + 2 * (wanted.length + unwanted.length));
      const pair = [times(middle + distance, step), times(middle - distance, step)] as const;
      const value = pair.find((candidate) => fits(candidate) && holdsForDoubles(candidate));
      if (value !== undefined) return { value };
      decimalOnly ??= pair.find(fits);
      if (pair[0] > high && pair[1] < low) return decimalOnly === undefined ? 'none' : { value: decimalOnly };
    }
    // Past 2^53 neighbouring multiples are one and the same double.
    const value = decimalOnly ?? [2 * nearestToOne, high, low].find(fits);
    return value === undefined ? 'unknown' : { value };
  };

  if (wanted.length > 0) return amongMultiples(wanted.map(toDecimal).reduce(leastCommonMultiple));
  const finest = Math.min(0, ...[low, high, ...unwanted].map((value) => toDecimal(value).exponent)) - 3;
  for (let exponent = 0; exponent >= finest; exponent--) {
    for (const digits of exponent === 0 ? [1n] : [5n, 1n]) {
      const solution = amongMultiples({ digits, exponent });
      if (isFound(solution)) return solution;
    }
  }
  return 'unknown';
}
