import { brotliCompressSync } from 'node:zlib';
import { isStateless, startMcpServer, tool } from '../support/mcp-server.ts';
import { SDK_KINDS, startSdkServer } from '../support/sdk-servers.ts';
import { oauthServer, serverOf } from '../support/wild/authorization.ts';
import { handshake, is, listing, stateless } from '../support/wild/kit.ts';

const withInput = (rest) => ({ name: 'odd', inputSchema: { type: 'object', ...rest } });
const withOutput = (rest) => tool('odd', {}, { outputSchema: { type: 'object', ...rest } });
const header = (name, type = 'string') => ({ type, 'x-mcp-header': name });

export const ODD_TOOLS = {
  'no input schema': { name: 'odd' },
  'untyped root': { name: 'odd', inputSchema: { anyOf: [{ type: 'object' }] } },
  'properties as a list': withInput({ properties: [] }),
  'null properties': withInput({ properties: null }),
  'required as a flag': withInput({ required: true }),
  'a boolean property': withInput({ properties: { a: true } }),
  'a null property': withInput({ properties: { a: null } }),
  'a list as a property': withInput({ properties: { required: ['a'] } }),
  'a nested boolean': withInput({ properties: { a: { type: 'object', properties: { b: true } } } }),
  'a numeric $schema': withInput({ $schema: 7 }),
  'a dangling input reference': withInput({ properties: { a: { $ref: '#/$defs/gone' } } }),
  'a long, odd name': tool(`a b/${'c'.repeat(200)}`),
  'a null description': tool('odd', {}, { description: null }),
  'a hint as text': tool('odd', {}, { annotations: { readOnlyHint: 'true' } }),
  'an icon with one size': tool('odd', {}, { icons: [{ src: 'data:,', sizes: '48x48' }] }),
  'an unknown task support': tool('odd', {}, { execution: { taskSupport: 'maybe' } }),
  'a null output schema': tool('odd', {}, { outputSchema: null }),
  'a list as output': withOutput({ type: 'array' }),
  'a boolean output property': withOutput({ properties: { a: true } }),
  'a draft-07 output': withOutput({ $schema: 'http://json-schema.org/draft-07/schema#' }),
  'an unused dangling reference': withOutput({ $defs: { a: { $ref: '#/$defs/gone' } } }),
  'a sound header': withInput({ properties: { a: { properties: { b: header('Region') } } } }),
  'a header with a space': withInput({ properties: { a: header('a b') } }),
  'a header on a number': withInput({ properties: { a: header('A', 'number') } }),
  'a header twice': withInput({ properties: { a: header('A'), b: header('a') } }),
  'a header in a list': withInput({ properties: { a: { type: 'array', items: header('A') } } }),
};

export const UNCALLABLE_TOOLS = {
  'a dangling output reference': withOutput({ properties: { a: { $ref: '#/$defs/gone' } } }),
  'a pattern that is not Unicode': withOutput({ properties: { a: { type: 'string', pattern: '^[\\w\\_]+$' } } }),
  'a draft-04 output': withOutput({ $schema: 'http://json-schema.org/draft-04/schema#' }),
};

const many = (count) => Array.from({ length: count }, (_, index) => tool(`tool_${index}`));
const both = (settings) => () => startMcpServer({ era: 'both', ...settings });
const editList = (isEra, change) => (result, call) =>
  call.rpc.method === 'tools/list' && isStateless(call) === isEra ? { ...result, ...change } : result;
const greeting = (change) => handshake({ edit: (result) => (result.serverInfo ? { ...result, ...change } : result) });
const metadata = (change) =>
  oauthServer((origin) => ({ '/.well-known/oauth-authorization-server': serverOf(origin, change) }));

const RESOURCE_FAULTS = {
  'null scopes': { fields: { scopes_supported: null } },
  'a resource that is no URL': { fields: { resource: 'my-api' } },
  'a pointer to nothing': { pointer: '/.well-known/gone' },
  'a DPoP challenge': { scheme: 'DPoP', at: '/.well-known/own' },
};

