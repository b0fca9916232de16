import * as z from 'zod';

/**
 * Uses zod's input side, which leaves the objects of a response open, because later versions add fields to them.
 * `$schema` is left out: clients that validate with draft-07 reject 2020-12, and MCP and OpenAPI assume it anyway.
 */
export function toJsonSchema(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return rest;
}
