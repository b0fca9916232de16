import { describe, expect, test } from 'vitest';
import { CLIENTS } from '../../src/compat/clients/all.ts';
import { connectResultSchema } from '../../src/compat/result.ts';
import { profileOf, storableEvidence } from '../../src/compat/server-profile.ts';
import { judgeClients } from '../../src/compat/verdicts.ts';
import { CLIENT_IDS } from '../../src/compat/vocabulary.ts';
import { startMcpServer, tool } from '../support/mcp-server.ts';
import { oauthServer } from '../support/wild/authorization.ts';
import { WILD_SERVERS } from '../support/wild-servers.ts';
import { judge } from './support.ts';

const both = (settings) => () => startMcpServer({ era: 'both', ...settings });
const wild = (name) => WILD_SERVERS.find(({ id }) => id === name).start;
const many = (count) => Array.from({ length: count }, (_, index) => tool(`tool_${index}`));
const withTool = (...args) => both({ tools: [tool(...args)] });
const metadata = (rest) =>
  oauthServer((origin) => ({
    '/.well-known/oauth-authorization-server': {
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      ...rest,
    },
  }));

/** The verdicts as they would be if the server stood at a public address. */
async function judgeInPublic(start, { addresses = ['93.184.216.34'], ...settings } = {}) {
  const { observation, endpoint } = await judge(start, settings);
  const profile = { ...profileOf(observation, new URL(endpoint)), evidence: { ...observation.evidence, addresses } };
  const moved = JSON.parse(JSON.stringify(profile).replace(/http:\/\/127\.0\.0\.1:\d+/g, 'https://mcp.example.com'));
  return Object.fromEntries(judgeClients(moved).map((client) => [client.id, client]));
}

/** The verdict, and the rule that gave it. `authorizes`: nothing is in doubt but what lies behind the authorization. */
function gist({ verdict, reasons }) {
  if (verdict === 'works') return verdict;
  return verdict === 'unknown' && reasons[0].rule === 'tools-unseen' ? 'authorizes' : `${verdict} ${reasons[0].rule}`;
}
const all = (expected) => Object.fromEntries(CLIENT_IDS.map((id) => [id, expected]));