/** A client that misses the resource metadata looks at the origin, where an issuer elsewhere leaves a decoy. */
const withIssuerAt = (
  path,
  { fields, scheme = 'Bearer', at = '/.well-known/oauth-protected-resource/mcp', pointer = at },
) =>
  oauthServer((origin) => ({
    challenge: { 'www-authenticate': `${scheme} resource_metadata="${origin}${pointer}"` },
    '/.well-known/oauth-protected-resource/mcp': null,
    [at]: { resource: `${origin}/mcp`, authorization_servers: [origin + path], ...fields },
    '/.well-known/oauth-authorization-server': {},
    [`/.well-known/oauth-authorization-server${path}`]: serverOf(origin + path),
  }));

export const FURTHER_SERVERS = {
  '64 pages': both({ tools: many(64), pageSize: 1 }),
  '65 pages': both({ tools: many(65), pageSize: 1 }),
  'a cycle of cursors': listing((cursor) => ({
    tools: [tool(`after_${cursor}`)],
    nextCursor: cursor === 'a' ? 'b' : 'a',
  })),
  'a null cursor in the handshake alone': both({ edit: editList(false, { nextCursor: null }) }),
  'a bad tool in the handshake alone': both({ edit: editList(false, { tools: [{ name: 'odd' }] }) }),
  'a bad tool in 2026-07-28 alone': both({ edit: editList(true, { tools: [{ name: 'search' }] }) }),
  'no list in 2026-07-28 alone': both({ edit: editList(true, { tools: 'none' }) }),
  'no list in either era': both({ edit: (result) => (result.tools ? { ...result, tools: 'none' } : result) }),
  'no server version': greeting({ serverInfo: { name: 'sample' } }),
  'null instructions': greeting({ instructions: null }),
  'capabilities as lists': greeting({ capabilities: { tools: [] } }),
  'logging as a list': greeting({ capabilities: { tools: {}, logging: [] } }),
  'a null capability': greeting({ capabilities: { tools: {}, prompts: null } }),
  'a null _meta in the greeting': greeting({ _meta: null }),
  'a proxy that strips Mcp-Method': both({ intercept: (call) => void delete call.headers['mcp-method'] }),
  'a null revocation endpoint': metadata({ revocation_endpoint: null }),
  'empty documentation': metadata({ service_documentation: '' }),
  'a null field that no client knows': metadata({ mtls_endpoint_aliases: null }),
  ...Object.fromEntries(
    Object.entries(RESOURCE_FAULTS).flatMap(([name, fault]) => [
      [`${name}, with the issuer at the origin`, withIssuerAt('', fault)],
      [`${name}, with the issuer elsewhere`, withIssuerAt('/tenant', fault)],
    ]),
  ),
  'a server error before the OpenID document': oauthServer((origin) => ({
    '/.well-known/oauth-authorization-server': (call) => call.send(500),
    '/.well-known/openid-configuration': serverOf(origin, {
      jwks_uri: `${origin}/jwks`,
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: ['RS256'],
    }),
  })),
  'a relative issuer, with a sound one at the origin': oauthServer((origin) => ({
    '/.well-known/oauth-protected-resource/mcp': { resource: `${origin}/mcp`, authorization_servers: ['/auth'] },
  })),
  'no registration': metadata({ registration_endpoint: undefined }),
  'a null registration endpoint': metadata({ registration_endpoint: null }),
  'no response types': metadata({ response_types_supported: undefined }),
  'plain PKCE only': metadata({ code_challenge_methods_supported: ['plain'] }),
  'an output list on a version 2 server': () => startSdkServer('v2', { tools: [withOutput({ type: 'array' })] }),
  ...Object.fromEntries(SDK_KINDS.map((kind) => [`an SDK server, ${kind}`, () => startSdkServer(kind)])),
};

const refusing =
  (isRefused, status = 200) =>
  (call) =>
    isRefused(call) && call.error(status, -32603, 'Internal error');
