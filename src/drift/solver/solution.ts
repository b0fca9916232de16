import type { Json } from '../../base/json.ts';
import type { Patterns } from '../pattern/patterns.ts';
import type { Atom, Scalar, Term, Terms, Truth } from './terms.ts';

/** An example value, `none` if it is proven that there is no such value, or `unknown` if the solver cannot tell. */
export type Solution<T extends Json = Json> = { value: T } | 'none' | 'unknown';

export function isFound<T extends Json>(solution: Solution<T>): solution is { value: T } {
  return typeof solution === 'object';
}

/** The first example that any option gives. There is none only if every option has none. */
export function firstFound<O, T extends Json>(options: Iterable<O>, attempt: (option: O) => Solution<T>): Solution<T> {
  let outcome: Solution<T> = 'none';
  for (const option of options) {
    const solution = attempt(option);
    if (isFound(solution)) return solution;
    if (solution === 'unknown') outcome = solution;
  }
  return outcome;
}

/** An example for every part. If any part has none, the result is `none`, even if others are `unknown`. */
export function allFound<P>(parts: Iterable<P>, attempt: (part: P) => Solution): Solution<Json[]> {
  const values: Json[] = [];
  let unknown = false;
  for (const part of parts) {
    const solution = attempt(part);
    if (solution === 'none') return solution;
    if (solution === 'unknown') unknown = true;
    else values.push(solution.value);
  }
  return unknown ? 'unknown' : { value: values };
}

/** What the builders of each kind of value need from the solver. */
export interface SolverContext {
  terms: Terms;
  patterns: Patterns;
  example(term: Term): Solution;
  /** A placeholder for an example that is too large to build. The term must be known to have an example. */
  placeholder(term: Term): Solution;
  holds(term: Term, value: Json): Truth;
}

type AtomOf<Is extends Atom['is']> = Atom & { is: Is };

/** The atoms that must be true of a value (`yes`), and those that must be false (`no`). */
export class Assumptions {
  private readonly affirmed: Atom[] = [];
  private readonly denied: Atom[] = [];

  constructor(literals: readonly Term[]) {
    for (const term of literals) {
      if (term.op === 'atom') this.affirmed.push(term.body);
      else if (term.op === 'not' && term.body.op === 'atom') this.denied.push(term.body.body);
    }
  }

  yes<Is extends Atom['is']>(is: Is): AtomOf<Is>[] {
    return this.affirmed.filter((atom): atom is AtomOf<Is> => atom.is === is);
  }

  no<Is extends Atom['is']>(is: Is): AtomOf<Is>[] {
    return this.denied.filter((atom): atom is AtomOf<Is> => atom.is === is);
  }

  get minSize(): number {
    return Math.max(0, ...this.yes('size').map(({ min }) => min));
  }

  get maxSize(): number {
    return Math.min(...this.no('size').map(({ min }) => min - 1));
  }

  get excluded(): Set<Scalar> {
    return new Set(this.no('among').flatMap(({ values }) => [...values]));
  }
}
