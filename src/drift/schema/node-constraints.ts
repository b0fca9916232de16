import { ALL } from '../logic/formula.ts';
import { KIND, kindOf, type Term, type Terms } from '../solver/terms.ts';
import { type Constraint, type ConstraintContext, patternTerm } from './constraint.ts';
import type { Limit, TypeName } from './keywords.ts';
import type { SchemaNode } from './node.ts';
import { unevaluatedItems, unevaluatedProperties } from './unevaluated.ts';

export function kindsOfTypes(types: readonly TypeName[] | undefined): number {
  return types?.reduce((mask, type) => mask | KIND[type === 'integer' ? 'number' : type], 0) ?? ALL;
}

const LIMIT_TERMS: Record<Limit, (terms: Terms, limit: number) => Term> = {
  minimum: (terms, limit) => terms.not(terms.beyond('below', limit)),
  maximum: (terms, limit) => terms.not(terms.beyond('above', limit)),
  exclusiveMinimum: (terms, limit) => terms.ifKind(KIND.number, terms.beyond('above', limit)),
  exclusiveMaximum: (terms, limit) => terms.ifKind(KIND.number, terms.beyond('below', limit)),
  multipleOf: (terms, limit) => terms.ifKind(KIND.number, terms.multiple(limit)),
  minLength: (terms, limit) => terms.ifKind(KIND.string, terms.size(KIND.string, limit)),
  maxLength: (terms, limit) => terms.not(terms.size(KIND.string, limit + 1)),
  minItems: (terms, limit) => terms.ifKind(KIND.array, terms.size(KIND.array, limit)),
  maxItems: (terms, limit) => terms.not(terms.size(KIND.array, limit + 1)),
  minProperties: (terms, limit) => terms.ifKind(KIND.object, terms.size(KIND.object, limit)),
  maxProperties: (terms, limit) => terms.not(terms.size(KIND.object, limit + 1)),
};

function addValueConstraints(constraints: Constraint[], node: SchemaNode, context: ConstraintContext): void {
  const { terms } = context;
  const { types, values } = node;
  const kinds = node.never ? 0 : kindsOfTypes(types);
  const whole = types?.includes('integer') && !types.includes('number');
  if (values) {
    // The type is folded into the list, so that a list is the same term with or without one.
    const allowed = values.filter(
      (value) => kindOf(value) & kinds && !(whole && typeof value === 'number' && value % 1),
    );
    constraints.push({ keyword: 'enum', term: terms.among(allowed) });
  } else if (kinds !== ALL) {
    const term = terms.kinds(kinds);
    constraints.push({ keyword: 'type', term: whole ? terms.and([term, LIMIT_TERMS.multipleOf(terms, 1)]) : term });
  }
  for (const keyword of Object.keys(node.limits) as Limit[]) {
    constraints.push({ keyword, term: LIMIT_TERMS[keyword](terms, node.limits[keyword] as number) });
  }
  if (node.pattern !== undefined) {
    constraints.push({ keyword: 'pattern', term: terms.ifKind(KIND.string, patternTerm(node.pattern, context)) });
  }
}

function addArrayConstraints(constraints: Constraint[], node: SchemaNode, context: ConstraintContext): void {
  const { terms, loose, exact } = context;
  const { prefixItems, items, contains } = node;
  for (const [at, child] of prefixItems.entries()) {
    const term = terms.itemIfPresent(at, loose(child));
    constraints.push({ keyword: 'items', name: `${at}`, term, child, covers: (index) => index === at });
  }
  if (items) {
    const term = terms.everyItem(prefixItems.length, loose(items));
    constraints.push({ keyword: 'items', term, child: items, covers: (index) => index >= prefixItems.length });
  } else if (node.unevaluatedItems) constraints.push(unevaluatedItems(node, node.unevaluatedItems, context));
  if (contains) {
    const atLeast = (min: number): Term => terms.items(0, min, exact(contains.node));
    const tooMany = contains.max === undefined ? terms.FALSE : atLeast(contains.max + 1);
    constraints.push({
      keyword: 'contains',
      term: terms.ifKind(KIND.array, terms.without(atLeast(contains.min), tooMany)),
    });
  }
  if (node.uniqueItems) constraints.push({ keyword: 'uniqueItems', term: terms.not(terms.duplicates()) });
}

