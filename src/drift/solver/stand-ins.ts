import type { Json } from '../../base/json.ts';
import type { Truth } from './evaluate.ts';
import type { Answer, Reasoner } from './facts.ts';
import { isScalar, KIND, type Term } from './terms.ts';

/**
 * Placeholders for the parts of a schema that no example can be built for, such as a remote reference. Each stands for
 * any one value of its part, so all that is known of it is what holds of every such value. The only assumption is that
 * the part accepts something.
 */
export class StandIns {
  private readonly exact: Reasoner;
  private readonly parts = new Map<Json, Term>();

  /** `exact` is a reasoner that uses no stand-ins. */
  constructor(parts: Iterable<Term>, exact: Reasoner) {
    this.exact = exact;
    for (const part of new Set(parts)) if (exact.example(part) === 'unknown') this.add(part);
  }

  add(part: Term): Answer {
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

  example(goal: Term): Answer {
    for (const [value, part] of this.parts) if (this.isWithin(part, goal)) return { value };
    return 'unknown';
  }

  holds(term: Term, standIn: Json): Truth {
    const part = this.parts.get(standIn) as Term;
    if (this.isWithin(part, term)) return true;
    return this.isWithin(part, this.exact.terms.not(term)) ? false : undefined;
  }

  private isWithin(part: Term, whole: Term): boolean {
    return this.exact.example(this.exact.terms.without(part, whole)) === 'none';
  }
}
