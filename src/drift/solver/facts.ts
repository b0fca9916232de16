import type { Json } from '../../base/json.ts';
import type { Patterns } from '../pattern/patterns.ts';
import type { Truth } from './evaluate.ts';
import type { Atom, Scalar, Term, Terms } from './terms.ts';

/** An example, a proof that there is none, or neither. */
export type Answer<T extends Json = Json> = { value: T } | 'none' | 'unknown';

export function isFound<T extends Json>(answer: Answer<T>): answer is { value: T } {
  return typeof answer === 'object';
}

/** The first example that any option gives. There is none only if every option has none. */
export function firstFound<O, T extends Json>(options: Iterable<O>, attempt: (option: O) => Answer<T>): Answer<T> {
  let outcome: Answer<T> = 'none';
  for (const option of options) {
    const answer = attempt(option);
    if (isFound(answer)) return answer;
    if (answer === 'unknown') outcome = answer;
  }
  return outcome;
}

/** An example for every part. One part that has none settles it, however the others fare. */
export function allFound<P>(parts: Iterable<P>, attempt: (part: P) => Answer): Answer<Json[]> {
  const values: Json[] = [];
  let unknown = false;
  for (const part of parts) {
    const answer = attempt(part);
    if (answer === 'none') return answer;
    if (answer === 'unknown') unknown = true;
    else values.push(answer.value);
  }
  return unknown ? 'unknown' : { value: values };
}

/** What the builders of each kind of value need from the solver. */
export interface Reasoner {
  terms: Terms;
  patterns: Patterns;
  example(term: Term): Answer;
  /** In place of an example too large to build. The term must be known to have one. */
  standIn(term: Term): Answer;
  holds(term: Term, value: Json): Truth;
}

type AtomOf<Is extends Atom['is']> = Atom & { is: Is };

/** The atoms that one value must make true, and false. */
export class Facts {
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
    return Math.max(0, ...this.yes('size').map(({ least }) => least));
  }

  get maxSize(): number {
    return Math.min(...this.no('size').map(({ least }) => least - 1));
  }

  get excluded(): Set<Scalar> {
    return new Set(this.no('among').flatMap(({ values }) => [...values]));
  }
}
