import type * as z from 'zod';
import { isObject, type Json, type JsonObject, withoutNulls } from '../../../base/json.ts';
import { validationMessages } from '../../../service/validation-messages.ts';
import type { ConfigDocument, Path, Problem } from './document.ts';

type Issue = z.core.$ZodIssue;

/** These hold JSON that a call sends or expects, where null is a value like any other. */
const LITERAL_KEYS = new Set(['arguments', 'json', 'schema']);

/** A key without a value is treated as absent. */
function withoutBlanks(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutBlanks);
  if (!isObject(value)) return value;
  const given = Object.entries(withoutNulls(value));
  return Object.fromEntries(given.map(([key, item]) => [key, LITERAL_KEYS.has(key) ? item : withoutBlanks(item)]));
}

/**
 * Converts a scalar to the type that its key needs: YAML reads `X-Version: 2` as a number, and a variable is always
 * text.
 */
function coerce(value: Json | undefined, expected: string, source: string | undefined): Json | undefined {
  if (expected === 'string') return typeof value === 'number' || typeof value === 'boolean' ? source : undefined;
  if (typeof value !== 'string') return undefined;
  if (expected === 'boolean' && /^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  return expected === 'number' && /^\d+$/.test(value) ? Number(value) : undefined;
}

function coerceInPlace(root: Json, issue: Issue, document: ConfigDocument): void {
  if (issue.code !== 'invalid_type') return;
  const key = String(issue.path.at(-1));
  const parent = issue.path.slice(0, -1).reduce((node, step) => node[String(step)] as JsonObject, root as JsonObject);
  const value = coerce(parent[key], issue.expected, document.sourceAt(issue.path));
  if (value !== undefined) parent[key] = value;
}

function problemsOf(issue: Issue): Problem[] {
  const paths: Path[] =
    issue.code === 'unrecognized_keys' ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
  return paths.map((path) => ({ path, message: issue.message }));
}

/** Throws the document's error unless the value fits the schema. */
export function validate<Value>(schema: z.ZodType<Value>, value: Json, document: ConfigDocument): Value {
  const given = withoutBlanks(value);
  const first = schema.safeParse(given);
  if (first.success) return first.data;
  for (const issue of first.error.issues) coerceInPlace(given, issue, document);
  const second = schema.safeParse(given, { error: validationMessages });
  if (second.success) return second.data;
  throw document.error(second.error.issues.flatMap(problemsOf));
}
