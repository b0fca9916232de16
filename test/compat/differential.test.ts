import { describe, test, vi } from 'vitest';
import { isStateless, startMcpServer, tool } from '../support/mcp-server.ts';
import { needCorpus } from '../support/needs.ts';
import { SDK_KINDS, startSdkServer } from '../support/sdk-servers.ts';
import { oauthServer, serverOf } from '../support/wild/authorization.ts';
import { handshake, listing } from '../support/wild/kit.ts';
import { WILD_SERVERS } from '../support/wild-servers.ts';
import { runSdk } from './sdk-clients.ts';
import { judge, readInventories } from './support.ts';

// The SDKs' validator warns of every format that it does not know, thousands of times over the corpus.
vi.spyOn(console, 'warn').mockImplementation(() => {});

const ERAS = ['handshake', 'stateless', 'both'];
const FATAL = /loads no tools|cannot connect|does not fall back/;

/** Each run gets a server of its own, since many of them count their requests. */
async function observed(start, kind, options) {
  const server = await start();
  return runSdk(kind, server, options).finally(() => server.close());
}

/** A URL in the error says nothing of it: its port is random, and its path may name a login page. */
const asksForToken = (error) => /\b40[13]\b|authori[sz]|forbidden/i.test(error.replace(/https?:\/\/\S+/g, ''));

/** The verdict that the real client should get, when it is set up as our snippet says. */
async function realVerdict(start, result, { id, setup, signIn }, timeout) {
  const isAuto = setup.includes('versionNegotiation');
  const kind = id === 'typescript-sdk-1' ? 'v1' : isAuto ? 'v2-auto' : 'v2';
  const options = { sse: setup.includes('SSEClientTransport'), oauth: setup.includes('authProvider'), timeout };
  const { tools, error, authorized } = await observed(start, kind, options);
  if (authorized) return 'works';
  if (options.oauth) {
    return (await observed(start, kind, { ...options, clientId: 'own' })).authorized ? 'needs_setup' : 'fails';
  }
  if (error && signIn === 'token' && asksForToken(error)) return 'needs_setup';
  if (error && tools.length === 0) return 'fails';
  const loaded = new Set(tools.map(({ name }) => name));
  const listed = result.tools ?? result.observation.olderList?.read();
  const isWhole = listed ? listed.every(({ name }) => loaded.has(name)) : result.status !== 'degraded';
  if (!isWhole) return tools.length > 0 ? 'partial' : 'fails';
  return isAuto ? 'needs_setup' : 'works';
}

async function expectAgreement(expect, start, { waits = false, callsFail = false } = {}) {
  const timeout = waits ? 6000 : 60_000;
  const result = await judge(start, { timeoutMs: timeout });
  const [one, two] = [result.by['typescript-sdk-1'], result.by['typescript-sdk-2']];
  const real = await Promise.all([one, two].map((client) => realVerdict(start, result, client, timeout)));
  // Listing cannot show that calls would be refused: schemas.test.ts does.
  if (callsFail && real[1] !== 'fails') real[1] = 'partial';
  const why = JSON.stringify([result.status, one.reasons, two.reasons].flat().map((it) => it.message ?? it));
  expect([one.verdict, two.verdict], why).toEqual(real);

  if (two.verdict === 'works' && result.status !== 'auth_required' && result.transport === 'streamable-http') {
    const { error } = await observed(start, 'v2-auto', { timeout });
    const warned = two.reasons.some(({ message }) => message.startsWith('Only with 2026-07-28') && FATAL.test(message));
    expect(warned, `with 2026-07-28 switched on: ${error}`).toBe(error !== null);
  }
}

/** Here the check itself cannot tell what a client will meet, and must say so. */
const BEYOND_A_CHECK = [
  // The check was throttled or kept out, which a client elsewhere need not be.
  ...WILD_SERVERS.filter(({ status }) => status === 'inconclusive').map(({ id }) => id),
  // It stopped at one of its own limits, or would not go where it was sent.
  ...['prm-too-large', 'prm-hangs', 'prm-localhost', 'redir-to-file'],
  // The SDKs guess the endpoints and register there, which a check never does.
  'as-missing',
];

describe.concurrent('servers from the wild', () => {
  for (const { id, start, waits } of WILD_SERVERS) {
    test(id, { timeout: 120_000 }, async ({ expect }) => {
      if (!BEYOND_A_CHECK.includes(id)) return expectAgreement(expect, start, { waits });
      const { by } = await judge(start, { timeoutMs: waits ? 6000 : 60_000 });
      expect([by['typescript-sdk-1'].verdict, by['typescript-sdk-2'].verdict]).toEqual(['unknown', 'unknown']);
    });
  }
});

const withInput = (rest) => ({ name: 'odd', inputSchema: { type: 'object', ...rest } });
const withOutput = (rest) => tool('odd', {}, { outputSchema: { type: 'object', ...rest } });
const header = (name, type = 'string') => ({ type, 'x-mcp-header': name });

const ODD_TOOLS = {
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

const UNCALLABLE_TOOLS = {
  'a dangling output reference': withOutput({ properties: { a: { $ref: '#/$defs/gone' } } }),
  'a pattern that is not Unicode': withOutput({ properties: { a: { type: 'string', pattern: '^[\\w\\_]+$' } } }),
  'a draft-04 output': withOutput({ $schema: 'http://json-schema.org/draft-04/schema#' }),
};

describe.concurrent.for(ERAS)('odd tools on a %s server', (era) => {
  for (const [name, odd] of Object.entries({ ...ODD_TOOLS, ...UNCALLABLE_TOOLS })) {
    const start = () => startMcpServer({ era, tools: [tool('plain'), odd] });
    test(name, ({ expect }) => expectAgreement(expect, start, { callsFail: name in UNCALLABLE_TOOLS }));
  }
});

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

const FURTHER_SERVERS = {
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
  'no registration': metadata({ registration_endpoint: undefined }),
  'a null registration endpoint': metadata({ registration_endpoint: null }),
  'no response types': metadata({ response_types_supported: undefined }),
  'plain PKCE only': metadata({ code_challenge_methods_supported: ['plain'] }),
  'an output list on a version 2 server': () => startSdkServer('v2', { tools: [withOutput({ type: 'array' })] }),
  ...Object.fromEntries(SDK_KINDS.map((kind) => [`an SDK server, ${kind}`, () => startSdkServer(kind)])),
};

describe.concurrent('further servers', () => {
  for (const [name, start] of Object.entries(FURTHER_SERVERS))
    test(name, ({ expect }) => expectAgreement(expect, start));
});

test.for(ERAS)('every corpus inventory on a %s server', { timeout: 300_000 }, async (era, context) => {
  for (const { tools } of readInventories(needCorpus(context))) {
    await expectAgreement(context.expect, () => startMcpServer({ era, tools }));
  }
});
