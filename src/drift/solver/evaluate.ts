import { type Json, type JsonObject, member } from '../../base/json.ts';
import type { Budget } from '../logic/budget.ts';
import type { Patterns } from '../pattern/patterns.ts';
import { isMultiple } from './decimal.ts';
import type { Placeholders } from './placeholders.ts';
import { type Atom, isScalar, kindOf, type Scalar, type Term, type Truth } from './terms.ts';

const SURROGATE_PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;

function atLeast<T>(min: number, items: readonly T[], test: (item: T) => Truth): Truth {
  let [sure, unsure] = [0, 0];
  for (const item of items) {
    const truth = test(item);
    if (truth === undefined) unsure++;
    else if (truth && ++sure >= min) return true;
  }
  return sure + unsure >= min ? undefined : false;
}

function opposite(truth: Truth): Truth {
  return truth === undefined ? truth : !truth;
}

export function every<T>(items: readonly T[], test: (item: T) => Truth): Truth {
  return opposite(atLeast(1, items, (item) => opposite(test(item))));
}

/** Says whether a value is in a term. */
export class Evaluator {
  placeholders: Placeholders | undefined;
  private readonly budget: Budget;
  private readonly patterns: Patterns;
  /** Each term's last result, so that a definition that many branches share is evaluated once. */
  private readonly last = new Map<Term, { value: Json; truth: Truth }>();

  constructor(budget: Budget, patterns: Patterns) {
    this.budget = budget;
    this.patterns = patterns;
  }

  holds(term: Term, value: Json): Truth {
    this.budget.spend(0.25);
    if (this.placeholders?.has(value)) return this.placeholders.holds(term, value);
    const kind = kindOf(value);
    if (term.must & kind) return true;
    if (!(term.may & kind)) return false;
    if (term.op === 'not') return opposite(this.holds(term.body, value));
    if (term.op === 'lazy') return this.holds(term.body(), value);
    if (term.op === 'atom') return this.atomHolds(term.body, value);
    const last = this.last.get(term);
    if (last?.value === value) return last.truth;
    const truth = every(term.body, (part) => this.holds(part, value));
    this.last.set(term, { value, truth });
    return truth;
  }

  /** The caller has made sure that the value is of the kind that the atom applies to. */
  private atomHolds(atom: Atom, value: Json): Truth {
    switch (atom.is) {
      case 'kind':
        return true;
      case 'opaque':
        return undefined;
      case 'among':
        return atom.values.has(value as Scalar);
      case 'size':
        return this.sizeOf(value) >= atom.min;
      case 'above':
        return (value as number) > atom.bound;
      case 'below':
        return (value as number) < atom.bound;
      case 'multiple':
        this.budget.spend(2);
        return isMultiple(value as number, atom.of);
      case 'pattern':
        return this.patterns.matches(atom.source, value as string);
      case 'item':
        return this.holdsIfPresent(atom.value, (value as Json[])[atom.index]);
      case 'items':
        return atLeast(atom.min, (value as Json[]).slice(atom.from), (item) => this.holds(atom.value, item));
      case 'duplicates':
        return new Set((value as Json[]).map((item) => this.keyOf(item))).size < (value as Json[]).length;
      case 'member':
        return this.holdsIfPresent(atom.value, member(value, atom.name));
      case 'someMember':
        return atLeast(1, Object.entries(value as JsonObject), ([name, item]) => {
          const named = this.holds(atom.name, name);
          return named === false ? false : this.holds(atom.value, item) && named;
        });
    }
  }

  private holdsIfPresent(term: Term, value: Json | undefined): Truth {
    return value !== undefined && this.holds(term, value);
  }

  /**
   * A key that is equal for equal values. Unlike `jsonKey` it is charged to the budget, since an example that reuses
   * its parts can be huge as text.
   */
  private keyOf(value: Json): string {
    this.budget.spend(typeof value === 'string' ? 1 + value.length / 64 : 1);
    if (isScalar(value)) return JSON.stringify(value);
    const members = Object.entries(value).map(([name, item]) => `${JSON.stringify(name)}:${this.keyOf(item)}`);
    return `${kindOf(value)}{${members.sort()}}`;
  }

  private sizeOf(value: Json): number {
    if (typeof value === 'string') return value.length - (value.match(SURROGATE_PAIR)?.length ?? 0);
    return Array.isArray(value) ? value.length : Object.keys(value as JsonObject).length;
  }
}
