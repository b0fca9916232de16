import type { Budget } from './budget.ts';
import { once, remember } from './memo.ts';

/** The mask of all cases. What a bit stands for is up to the user of the formulas. */
export const ALL = 0b111111;

/**
 * A Boolean formula. Equal formulas are one object, so most questions about an unchanged part are settled by `===`.
 * A disjunction is the negation of a conjunction. `may` has a bit for each case in which the formula can hold, and
 * `must` for each in which it always does. `depth` is how far into a value it looks.
 */
export type Formula<Atom> = {
  id: number;
  may: number;
  must: number;
  depth: number;
  negation: Formula<Atom> | undefined;
} & (
  | { op: 'and'; body: Formula<Atom>[] }
  | { op: 'not'; body: Formula<Atom> }
  | { op: 'atom'; body: Atom }
  | { op: 'lazy'; body: () => Formula<Atom> }
);

type Conjunction<Atom> = Formula<Atom> & { op: 'and' };

export class Formulas<Atom> {
  readonly budget: Budget;
  readonly TRUE: Formula<Atom>;
  readonly FALSE: Formula<Atom>;
  private readonly atoms = new Map<string, Formula<Atom>>();
  /** By a hash of their parts that does not depend on the order. */
  private readonly conjunctions = new Map<number, Conjunction<Atom>[]>();
  private count = 0;

  constructor(budget: Budget) {
    this.budget = budget;
    this.TRUE = this.make('and', [], ALL, ALL, 0);
    this.FALSE = this.not(this.TRUE);
  }

  /** Atoms with equal keys must mean the same.  */
  atom(key: string, atom: Atom, may = ALL, must = 0, depth = 0): Formula<Atom> {
    this.budget.spend(1 + key.length / 64);
    return remember(this.atoms, key, () => this.make('atom', atom, may, must, depth));
  }

  /** Stands for a formula that is built on first use, which lets it contain itself. */
  lazy(build: () => Formula<Atom>, may = ALL): Formula<Atom> {
    return this.make('lazy', once(build), may, 0, Number.MAX_SAFE_INTEGER);
  }

  not(formula: Formula<Atom>): Formula<Atom> {
    if (!formula.negation) {
      formula.negation = this.make('not', formula, ALL & ~formula.must, ALL & ~formula.may, formula.depth);
      formula.negation.negation = formula;
    }
    return formula.negation;
  }

  and(formulas: readonly Formula<Atom>[]): Formula<Atom> {
    if (formulas.length <= 1) return formulas[0] ?? this.TRUE;
    const parts = new Set<Formula<Atom>>();
    let may = ALL;
    let must = ALL;
    let depth = 0;
    for (const formula of formulas) {
      may &= formula.may;
      must &= formula.must;
      depth = Math.max(depth, formula.depth);
      if (formula.op !== 'and') parts.add(formula);
      else for (const part of formula.body) parts.add(part);
    }
    this.budget.spend(1 + parts.size / 4);
    if (may === 0) return this.FALSE;
    if (must === ALL) return this.TRUE;
    const body = [...parts];
    if (body.length === 1) return body[0] as Formula<Atom>;
    if (body.some((part) => isDeniedBy(part, parts))) return this.FALSE;
    const hash = body.reduce((sum, { id }) => (sum + Math.imul(id ^ (id >>> 3), id * 0x9e37 + 0x79b9)) & 0x3fffffff, 0);
    const alike = remember(this.conjunctions, hash, () => []);
    const same = alike.find(
      (other) => other.body.length === body.length && other.body.every((part) => parts.has(part)),
    );
    if (same) return same;
    const made = this.make('and', body, may, must, depth) as Conjunction<Atom>;
    alike.push(made);
    return made;
  }

  or(formulas: readonly Formula<Atom>[]): Formula<Atom> {
    return this.not(this.and(formulas.map((formula) => this.not(formula))));
  }

  implies(condition: Formula<Atom>, consequence: Formula<Atom>): Formula<Atom> {
    return this.not(this.without(condition, consequence));
  }

  without(kept: Formula<Atom>, excluded: Formula<Atom>): Formula<Atom> {
    return this.and([kept, this.not(excluded)]);
  }

  private make(
    op: Formula<Atom>['op'],
    body: Formula<Atom>['body'],
    may: number,
    must: number,
    depth: number,
  ): Formula<Atom> {
    return { id: this.count++, may, must, depth, negation: undefined, op, body } as Formula<Atom>;
  }
}

/** Whether the facts hold the formula's opposite, whole or in its parts. */
function isDeniedBy<Atom>(formula: Formula<Atom>, facts: Set<Formula<Atom>>): boolean {
  if (formula.op !== 'not') return false;
  const opposite = formula.body;
  return opposite.op === 'and' ? opposite.body.every((part) => facts.has(part)) : facts.has(opposite);
}
