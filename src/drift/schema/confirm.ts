import { type Schema, validate } from '@cfworker/json-schema';
import { isObject, type Json } from '../../base/json.ts';
import type { Budget } from '../logic/budget.ts';
import type { Patterns } from '../pattern/patterns.ts';
import type { SchemaNode } from './node.ts';

/** A value may reuse one part many times, so its full size as text is charged to the budget here. */
function collectTexts(value: Json, texts: Set<string>, budget: Budget): Set<string> {
  budget.spend(typeof value === 'string' ? 0.5 + value.length / 64 : 0.5);
  if (typeof value === 'string') texts.add(value);
  const parts = isObject(value) ? Object.entries(value) : value;
  if (Array.isArray(parts)) for (const part of parts) collectTexts(part, texts, budget);
  return texts;
}

/**
 * Validates with a library that shares no code with the solver. Given the schema as it is, the library would assert
 * formats, run patterns on a backtracking engine and follow references without end. So it gets a copy that has no
 * formats, lists the value's matching strings in place of each pattern, and charges its work to the budget.
 */
export function validatorAccepts(root: SchemaNode, value: Json, patterns: Patterns, budget: Budget): boolean {
  const texts = collectTexts(value, new Set(), budget);
  const copies = new Map<SchemaNode, Schema>();
  // A witness never depends on an unsupported pattern or a remote reference, so both can be left out.
  const matching = (source: string): string[] =>
    patterns.isSupported(source) ? [...texts].filter((text) => patterns.matches(source, text)) : [];

  const all = (nodes: readonly SchemaNode[]): Schema[] | undefined => (nodes.length > 0 ? nodes.map(copy) : undefined);
  const one = (node: SchemaNode | undefined): Schema | undefined => node && copy(node);
  const byName = (entries: [string, SchemaNode][]): Record<string, Schema> =>
    Object.fromEntries(entries.map(([name, node]) => [name, copy(node)]));

  function copy(node: SchemaNode): Schema {
    const known = copies.get(node);
    if (known) return known;
    const schema: Schema = new MeteredSchema(node, budget);
    // Registered before it is filled in, as it may contain itself.
    copies.set(node, schema);
    budget.spend(2 + node.properties.size / 8);
    if (node.never || node.values) schema.enum = node.values ?? [];
    const allOf: Schema[] =
      node.pattern === undefined ? [] : [{ if: { type: 'string' }, then: { enum: matching(node.pattern) } }];
    Object.assign(schema, node.limits, { allOf });
    if (node.isPlain) return schema;
    const patterned = [...node.patternProperties].flatMap(([source, child]) =>
      matching(source).map((name): [string, SchemaNode] => [name, child]),
    );
    const given = [...node.properties].filter(([name]) => texts.has(name));
    allOf.push(
      ...node.allOf.map(copy),
      ...patterned.map((entry) => ({ properties: byName([entry]) })),
      ...node.dependentSchemas.map((entry) => ({ dependentSchemas: byName([entry]) })),
      ...node.dependentRequired.map((entry) => ({ dependentRequired: Object.fromEntries([entry]) })),
    );
    const keywords: Schema = {
      prefixItems: all(node.prefixItems),
      items: one(node.items),
      unevaluatedItems: one(node.unevaluatedItems),
      contains: one(node.contains?.node),
      minContains: node.contains?.min,
      maxContains: node.contains?.max,
      uniqueItems: node.uniqueItems,
      properties: byName([...patterned, ...given]),
      additionalProperties: one(node.additionalProperties),
      unevaluatedProperties: one(node.unevaluatedProperties),
      propertyNames: one(node.propertyNames),
      required: [...node.required],
      anyOf: all(node.anyOf),
      oneOf: all(node.oneOf),
      not: one(node.not),
      if: one(node.if),
      then: one(node.ifTrue),
      else: one(node.ifFalse),
    };
    for (const keyword in keywords) if (keywords[keyword] !== undefined) schema[keyword] = keywords[keyword];
    return schema;
  }

  return validate(value, copy(root), '2020-12', {}).valid;
}

/** Charges the budget in a getter for `type`, which the validator reads once each time that it applies a schema. */
class MeteredSchema {
  readonly #node: SchemaNode;
  readonly #budget: Budget;

  constructor(node: SchemaNode, budget: Budget) {
    this.#node = node;
    this.#budget = budget;
  }

  get type(): Schema['type'] {
    const { types, required, values } = this.#node;
    this.#budget.spend(3 + (required.size + (values?.length ?? 0)) / 8);
    return types;
  }
}
