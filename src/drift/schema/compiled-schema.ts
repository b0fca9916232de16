import { getOrCreate } from '../../base/memo.ts';
import { ALL } from '../logic/formula.ts';
import type { Solver } from '../solver/solver.ts';
import type { Term } from '../solver/terms.ts';
import type { Constraint, ConstraintContext } from './constraint.ts';
import type { SchemaNode } from './node.ts';
import { constraintsOf, kindsOfTypes } from './node-constraints.ts';

interface CompiledNode {
  constraints: Constraint[];
  term: Term;
}

/** What one node no longer enforces. */
interface Waivers {
  constraints: Set<string>;
  names: string[];
  admitted: Term[];
}

type ConstraintKey = Pick<Constraint, 'keyword' | 'name' | 'condition'>;

function keyOf({ keyword, name, condition }: ConstraintKey): string {
  const scope = condition && JSON.stringify('given' in condition ? condition.given : condition.holds);
  return `${keyword} ${scope} ${name === undefined ? '' : `:${name}`}`;
}

/**
 * The term for each node of one schema: the set of values that the node accepts. A loosened copy waives the constraints
 * that were already reported, so that the next counterexample shows another edit. It always accepts everything that the
 * exact schema does.
 */
export class CompiledSchema {
  private readonly solver: Solver;
  private readonly exact: CompiledSchema | undefined;
  private readonly context: ConstraintContext;
  /** By the id of the node. */
  private readonly cache: (CompiledNode | 'compiling' | undefined)[];
  private readonly waivers = new Map<SchemaNode, Waivers>();
  /** The nodes with a waiver in or below them. All others use the terms of the exact schema. */
  private readonly loosened = new Set<SchemaNode>();

  constructor(solver: Solver, nodeCount: number, exact?: CompiledSchema) {
    this.cache = new Array(nodeCount).fill(undefined);
    this.solver = solver;
    this.exact = exact;
    this.context = {
      terms: solver.terms,
      patterns: solver.patterns,
      loose: (node) => this.term(node),
      exact: (node) => (exact ?? this).term(node),
      tolerated: (node) => this.waivers.get(node)?.names ?? [],
    };
  }

  loosenedCopy(): CompiledSchema {
    return new CompiledSchema(this.solver, this.cache.length, this);
  }

  term(node: SchemaNode): Term {
    if (this.cache[node.id] !== 'compiling') return this.compile(node).term;
    const kinds = this.waivers.has(node) ? ALL : kindsOfTypes(node.types);
    return this.solver.terms.lazy(() => this.term(node), kinds);
  }

  constraints(node: SchemaNode): Constraint[] {
    return this.compile(node).constraints;
  }

  waive(node: SchemaNode, constraint: ConstraintKey): void {
    this.waiversOf(node).constraints.add(keyOf(constraint));
  }

  /** Exempts a member from the node's rule for undeclared members. */
  tolerate(node: SchemaNode, name: string): void {
    this.waiversOf(node).names.push(name);
  }

  /** Makes the node accept these values too. */
  admit(node: SchemaNode, values: Term): void {
    this.waiversOf(node).admitted.push(values);
  }

  private waiversOf(node: SchemaNode): Waivers {
    const affected = new Set([node]);
    for (const next of affected) {
      this.solver.terms.budget.spend(0.25);
      this.cache[next.id] = undefined;
      this.loosened.add(next);
      for (const parent of next.parents) affected.add(parent);
    }
    return getOrCreate(this.waivers, node, () => ({ constraints: new Set(), names: [], admitted: [] }));
  }

  private compile(node: SchemaNode): CompiledNode {
    if (this.exact && !this.loosened.has(node)) return this.exact.compile(node);
    const known = this.cache[node.id];
    if (typeof known === 'object') return known;
    const { terms } = this.solver;
    const waivers = this.waivers.get(node);
    this.cache[node.id] = 'compiling';
    const all = constraintsOf(node, this.context);
    const constraints = waivers ? all.filter((constraint) => !waivers.constraints.has(keyOf(constraint))) : all;
    terms.budget.spend(1 + constraints.length);
    const strict = terms.and(constraints.map((constraint) => constraint.term));
    const compiled = { constraints, term: waivers ? terms.or([strict, ...waivers.admitted]) : strict };
    this.cache[node.id] = compiled;
    return compiled;
  }
}
