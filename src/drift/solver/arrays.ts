import type { Json } from '../../base/json.ts';
import type { Budget } from '../budget.ts';
import { type Answer, allFound, type Facts, firstFound, isFound, type Reasoner } from './facts.ts';
import { isScalar, KIND, type Term } from './terms.ts';

/** What is asked of the item at each index, beyond what is asked of all. */
type Placed = ReadonlyMap<number, Term>;

/** Of an array that repeats one item: about as many as the budget lets a validator look at. */
const MAX_EXAMPLE_VALUES = 10_500;

/** A long text counts as several. An example may use one part many times over, so counting draws on the budget. */
export function valuesIn(value: Json, budget: Budget): number {
  budget.spend(0.25);
  if (isScalar(value)) return Math.ceil(`${value}`.length / 32) || 1;
  return Object.values(value).reduce((sum: number, item) => sum + valuesIn(item, budget), 1);
}

function* range(from: number, below: number): Generator<number> {
  for (let index = from; index < below; index++) yield index;
}

/** Gives each item that must exist an index, in every way that matters, and fills the rest of the array. */
export function exampleArray(facts: Facts, reasoner: Reasoner): Answer {
  const { terms } = reasoner;
  const { minSize, maxSize } = facts;
  const demands = facts.yes('items');
  const bans = facts.no('items').filter(({ least }) => least === 1);
  const caps = facts.no('items').filter(({ least }) => least > 1);
  const fixed = facts.yes('item');
  const fixedBans = facts.no('item');
  const unique = facts.no('duplicates').length > 0;

  // From this index on, one position is as good as another.
  const horizon = Math.max(
    0,
    ...[...fixed, ...fixedBans].map(({ index }) => index + 1),
    ...[...demands, ...bans, ...caps].map(({ from }) => from),
  );
  const shortest = Math.max(minSize, ...fixed.map(({ index }) => index + 1), ...demands.map((d) => d.from + d.least));
  const breaksCap = (cap: (typeof caps)[number]): boolean =>
    demands.some((demand) => demand.value === cap.value && demand.from >= cap.from && demand.least >= cap.least);
  if (shortest > maxSize || caps.some(breaksCap)) return 'none';

  const commonTerm = (index: number): Term =>
    terms.and([
      ...fixed.filter((atom) => atom.index === index).map(({ value }) => value),
      ...fixedBans.filter((atom) => atom.index === index).map(({ value }) => terms.not(value)),
      ...bans.filter(({ from }) => from <= index).map(({ value }) => terms.not(value)),
    ]);
  terms.budget.spend((horizon * (fixed.length + fixedBans.length + bans.length)) / 16);
  const common = Array.from(range(0, horizon + 1), commonTerm);
  const termAt = (index: number, placed: Placed): Term =>
    placed.get(index) ?? (common[Math.min(index, horizon)] as Term);
  const placing = (placed: Placed, index: number, term: Term): Placed => {
    terms.budget.spend(1 + placed.size / 4);
    return new Map(placed).set(index, terms.and([termAt(index, placed), term]));
  };
  const lengthOf = (placed: Placed): number => Math.max(0, ...placed.keys()) + Number(placed.size > 0);
  const indexesFrom = (from: number, placed: Placed, spare: number): Iterable<number> =>
    range(from, Math.min(maxSize, Math.max(horizon, lengthOf(placed)) + spare));

  const uncapped = terms.not(terms.or(caps.map(({ value }) => value)));
  const pick = (term: Term): Answer => {
    const modest = caps.length > 0 ? reasoner.example(terms.and([term, uncapped])) : 'none';
    return isFound(modest) ? modest : reasoner.example(term);
  };

  const fillDistinct = (slots: Term[]): Answer<Json[]> => {
    const taken: Json[] = [];
    for (const term of slots) {
      const answer = pick(terms.without(term, terms.among(taken)));
      // Among unequal slots, an earlier choice may be to blame.
      if (!isFound(answer)) return slots.every((other) => other === term) ? answer : 'unknown';
      taken.push(answer.value);
    }
    return { value: taken };
  };

  const fill = (placed: Placed): Answer => {
    const length = Math.max(shortest, lengthOf(placed));
    const filler = length > horizon + placed.size ? pick(common[horizon] as Term) : undefined;
    if (filler === 'none') return filler;
    if (filler && isFound(filler) && length > 1 && length * valuesIn(filler.value, terms.budget) > MAX_EXAMPLE_VALUES) {
      if (unique || horizon > 0) return 'unknown';
      const items = terms.everyItem(0, common[horizon] as Term);
      return reasoner.standIn(terms.and([terms.exactSize(KIND.array, length), items]));
    }
    terms.budget.spend(length);
    const slots = Array.from(range(0, length), (index) => termAt(index, placed));
    const answer = allFound(slots, pick);
    return unique && length > 1 && isFound(answer) ? fillDistinct(slots) : answer;
  };

  const fillWithTwins = (placed: Placed): Answer =>
    firstFound(indexesFrom(1, placed, 2), (second) =>
      firstFound(range(0, second), (first) => {
        const both = terms.and([termAt(first, placed), termAt(second, placed)]);
        return fill(placing(placing(placed, first, both), second, both));
      }),
    );

  /** Places what is left of demand number `next`, which has `done` items so far, all of them before `from`. */
  const place = (placed: Placed, next: number, done: number, from: number): Answer => {
    const demand = demands[next];
    if (!demand) return facts.yes('duplicates').length > 0 ? fillWithTwins(placed) : fill(placed);
    if (done === demand.least) return place(placed, next + 1, 0, 0);
    return firstFound(indexesFrom(Math.max(from, demand.from), placed, 1), (index) => {
      const extended = placing(placed, index, demand.value);
      return reasoner.example(termAt(index, extended)) === 'none' ? 'none' : place(extended, next, done + 1, index + 1);
    });
  };

  return place(new Map(), 0, 0, 0);
}
