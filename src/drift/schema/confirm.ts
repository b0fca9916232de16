import { type Schema, validate } from '@cfworker/json-schema';
import type { Budget } from '../budget.ts';
import { isObject, type Json } from '../json.ts';
import { remember } from '../memo.ts';
import type { Patterns } from '../pattern/patterns.ts';
import type { SchemaNode } from './node.ts';

/** A value may use one part many times over, so its size as text is paid for here. */
function collectTexts(value: Json, texts: Set<string>, budget: Budget): Set<string> {
  budget.spend(typeof value === 'string' ? 0.5 + value.length / 64 : 0.5);
  if (typeof value === 'string') texts.add(value);
  const parts = isObject(value) ? Object.entries(value) : value;
  if (Array.isArray(parts)) for (const part of parts) collectTexts(part, texts, budget);
  return texts;
}

/**
 * A second opinion, from a validator that shares nothing with the solver. The validator would assert formats, run
 * patterns on a backtracking engine and follow references without end, so it is given a copy of the schema with no
 * formats, with each pattern replaced by its verdicts on the value's strings, and that draws on the budget.
 */
export function validatorAccepts(root: SchemaNode, value: Json, patterns: Patterns, budget: Budget): boolean {
  const texts = collectTexts(value, new Set(), budget);
  const copies = new Map<SchemaNode, Schema>();
  // A witness never depends on an unsupported pattern or a remote reference, so both can be left out.
  const matching = (source: string): string[] =>
    patterns.isSupported(source) ? [...texts].filter((text) => patterns.matches(source, text)) : [];

  const all = (nodes: SchemaNode[]): Schema[] | undefined => (nodes.length > 0 ? nodes.map(standIn) : undefined);
  const one = (node: SchemaNode | undefined): Schema | undefined => node && standIn(node);
  const byName = (entries: Iterable<[string, SchemaNode]>): Record<string, Schema> =>
    Object.fromEntries(Array.from(entries, ([name, node]) => [name, standIn(node)]));

  const copy = (node: SchemaNode): Schema => {
    const patterned = [...node.patternProperties].flatMap(([source, child]) =>
      matching(source).map((name): [string, SchemaNode] => [name, child]),
    );
    const given = [...node.properties].filter(([name]) => texts.has(name));
    const allOf: Schema[] = [
      ...node.allOf.map(standIn),
      ...patterned.map((entry) => ({ properties: byName([entry]) })),
      ...node.dependentSchemas.map((entry) => ({ dependentSchemas: byName([entry]) })),
      ...node.dependentRequired.map((entry) => ({ dependentRequired: Object.fromEntries([entry]) })),
    ];
    if (node.pattern !== undefined) allOf.push({ if: { type: 'string' }, then: { enum: matching(node.pattern) } });
    return {
      ...node.limits,
      type: node.types,
      enum: node.never ? [] : node.values,
      prefixItems: all(node.prefixItems),
      items: one(node.items),
      unevaluatedItems: one(node.unevaluatedItems),
      contains: one(node.contains?.node),
      minContains: node.contains?.least,
      maxContains: node.contains?.most,
      uniqueItems: node.uniqueItems,
      properties: byName([...patterned, ...given]),
      additionalProperties: one(node.additionalProperties),
      unevaluatedProperties: one(node.unevaluatedProperties),
      propertyNames: one(node.propertyNames),
      required: [...node.required],
      allOf,
      anyOf: all(node.anyOf),
      oneOf: all(node.oneOf),
      not: one(node.not),
      if: one(node.if),
      then: one(node.ifTrue),
      else: one(node.ifFalse),
    };
  };

  /** Copies a node only when the validator comes to it. */
  function standIn(node: SchemaNode): Schema {
    return {
      get allOf(): Schema[] {
        budget.spend(4 + (node.properties.size + node.required.size + (node.values?.length ?? 0)) / 8);
        return [remember(copies, node, () => copy(node))];
      },
    };
  }

  return validate(value, standIn(root), '2020-12', {}).valid;
}
