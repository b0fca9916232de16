import { isObject, type Json } from '../../base/json.ts';
import { getOrCreate } from '../../base/memo.ts';
import { ALL, type Formula, Formulas } from '../logic/formula.ts';

/** The kinds of JSON value as bits, in the order in which they make the plainest examples. */
export const KIND = { string: 1, number: 2, boolean: 4, null: 8, array: 16, object: 32 } as const;

export function kindOf(value: Json): number {
  if (typeof value === 'string') return KIND.string;
  if (typeof value !== 'object') return typeof value === 'number' ? KIND.number : KIND.boolean;
  if (value === null) return KIND.null;
  return Array.isArray(value) ? KIND.array : KIND.object;
}

export type Scalar = null | boolean | number | string;

export function isScalar(value: Json): value is Scalar {
  return value === null || typeof value !== 'object';
}

/** Every keyword compiles to these. Each atom asserts that something exists, and is false for other kinds of value. */
export type Atom =
  | { is: 'kind' }
  | { is: 'among'; values: Set<Scalar> }
  /** At least `min` characters, items or members. */
  | { is: 'size'; min: number }
  | { is: 'above' | 'below'; bound: number }
  | { is: 'multiple'; of: number }
  | { is: 'pattern'; source: string }
  | { is: 'item'; index: number; value: Term }
  | { is: 'items'; from: number; min: number; value: Term }
  | { is: 'duplicates' }
  | { is: 'member'; name: string; value: Term }
  | { is: 'someMember'; name: Term; value: Term }
  /** A remote reference or an unsupported pattern: equal to itself, and otherwise unknown. */
  | { is: 'opaque' };

/** A set of JSON values. The bits of its `may` and `must` are kinds. */
export type Term = Formula<Atom>;

/** Whether a value is in a term. Undefined if that depends on an `opaque` atom. */
export type Truth = boolean | undefined;

/** The members for which a term lists the allowed values. Such tags tell the branches of a union apart. */
type Tags = Map<string, Set<Scalar>>;

function byKindAndValue(a: Scalar, b: Scalar): number {
  return kindOf(a) - kindOf(b) || ((a as string) < (b as string) ? -1 : 1);
}

function amongOf(term: Term): Set<Scalar> | undefined {
  return term.op === 'atom' && term.body.is === 'among' ? term.body.values : undefined;
}

function allListed(terms: readonly Term[]): Scalar[] {
  return terms.filter(amongOf).flatMap((term) => [...(amongOf(term) ?? [])]);
}

function conjuncts(term: Term): Term[] {
  return term.op === 'and' ? term.body : [term];
}

/** The only values that the term can accept, if it lists them as `enum` does. */
export function listedValues(term: Term): Set<Scalar> | undefined {
  return conjuncts(term).map(amongOf).find(Boolean);
}

export class Terms extends Formulas<Atom> {
  private readonly byKinds: Term[] = [];
  private readonly tags = new Map<Term, Tags>();

  kinds(mask: number): Term {
    if (mask === ALL || mask === 0) return mask === 0 ? this.FALSE : this.TRUE;
    this.byKinds[mask] ??= this.atom(`kind ${mask}`, { is: 'kind' }, mask, mask);
    return this.byKinds[mask];
  }

  /** Applies a term to one kind of value and accepts all other kinds, as JSON Schema keywords do. */
  ifKind(kind: number, term: Term): Term {
    return this.implies(this.kinds(kind), term);
  }

  among(values: readonly Json[]): Term {
    if (values.length === 0) return this.FALSE;
    const scalars = new Set(values.filter(isScalar));
    const composites = values.filter((value) => !isScalar(value)).map((value) => this.exactly(value));
    if (scalars.size === 0) return this.or(composites);
    this.budget.spend(scalars.size / 4);
    const key = JSON.stringify([...scalars].sort(byKindAndValue));
    const may = [...scalars].reduce((mask: number, value) => mask | kindOf(value), 0);
    const must = (scalars.has(null) ? KIND.null : 0) | (scalars.has(true) && scalars.has(false) ? KIND.boolean : 0);
    return this.or([this.atom(`among ${key}`, { is: 'among', values: scalars }, may, must), ...composites]);
  }

  /** Like `or`, but merges the branches that list values into one list. */
  union(branches: readonly Term[]): Term {
    return this.or([this.among(allListed(branches)), ...branches.filter((branch) => !amongOf(branch))]);
  }

  size(kind: number, min: number): Term {
    return min <= 0 ? this.kinds(kind) : this.atom(`size ${kind} ${min}`, { is: 'size', min }, kind);
  }

