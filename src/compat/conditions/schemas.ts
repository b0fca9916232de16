import { isObject, type Json, type JsonObject, jsonEqual, member, withoutNulls } from '../../base/json.ts';
import { getOrCreate } from '../../base/memo.ts';
import { exceedsBytes } from '../../base/text.ts';
import type { Tool } from '../../drift/tool-list.ts';
import { HEADER_NAME } from '../../probe/endpoint.ts';
import type { Dialect } from '../../probe/schema-keywords.ts';
import { isRegExp } from '../../probe/schema-lint.ts';
import { PROPERTY_NAME } from '../../probe/tool-lint.ts';
import { isStringList } from '../../probe/validators.ts';
import { compiles } from '../schema/compiles.ts';
import { conforms } from '../schema/metaschema.ts';
import { isEmpty, type Subschema, subschemas } from '../schema/subschemas.ts';
import type { Input } from '../tool-search.ts';
import { type Condition, condition, inHandshake, inStateless, matchTools, toolsWhere } from './condition.ts';

const schemasOf = ({ inputSchema, outputSchema }: Tool): JsonObject[] => [inputSchema, outputSchema].filter(isObject);
const propertiesOf = ({ properties }: JsonObject): JsonObject => (isObject(properties) ? properties : {});
const isDefinition = ({ under }: Subschema): boolean => under.includes('$defs') || under.includes('definitions');

function inputRoot(
  topic: string,
  problem: string,
  fix: string,
  isAffected: (root: JsonObject, input: Input) => boolean,
): Condition {
  return toolsWhere(
    topic,
    problem,
    fix,
    ({ inputSchema }, input) => isObject(inputSchema) && isAffected(inputSchema, input),
  );
}

function anywhereInInput(
  topic: string,
  problem: string,
  fix: string,
  isAffected: (part: Subschema) => boolean,
): Condition {
  return toolsWhere(topic, problem, fix, (_, input) => input.parts().some(isAffected));
}

function output(topic: string, problem: string, fix: string, isAffected: (root: JsonObject) => boolean): Condition {
  return toolsWhere(topic, problem, fix, ({ outputSchema }) => isObject(outputSchema) && isAffected(outputSchema));
}

function propertySchema(topic: string, problem: string, fix: string, isAffected: (value: Json) => boolean): Condition {
  return toolsWhere(topic, problem, fix, (tool) =>
    schemasOf(tool).some((root) => Object.values(propertiesOf(root)).some(isAffected)),
  );
}

export const rootNotObject = toolsWhere(
  'root-type',
  'An inputSchema lacks "type": "object" at its root.',
  'Add it, beside any anyOf or oneOf.',
  ({ inputSchema }) => member(inputSchema, 'type') !== 'object',
);

export const malformedRoot = toolsWhere(
  'root-members',
  "A schema's properties is not an object, or its required is not a list of names.",
  'Write empty properties as {}, and required as a list of names.',
  (tool) =>
    schemasOf(tool).some(({ properties = {}, required = [] }) => !isObject(properties) || !isStringList(required)),
);

export const booleanProperty = propertySchema(
  'boolean-schema',
  'A property has true or false as its schema.',
  'Write {} for true.',
  (value) => typeof value === 'boolean',
);

export const malformedInputRoot = inputRoot(
  'root-members',
  "An inputSchema's properties is not an object of schemas, or its required is not a list of names.",
  'Write empty properties as {}, true as {}, and required as a list of names.',
  ({ properties = {}, required = [] }) =>
    !isObject(properties) ||
    !isStringList(required) ||
    Object.values(properties).some((value) => typeof value !== 'object' || !value),
);

export const malformedInputMembers = inputRoot(
  'root-members',
  "An inputSchema's properties is not an object, or its required is not a list of names.",
  malformedRoot.fix,
  ({ properties, required }) => !isObject(properties ?? {}) || !isStringList(required ?? []),
);

export const scalarProperty = propertySchema(
  'invalid-schema',
  'A property has null, text or a number as its schema.',
  'Give it a schema, such as { "type": "string" }.',
  (value) => value === null || typeof value === 'string' || typeof value === 'number',
);

