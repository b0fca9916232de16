// Run inside a network namespace. For servers with a sound tool and an odd one, prints our verdict and how many load.
import { startMcpServer, tool } from '../support/mcp-server.ts';
import { ODD_TOOLS } from './odd-servers.ts';
import { REAL_CLIENTS, runRealClient } from './real-clients.ts';
import { judge } from './support.ts';

/** The rules for these are second hand, or leave the outcome open. */
const UNSETTLED = [
  'a numeric $schema',
  'a dangling input reference',
  'a draft-07 output',
  'an unused dangling reference',
  'a long, odd name',
];
const ODD_ENTRIES = {
  ...ODD_TOOLS,
  'no name': { inputSchema: { type: 'object' } },
  'null for a tool': null,
  'null keywords at the root': {
    name: 'odd',
    inputSchema: { type: 'object', properties: {}, required: null, description: null },
  },
  'a null keyword further down': tool('odd', { a: { type: 'object', properties: null } }),
};

const cases = ['handshake', 'stateless'].flatMap((era) =>
  Object.entries(ODD_ENTRIES)
    .filter(([title]) => !UNSETTLED.includes(title))
    .map(([title, odd]) => ({
      title: `${title} (${era})`,
      start: () => startMcpServer({ era, tools: [tool('plain'), odd] }),
    })),
);
const servers = await Promise.all(cases.map(async ({ start }, index) => ({ ...(await start()), name: `s${index}` })));

// A session names its tools before it finds that it has no account.
const client = REAL_CLIENTS['claude-code'];
const command = [client.command[0], '--print', 'hello', '--output-format', 'stream-json', '--verbose'];
const env = { MCP_CONNECTION_NONBLOCKING: '0', MCP_CONNECT_TIMEOUT_MS: '120000' };
const output = await runRealClient({ ...client, command, env }, servers);
const { tools } = JSON.parse(/^.*"subtype":"init".*$/m.exec(output)[0]);

const outcomes = {};
for (const [index, { title, start }] of cases.entries()) {
  const { verdict } = (await judge(start, { clients: ['claude-code'] })).by['claude-code'];
  outcomes[title] = { verdict, loaded: tools.filter((name) => name.startsWith(`mcp__s${index}__`)).length };
}
await Promise.all(servers.map((server) => server.close()));
console.log(JSON.stringify(outcomes));
