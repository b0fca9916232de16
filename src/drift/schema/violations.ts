import { isObject, type Json, type JsonObject, member } from '../../base/json.ts';
import type { Solver } from '../solver/solver.ts';
import { isScalar, kindOf, listedValues, type Scalar, type Term } from '../solver/terms.ts';
import type { CompiledSchema } from './compiled-schema.ts';
import type { Condition, Constraint } from './constraint.ts';
import type { SchemaNode } from './node.ts';
import type { Shapes, Variant } from './shape.ts';

interface ValueLocation {
  /** The keys and indexes that lead from the whole value to `value`. */
  steps: (string | number)[];
  value: Json;
  condition?: Condition;
}

/** The member that picks a branch of a union, and the values that pick one. */
export interface Tag {
  name: string;
  values: Scalar[];
}

/** One reason why a schema refuses a value, at the deepest node that is responsible. */
export type Violation = ValueLocation & { node: SchemaNode } & (
    | { is: 'constraint'; constraint: Constraint }
    /** The last step is a name that a closed object does not declare. */
    | { is: 'extra'; constraint: Constraint }
    /** No branch of a union is of the value's form. */
    | { is: 'form'; tag: Tag | undefined }
    | { is: 'kind' }
    | { is: 'unlisted' }
  );

/** The names that an `extra` or a `form` violation is about, as far as the variant declares them. */
export function declaredNamesAt({ is, steps, value }: Violation, variant: Variant | undefined): string[] {
  const names = is === 'form' ? Object.keys(value as JsonObject) : steps.slice(-1).map(String);
  return names.filter((name) => variant?.properties.has(name));
}

export class ViolationFinder {
  private readonly solver: Solver;
  private readonly compiled: CompiledSchema;
  private readonly shapes: Shapes;

  constructor(shapes: Shapes, compiled: CompiledSchema) {
    this.solver = shapes.solver;
    this.compiled = compiled;
    this.shapes = shapes;
  }

  violations(node: SchemaNode, location: ValueLocation): Violation[] {
    const term = this.compiled.term(node);
    if (!this.refuses(term, location.value)) return [];
    this.solver.terms.budget.spend(2);
    if (!(term.may & kindOf(location.value))) {
      const inner = node.allOf.find((part) => !(this.compiled.term(part).may & kindOf(location.value)));
      return inner ? this.violations(inner, location) : [{ ...location, node, is: 'kind' }];
    }
    const failing = this.compiled
      .constraints(node)
      .filter((constraint) => this.refuses(constraint.term, location.value));
    return failing.flatMap((constraint) => {
      const here = { ...location, condition: constraint.condition ?? location.condition };
      const deeper = this.within(node, constraint, here);
      return deeper.length > 0 ? deeper : [{ ...here, node, is: 'constraint', constraint }];
    });
  }

  private refuses(term: Term, value: Json): boolean {
    return this.solver.holds(term, value) === false;
  }

  private within(node: SchemaNode, constraint: Constraint, location: ValueLocation): Violation[] {
    const { child, branches } = constraint;
    if (branches) return this.withinUnion(node, branches, location);
    if (!child) return [];
    if (constraint.keyword === 'allOf') return this.violations(child, location);
    // Only the first invalid member or item is reported, since the rest have the same schema.
    for (const step of this.coveredSteps(constraint, location.value)) {
      const below = {
        ...location,
        steps: [...location.steps, step],
        value: (location.value as JsonObject)[step] as Json,
      };
      const closed = child === node.otherProperties && this.compiled.term(child).may === 0;
      const violations: Violation[] = closed
        ? [{ ...below, node, is: 'extra', constraint }]
        : this.violations(child, below);
      if (violations.length > 0) return violations;
    }
    return [];
  }

  private coveredSteps({ covers, name }: Constraint, value: Json): (string | number)[] {
    if (covers === undefined) return [name as string];
    if (typeof covers === 'function') return [...(value as Json[]).keys()].filter(covers);
    return Object.keys(value as JsonObject).filter((key) => this.solver.holds(covers, key));
  }

  /** Reports the violations of the branch that the value most resembles. */
  private withinUnion(node: SchemaNode, branches: readonly SchemaNode[], location: ValueLocation): Violation[] {
    const { value } = location;
    const ofKind = branches.filter((branch) => this.compiled.term(branch).may & kindOf(value));
    const isListing = (branch: SchemaNode): boolean => listedValues(this.compiled.term(branch)) !== undefined;
    if (ofKind.length === 1) return this.violations(ofKind[0] as SchemaNode, location);
    if (ofKind.every(isListing)) return [{ ...location, node, is: 'unlisted' }];
    if (!node.unions.includes(branches)) return [];

    const tag = this.tagOf(ofKind, value);
    const [best] = ofKind
      .filter((branch) => !tag || this.tagValues(branch, tag.name)?.has(member(value, tag.name) as Scalar) !== false)
      .map((branch) => ({ known: this.knownNames(branch, value), violations: this.violations(branch, location) }))
      .sort(
        (a, b) =>
          b.known - a.known ||
          depthOf(b.violations) - depthOf(a.violations) ||
          a.violations.length - b.violations.length,
      );
    const hasNames = isObject(value) && Object.keys(value).length > 0;
    const isUnknownForm = !best || (hasNames && best.known === 0 && depthOf(best.violations) === location.steps.length);
    return isUnknownForm ? [{ ...location, node, is: 'form', tag: best ? undefined : tag }] : best.violations;
  }

  private tagValues(branch: SchemaNode, name: string): Set<Scalar> | undefined {
    return this.solver.terms.tagsOf(this.shapes.compiled.term(branch)).get(name);
  }

  /** The member of the value that picks a branch: two of them have no value for it in common. */
  private tagOf(branches: SchemaNode[], value: Json): Tag | undefined {
    const [first, ...rest] = branches.map((branch) => this.shapes.compiled.term(branch));
    const names = rest.flatMap((other) => this.solver.terms.clashingTags(first as Term, other));
    const name = names.find((candidate) => isScalar(member(value, candidate) ?? []));
    if (name === undefined) return undefined;
    return { name, values: branches.flatMap((branch) => [...(this.tagValues(branch, name) ?? [])]) };
  }

  private knownNames(branch: SchemaNode, value: Json): number {
    return isObject(value) ? Object.keys(value).filter((name) => this.shapes.of([branch]).declaration(name)).length : 0;
  }
}

function depthOf(violations: Violation[]): number {
  return Math.min(...violations.map(({ steps }) => steps.length));
}
