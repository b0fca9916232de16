import { isObject, type Json, type JsonObject, member } from '../../base/json.ts';
import type { Solver } from '../solver/solver.ts';
import { isScalar, kindOf, listedValues, type Scalar, type Term } from '../solver/terms.ts';
import type { Check, Condition } from './checks.ts';
import type { Meaning } from './meaning.ts';
import type { SchemaNode } from './node.ts';
import type { Shapes, Variant } from './shape.ts';

interface Spot {
  /** The way from the whole value to `value`. */
  steps: (string | number)[];
  value: Json;
  condition?: Condition;
}

/** The member that picks a branch of a union, and the values that pick one. */
export interface Tag {
  name: string;
  values: Scalar[];
}

/** One reason for which a schema refuses a value, at the deepest node that can be blamed. */
export type Fault = Spot & { node: SchemaNode } & (
    | { is: 'check'; check: Check }
    /** The last step is a name that a closed object does not declare. */
    | { is: 'extra'; check: Check }
    /** No branch of a union is of the value's form. */
    | { is: 'form'; tag: Tag | undefined }
    | { is: 'kind' }
    | { is: 'unlisted' }
  );

/** The names that an `extra` or a `form` fault is about, as far as the variant declares them. */
export function declaredNamesAt({ is, steps, value }: Fault, variant: Variant | undefined): string[] {
  const names = is === 'form' ? Object.keys(value as JsonObject) : steps.slice(-1).map(String);
  return names.filter((name) => variant?.properties.has(name));
}

export class Blame {
  private readonly solver: Solver;
  private readonly meaning: Meaning;
  private readonly shapes: Shapes;

  constructor(shapes: Shapes, meaning: Meaning) {
    this.solver = shapes.solver;
    this.meaning = meaning;
    this.shapes = shapes;
  }

  faults(node: SchemaNode, spot: Spot): Fault[] {
    const term = this.meaning.term(node);
    if (!this.refuses(term, spot.value)) return [];
    this.solver.terms.budget.spend(2);
    if (!(term.may & kindOf(spot.value))) {
      const inner = node.allOf.find((part) => !(this.meaning.term(part).may & kindOf(spot.value)));
      return inner ? this.faults(inner, spot) : [{ ...spot, node, is: 'kind' }];
    }
    const failing = this.meaning.checks(node).filter((check) => this.refuses(check.term, spot.value));
    return failing.flatMap((check) => {
      const here = { ...spot, condition: check.condition ?? spot.condition };
      const deeper = this.within(node, check, here);
      return deeper.length > 0 ? deeper : [{ ...here, node, is: 'check', check }];
    });
  }

  private refuses(term: Term, value: Json): boolean {
    return this.solver.holds(term, value) === false;
  }

  private within(node: SchemaNode, check: Check, spot: Spot): Fault[] {
    const { child, branches } = check;
    if (branches) return this.withinUnion(node, branches, spot);
    if (!child) return [];
    if (check.keyword === 'allOf') return this.faults(child, spot);
    // The first member or item at fault stands for the rest, which have the same schema.
    for (const step of this.coveredSteps(check, spot.value)) {
      const below = { ...spot, steps: [...spot.steps, step], value: (spot.value as JsonObject)[step] as Json };
      const closed = child === node.otherProperties && this.meaning.term(child).may === 0;
      const faults: Fault[] = closed ? [{ ...below, node, is: 'extra', check }] : this.faults(child, below);
      if (faults.length > 0) return faults;
    }
    return [];
  }

  private coveredSteps({ covers, name }: Check, value: Json): (string | number)[] {
    if (covers === undefined) return [name as string];
    if (typeof covers === 'function') return [...(value as Json[]).keys()].filter(covers);
    return Object.keys(value as JsonObject).filter((key) => this.solver.holds(covers, key));
  }

  /** Blames the branch that the value was most plainly meant for. */
  private withinUnion(node: SchemaNode, branches: readonly SchemaNode[], spot: Spot): Fault[] {
    const { value } = spot;
    const ofKind = branches.filter((branch) => this.meaning.term(branch).may & kindOf(value));
    const isListing = (branch: SchemaNode): boolean => listedValues(this.meaning.term(branch)) !== undefined;
    if (ofKind.length === 1) return this.faults(ofKind[0] as SchemaNode, spot);
    if (ofKind.every(isListing)) return [{ ...spot, node, is: 'unlisted' }];
    if (!node.unions.includes(branches)) return [];

    const tag = this.tagOf(ofKind, value);
    const [best] = ofKind
      .filter((branch) => !tag || this.tagValues(branch, tag.name)?.has(member(value, tag.name) as Scalar) !== false)
      .map((branch) => ({ known: this.knownNames(branch, value), faults: this.faults(branch, spot) }))
      .sort((a, b) => b.known - a.known || depthOf(b.faults) - depthOf(a.faults) || a.faults.length - b.faults.length);
    const hasNames = isObject(value) && Object.keys(value).length > 0;
    const isStranger = !best || (hasNames && best.known === 0 && depthOf(best.faults) === spot.steps.length);
    return isStranger ? [{ ...spot, node, is: 'form', tag: best ? undefined : tag }] : best.faults;
  }

  private tagValues(branch: SchemaNode, name: string): Set<Scalar> | undefined {
    return this.solver.terms.tagsOf(this.shapes.meaning.term(branch)).get(name);
  }

  /** The member of the value that picks a branch: two of them have no value for it in common. */
  private tagOf(branches: SchemaNode[], value: Json): Tag | undefined {
    const [first, ...rest] = branches.map((branch) => this.shapes.meaning.term(branch));
    const names = rest.flatMap((other) => this.solver.terms.clashingTags(first as Term, other));
    const name = names.find((candidate) => isScalar(member(value, candidate) ?? []));
    if (name === undefined) return undefined;
    return { name, values: branches.flatMap((branch) => [...(this.tagValues(branch, name) ?? [])]) };
  }

  private knownNames(branch: SchemaNode, value: Json): number {
    return isObject(value) ? Object.keys(value).filter((name) => this.shapes.of([branch]).declaration(name)).length : 0;
  }
}

function depthOf(faults: Fault[]): number {
  return Math.min(...faults.map(({ steps }) => steps.length));
}