function addObjectConstraints(constraints: Constraint[], node: SchemaNode, context: ConstraintContext): void {
  const { terms, loose } = context;
  for (const name of node.required) {
    constraints.push({ keyword: 'required', name, term: terms.ifKind(KIND.object, terms.member(name)) });
  }
  for (const [name, child] of node.properties) {
    constraints.push({ keyword: 'properties', name, term: terms.memberIfPresent(name, loose(child)), child });
  }
  const patterned: Term[] = [];
  for (const [source, child] of node.patternProperties) {
    const covers = patternTerm(source, context);
    patterned.push(covers);
    constraints.push({
      keyword: 'additionalProperties',
      name: source,
      term: terms.everyMember(covers, loose(child)),
      child,
      covers,
    });
  }
  const child = node.additionalProperties;
  if (child) {
    const covers = terms.not(
      terms.or([terms.among([...node.properties.keys(), ...context.tolerated(node)]), ...patterned]),
    );
    constraints.push({ keyword: 'additionalProperties', term: terms.everyMember(covers, loose(child)), child, covers });
  } else if (node.unevaluatedProperties) {
    constraints.push(unevaluatedProperties(node, node.unevaluatedProperties, context));
  }
  if (node.propertyNames) {
    constraints.push({
      keyword: 'propertyNames',
      term: terms.not(terms.someMember(terms.not(context.exact(node.propertyNames)))),
    });
  }
}

function addConditionalConstraints(
  constraints: Constraint[],
  node: SchemaNode,
  { terms, loose, exact }: ConstraintContext,
): void {
  for (const [given, names] of node.dependentRequired) {
    for (const name of names) {
      const term = terms.implies(terms.member(given), terms.member(name));
      constraints.push({ keyword: 'required', name, term, condition: { given } });
    }
  }
  for (const [given, child] of node.dependentSchemas) {
    constraints.push({
      keyword: 'allOf',
      term: terms.implies(terms.member(given), loose(child)),
      child,
      condition: { given },
    });
  }
  for (const holds of [true, false]) {
    const child = holds ? node.ifTrue : node.ifFalse;
    if (!node.if || !child) continue;
    const term = terms.implies(holds ? exact(node.if) : terms.not(exact(node.if)), loose(child));
    constraints.push({ keyword: 'allOf', term, child, condition: { test: node.if, holds } });
  }
}

function addCombiningConstraints(
  constraints: Constraint[],
  node: SchemaNode,
  { terms, loose, exact }: ConstraintContext,
): void {
  if (node.unresolved !== undefined) constraints.push({ keyword: '$ref', term: terms.opaque(node.unresolved, ALL) });
  for (const child of node.allOf) constraints.push({ keyword: 'allOf', term: loose(child), child });
  for (const name of ['anyOf', 'oneOf'] as const) {
    const branches = node[name];
    if (branches.length > 0)
      constraints.push({ keyword: 'anyOf', name, term: terms.union(branches.map(loose)), branches });
  }
  if (node.oneOf.length > 1)
    constraints.push({ keyword: 'oneOf', term: terms.not(terms.overlap(node.oneOf.map(exact))) });
  if (node.not) constraints.push({ keyword: 'not', term: terms.not(exact(node.not)) });
}

export function constraintsOf(node: SchemaNode, context: ConstraintContext): Constraint[] {
  const constraints: Constraint[] = [];
  addValueConstraints(constraints, node, context);
  if (!node.isPlain) {
    addArrayConstraints(constraints, node, context);
    addObjectConstraints(constraints, node, context);
    addCombiningConstraints(constraints, node, context);
    addConditionalConstraints(constraints, node, context);
  }
  // An array that grew by `push` has spare capacity. One is kept for every node, so a copy saves memory.
  return constraints.slice();
}
