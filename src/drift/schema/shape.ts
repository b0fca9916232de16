import { jsonEqual } from '../json.ts';
import { remember } from '../memo.ts';
import type { Solver } from '../solver/solver.ts';
import { KIND, type Term } from '../solver/terms.ts';
import { patternTerm } from './checks.ts';
import { Meaning } from './meaning.ts';
import type { SchemaNode } from './node.ts';

/** A member's name, an item's index, or the members whose names are not declared. */
export type Step = string | number | typeof OTHER_NAMES;
export const OTHER_NAMES = null;

/** One schema, as the shapes of the places in a value. */
export class Shapes {
  readonly solver: Solver;
  readonly meaning: Meaning;
  private readonly known = new Map<string, Shape>();

  constructor(solver: Solver) {
    this.solver = solver;
    this.meaning = new Meaning(solver);
  }

  of(nodes: readonly SchemaNode[], conditional: readonly SchemaNode[] = []): Shape {
    this.solver.terms.budget.spend(1 + nodes.length + conditional.length);
    const [always, sometimes] = [[...new Set(nodes)], [...new Set(conditional)]];
    const key = `${always.map(({ id }) => id)};${sometimes.map(({ id }) => id)}`;
    return remember(this.known, key, () => new Shape(this, this.known.size, always, sometimes));
  }
}

/** All that a schema says about one place in a value. */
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
    return this.shapes.solver.terms.and(this.nodes.map((node) => this.shapes.meaning.term(node)));
  }

  /** Where the place is defined, past any references. */
  get home(): SchemaNode | undefined {
    let node = this.nodes[0] ?? this.conditional[0];
    while (node?.ref) node = node.ref;
    return node;
  }

  /** The same shape without the nodes that do no more than refer to another. */
  get direct(): Shape {
    const past = (node: SchemaNode): SchemaNode =>
      node.ref && this.shapes.meaning.checks(node).length === 1 ? past(node.ref) : node;
    return this.nodes.some(({ ref }) => ref) ? this.shapes.of(this.nodes.map(past), this.conditional) : this;
  }

  /** One for each choice of union branches that can hold a value. */
  get variants(): Variant[] {
    this.expanded ??= this.expand(this.nodes)
      .map((nodes) => new Variant(this.shapes, [...new Set(nodes)], this.conditional))
      .filter(({ term }) => term.may !== 0);
    return this.expanded;
  }

  /** Whether both are one and the same text, with no reference that could lead to different ones. */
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
    const combine = (lefts: SchemaNode[][], rights: SchemaNode[][]): SchemaNode[][] =>
      lefts.flatMap((left) =>
        rights.map((right) => {
          budget.spend(1 + (left.length + right.length) / 4);
          return left.concat(right);
        }),
      );
    const factors = nodes.flatMap((node) => {
      const choices = node.unions.map((branches) => branches.flatMap((branch) => this.expand([branch])));
      return node.allOf.length > 0 ? [[[node]], this.expand(node.allOf), ...choices] : [[[node]], ...choices];
    });
    return factors.length > 0 ? factors.reduce(combine) : [[]];
  }
}

/** A place in a value, with one branch chosen from each union. */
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
    this.term = terms.and(nodes.map((node) => shapes.meaning.term(node)));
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
      ({ otherProperties }) => otherProperties && ![TRUE, FALSE].includes(this.shapes.meaning.term(otherProperties)),
    );
  }

  canBe(kind: number): boolean {
    return (this.term.may & kind) !== 0;
  }

  requires(name: string): boolean {
    return this.nodes.some((node) => node.required.has(name));
  }

  at(step: Step): Shape {
    const below = (node: SchemaNode): SchemaNode[] => this.childrenAt(node, step);
    return this.shapes.of(this.nodes.flatMap(below), this.conditional.flatMap(below));
  }

  matching(pattern: string): Shape {
    const below = (node: SchemaNode): SchemaNode[] => listed(node.patternProperties.get(pattern));
    return this.shapes.of(this.nodes.flatMap(below), this.conditional.flatMap(below));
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

function listed(node: SchemaNode | undefined): SchemaNode[] {
  return node ? [node] : [];
}