const CASES = [
  [
    'a resource with a slash too many',
    wild('prm-resource-slash'),
    { claude: 'fails cl-resource', vscode: 'unknown vs-resource', 'python-sdk': 'authorizes' },
  ],
  ['a plain server', both(), all('works')],
  ['a server that is down', wild('net-refused'), all('fails down')],
  ['a throttled check', wild('edge-429'), all('unknown cut-short')],
  [
    'only 2026-07-28',
    both({ era: 'stateless' }),
    {
      'claude-code': 'works',
      'python-sdk': 'works',
      codex: 'fails cx-revision',
      'gemini-cli': 'fails ge-revision',
      claude: 'unknown unknown-no-handshake',
      cursor: 'unknown unknown-no-handshake',
    },
  ],
  [
    'only 2025-11-25',
    both({ era: 'handshake', revisions: ['2025-11-25'] }),
    { 'gemini-cli': 'works', codex: 'works', vscode: 'works' },
  ],
  ['only HTTP+SSE', wild('old-sse-only'), { ...all('works'), codex: 'fails cx-sse', zed: 'fails zed-sse' }],
  [
    'a revision that does not exist',
    wild('ver-unknown-answer'),
    { ...all('fails list-fails'), codex: 'unknown cx-any-revision' },
  ],
  [
    'a revision that does not exist, beside 2026-07-28',
    both({ revisions: ['1.0'] }),
    { 'claude-code': 'works', codex: 'unknown cx-any-revision', 'gemini-cli': 'fails ge-revision' },
  ],
  ['every offered revision refused', wild('ver-reject-all'), all('fails list-fails')],
  [
    'null properties at the root',
    both({ tools: [{ name: 'odd', inputSchema: { type: 'object', properties: null } }] }),
    { 'claude-code': 'works' },
  ],
  [
    'null properties further down',
    withTool('odd', { a: { type: 'object', properties: null } }),
    { 'claude-code': 'partial cc-metaschema' },
  ],
  ['a 200 for the notification', wild('notif-200'), { ...all('works'), codex: 'fails cx-handshake' }],
  [
    'a 500 for the probe',
    wild('era-500'),
    {
      'openai-api': 'unknown api-probe-500',
      'python-sdk': 'works',
      codex: 'works',
      'claude-code': 'works',
    },
  ],
  [
    'two pages',
    both({ pageSize: 1 }),
    {
      'claude-code': 'works',
      claude: 'partial cl-page',
      codex: 'works',
      cursor: 'partial cu-page',
      'gemini-cli': 'partial ge-page',
      windsurf: 'unknown unknown-pages',
    },
  ],
  [
    'a bad tool on page two',
    both({ pageSize: 1, tools: [tool('a'), { name: 'b' }] }),
    { 'gemini-cli': 'partial ge-page', 'python-sdk': 'fails py-root-type', 'claude-code': 'partial cc-root-type' },
  ],
  [
    'a null cursor',
    wild('page-null'),
    { 'gemini-cli': 'fails ge-list-shape', 'claude-code': 'works', 'python-sdk': 'works' },
  ],
  ['80 tools, past a lifted limit', both({ tools: many(80) }), all('works')],
  [
    '101 tools',
    both({ tools: many(101) }),
    { windsurf: 'partial ws-count', cursor: 'unknown cu-count', vscode: 'works' },
  ],
  [
    '257 tools',
    both({ tools: many(257) }),
    {
      claude: 'partial cl-count',
      vscode: 'partial vs-count',
      'claude-code': 'works',
      'gemini-cli': 'works',
      chatgpt: 'unknown unknown-count',
    },
  ],
  ['1,500 tools', both({ tools: many(1500) }), { codex: 'works', 'gemini-cli': 'unknown ge-count' }],
  ['2,049 tools', both({ tools: many(2049) }), { codex: 'fails cx-bounds' }],
  [
    '59 characters with the server name',
    withTool('a'.repeat(53)),
    { cursor: 'works', 'gemini-cli': 'partial ge-name', vscode: 'works' },
  ],
  [
    '60 characters with the server name',
    withTool('a'.repeat(54)),
    { cursor: 'partial cu-name', vscode: 'partial vs-name', claude: 'works' },
  ],
  [
    'a name past the lifted limits',
    withTool('a'.repeat(100)),
    { 'claude-code': 'works', codex: 'works', claude: 'unknown cl-name' },
  ],
  [
    'a name past the present ones',
    withTool('a'.repeat(120)),
    { 'claude-code': 'partial cc-name', codex: 'partial cx-name' },
  ],
  [
    'a long description',
    withTool('a', {}, { description: 'x'.repeat(2049) }),
    { ...all('works'), 'claude-code': 'partial cc-description' },
  ],
  [
    'an array without items',
    withTool('a', { ids: { type: 'array' } }),
    { vscode: 'fails vs-items', 'gemini-cli': 'works', cursor: 'unknown unknown-array-items' },
  ],
  [
    'one in $defs',
    withTool('a', {}, { inputSchema: { type: 'object', $defs: { ids: { type: 'array' } } } }),
    { vscode: 'works' },
  ],
  [
    'a parameter named like a keyword',
    withTool('a', { $ref: { type: 'string' }, b: { const: { type: 'array' } } }),
    { 'claude-code': 'partial cc-property-key', 'typescript-sdk-1': 'works' },
  ],
  [
    'a root anyOf',
    withTool('a', {}, { inputSchema: { type: 'object', properties: {}, anyOf: [{}] } }),
    {
      'claude-code': 'partial cc-root-combinator',
      vscode: 'partial vs-root-combinator',
      codex: 'unknown cx-root-combinator',
    },
  ],
  [
    'a boolean schema',
    wild('schema-boolean'),
    { 'gemini-cli': 'fails ge-list-shape', 'python-sdk': 'works', 'claude-code': 'works' },
  ],
  ['one in both eras', withTool('a', { b: true }), { 'gemini-cli': 'fails ge-list-shape', 'python-sdk': 'works' }],
  ['a draft-07 output', wild('schema-draft07-output'), { claude: 'partial cl-draft07', 'typescript-sdk-2': 'works' }],
  [
    'a token',
    wild('auth-key-only'),
    {
      chatgpt: 'fails gpt-header',
      claude: 'needs_setup cl-header',
      cursor: 'needs_setup cu-token',
      'openai-api': 'needs_setup api-auth',
    },
  ],
  [
    'sound OAuth',
    wild('auth-oauth'),
    { ...all('authorizes'), 'openai-api': 'needs_setup api-auth', windsurf: 'unknown ws-oauth' },
  ],
  [
    'metadata documents without public clients',
    metadata({ client_id_metadata_document_supported: true }),
    { 'claude-code': 'authorizes', vscode: 'authorizes', claude: 'needs_setup cl-cimd', codex: 'needs_setup cx-cimd' },
  ],
  [
    'metadata documents with them',
    metadata({ client_id_metadata_document_supported: true, token_endpoint_auth_methods_supported: ['none'] }),
    { claude: 'authorizes', chatgpt: 'authorizes', codex: 'authorizes', 'gemini-cli': 'needs_setup ge-client' },
  ],
  [
    'no PKCE field',
    metadata({ registration_endpoint: 'https://a.example/register', code_challenge_methods_supported: undefined }),
    { claude: 'unknown cl-pkce', chatgpt: 'unknown gpt-pkce', 'gemini-cli': 'authorizes', 'python-sdk': 'authorizes' },
  ],
  [
    'machine grants only',
    metadata({ grant_types_supported: ['client_credentials'] }),
    { claude: 'fails cl-m2m', chatgpt: 'fails gpt-m2m' },
  ],
  [
    'a bare origin as the resource',
    wild('prm-resource-origin'),
    { claude: 'unknown cl-resource-origin', 'gemini-cli': 'fails ge-resource', 'python-sdk': 'authorizes' },
  ],
  [
    'an issuer that differs by a slash',
    wild('as-issuer-slash'),
    { 'python-sdk': 'fails py-issuer', codex: 'unknown cx-issuer', vscode: 'authorizes' },
  ],
  ['web pages at the discovery paths', wild('prm-html-open'), { ...all('works'), claude: 'unknown cl-phantom' }],
];