  exactSize(kind: number, size: number): Term {
    return this.without(this.size(kind, size), this.size(kind, size + 1));
  }

  beyond(is: 'above' | 'below', bound: number): Term {
    return this.atom(`${is} ${bound}`, { is, bound }, KIND.number);
  }

  multiple(of: number): Term {
    return this.atom(`multiple ${of}`, { is: 'multiple', of }, KIND.number);
  }

  pattern(source: string): Term {
    return this.atom(`pattern ${source}`, { is: 'pattern', source }, KIND.string);
  }

  opaque(identity: string, may: number): Term {
    return this.atom(`opaque ${may} ${identity}`, { is: 'opaque' }, may);
  }

  duplicates(): Term {
    return this.atom('duplicates', { is: 'duplicates' }, KIND.array);
  }

  item(index: number, value: Term): Term {
    if (value === this.FALSE) return value;
    return this.atom(`item ${index} ${value.id}`, { is: 'item', index, value }, KIND.array, 0, value.depth + 1);
  }

  /** At least `min` of the items from index `from` on are in `value`. */
  items(from: number, min: number, value: Term): Term {
    if (min <= 0) return this.kinds(KIND.array);
    if (value === this.FALSE) return value;
    return this.atom(
      `items ${from} ${min} ${value.id}`,
      { is: 'items', from, min, value },
      KIND.array,
      0,
      value.depth + 1,
    );
  }

  member(name: string, value = this.TRUE): Term {
    if (value === this.FALSE) return value;
    return this.atom(`member ${value.id} ${name}`, { is: 'member', name, value }, KIND.object, 0, value.depth + 1);
  }

  someMember(name: Term, value = this.TRUE): Term {
    if (value === this.FALSE || (name.may & KIND.string) === 0) return this.FALSE;
    return this.atom(`some ${name.id} ${value.id}`, { is: 'someMember', name, value }, KIND.object, 0, value.depth + 1);
  }

  itemIfPresent(index: number, value: Term): Term {
    return this.not(this.item(index, this.not(value)));
  }

  everyItem(from: number, value: Term): Term {
    return this.not(this.items(from, 1, this.not(value)));
  }

  memberIfPresent(name: string, value: Term): Term {
    return this.not(this.member(name, this.not(value)));
  }

  everyMember(name: Term, value: Term): Term {
    return this.not(this.someMember(name, this.not(value)));
  }

  tagsOf(term: Term): Tags {
    return getOrCreate(this.tags, term, () => {
      const tags: Tags = new Map();
      for (const part of conjuncts(term)) {
        const atom = part.op === 'not' && part.body.op === 'atom' ? part.body.body : undefined;
        const values = atom?.is === 'member' && listedValues(this.not(atom.value));
        if (values) tags.set(atom.name, values);
      }
      return tags;
    });
  }

  /** The members for which the two terms have no value in common. */
  clashingTags(a: Term, b: Term): string[] {
    const others = this.tagsOf(b);
    const names: string[] = [];
    for (const [name, values] of this.tagsOf(a)) {
      this.budget.spend(values.size / 4);
      const other = others.get(name);
      if (other && ![...values].some((value) => other.has(value))) names.push(name);
    }
    return names;
  }

  /** The values that are in more than one of the branches. */
  overlap(branches: readonly Term[]): Term {
    const seen = new Set<Scalar>();
    const listed = allListed(branches);
    const repeated = listed.filter((value) => seen.has(value) || !seen.add(value));
    // Sorted, so that the order of the branches makes no difference to the term.
    const rest = [this.among(listed), ...branches.filter((branch) => !amongOf(branch))].sort((a, b) => a.id - b.id);
    const pairs = rest.map((branch, index) =>
      this.and([branch, this.or(rest.slice(index + 1).filter((other) => !this.areDisjoint(branch, other)))]),
    );
    return this.or([this.among(repeated), ...pairs]);
  }

  private areDisjoint(a: Term, b: Term): boolean {
    this.budget.spend(0.25);
    const shared = a.may & b.may;
    if (shared !== KIND.object) return shared === 0;
    const requires = (name: string): boolean => conjuncts(a).includes(this.ifKind(KIND.object, this.member(name)));
    return this.clashingTags(a, b).some(requires);
  }

  private exactly(value: Json): Term {
    if (isScalar(value)) return this.among([value]);
    const parts = isObject(value)
      ? Object.entries(value).map(([name, item]) => this.member(name, this.exactly(item)))
      : value.map((item, index) => this.item(index, this.exactly(item)));
    return this.and([this.kinds(kindOf(value)), this.not(this.size(kindOf(value), parts.length + 1)), ...parts]);
  }
}
