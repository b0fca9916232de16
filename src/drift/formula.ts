import type { Budget } from './budget.ts';
import { once } from './memo.ts';

/** The mask of all cases. What a bit stands for is up to the user of the formulas. */
export const ALL = 0b111111;

/**
 * A Boolean formula. Equal formulas are one object, so most questions about an unchanged part are settled by `===`.
 * A disjunction is the negation of a conjunction. `may` has a bit for each case in which the formula can hold, and
 * `must` for each in which it always does.
 */
export type Formula<Atom> = { id: number; may: number; must: number; negation: Formula<Atom> | undefined } & (
  | { op: 'and'; body: Formula<Atom>[] }
  | { op: 'not'; body: Formula<Atom> }
  | { op: 'atom'; body: Atom }
  | { op: 'lazy'; body: () => Formula<Atom> }
);

export class Formulas<Atom> {
  readonly budget: Budget;
  readonly TRUE: Formula<Atom>;
  readonly FALSE: Formula<Atom>;
  private readonly known = new Map<string, Formula<Atom>>();
  private count = 0;

  constructor(budget: Budget) {
    this.budget = budget;
    this.TRUE = this.make('and', [], ALL, ALL);
    this.FALSE = this.not(this.TRUE);
  }

  /** Atoms with equal keys must mean the same. A key may not begin with a digit. */
  atom(key: string, atom: Atom, may = ALL, must = 0): Formula<Atom> {
    this.budget.spend(1 + key.length / 64);
    return this.known.get(key) ?? this.keep(key, this.make('atom', atom, may, must));
  }

  /** Stands for a formula that is built on first use, which lets it contain itself. */
  lazy(build: () => Formula<Atom>, may = ALL): Formula<Atom> {
    return this.make('lazy', once(build), may, 0);
  }

  not(formula: Formula<Atom>): Formula<Atom> {
    if (!formula.negation) {
      formula.negation = this.make('not', formula, ALL & ~formula.must, ALL & ~formula.may);
      formula.negation.negation = formula;
    }
    return formula.negation;
  }

  and(formulas: readonly Formula<Atom>[]): Formula<Atom> {
    if (formulas.length <= 1) return formulas[0] ?? this.TRUE;
    const parts = new Set<Formula<Atom>>();
    let may = ALL;
    let must = ALL;
    for (const formula of formulas) {
      may &= formula.may;
      must &= formula.must;
      if (formula.op !== 'and') parts.add(formula);
      else for (const part of formula.body) parts.add(part);
    }
    this.budget.spend(1 + parts.size / 4);
    if (may === 0) return this.FALSE;
    if (must === ALL) return this.TRUE;
    const body = [...parts];
    if (body.length === 1) return body[0] as Formula<Atom>;
    if (body.some((part) => isDeniedBy(part, parts))) return this.FALSE;
    const key = body
      .map((part) => part.id)
      .sort((a, b) => a - b)
      .join();
    return this.known.get(key) ?? this.keep(key, this.make('and', body, may, must));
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

  private make(op: Formula<Atom>['op'], body: Formula<Atom>['body'], may: number, must: number): Formula<Atom> {
    return { id: this.count++, may, must, negation: undefined, op, body } as Formula<Atom>;
  }

  private keep(key: string, formula: Formula<Atom>): Formula<Atom> {
    this.known.set(key, formula);
    return formula;
  }
}

/** Whether the facts hold the formula's opposite, whole or in its parts. */
function isDeniedBy<Atom>(formula: Formula<Atom>, facts: Set<Formula<Atom>>): boolean {
  if (formula.op !== 'not') return false;
  const opposite = formula.body;
  return opposite.op === 'and' ? opposite.body.every((part) => facts.has(part)) : facts.has(opposite);
}