export const dialectNotText = inStateless(
  toolsWhere('invalid-schema', "A schema's $schema is not a string.", 'Leave it out.', (tool) =>
    schemasOf(tool).some(({ $schema = '' }) => typeof $schema !== 'string'),
  ),
);

export function rootKeyword(...keywords: string[]): Condition {
  return inputRoot(
    'root-combinator',
    `An inputSchema has ${keywords.slice(0, -1).join(', ')} or ${keywords.at(-1)} at its root.`,
    'Move it inside a property, or split the tool.',
    (root) => keywords.some((keyword) => keyword in root),
  );
}

export const rootCombinator = rootKeyword('anyOf', 'oneOf', 'allOf');

export const noProperties = inputRoot(
  'no-properties',
  'An inputSchema has no properties.',
  'Add "properties": {}.',
  ({ type, properties }) => type === 'object' && properties === undefined,
);

export const unusualPropertyName = inputRoot(
  'property-name',
  'A parameter name is not 1 to 64 letters, digits, dots, hyphens or underscores.',
  'Rename it.',
  (root) => !Object.keys(propertiesOf(root)).every((name) => PROPERTY_NAME.test(name)),
);

export const arrayWithoutItems = anywhereInInput(
  'array-items',
  'An array in an inputSchema has no items.',
  'Add "items", if only as {}.',
  (part) => part.schema.type === 'array' && !part.schema.items && !isDefinition(part),
);

export const tupleItems = anywhereInInput(
  'tuple',
  'An inputSchema gives items as a list, as draft-07 does for tuples.',
  'Use prefixItems, or one schema for all items.',
  ({ schema }) => Array.isArray(schema.items),
);

export const nonStringEnum = anywhereInInput(
  'enum-type',
  'An inputSchema has an enum whose values are not strings.',
  'Use strings, or name the values in the description.',
  ({ schema }) =>
    Array.isArray(schema.enum) && schema.enum.some((value) => typeof value !== 'string' && value !== null),
);

export const inputReference = anywhereInInput(
  'reference',
  'An inputSchema uses $ref.',
  'Inline the definitions.',
  ({ schema }) => typeof schema.$ref === 'string',
);

const CONSTRAINTS = ['minimum', 'maximum', 'pattern', 'format', 'default'];

export const valueConstraints = anywhereInInput(
  'constraints',
  'An inputSchema uses minimum, maximum, pattern, format or default.',
  "Repeat what matters in the parameter's description.",
  ({ schema }) => CONSTRAINTS.some((keyword) => keyword in schema),
);

export function inputLargerThan(bytes: number): Condition {
  return inputRoot(
    'schema-size',
    `An inputSchema is over ${bytes.toLocaleString('en')} bytes.`,
    'Shorten its descriptions, or split the tool.',
    (_, input) => exceedsBytes(input.json(), bytes),
  );
}

/** Null for a dialect that neither SDK knows. */
function declaredDialect({ $schema }: JsonObject): Dialect | null {
  if (typeof $schema !== 'string') return '2020-12';
  const [, draft] =
    /^https?:\/\/json-schema\.org\/(draft-0[67]|draft\/2019-09|draft\/2020-12)\/schema#?$/.exec($schema) ?? [];
  if (!draft) return null;
  return draft === 'draft/2020-12' ? '2020-12' : 'draft-07';
}

const INVALID_FIX =
  'The finding schema-invalid names the parameter. If there is none, validate it against that metaschema.';

export const invalidAsDraft07 = inputRoot(
  'invalid-schema',
  'An inputSchema is not valid draft-07 JSON Schema.',
  INVALID_FIX,
  (_, input) => !conforms(input.parts(), 'draft-07'),
);

export const invalidAs2020 = inputRoot(
  'invalid-schema',
  'An inputSchema is not valid 2020-12 JSON Schema.',
  INVALID_FIX,
  (root, input) => declaredDialect(root) === '2020-12' && !conforms(input.parts(), '2020-12'),
);

function withoutRootNulls(part: Subschema): Subschema {
  return part.under.length > 0 ? part : { ...part, schema: withoutNulls(part.schema) };
}

