import type { Definitions } from './definition.ts';

export const TOOL_FINDINGS = {
  'cursor-null': [
    'error',
    'The last page has "nextCursor": null, so strict clients load no tools.',
    'Leave nextCursor out on the last page.',
  ],
  'cursor-empty-loop': [
    'warning',
    'An empty nextCursor is meant as the end, but clients send it back and may loop.',
    'Leave nextCursor out on the last page.',
  ],
  'cursor-empty-refused': [
    'warning',
    'An empty nextCursor is meant as the end, and clients that send it back get an error.',
    'Leave nextCursor out on the last page.',
  ],
  'cursor-loop': [
    'error',
    'A cursor repeats, so the list never ends.',
    'Honour the cursor, and leave nextCursor out on the last page.',
  ],
  'list-meta-invalid': [
    'error',
    "The tool list's _meta is not an object, so strict clients load no tools.",
    'Leave _meta out when it is null or empty.',
  ],
  'tools-beyond-first-page': [
    'info',
    'The list has several pages, and some clients read only the first.',
    'Return every tool on one page.',
  ],
  'tools-empty': [
    'error',
    'The server lists no tools, though it did before.',
    'Look at its upstreams: gateways often turn a failure into an empty list.',
  ],
  'duplicate-tool-name': [
    'warning',
    'Several tools share a name, so clients keep only one.',
    'Give each tool a name of its own.',
  ],
  'tool-name': ['warning', 'A tool name is not 1 to 128 letters, digits, dots, hyphens or underscores.', 'Rename it.'],
  'tool-field-invalid': [
    'error',
    'A field of a tool has the wrong type, so strict clients load no tools.',
    'Leave out fields that are null, and give the others their specified type.',
  ],
  'schema-root-not-object': [
    'error',
    'An inputSchema lacks "type": "object" at its root, so strict clients load no tools.',
    'Add it, beside any anyOf or oneOf.',
  ],
  'output-schema-not-object': [
    'error',
    'An outputSchema lacks "type": "object" at its root, so strict clients load no tools before 2026-07-28.',
    'Wrap the output in an object.',
  ],
  'schema-invalid': [
    'error',
    'A schema is not valid JSON Schema, so strict clients drop the tool, or load no tools if the fault is at the root.',
    'Give each keyword a value of the form that JSON Schema defines.',
  ],
  'boolean-property-schema': [
    'warning',
    'A property has true or false as its schema, and version 1 of the TypeScript SDK then loads no tools.',
    'Write {} for true.',
  ],
  'array-without-items': [
    'warning',
    'An array parameter has no items, so VS Code fails the whole model request.',
    'Add "items", if only as {}.',
  ],
  'output-pattern-invalid': [
    'warning',
    'A pattern in an outputSchema is no JavaScript regular expression, so version 1 of the TypeScript SDK loads no tools.',
    'Write it for JavaScript with the u flag: (?<name>…) for a named group, and no escape before a plain character.',
  ],
  'ref-unresolved': ['warning', 'A $ref points at nothing within its schema.', 'Include the definition, or inline it.'],
  'output-schema-draft-07': [
    'info',
    'An outputSchema declares draft-07, and Claude Desktop is reported to refuse calls to such tools.',
    'Leave $schema out, or use 2020-12.',
  ],
  'property-name': [
    'warning',
    'A parameter name is not 1 to 64 letters, digits, dots, hyphens or underscores, which some model APIs refuse.',
    'Rename it.',
  ],
} as const satisfies Definitions;
