import { getOrCreate, once } from '../../base/memo.ts';
import type { Budget } from './budget.ts';

/** A bit mask with every case set. The subclass decides what a case is: for `Terms`, a kind of JSON value. */
export const ALL = 0b111111;

/**
 * A Boolean formula. Equal formulas are one object, so `===` is enough to recognize an unchanged part. A disjunction is
 * stored as the negation of a conjunction. `may` has a bit for each case in which the formula can be true, and `must`
 * for each case in which it always is. `depth` is how many levels of a nested value it constrains.
 */
export type Formula<Atom> = {
  id: number;
  may: number;
  must: number;
  depth: number;
  mark: number;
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
  /** Keyed by a hash of their parts that does not depend on the order of the parts. */
  private readonly conjunctions = new Map<number, Conjunction<Atom>[]>();
  private count = 0;
  private marks = 0;

  constructor(budget: Budget) {
    this.budget = budget;
    this.TRUE = this.make('and', [], ALL, ALL, 0);
    this.FALSE = this.not(this.TRUE);
  }

  /** Atoms with equal keys must mean the same. */
  atom(key: string, atom: Atom, may = ALL, must = 0, depth = 0): Formula<Atom> {
    this.budget.spend(1 + key.length / 64);
    return getOrCreate(this.atoms, key, () => this.make('atom', atom, may, must, depth));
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
    // Marking each part as it is added finds duplicates far more cheaply than a `Set` does.
    const mark = ++this.marks;
    const body: Formula<Atom>[] = [];
    let may = ALL;
    let must = ALL;
    let depth = 0;
    let hash = 0;
    const take = (part: Formula<Atom>): void => {
      if (part.mark === mark) return;
      part.mark = mark;
      body.push(part);
      hash = (hash + Math.imul(part.id ^ (part.id >>> 3), part.id * 0x9e37 + 0x79b9)) & 0x3fffffff;
    };
    for (const formula of formulas) {
      may &= formula.may;
      must &= formula.must;
      depth = Math.max(depth, formula.depth);
      if (formula.op !== 'and') take(formula);
      else for (const part of formula.body) take(part);
    }
    this.budget.spend(1 + body.length / 4);
    if (may === 0) return this.FALSE;
    if (must === ALL) return this.TRUE;
    if (body.length === 1) return body[0] as Formula<Atom>;
    for (const part of body) if (part.op === 'not' && isMarked(part.body, mark)) return this.FALSE;
    const alike = getOrCreate(this.conjunctions, hash, () => []);
    for (const other of alike) if (other.body.length === body.length && isMarked(other, mark)) return other;
    const made = this.make('and', body, may, must, depth) as Conjunction<Atom>;
    alike.push(made);
    return made;
  }

  or(formulas: readonly Formula<Atom>[]): Formula<Atom> {
    if (formulas.length <= 1) return formulas[0] ?? this.FALSE;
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
    return { id: this.count++, may, must, depth, mark: 0, negation: undefined, op, body } as Formula<Atom>;
  }
}

/** Whether the formula has the mark, whole or in all its parts. */
function isMarked<Atom>(formula: Formula<Atom>, mark: number): boolean {
  return formula.op === 'and' ? formula.body.every((part) => part.mark === mark) : formula.mark === mark;
}