describe.concurrent('verdicts', () => {
  for (const [name, start, expected] of CASES) {
    test(name, async ({ expect }) => {
      const by = await judgeInPublic(start);
      expect(Object.fromEntries(Object.keys(expected).map((id) => [id, gist(by[id])]))).toEqual(expected);
    });
  }
});

test('hosted clients need a public URL for a local server, which hides none of its faults', async () => {
  const { by } = await judge(both());
  expect([by.claude, by.chatgpt, by.cursor].map(gist)).toEqual([
    'needs_setup cl-local',
    'needs_setup gpt-local',
    'works',
  ]);
  const faulty = (await judge(withTool('a', { ids: { type: 'array' } }))).by;
  expect(gist(faulty.claude)).toBe('unknown unknown-array-items');
});

test.for(['2606:2800:220:1::1', '10.0.0.1'])('Claude cannot reach a public name at %s', async (address) => {
  expect(gist((await judgeInPublic(both(), { addresses: [address] })).claude)).toBe('fails cl-address');
});

test('a routine check claims nothing of an era that it did not try', async () => {
  const by = await judgeInPublic(both(), { thorough: false });
  expect([by['claude-code'], by.codex].map(gist)).toEqual(['works', 'unknown handshake-untried']);
});

test('a reason names the tool or the document, briefly and printably', async () => {
  const tools = [...many(30), tool(`\u001b[2J${'x'.repeat(5000)}`)].map((each) => ({ ...each, inputSchema: {} }));
  const [reason] = (await judgeInPublic(both({ tools: tools.toReversed() })))['python-sdk'].reasons;
  expect(reason).toMatchObject({ rule: 'py-root-type', strength: 'code', date: '2026-08-20', tools: { length: 20 } });
  expect(reason.message).toMatch(/^[^\p{Cc}]{1,300}"tool_28" and 28 more\.$/u);
  const [{ document }] = (await judgeInPublic(wild('prm-resource-slash'))).claude.reasons;
  expect(document).toBe('https://mcp.example.com/.well-known/oauth-protected-resource/mcp');
});

test('every rule has an id of its own, a source and a date', () => {
  for (const { rules } of Object.values(CLIENTS)) {
    expect(new Set(rules.map(({ id }) => id)).size).toBe(rules.length);
    for (const rule of rules)
      expect(rule).toMatchObject({
        date: expect.stringMatching(/^20\d\d-\d\d(-\d\d)?$/),
        source: expect.stringMatching(/\w/),
      });
  }
});

describe.concurrent('whatever the server does', () => {
  for (const { id, start } of WILD_SERVERS.filter(({ waits }) => !waits)) {
    test(`only code and documents say fails, and stored evidence says the same: ${id}`, async ({ expect }) => {
      const { by: _, observation, ...result } = await judge(start);
      expect(connectResultSchema.parse(result)).toEqual(result);
      for (const { verdict, reasons } of result.clients) {
        if (verdict === 'fails') expect(['code', 'doc']).toContain(reasons[0].strength);
        for (const { strength, effect, message } of reasons) {
          if (!['code', 'doc'].includes(strength) && effect !== 'unknown') expect(message).toMatch(/reported|We infer/);
        }
      }
      const stored = {
        ...profileOf(observation, new URL(result.endpoint)),
        evidence: storableEvidence(observation.evidence),
      };
      const verdicts = (clients) => clients.map(gist);
      expect(verdicts(judgeClients(JSON.parse(JSON.stringify(stored))))).toEqual(verdicts(result.clients));
    });
  }
});
