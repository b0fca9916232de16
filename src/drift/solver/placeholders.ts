import type { Json } from '../../base/json.ts';
import type { Solution, SolverContext } from './solution.ts';
import { isScalar, KIND, type Term, type Truth } from './terms.ts';

/**
 * Placeholders for the parts of a schema that no example can be built for, such as a remote reference. Each stands for
 * any one value of its part, so all that is known of it is what holds of every such value. The only assumption is that
 * the part accepts something.
 */
export class Placeholders {
  private readonly exact: SolverContext;
  private readonly parts = new Map<Json, Term>();

  /** `exact` is a solver that uses no placeholders. */
  constructor(parts: Iterable<Term>, exact: SolverContext) {
    this.exact = exact;
    for (const part of new Set(parts)) if (exact.example(part) === 'unknown') this.add(part);
  }

  add(part: Term): Solution {
    const composite = part.may & KIND.array ? [] : {};
    const value = part.may & KIND.string ? `<some text ${this.parts.size + 1}>` : composite;
    this.parts.set(value, part);
    return { value };
  }

  has(value: Json): boolean {
    return this.parts.has(value);
  }

  areIn(value: Json): boolean {
    this.exact.terms.budget.spend(0.25);
    return this.has(value) || (!isScalar(value) && Object.values(value).some((item) => this.areIn(item)));
  }

  example(goal: Term): Solution {
    for (const [value, part] of this.parts) if (this.isWithin(part, goal)) return { value };
    return 'unknown';
  }

  holds(term: Term, placeholder: Json): Truth {
    const part = this.parts.get(placeholder) as Term;
    if (this.isWithin(part, term)) return true;
    return this.isWithin(part, this.exact.terms.not(term)) ? false : undefined;
  }

  private isWithin(part: Term, whole: Term): boolean {
    return this.exact.example(this.exact.terms.without(part, whole)) === 'none';
  }
}