export const invalidAs2020BesidesRootNulls = inputRoot(
  'invalid-schema',
  invalidAs2020.problem,
  INVALID_FIX,
  (root, input) => declaredDialect(root) === '2020-12' && !conforms(input.parts().map(withoutRootNulls), '2020-12'),
);

export const outputNotObject = inHandshake(
  output(
    'output-type',
    'An outputSchema lacks "type": "object" at its root.',
    'Wrap the output in an object.',
    ({ type }) => type !== 'object',
  ),
);

export const draft07Output = output(
  'output-dialect',
  'An outputSchema declares draft-07.',
  'Leave $schema out, or use 2020-12.',
  ({ $schema }) => typeof $schema === 'string' && $schema.includes('draft-07'),
);

const COMPILE_FIX =
  'Look for a $ref to nothing, a pattern that is no Unicode regular expression, or a keyword of the wrong type.';

export const outputNotCompiling = output(
  'output-compile',
  'An outputSchema does not compile.',
  COMPILE_FIX,
  (root) => !compiles(root, 'draft-07'),
);

export const outputPatternInvalid = output(
  'output-pattern',
  'An outputSchema has a pattern that is no Unicode regular expression in JavaScript.',
  'The finding output-pattern-invalid names it.',
  (root) =>
    !compiles(root, 'draft-07') &&
    subschemas(root).some(({ schema: { pattern } }) => pattern !== undefined && !isRegExp(pattern)),
);

export const outputNotCompilingAsDeclared = output(
  'output-compile',
  'An outputSchema does not compile in the dialect that it declares, or declares an unknown one.',
  COMPILE_FIX,
  (root) => {
    const dialect = declaredDialect(root);
    return dialect === null || !compiles(root, dialect);
  },
);

/** Draft-07 ignores `prefixItems` and `minContains`, and so applies `items` and `contains` to more than was meant. */
function isStricterInDraft07({ schema: { prefixItems, items, contains, minContains } }: Subschema): boolean {
  const restrictsItems = items === false || (isObject(items) && !isEmpty(items));
  return (Array.isArray(prefixItems) && restrictsItems) || (contains !== undefined && minContains === 0);
}

export const outputNeeding2020 = output(
  'output-2020',
  'An outputSchema has items beside prefixItems, or "minContains": 0.',
  'Limit a tuple with maxItems in place of items, and leave out contains where nothing is required.',
  (root) => declaredDialect(root) === '2020-12' && subschemas(root).some(isStricterInDraft07),
);

export const outputWithFractionalStep = output(
  'output-fraction',
  'An outputSchema has a multipleOf such as 0.01, which binary numbers cannot hold exactly.',
  'Leave it out, or return whole units such as cents.',
  (root) =>
    subschemas(root).some(
      ({ schema: { multipleOf } }) => typeof multipleOf === 'number' && !Number.isInteger(multipleOf * 2 ** 20),
    ),
);

export const sharedOutputId = condition(
  'output-id',
  'Tools have different output schemas with the same $id.',
  'Give each schema an $id of its own, or none.',
  ({ tools }) => {
    const firstById = new Map<Json, Json | undefined>();
    return matchTools(
      tools.filter(({ outputSchema }) => {
        const id = member(outputSchema, '$id');
        return (
          typeof id === 'string' &&
          !jsonEqual(
            getOrCreate(firstById, id, () => outputSchema),
            outputSchema,
          )
        );
      }),
    );
  },
);

function hasInvalidHeader(_: Tool, input: Input): boolean {
  const seen = new Set<string>();
  return input.parts().some(({ schema, under }) => {
    const header = schema['x-mcp-header'];
    if (header === undefined) return false;
    if (typeof header !== 'string' || !HEADER_NAME.test(header) || seen.has(header.toLowerCase())) return true;
    seen.add(header.toLowerCase());
    const { type } = schema;
    return under.join() !== 'properties' || (type !== 'string' && type !== 'integer' && type !== 'boolean');
  });
}

export const invalidHeaderParameter = inStateless(
  toolsWhere(
    'header-parameter',
    'An x-mcp-header is invalid.',
    'Give it a header name of its own, on a string, integer or boolean property.',
    hasInvalidHeader,
  ),
);
