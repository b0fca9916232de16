import * as z from 'zod';
import { configSchema } from './schema.ts';

type Schema = z.core.JSONSchema.BaseSchema;

const VARIABLE = { type: 'string', pattern: '\\$\\{' };
const BLANK = { type: 'null' };

/** In the file, any key may be left blank, any scalar may be a `${VAR}` reference, and text may look like a number. */
function loosen({ description, ...schema }: Schema): Schema {
  const others = [BLANK, ...(schema.type === 'object' || schema.type === 'array' ? [] : [VARIABLE])];
  const isFreeText = schema.type === 'string' && !schema.enum && !schema.format;
  const scalars = isFreeText ? [{ type: 'number' }, { type: 'boolean' }] : [];
  return { description, anyOf: [schema, ...others, ...scalars] } as Schema;
}

function visit(schema: Schema): Schema {
  const inner = (value: unknown): Schema => visit(value as Schema);
  const { properties, additionalProperties: rest, items, oneOf } = schema;
  const member = (value: unknown): Schema => ((value as Schema).const ? (value as Schema) : loosen(inner(value)));
  return {
    ...schema,
    ...(properties && { properties: Object.fromEntries(Object.entries(properties).map(([k, v]) => [k, member(v)])) }),
    ...(typeof rest === 'object' && { additionalProperties: member(rest) }),
    ...(items && { items: inner(items) }),
    ...(oneOf && { oneOf: oneOf.map(inner) }),
  };
}

/** The JSON Schema for editors. Rules that span several keys are checked only by the loader. */
export function configJsonSchema(): Schema {
  // Editors check patterns without the Unicode flag, under which `\p{…}` means something else.
  const override = ({ jsonSchema }: { jsonSchema: Schema }): void => {
    if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
  };
  const strict = z.toJSONSchema(configSchema, { target: 'draft-7', io: 'input', override });
  return { title: 'mcp-lookout.yaml', ...visit(strict), patternProperties: { '^(x-|\\$schema$)': {} } };
}
