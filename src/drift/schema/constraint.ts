import type { Patterns } from '../pattern/patterns.ts';
import { KIND, type Term, type Terms } from '../solver/terms.ts';
import type { Limit } from './keywords.ts';
import type { SchemaNode } from './node.ts';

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

/** Why a constraint applies only to some values: a member is present, or the node's `if` passes or fails. */
export type Condition = { given: string } | { test: SchemaNode; holds: boolean };

/** One thing that a node requires of a value. Each is kept separate, so that it can be reported and waived alone. */
export interface Constraint {
  keyword: Keyword;
  /** Tells constraints of one keyword apart. For `required` and `properties` it is the member's name. */
  name?: string;
  term: Term;
  /** The subschema to apply: to the members or items that `covers` selects, or else to the value itself. */
  child?: SchemaNode;
  covers?: Term | ((index: number) => boolean);
  branches?: readonly SchemaNode[];
  condition?: Condition;
}

export interface ConstraintContext {
  terms: Terms;
  patterns: Patterns;
  /** The term for a subschema that the value must satisfy. Waivers may make it looser than the schema. */
  loose(node: SchemaNode): Term;
  /** The term for a subschema that is used as a test, as in `if` or `not`. Waivers never apply to it. */
  exact(node: SchemaNode): Term;
  /** Names that are exempt from the node's `additionalProperties`. */
  tolerated(node: SchemaNode): string[];
}

export function patternTerm(source: string, { terms, patterns }: Pick<ConstraintContext, 'terms' | 'patterns'>): Term {
  return patterns.isSupported(source) ? terms.pattern(source) : terms.opaque(source, KIND.string);
}
