import type { Json } from '../../base/json.ts';
import type { Budget } from '../logic/budget.ts';
import { type Assumptions, allFound, firstFound, isFound, type Solution, type SolverContext } from './solution.ts';
import { isScalar, KIND, type Term } from './terms.ts';

/** For each index that has constraints of its own, the term that its item must satisfy. */
type Placed = ReadonlyMap<number, Term>;

/** The size limit for an example array that repeats one item: about as much as the budget lets a validator read. */
const MAX_EXAMPLE_VALUES = 10_500;

/**
 * Counts the values nested in a value; a long string counts as several. An example may reuse one part many times, so
 * counting is charged to the budget.
 */
export function valuesIn(value: Json, budget: Budget): number {
  budget.spend(0.25);
  if (isScalar(value)) return Math.ceil(`${value}`.length / 32) || 1;
  return Object.values(value).reduce((sum: number, item) => sum + valuesIn(item, budget), 1);
}

function* range(from: number, below: number): Generator<number> {
  for (let index = from; index < below; index++) yield index;
}

/** Finds an array. It tries each distinct way to give the required items an index, then fills the other indexes. */
export function exampleArray(assumptions: Assumptions, solver: SolverContext): Solution {
  const { terms } = solver;
  const { minSize, maxSize } = assumptions;
  const requirements = assumptions.yes('items');
  const bans = assumptions.no('items').filter(({ min }) => min === 1);
  const caps = assumptions.no('items').filter(({ min }) => min > 1);
  const fixed = assumptions.yes('item');
  const fixedBans = assumptions.no('item');
  const unique = assumptions.no('duplicates').length > 0;

  // From this index on, every position has the same constraints.
  const tailStart = Math.max(
    0,
    ...[...fixed, ...fixedBans].map(({ index }) => index + 1),
    ...[...requirements, ...bans, ...caps].map(({ from }) => from),
  );
  const shortest = Math.max(
    minSize,
    ...fixed.map(({ index }) => index + 1),
    ...requirements.map((d) => d.from + d.min),
  );
  const breaksCap = (cap: (typeof caps)[number]): boolean =>
    requirements.some(
      (requirement) => requirement.value === cap.value && requirement.from >= cap.from && requirement.min >= cap.min,
    );
  if (shortest > maxSize || caps.some(breaksCap)) return 'none';

  const commonTerm = (index: number): Term =>
    terms.and([
      ...fixed.filter((atom) => atom.index === index).map(({ value }) => value),
      ...fixedBans.filter((atom) => atom.index === index).map(({ value }) => terms.not(value)),
      ...bans.filter(({ from }) => from <= index).map(({ value }) => terms.not(value)),
    ]);
  terms.budget.spend((tailStart * (fixed.length + fixedBans.length + bans.length)) / 16);
  const common = Array.from(range(0, tailStart + 1), commonTerm);
  const termAt = (index: number, placed: Placed): Term =>
    placed.get(index) ?? (common[Math.min(index, tailStart)] as Term);
  const placing = (placed: Placed, index: number, term: Term): Placed => {
    terms.budget.spend(1 + placed.size / 4);
    return new Map(placed).set(index, terms.and([termAt(index, placed), term]));
  };
  const lengthOf = (placed: Placed): number => Math.max(0, ...placed.keys()) + Number(placed.size > 0);
  const indexesFrom = (from: number, placed: Placed, spare: number): Iterable<number> =>
    range(from, Math.min(maxSize, Math.max(tailStart, lengthOf(placed)) + spare));

  const uncapped = terms.not(terms.or(caps.map(({ value }) => value)));
  const pick = (term: Term): Solution => {
    const withinCaps = caps.length > 0 ? solver.example(terms.and([term, uncapped])) : 'none';
    return isFound(withinCaps) ? withinCaps : solver.example(term);
  };

  const fillDistinct = (slots: Term[]): Solution<Json[]> => {
    const taken: Json[] = [];
    for (const term of slots) {
      const solution = pick(terms.without(term, terms.among(taken)));
      // If the slots have different terms, another choice for an earlier slot might have worked, so nothing is proven.
      if (!isFound(solution)) return slots.every((other) => other === term) ? solution : 'unknown';
      taken.push(solution.value);
    }
    return { value: taken };
  };

  const fill = (placed: Placed): Solution => {
    const length = Math.max(shortest, lengthOf(placed));
    const filler = length > tailStart + placed.size ? pick(common[tailStart] as Term) : undefined;
    if (filler === 'none') return filler;
    if (filler && isFound(filler) && length > 1 && length * valuesIn(filler.value, terms.budget) > MAX_EXAMPLE_VALUES) {
      if (unique || tailStart > 0) return 'unknown';
      const items = terms.everyItem(0, common[tailStart] as Term);
      return solver.placeholder(terms.and([terms.exactSize(KIND.array, length), items]));
    }
    terms.budget.spend(length);
    const slots = Array.from(range(0, length), (index) => termAt(index, placed));
    const solution = allFound(slots, pick);
    return unique && length > 1 && isFound(solution) ? fillDistinct(slots) : solution;
  };

  const fillWithDuplicate = (placed: Placed): Solution =>
    firstFound(indexesFrom(1, placed, 2), (second) =>
      firstFound(range(0, second), (first) => {
        const both = terms.and([termAt(first, placed), termAt(second, placed)]);
        return fill(placing(placing(placed, first, both), second, both));
      }),
    );

  /**
   * Places the remaining items of requirement number `next`. It has `done` items so far, all at indexes below `from`.
   */
  const place = (placed: Placed, next: number, done: number, from: number): Solution => {
    const requirement = requirements[next];
    if (!requirement) return assumptions.yes('duplicates').length > 0 ? fillWithDuplicate(placed) : fill(placed);
    if (done === requirement.min) return place(placed, next + 1, 0, 0);
    return firstFound(indexesFrom(Math.max(from, requirement.from), placed, 1), (index) => {
      const extended = placing(placed, index, requirement.value);
      return solver.example(termAt(index, extended)) === 'none' ? 'none' : place(extended, next, done + 1, index + 1);
    });
  };

  return place(new Map(), 0, 0, 0);
}
