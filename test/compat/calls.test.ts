import Ajv2020 from 'ajv/dist/2020.js';
import { expect, test, vi } from 'vitest';
import { startMcpServer, tool } from '../support/mcp-server.ts';
import { runSdk } from './sdk-clients.ts';
import { judge } from './support.ts';

vi.spyOn(console, 'warn').mockImplementation(() => {});

const returning = (value, result, { name = 'get', ...rest } = {}) => ({
  tool: tool(name, {}, { outputSchema: { type: 'object', properties: { value }, ...rest } }),
  result: { value: result },
});
const pair = [{ type: 'string' }, { type: 'number' }];

/** Each tool returns a result that its schema allows. */
const SERVERS = {
  'a plain schema': [returning({ type: 'string' }, 'a')],
  'a tuple with maxItems': [returning({ prefixItems: pair, maxItems: 2 }, ['a', 1])],
  'a closed tuple': [returning({ prefixItems: pair, items: false }, ['a', 1])],
  'a tuple with a typed rest': [returning({ prefixItems: pair, items: { type: 'boolean' } }, ['a', 1, true])],
  'an optional contains': [returning({ contains: { const: 1 }, minContains: 0 }, [2])],
  'a step of a quarter': [returning({ multipleOf: 0.25 }, 0.75)],
  'a step of a hundredth': [returning({ multipleOf: 0.01 }, 0.07)],
  'a reference': [returning({ $ref: '#/$defs/a' }, 1, { $defs: { a: { type: 'number' } } })],
  'a pattern that is not Unicode': [returning({ type: 'string', pattern: '^[\\w\\_]+$' }, 'a')],
  'one $id for two schemas': [
    returning({ type: 'string' }, 'a', { $id: 'urn:example:result' }),
    returning({ type: 'number' }, 1, { $id: 'urn:example:result', name: 'count' }),
  ],
  'a tool that needs a task': [{ tool: tool('get', {}, { execution: { taskSupport: 'required' } }) }],
};

test.for(Object.entries(SERVERS))(
  'a client works with %s exactly when the real one takes each result',
  async ([, cases]) => {
    for (const { tool, result } of cases.filter(({ result }) => result)) {
      const exact = new Ajv2020({ strict: false, multipleOfPrecision: 9, unicodeRegExp: false });
      expect(exact.validate(tool.outputSchema, result)).toBe(true);
    }
    const start = () =>
      startMcpServer({
        era: 'handshake',
        tools: cases.map(({ tool }) => tool),
        onCall: ({ name }) => ({ content: [], structuredContent: cases.find(({ tool }) => tool.name === name).result }),
      });
    const { clients } = await judge(start, { clients: ['typescript-sdk-1', 'typescript-sdk-2'] });
    const server = await start();
    const real = await Promise.all(['v1', 'v2'].map((kind) => runSdk(kind, server, { callsTools: true })));
    await server.close();
    const verdictOf = ({ error, refusedCalls }) => (error ? 'fails' : refusedCalls.length > 0 ? 'partial' : 'works');
    expect(clients.map(({ verdict }) => verdict)).toEqual(real.map(verdictOf));
    expect(clients[1].reasons.flatMap(({ tools }) => tools)).toEqual(real[1].refusedCalls);
  },
);