const offers = (call) => JSON.stringify(call.rpc?.params ?? {});
const onGet = (answer) =>
  handshake({ intercept: (call) => call.method === 'GET' && call.path === '/mcp' && answer(call) });
const onPost = (change) => handshake({ intercept: (call) => void (call.method === 'POST' && change(call)) });
const mislabelled = (isEra) =>
  both({
    intercept(call) {
      if (isStateless(call) !== isEra || call.rpc?.method !== 'tools/list') return;
      const writeHead = call.response.writeHead.bind(call.response);
      call.response.writeHead = (status, headers) => writeHead(status, { ...headers, 'content-type': 'text/plain' });
    },
  });

/** Servers that serve a check's own requests, and treat what some real client sends in another way. */
export const PICKY_SERVERS = {
  'no elicitation.form': handshake({ intercept: refusing((call) => offers(call).includes('"form"')) }),
  'no elicitation.form in either era': both({ intercept: refusing((call) => offers(call).includes('"form"'), 400) }),
  'no title in clientInfo': handshake({ intercept: refusing((call) => call.rpc?.params?.clientInfo?.title) }),
  'no roots': handshake({ intercept: refusing((call) => offers(call).includes('"roots"')) }),
  'no params in tools/list': handshake({ intercept: refusing((call) => is(call, 'tools/list') && call.rpc.params) }),
  'the version header on each request': handshake({
    intercept: refusing((call) => is(call, 'tools/list') && !call.headers['mcp-protocol-version'], 400),
  }),
  'one order of Accept': handshake({
    intercept: refusing((call) => call.rpc && call.headers.accept !== 'application/json, text/event-stream', 406),
  }),
  'no id 0 in 2026-07-28': stateless({ intercept: refusing((call) => call.rpc?.id === 0, 400) }),
  'only numeric ids': stateless({ intercept: refusing((call) => typeof call.rpc?.id === 'string', 400) }),
  'only numeric ids, in both eras': both({ intercept: refusing((call) => typeof call.rpc?.id === 'string', 400) }),
  'only 2025-11-25': handshake({ revisions: ['2025-11-25'] }),
  'Brotli for everyone': handshake({
    intercept: (call) =>
      is(call, 'tools/list') &&
      call.send(
        200,
        brotliCompressSync(JSON.stringify({ jsonrpc: '2.0', id: call.rpc.id, result: { tools: [tool('a')] } })),
        {
          'content-type': 'application/json',
          'content-encoding': 'br',
        },
      ),
  }),
  'a GET that gets 400': onGet((call) => call.send(400, 'No sessionId')),
  'a GET that gets 404': onGet((call) => call.send(404, 'Not found')),
  'a GET that gets 500': onGet((call) => call.send(500)),
  'a GET that gets JSON': onGet((call) => call.send(200, { name: 'sample' })),
  'a GET whose headers never come': onGet(() => true),
  'headers over 16 KB': onPost((call) => call.response.setHeader('content-security-policy', 'a'.repeat(17_000))),
  'an unasked 100 Continue': onPost((call) => call.response.writeContinue()),
  'a session id that changes': onPost(
    (call) => is(call, 'notifications/initialized') && call.response.setHeader('mcp-session-id', 'another'),
  ),
  'a notification answered with an open stream': handshake({
    intercept: (call) => is(call, 'notifications/initialized') && (call.stream().write(': open\n\n') || true),
  }),
  'mislabelled replies in 2026-07-28 alone': mislabelled(true),
  'mislabelled replies in the handshake alone': mislabelled(false),
  'a Python pattern in an output schema': handshake({
    tools: [withOutput({ properties: { flow: { type: 'string', pattern: '^(?P<flow>[a-z]+)$' } } })],
  }),
  'a bad tool for clients with roots': handshake({
    tools: (capabilities) => [tool('plain'), ...(capabilities.roots ? [{ name: 'roots', inputSchema: {} }] : [])],
  }),
};
