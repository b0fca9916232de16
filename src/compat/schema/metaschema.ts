import { type Dialect, KEYWORD_FORMS } from '../../probe/schema-keywords.ts';
import { hasValidFields } from '../../probe/validators.ts';
import type { Subschema } from './subschemas.ts';

/** Whether every keyword in a schema's parts has the type that the dialect's metaschema requires. */
export function conforms(parts: readonly Subschema[], dialect: Dialect): boolean {
  const validators = KEYWORD_FORMS[dialect];
  // Anything under a keyword that the dialect does not know is plain data, not a schema.
  return parts.every(
    (part) => hasValidFields(part.schema, validators) || !part.under.every((keyword) => validators.has(keyword)),
  );
}
