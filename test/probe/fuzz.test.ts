import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/hosts/node/sha256.ts';
import { serviceGuard } from '../../src/net/guard.ts';
import { BoundedJson } from '../../src/probe/bounded-json.ts';
import { parseChallenge } from '../../src/probe/oauth/challenge.ts';
import { probe } from '../../src/probe/probe.ts';
import { checkResultSchema } from '../../src/probe/result.ts';
import { SAMPLE_TOOLS } from '../support/mcp-server.ts';

const RUNS = { seed: 20270102, numRuns: Number(process.env.FUZZ_RUNS ?? 400) };
const encoder = new TextEncoder();

/** Probes a network without sockets, whose `answer(request, rpc)` gives `{ status, headers, body, cuts }`. */
function probeScripted(answer, target = {}, guard = () => null) {
  const send = (request, listener) => {
    const { status = 200, headers, body, cuts = [] } = answer(request, request.body && JSON.parse(request.body));
    queueMicrotask(() => {
      const bytes = encoder.encode(body);
      const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
      listener.onHead(status, headers);
      for (let index = 1; index < edges.length; index++)
        listener.onData(bytes.subarray(edges[index - 1], edges[index]));
      listener.onEnd();
    });
    return () => {};
  };
  const facts = { dnsMs: null, connectMs: null, tlsMs: null, certificate: null, addresses: [] };
  const network = { open: () => ({ facts, send, close() {} }) };
  return probe(
    { url: 'https://fuzz.invalid/mcp', timeoutMs: 500, ...target },
    { network, guard, sha256, now: Date.now },
  );
}

test('an event stream gives the same list however it is framed and cut', async () => {
  const framing = fc.record({
    newline: fc.constantFrom('\n', '\r\n'),
    before: fc.subarray([': comment', 'id: 7', 'retry: 10', 'event: message', 'unknown: x']),
    description: fc.string({ unit: 'grapheme' }),
    cuts: fc.array(fc.nat(), { maxLength: 12 }),
  });
  await fc.assert(
    fc.asyncProperty(framing, async ({ newline, before, description, cuts }) => {
      const tools = [{ ...SAMPLE_TOOLS[0], description }];
      const { result, list } = await probeScripted((_request, { id }) => {
        const message = {
          jsonrpc: '2.0',
          id,
          result: { resultType: 'complete', ttlMs: 0, cacheScope: 'public', tools },
        };
        const body = [...before, `data: ${JSON.stringify(message)}`, '', ''].join(newline);
        return { headers: { 'content-type': 'text/event-stream' }, body, cuts };
      });
      expect([result.status, list.read()]).toEqual(['up', tools]);
    }),
    RUNS,
  );
});

const KEYS =
  `tools nextCursor resultType name version inputSchema outputSchema type properties required items $ref $id annotations
  icons _meta capabilities serverInfo protocolVersion supportedVersions supported code message data resource issuer
  authorization_servers scopes_supported __proto__ toString`.split(/\s+/);
const WORDS = [
  'object',
  'complete',
  '',
  '#/%',
  '2025-11-25',
  '2026-07-28',
  'https://fuzz.invalid/a',
  'session',
  -32022,
  -32601,
];
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...WORDS, null, true, 1),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom(...KEYS), tie('value'), { maxKeys: 5 }),
  ),
}));
const fields = fc.dictionary(fc.constantFrom(...KEYS), value, { maxKeys: 4 });
const scriptedReply = fc.record({
  status: fc.constantFrom(200, 200, 200, 200, 200, 200, 202, 307, 400, 401, 404, 500),
  shape: fc.constantFrom('result', 'result', 'result', 'result', 'error', 'document', 'text'),
  isStream: fc.boolean(),
  fields,
  toolFields: fields,
  text: fc.constantFrom('', '[', 'data: {', 'event: endpoint\ndata: /a\n\n', '<html>', 'null', '[[]]'),
  headers: fc.dictionary(fc.constantFrom('location', 'mcp-session-id', 'www-authenticate', 'retry-after'), fc.string()),
});

