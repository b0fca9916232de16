import * as z from 'zod';
import { parseDuration } from '../../base/duration.ts';
import { InputError } from '../../base/errors.ts';
import type { Json, JsonObject } from '../../base/json.ts';
import { findViolation } from '../../drift/validate.ts';
import { MAX_CALL_LENGTH, MAX_CALLS } from '../limits.ts';

// The probe imports only types from here, so that a CLI check without calls never loads zod.

function isPositiveDuration(value: string | number): boolean {
  try {
    return parseDuration(value, 'ms') > 0;
  } catch {
    return false;
  }
}

const duration = z
  .union([z.string(), z.number()])
  .refine(isPositiveDuration, 'must be a duration such as 500ms, 2s or 15m');
const jsonObject = z.record(z.string(), z.unknown()) as z.ZodType<JsonObject, JsonObject>;
const name = z.string().min(1).max(2048);

const expectationSchema = z.strictObject({
  contains: z.string().min(1).optional().describe('Text that the result must hold, in the same case'),
  json: (z.unknown() as z.ZodType<Json, Json>)
    .optional()
    .describe('A subset of the structured result, or of text that is JSON'),
  schema: jsonObject.optional().describe('A JSON Schema for the structured result, or for text that is JSON'),
  error: z.boolean().optional().describe('True expects a refusal: a JSON-RPC error or `isError`'),
  within: duration.optional().describe('The longest that the call may take, such as 1s. A number is milliseconds'),
});

export const callSchema = z
  .strictObject({
    name: z.string().min(1).max(100).optional().describe('For results and metrics; what is called, by default'),
    tool: name.optional(),
    prompt: name.optional(),
    resource: name.optional().describe('The URI to read'),
    arguments: jsonObject.optional(),
    expect: expectationSchema.optional(),
    allow_side_effects: z.boolean().optional().describe('Call the tool even if it does not declare readOnlyHint: true'),
    every: duration.optional().describe('A monitor makes the call only this often, such as 15m. A number is seconds'),
  })
  .superRefine((call, context) => {
    const refuse = (message: string, ...path: string[]): void => context.addIssue({ code: 'custom', message, path });
    if ([call.tool, call.prompt, call.resource].filter((target) => target !== undefined).length !== 1)
      refuse('needs exactly one of tool, prompt and resource');
    if (call.resource !== undefined && call.arguments) refuse('a resource takes none', 'arguments');
    for (const [key, value] of Object.entries(call.prompt === undefined ? {} : (call.arguments ?? {}))) {
      if (typeof value !== 'string') refuse("must be text, as all of a prompt's arguments are", 'arguments', key);
    }
    if (JSON.stringify(call).length > MAX_CALL_LENGTH) refuse('is longer than 16,384 characters');
    // No result could pass it, so the owner's typo would be the server's outage.
    else if (call.expect?.schema && findViolation(call.expect.schema, null) === 'undecided')
      refuse('must be a valid JSON Schema, such as {"type": "object", "required": ["total"]}', 'expect', 'schema');
  });

export const callsSchema = z.array(callSchema).max(MAX_CALLS);

/** A call as its owner wrote it down. */
export type Call = z.infer<typeof callSchema>;
export type Expectation = z.infer<typeof expectationSchema>;

/** Validates calls from a user, and throws an `InputError` that names the first mistake. */
export function parseCalls(calls: unknown): Call[] {
  const parsed = callsSchema.safeParse(calls);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues as [z.core.$ZodIssue];
  const [index, ...field] = path;
  if (index === undefined) throw new InputError(`The calls must be a list of at most ${MAX_CALLS}.`);
  throw new InputError(`Call ${Number(index) + 1}${field.length > 0 ? `, ${field.join('.')}` : ''}: ${message}.`);
}
