import { Undecided } from '../logic/budget.ts';
import type { Term } from '../solver/terms.ts';
import { type Constraint, type ConstraintContext, patternTerm } from './constraint.ts';
import type { SchemaNode } from './node.ts';

/** A subschema that evaluates members or items of the value, provided that the guard holds. */
interface Contributor {
  node: SchemaNode;
  guard: Term;
}

function contributorsOf(node: SchemaNode, guard: Term, context: ConstraintContext): Contributor[] {
  const { terms, exact, loose } = context;
  terms.budget.spend();
  if (node.unresolved !== undefined) throw new Undecided('what it leaves unevaluated depends on a remote reference');
  const test = node.if ? exact(node.if) : terms.TRUE;
  const guarded: [SchemaNode | undefined, Term][] = [
    ...node.allOf.map((child): [SchemaNode, Term] => [child, terms.TRUE]),
    ...[...node.anyOf, ...node.oneOf].map((child): [SchemaNode, Term] => [child, loose(child)]),
    ...node.dependentSchemas.map(([name, child]): [SchemaNode, Term] => [child, terms.member(name)]),
    [node.if, test],
    [node.ifTrue, test],
    [node.ifFalse, terms.not(test)],
  ];
  return guarded.flatMap(([child, condition]) => {
    if (!child) return [];
    const inner = terms.and([guard, condition]);
    return [{ node: child, guard: inner }, ...contributorsOf(child, inner, context)];
  });
}

/**
 * The constraint on unevaluated members or items, for each subset of contributors whose guards are true. More
 * contributors never make it stricter, so no guard has to be negated.
 */
function forEachChoice(
  contributors: Contributor[],
  { terms }: ConstraintContext,
  leftOver: (chosen: SchemaNode[]) => Term,
): Term {
  const choose = (chosen: SchemaNode[], [next, ...rest]: Contributor[]): Term => {
    if (!next) return leftOver(chosen);
    const withNext = terms.and([next.guard, choose([...chosen, next.node], rest)]);
    return next.guard === terms.TRUE ? withNext : terms.or([withNext, choose(chosen, rest)]);
  };
  return choose([], contributors);
}

export function unevaluatedItems(node: SchemaNode, child: SchemaNode, context: ConstraintContext): Constraint {
  const { terms, loose, exact } = context;
  const contributors = contributorsOf(node, terms.TRUE, context).filter(
    ({ node: other }) => other.prefixItems.length > 0 || other.items || other.unevaluatedItems || other.contains,
  );
  const prefixLength = (nodes: SchemaNode[]): number => Math.max(...[node, ...nodes].map((n) => n.prefixItems.length));
  const term = forEachChoice(contributors, context, (chosen) => {
    if (chosen.some((other) => other.items ?? other.unevaluatedItems)) return terms.TRUE;
    const contained = [node, ...chosen].flatMap(({ contains }) => (contains ? [exact(contains.node)] : []));
    return terms.everyItem(prefixLength(chosen), terms.or([loose(child), ...contained]));
  });
  const from = prefixLength(contributors.map((contributor) => contributor.node));
  return { keyword: 'items', term, child, covers: (index) => index >= from };
}

export function unevaluatedProperties(node: SchemaNode, child: SchemaNode, context: ConstraintContext): Constraint {
  const { terms, loose } = context;
  const contributors = contributorsOf(node, terms.TRUE, context);
  const nodes = [node, ...contributors.map((contributor) => contributor.node)];
  const evaluating = (other: SchemaNode): Term =>
    other !== node && other.otherProperties
      ? terms.TRUE
      : terms.or([...other.patternProperties.keys()].map((source) => patternTerm(source, context)));

  // Handling each name separately avoids a rule for every subset of branches in the usual union of objects.
  const guardsByName = new Map(
    [...node.properties.keys(), ...context.tolerated(node)].map((name) => [name, terms.TRUE]),
  );
  for (const { node: other, guard } of contributors) {
    for (const name of other.properties.keys()) {
      guardsByName.set(name, terms.or([guardsByName.get(name) ?? terms.FALSE, guard]));
    }
  }
  const unnamed = terms.not(terms.among([...guardsByName.keys()]));
  const broad = contributors.filter((contributor) => evaluating(contributor.node) !== terms.FALSE);
  const term = forEachChoice(broad, context, (chosen) => {
    const evaluated = terms.or([node, ...chosen].map(evaluating));
    const leftOver = (names: Term): Term => terms.everyMember(terms.without(names, evaluated), loose(child));
    const named = Array.from(guardsByName, ([name, guard]) => terms.or([guard, leftOver(terms.among([name]))]));
    return terms.and([leftOver(unnamed), ...named]);
  });
  return {
    keyword: 'additionalProperties',
    term,
    child,
    covers: terms.without(unnamed, terms.or(nodes.map(evaluating))),
  };
}
