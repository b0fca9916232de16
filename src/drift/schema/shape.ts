import { jsonEqual } from '../../base/json.ts';
import { getOrCreate } from '../../base/memo.ts';
import type { Solver } from '../solver/solver.ts';
import { KIND, type Term } from '../solver/terms.ts';
import { CompiledSchema } from './compiled-schema.ts';
import { patternTerm } from './constraint.ts';
import type { SchemaNode } from './node.ts';

/** A member's name, an item's index, or the members whose names are not declared. */
export type Step = string | number | typeof OTHER_NAMES;
export const OTHER_NAMES = null;

/** The shapes of one schema: one for each position in a value. */
export class Shapes {
  readonly solver: Solver;
  readonly compiled: CompiledSchema;
  private readonly known = new Map<SchemaNode | string, Shape>();

  constructor(solver: Solver, nodeCount: number) {
    this.solver = solver;
    this.compiled = new CompiledSchema(solver, nodeCount);
  }

  of(nodes: readonly SchemaNode[], conditional: readonly SchemaNode[] = []): Shape {
    this.solver.terms.budget.spend(1 + nodes.length + conditional.length);
    const always = distinct(nodes);
    const sometimes = distinct(conditional);
    const idsOf = (list: readonly SchemaNode[]): string => list.map(({ id }) => id).join();
    const key =
      always.length === 1 && sometimes.length === 0
        ? (always[0] as SchemaNode)
        : `${idsOf(always)};${idsOf(sometimes)}`;
    return getOrCreate(this.known, key, () => new Shape(this, this.known.size, always, sometimes));
  }
}

/** All that a schema says about one position in a value. */
export class Shape {
  readonly id: number;
  readonly nodes: SchemaNode[];
  /** Nodes that apply here only under a condition. They still declare names. */
  private readonly conditional: SchemaNode[];
  private readonly shapes: Shapes;
  private expanded: Variant[] | undefined;

  constructor(shapes: Shapes, id: number, nodes: SchemaNode[], conditional: SchemaNode[]) {
    this.id = id;
    this.shapes = shapes;
    this.nodes = nodes;
    this.conditional = conditional;
  }

  get term(): Term {
    return this.shapes.solver.terms.and(this.nodes.map((node) => this.shapes.compiled.term(node)));
  }

  /** The node that defines this position, after following any references. */
  get definition(): SchemaNode | undefined {
    let node = this.nodes[0] ?? this.conditional[0];
    while (node?.ref) node = node.ref;
    return node;
  }

  /** The same shape without the nodes that do no more than refer to another. */
  get direct(): Shape {
    const past = (node: SchemaNode): SchemaNode =>
      node.ref && this.shapes.compiled.constraints(node).length === 1 ? past(node.ref) : node;
    return this.nodes.some(({ ref }) => ref) ? this.shapes.of(this.nodes.map(past), this.conditional) : this;
  }

  /** One for each choice of union branches that can hold a value. */
  get variants(): Variant[] {
    this.expanded ??= this.expand(this.nodes)
      .map((nodes) => new Variant(this.shapes, distinct(nodes), this.conditional))
      .filter(({ term }) => term.may !== 0);
    return this.expanded;
  }

  /** Whether both are written identically, with no reference that could resolve differently. */
  isWrittenAs(other: Shape): boolean {
    const [own, theirs, ...more] = [...this.nodes, ...other.nodes, ...this.conditional, ...other.conditional];
    if (more.length > 0 || own !== this.nodes[0] || theirs !== other.nodes[0]) return false;
    return !!own && !own.hasReference && jsonEqual(own.written, theirs?.written);
  }

  declaration(name: string): SchemaNode | undefined {
    this.shapes.solver.terms.budget.spend(this.variants.length / 8);
    return this.variants.find((variant) => variant.properties.has(name))?.properties.get(name);
  }

  private expand(nodes: readonly SchemaNode[]): SchemaNode[][] {
    const { budget } = this.shapes.solver.terms;
    let choices: SchemaNode[][] = [[]];
    const combine = (options: SchemaNode[][]): void => {
      const lefts = choices;
      // Charged in advance, so that a product that is too large is never built.
      const [left, right] = [lefts, options].map((lists) => lists.reduce((sum, { length }) => sum + length, 0)) as [
        number,
        number,
      ];
      budget.spend(lefts.length * options.length + (left * options.length + right * lefts.length) / 4);
      choices = [];
      for (const one of lefts) for (const other of options) choices.push(one.concat(other));
    };
    for (const node of nodes) {
      budget.spend(choices.length / 4);
      for (const choice of choices) choice.push(node);
      if (node.allOf.length > 0) combine(this.expand(node.allOf));
      for (const branches of node.unions) {
        const options: SchemaNode[][] = [];
        for (const branch of branches) for (const option of this.expand([branch])) options.push(option);
        combine(options);
      }
    }
    return choices;
  }
}

