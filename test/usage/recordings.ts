// One tool call in each format that --usage reads.

export const request = (name, args) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name, arguments: args },
});

export const transcriptLine = (name, input, id = undefined) => ({
  type: 'assistant',
  message: {
    role: 'assistant',
    content: [
      { type: 'text', text: 'One moment.' },
      { type: 'tool_use', id, name, input },
    ],
  },
});

export function anyValue(value) {
  if (typeof value === 'string') return { stringValue: value };
  if (typeof value === 'boolean') return { boolValue: value };
  if (typeof value === 'number') return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  if (value === null) return {};
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  return { kvlistValue: { values: attributes(value) } };
}

const attributes = (object) =>
  Object.entries(object).flatMap(([key, value]) => (value === undefined ? [] : { key, value: anyValue(value) }));

/** `args` may be an object, JSON text or undefined, as the semantic conventions allow. */
export const span = (name, args, more = {}) => ({
  traceId: '5b8efff798038103d269b633813fc60c',
  name: `tools/call ${name}`,
  kind: 3,
  attributes: attributes({
    'mcp.method.name': 'tools/call',
    'gen_ai.tool.name': name,
    'gen_ai.tool.call.arguments': args,
  }),
  ...more,
});

export const otlpExport = (spans) => ({
  resourceSpans: [
    {
      resource: { attributes: attributes({ 'service.name': 'agent' }) },
      scopeSpans: [{ scope: { name: 'mcp' }, spans }],
    },
  ],
});

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