test('any sequence of replies gives a well-formed result', async () => {
  const statuses = new Set();
  await fc.assert(
    fc.asyncProperty(
      fc.array(scriptedReply, { minLength: 1, maxLength: 6 }),
      fc.boolean(),
      async (replies, thorough) => {
        let turn = 0;
        const answer = (_request, rpc) => {
          const { status, shape, isStream, fields, toolFields, text, headers } = replies[turn++ % replies.length];
          const sound = {
            protocolVersion: '2025-11-25',
            capabilities: { tools: {} },
            serverInfo: { name: 'a' },
            tools: [{ ...SAMPLE_TOOLS[0], ...toolFields }],
          };
          const message =
            shape === 'document'
              ? { resource: 'x', issuer: 'x', ...fields }
              : { jsonrpc: '2.0', id: rpc?.id, [shape]: { ...sound, ...fields } };
          const json = JSON.stringify(message);
          const body = shape === 'text' ? text : isStream ? `data: ${json}\n\n` : json;
          return {
            status,
            body,
            headers: { ...headers, 'content-type': isStream ? 'text/event-stream' : 'application/json' },
          };
        };
        const { result } = await probeScripted(answer, { thorough });
        checkResultSchema.parse(result);
        expect(result.error === null).toBe(result.status === 'up');
        statuses.add(result.status);
      },
    ),
    RUNS,
  );
  expect([...statuses].sort()).toEqual(['auth_required', 'degraded', 'down', 'up']);
});

test('bounded JSON agrees with JSON.parse, and brackets inside strings are not nesting', () => {
  const tricky = fc.string({ unit: fc.constantFrom('[', '{', '"', '\\'), maxLength: 300, size: 'max' });
  fc.assert(
    fc.property(fc.array(fc.oneof(tricky, fc.jsonValue({ maxDepth: 4 }))), (items) => {
      const text = JSON.stringify(items);
      expect(new BoundedJson().parse(text)).toEqual(JSON.parse(text));
    }),
    RUNS,
  );
});

test('a long list is read as JSON.parse reads it, again in another envelope, and never when either is broken', () => {
  const parsed = (text) => {
    try {
      return JSON.parse(text);
    } catch {
      return undefined;
    }
  };
  const junk = fc.constantFrom('', '', '', ' ', '1', ',', '"', ':1', ']', '-');
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.json(), fc.constantFrom('1', '2', '1,'), junk, junk)), (messages) => {
      const json = new BoundedJson();
      for (const [id, item, before, after] of messages) {
        const text = `{"id":${id},"result":{"tools":${before}["${'a'.repeat(5000)}",${item}]${after}}}`;
        expect(json.parse(text)).toEqual(parsed(text));
      }
    }),
    RUNS,
  );
});

test('a quoted challenge parameter comes back as it was written, whatever stands around it', () => {
  const quote = (text) => `"${text.replace(/["\\]/g, '\\$&')}"`;
  fc.assert(
    fc.property(fc.string(), fc.string(), fc.string(), (scope, realm, junk) => {
      const header = `Basic scope=${quote(realm)}, bearer realm=${quote(realm)},SCOPE = ${quote(scope)}, ${junk}`;
      expect(parseChallenge(header).get('scope')).toBe(scope);
    }),
    RUNS,
  );
});

test('long, repetitive text wherever a server can put it makes no search quadratic', async () => {
  const started = process.cpuUsage();
  for (const unit of ['.', ',', ' ', '/', '\\', '"', 'a', '1', 'a=', 'a ', 'auth', '\n', '%', '<title>', '.a']) {
    const long = (length) => unit.repeat(length / unit.length);
    const url = (length) => `https://a${long(length)}a/${long(1000)}`;
    const documents = JSON.stringify({ resource: url(100_000), authorization_servers: [url(100_000)] });
    for (const reply of [
      { status: 307, headers: { location: url(60_000) }, body: '' },
      { status: 401, headers: { 'www-authenticate': `Bearer ${long(60_000)}` }, body: long(60_000) },
      { status: 403, headers: { 'content-type': 'text/html' }, body: long(60_000) },
      {
        headers: { 'content-type': `application/json${long(200_000)}"` },
        body: '{"jsonrpc":"2.0","id":1,"result":{}}',
      },
      { status: 429, headers: { 'retry-after': `${long(60_000)}x` }, body: '' },
      { headers: { 'content-type': 'text/event-stream' }, body: `event: endpoint\ndata: ${url(200_000)}\n\n` },
    ]) {
      const answer = (request) =>
        request.url.pathname.includes('.well-known') ? { headers: {}, body: documents } : reply;
      checkResultSchema.parse((await probeScripted(answer, { thorough: true }, serviceGuard([]))).result);
    }
  }
  // CPU time, which a busy machine does not stretch, and some forty times what this takes.
  expect(process.cpuUsage(started).user / 1e6).toBeLessThan(4);
});