/** A position in a value, with one branch chosen from each union. */
export class Variant {
  /** The outermost first. */
  readonly nodes: SchemaNode[];
  readonly conditional: SchemaNode[];
  readonly term: Term;
  /** The declared members, each with the node that declares it first. */
  readonly properties = new Map<string, SchemaNode>();
  private readonly shapes: Shapes;

  constructor(shapes: Shapes, nodes: SchemaNode[], inherited: SchemaNode[]) {
    const { terms } = shapes.solver;
    const conditional = new Set([...inherited, ...nodes.flatMap((node) => node.consequences)]);
    for (const node of conditional) for (const next of node.inPlace) conditional.add(next);
    this.shapes = shapes;
    this.nodes = nodes;
    this.conditional = [...conditional];
    this.term = terms.and(nodes.map((node) => shapes.compiled.term(node)));
    terms.budget.spend(2 + conditional.size);
    if (!this.canBe(KIND.object)) return;
    for (const node of this.allNodes) {
      terms.budget.spend(node.properties.size / 2);
      for (const [name, child] of node.properties) {
        if (!child.never && !this.properties.has(name)) this.properties.set(name, child);
      }
    }
  }

  get allNodes(): SchemaNode[] {
    return this.nodes.concat(this.conditional);
  }

  get patterns(): string[] {
    return this.allNodes.flatMap((node) => [...node.patternProperties.keys()]);
  }

  get prefixLength(): number {
    return Math.max(0, ...this.allNodes.map((node) => node.prefixItems.length));
  }

  /** Whether it gives undeclared members a schema, as a map does. */
  get isMap(): boolean {
    const { TRUE, FALSE } = this.shapes.solver.terms;
    return this.nodes.some(
      ({ otherProperties }) => otherProperties && ![TRUE, FALSE].includes(this.shapes.compiled.term(otherProperties)),
    );
  }

  canBe(kind: number): boolean {
    return (this.term.may & kind) !== 0;
  }

  requires(name: string): boolean {
    return this.nodes.some((node) => node.required.has(name));
  }

  at(step: Step): Shape {
    return this.below((node) => this.childrenAt(node, step));
  }

  matching(pattern: string): Shape {
    return this.below((node) => listed(node.patternProperties.get(pattern)));
  }

  private below(childrenOf: (node: SchemaNode) => SchemaNode[]): Shape {
    const [always, sometimes]: [SchemaNode[], SchemaNode[]] = [[], []];
    for (const node of this.nodes) always.push(...childrenOf(node));
    for (const node of this.conditional) sometimes.push(...childrenOf(node));
    return this.shapes.of(always, sometimes);
  }

  private childrenAt(node: SchemaNode, step: Step): SchemaNode[] {
    if (step === OTHER_NAMES) return listed(node.otherProperties);
    if (typeof step === 'number') {
      const isLeftOver =
        node.unevaluatedItems && !this.allNodes.some((other) => other.prefixItems[step] ?? other.items);
      return listed(node.prefixItems[step] ?? node.items ?? (isLeftOver ? node.unevaluatedItems : undefined));
    }
    const { solver } = this.shapes;
    const children = listed(node.properties.get(step));
    for (const [source, child] of node.patternProperties) {
      if (solver.holds(patternTerm(source, solver), step)) children.push(child);
    }
    if (children.length > 0) return children;
    return listed(this.properties.has(step) ? node.additionalProperties : node.otherProperties);
  }
}

export function kindsOf(variants: readonly Variant[]): number {
  return variants.reduce((mask, { term }) => mask | term.may, 0);
}

function distinct(nodes: readonly SchemaNode[]): SchemaNode[] {
  return nodes.length > 1 ? [...new Set(nodes)] : nodes.slice();
}

function listed(node: SchemaNode | undefined): SchemaNode[] {
  return node ? [node] : [];
}

export function hasDefault(shape: Shape): boolean {
  return shape.variants.some(({ nodes }) => nodes.some(({ notes }) => 'default' in notes));
}
