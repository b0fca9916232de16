import { SAMPLE_TOOLS, tool } from '../mcp-server.ts';
import { handshake, listing, stateless } from './kit.ts';

const [first, second] = SAMPLE_TOOLS;
const many = (count) =>
  Array.from({ length: count }, (_, index) =>
    tool(`tool_${index}`, { text: { type: 'string', description: 'x'.repeat(2000) } }),
  );
const withTool = (odd, start = handshake) => start({ tools: [first, { ...second, ...odd }] });
const input = (rest) => ({ inputSchema: { type: 'object', ...rest } });

const up = (...findings) => ({ status: 'up', findings, expect: { toolCount: 2 } });
const unloadable = (...findings) => ({
  status: 'degraded',
  code: 'mcp_protocol_error',
  findings,
  expect: { toolCount: 2 },
});
const unread = (...findings) => ({ ...unloadable(...findings), expect: { toolCount: null, toolsHash: null } });

export const LIST_CASES = [
  { id: 'page-null', start: listing(() => ({ tools: SAMPLE_TOOLS, nextCursor: null })), ...unloadable('cursor-null') },
  { id: 'page-empty-end', start: listing(() => ({ tools: SAMPLE_TOOLS, nextCursor: '' })), ...up('cursor-empty-loop') },
  {
    id: 'page-empty-end-of-two',
    start: listing((cursor) => (cursor ? { tools: [second], nextCursor: '' } : { tools: [first], nextCursor: 'b' })),
    ...up('cursor-empty-loop', 'tools-beyond-first-page'),
  },
  {
    id: 'page-empty-refused',
    start: handshake({
      intercept: (call) => call.rpc?.params?.cursor === '' && call.error(200, -32602, 'Invalid cursor'),
      edit: (result) => (result.tools ? { ...result, nextCursor: '' } : result),
    }),
    ...up('cursor-empty-refused'),
  },
  {
    id: 'list-meta-null',
    start: listing(() => ({ tools: SAMPLE_TOOLS, _meta: null })),
    ...unloadable('list-meta-invalid'),
  },
  {
    id: 'list-icon-one-size',
    start: handshake({ tools: [first, { ...second, icons: [{ src: 'data:,', sizes: '48x48' }] }] }),
    ...unloadable('tool-field-invalid'),
  },
  {
    id: 'page-empty-real',
    start: listing((cursor) => (cursor === '' ? { tools: [second] } : { tools: [first], nextCursor: '' })),
    ...up('tools-beyond-first-page'),
  },
  { id: 'page-stuck', start: listing(() => ({ tools: SAMPLE_TOOLS, nextCursor: 'same' })), ...unread('cursor-loop') },
  {
    id: 'page-small',
    start: stateless({ tools: many(20), pageSize: 8 }),
    requests: 4,
    ...up('tools-beyond-first-page'),
    expect: { toolCount: 20 },
  },
  {
    id: 'page-second-broken',
    start: listing((cursor) => (cursor ? { tools: 'none' } : { tools: [first], nextCursor: 'b' })),
    ...unread(),
  },
  { id: 'list-huge', start: handshake({ tools: many(630) }), ...up(), expect: { toolCount: 630 } },
  { id: 'list-empty', start: handshake({ tools: [] }), ...up('no-tools-listed'), expect: { toolCount: 0 } },
  {
    id: 'list-empty-masks',
    start: handshake({ tools: [] }),
    target: { hadTools: true },
    status: 'degraded',
    code: 'mcp_missing_tools',
    findings: ['tools-empty'],
  },
  { id: 'list-missing', start: listing(() => ({})), ...unread() },
  { id: 'list-nameless-tool', start: withTool({ name: undefined }), ...unread() },
  { id: 'list-dup-names', start: withTool({ name: first.name }), ...up('duplicate-tool-name') },
  { id: 'list-odd-name', start: withTool({ name: 'get weather' }), ...up('tool-name') },
  { id: 'list-null-description', start: withTool({ description: null }), ...unloadable('tool-field-invalid') },
  { id: 'schema-missing', start: withTool({ inputSchema: undefined }), ...unloadable('schema-root-not-object') },
  { id: 'schema-props-array', start: withTool(input({ properties: [] })), ...unloadable('schema-invalid') },
  {
    id: 'schema-root-untyped',
    start: withTool({ inputSchema: { anyOf: [{ type: 'object' }] } }),
    ...unloadable('schema-root-not-object'),
  },
  {
    id: 'schema-boolean',
    start: withTool(input({ properties: { anything: true } })),
    ...up('boolean-property-schema'),
  },
  {
    id: 'schema-output-untyped',
    start: withTool({ outputSchema: { type: 'array' } }),
    ...unloadable('output-schema-not-object'),
  },
  { id: 'schema-output-untyped-stateless', start: withTool({ outputSchema: { type: 'array' } }, stateless), ...up() },
  {
    id: 'schema-required-nested',
    start: withTool(input({ properties: { id: {}, required: ['id'] } })),
    ...up('schema-invalid'),
  },
  {
    id: 'schema-ref',
    start: withTool(
      input({ properties: { a: { $ref: '#/$defs/a~1b%20c' }, b: { $ref: '#/properties/a' } }, $defs: { 'a/b c': {} } }),
    ),
    ...up(),
  },
  {
    id: 'schema-ref-dangling',
    start: withTool(input({ properties: { a: { $ref: '#/$defs/constructor' } }, $defs: {} })),
    ...up('ref-unresolved'),
  },
  {
    id: 'schema-draft07-output',
    start: withTool({ outputSchema: { $schema: 'http://json-schema.org/draft-07/schema#', type: 'object' } }),
    ...up('output-schema-draft-07'),
  },
  {
    id: 'schema-odd-keys',
    start: withTool(input({ properties: { 'filter[name]': {}, '$.xgafv': {} } })),
    ...up('property-name'),
  },
];
