import { getOrCreate } from '../../base/memo.ts';
import { ALL } from '../formula.ts';
import type { Solver } from '../solver/solver.ts';
import type { Term } from '../solver/terms.ts';
import { type Check, type CheckContext, checksOf, kindsOfTypes } from './checks.ts';
import type { SchemaNode } from './node.ts';

interface Compiled {
  checks: Check[];
  term: Term;
}

/** What one node has been let off. */
interface Waivers {
  checks: Set<string>;
  names: string[];
  admitted: Term[];
}

type CheckName = Pick<Check, 'keyword' | 'name' | 'condition'>;

function keyOf({ keyword, name, condition }: CheckName): string {
  const scope = condition && JSON.stringify('given' in condition ? condition.given : condition.holds);
  return `${keyword} ${scope} ${name === undefined ? '' : `:${name}`}`;
}

/**
 * The set of values that each node of one schema accepts. A loosened copy can be let off the checks that were already
 * reported, so that the next counterexample shows another edit. It always accepts all that the exact one does.
 */
export class Meaning {
  private readonly solver: Solver;
  private readonly exact: Meaning | undefined;
  private readonly context: CheckContext;
  /** By the id of the node. */
  private readonly compiled: (Compiled | 'under way' | undefined)[];
  private readonly waivers = new Map<SchemaNode, Waivers>();
  /** The nodes with a waiver in or below them. The rest mean what they mean exactly. */
  private readonly loosened = new Set<SchemaNode>();

  constructor(solver: Solver, nodeCount: number, exact?: Meaning) {
    this.compiled = new Array(nodeCount).fill(undefined);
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

  loosenedCopy(): Meaning {
    return new Meaning(this.solver, this.compiled.length, this);
  }

  term(node: SchemaNode): Term {
    if (this.compiled[node.id] !== 'under way') return this.compile(node).term;
    const kinds = this.waivers.has(node) ? ALL : kindsOfTypes(node.types);
    return this.solver.terms.lazy(() => this.term(node), kinds);
  }

  checks(node: SchemaNode): Check[] {
    return this.compile(node).checks;
  }

  waive(node: SchemaNode, check: CheckName): void {
    this.waiversOf(node).checks.add(keyOf(check));
  }

  /** Lets a member past the node's rule for undeclared members. */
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
      this.compiled[next.id] = undefined;
      this.loosened.add(next);
      for (const parent of next.parents) affected.add(parent);
    }
    return getOrCreate(this.waivers, node, () => ({ checks: new Set(), names: [], admitted: [] }));
  }

  private compile(node: SchemaNode): Compiled {
    if (this.exact && !this.loosened.has(node)) return this.exact.compile(node);
    const known = this.compiled[node.id];
    if (typeof known === 'object') return known;
    const { terms } = this.solver;
    const waivers = this.waivers.get(node);
    this.compiled[node.id] = 'under way';
    const all = checksOf(node, this.context);
    const checks = waivers ? all.filter((check) => !waivers.checks.has(keyOf(check))) : all;
    terms.budget.spend(1 + checks.length);
    const strict = terms.and(checks.map((check) => check.term));
    const compiled = { checks, term: waivers ? terms.or([strict, ...waivers.admitted]) : strict };
    this.compiled[node.id] = compiled;
    return compiled;
  }
}
