import { ALL } from '../formula.ts';
import type { Patterns } from '../pattern/patterns.ts';
import { KIND, kindOf, type Term, type Terms } from '../solver/terms.ts';
import type { Limit, TypeName } from './keywords.ts';
import type { SchemaNode } from './node.ts';
import { unevaluatedItems, unevaluatedProperties } from './unevaluated.ts';

export type Keyword =
  | Limit
  | 'type'
  | 'enum'
  | 'pattern'
  | 'items'
  | 'contains'
  | 'uniqueItems'
  | 'properties'
  | 'additionalProperties'
  | 'propertyNames'
  | 'required'
  | 'allOf'
  | 'anyOf'
  | 'oneOf'
  | 'not'
  | '$ref';

/** Why a check applies only to some values: a member is given, or the node's `if` holds or fails. */
export type Condition = { given: string } | { test: SchemaNode; holds: boolean };

/** One thing that a node asks of a value, apart from the others so that it can be blamed and waived alone. */
export interface Check {
  keyword: Keyword;
  /** Tells checks of one keyword apart. For `required` and `properties` it is the member's name. */
  name?: string;
  term: Term;
  /** The subschema that the check applies: to the members or items that `covers`, or else to the value itself. */
  child?: SchemaNode;
  covers?: Term | ((index: number) => boolean);
  branches?: readonly SchemaNode[];
  condition?: Condition;
}

export interface CheckContext {
  terms: Terms;
  patterns: Patterns;
  /** For a subschema that the value must satisfy. It may be looser than the schema says. */
  loose(node: SchemaNode): Term;
  /** For a subschema that is a test. */
  exact(node: SchemaNode): Term;
  /** Names to let past the node's `additionalProperties`. */
  tolerated(node: SchemaNode): string[];
}

export function kindsOfTypes(types: readonly TypeName[] | undefined): number {
  return types?.reduce((mask, type) => mask | KIND[type === 'integer' ? 'number' : type], 0) ?? ALL;
}

export function patternTerm(source: string, { terms, patterns }: Pick<CheckContext, 'terms' | 'patterns'>): Term {
  return patterns.isSupported(source) ? terms.pattern(source) : terms.opaque(source, KIND.string);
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

function addValueChecks(checks: Check[], node: SchemaNode, context: CheckContext): void {
  const { terms } = context;
  const { types, values } = node;
  const kinds = node.never ? 0 : kindsOfTypes(types);
  const whole = types?.includes('integer') && !types.includes('number');
  if (values) {
    // The type is folded into the list, so that a list is the same term with or without one.
    const allowed = values.filter(
      (value) => kindOf(value) & kinds && !(whole && typeof value === 'number' && value % 1),
    );
    checks.push({ keyword: 'enum', term: terms.among(allowed) });
  } else if (kinds !== ALL) {
    const term = terms.kinds(kinds);
    checks.push({ keyword: 'type', term: whole ? terms.and([term, LIMIT_TERMS.multipleOf(terms, 1)]) : term });
  }
  for (const keyword of Object.keys(node.limits) as Limit[]) {
    checks.push({ keyword, term: LIMIT_TERMS[keyword](terms, node.limits[keyword] as number) });
  }
  if (node.pattern !== undefined) {
    checks.push({ keyword: 'pattern', term: terms.ifKind(KIND.string, patternTerm(node.pattern, context)) });
  }
}

function addArrayChecks(checks: Check[], node: SchemaNode, context: CheckContext): void {
  const { terms, loose, exact } = context;
  const { prefixItems, items, contains } = node;
  for (const [at, child] of prefixItems.entries()) {
    const term = terms.itemIfPresent(at, loose(child));
    checks.push({ keyword: 'items', name: `${at}`, term, child, covers: (index) => index === at });
  }
  if (items) {
    const term = terms.everyItem(prefixItems.length, loose(items));
    checks.push({ keyword: 'items', term, child: items, covers: (index) => index >= prefixItems.length });
  } else if (node.unevaluatedItems) checks.push(unevaluatedItems(node, node.unevaluatedItems, context));
  if (contains) {
    const atLeast = (least: number): Term => terms.items(0, least, exact(contains.node));
    const tooMany = contains.most === undefined ? terms.FALSE : atLeast(contains.most + 1);
    checks.push({
      keyword: 'contains',
      term: terms.ifKind(KIND.array, terms.without(atLeast(contains.least), tooMany)),
    });
  }
  if (node.uniqueItems) checks.push({ keyword: 'uniqueItems', term: terms.not(terms.duplicates()) });
}

function addObjectChecks(checks: Check[], node: SchemaNode, context: CheckContext): void {
  const { terms, loose } = context;
  for (const name of node.required) {
    checks.push({ keyword: 'required', name, term: terms.ifKind(KIND.object, terms.member(name)) });
  }
  for (const [name, child] of node.properties) {
    checks.push({ keyword: 'properties', name, term: terms.memberIfPresent(name, loose(child)), child });
  }
  const patterned: Term[] = [];
  for (const [source, child] of node.patternProperties) {
    const covers = patternTerm(source, context);
    patterned.push(covers);
    checks.push({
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
    checks.push({ keyword: 'additionalProperties', term: terms.everyMember(covers, loose(child)), child, covers });
  } else if (node.unevaluatedProperties) {
    checks.push(
      unevaluatedProperties(node, node.unevaluatedProperties, context, (source) => patternTerm(source, context)),
    );
  }
  if (node.propertyNames) {
    checks.push({
      keyword: 'propertyNames',
      term: terms.not(terms.someMember(terms.not(context.exact(node.propertyNames)))),
    });
  }
}

function addConditionalChecks(checks: Check[], node: SchemaNode, { terms, loose, exact }: CheckContext): void {
  for (const [given, names] of node.dependentRequired) {
    for (const name of names) {
      const term = terms.implies(terms.member(given), terms.member(name));
      checks.push({ keyword: 'required', name, term, condition: { given } });
    }
  }
  for (const [given, child] of node.dependentSchemas) {
    checks.push({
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
    checks.push({ keyword: 'allOf', term, child, condition: { test: node.if, holds } });
  }
}

function addCombiningChecks(checks: Check[], node: SchemaNode, { terms, loose, exact }: CheckContext): void {
  if (node.unresolved !== undefined) checks.push({ keyword: '$ref', term: terms.opaque(node.unresolved, ALL) });
  for (const child of node.allOf) checks.push({ keyword: 'allOf', term: loose(child), child });
  for (const name of ['anyOf', 'oneOf'] as const) {
    const branches = node[name];
    if (branches.length > 0) checks.push({ keyword: 'anyOf', name, term: terms.union(branches.map(loose)), branches });
  }
  if (node.oneOf.length > 1) checks.push({ keyword: 'oneOf', term: terms.not(terms.overlap(node.oneOf.map(exact))) });
  if (node.not) checks.push({ keyword: 'not', term: terms.not(exact(node.not)) });
}

export function checksOf(node: SchemaNode, context: CheckContext): Check[] {
  const checks: Check[] = [];
  addValueChecks(checks, node, context);
  if (!node.isPlain) {
    addArrayChecks(checks, node, context);
    addObjectChecks(checks, node, context);
    addCombiningChecks(checks, node, context);
    addConditionalChecks(checks, node, context);
  }
  // A list that was pushed to keeps room for many more, and these are kept for every node.
  return checks.slice();
}
