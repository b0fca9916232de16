// Run inside a network namespace with a client's id and names of servers. Prints our verdict and the real outcome of each.
import { WILD_SERVERS } from '../support/wild-servers.ts';
import { FURTHER_SERVERS, PICKY_SERVERS } from './odd-servers.ts';
import { REAL_CLIENTS, runRealClient } from './real-clients.ts';
import { judge } from './support.ts';

const [id, ...titles] = process.argv.slice(2);
const starts = {
  ...Object.fromEntries(WILD_SERVERS.map(({ id, start }) => [id, start])),
  ...FURTHER_SERVERS,
  ...PICKY_SERVERS,
};
const servers = await Promise.all(
  titles.map(async (title, index) => ({ ...(await starts[title]()), name: `s${index}` })),
);
const output = await runRealClient(REAL_CLIENTS[id], servers);
const outcomes = {};
for (const [index, title] of titles.entries()) {
  const { verdict } = (await judge(starts[title], { clients: [id] })).by[id];
  outcomes[title] = { verdict, connected: REAL_CLIENTS[id].connected(output, servers[index].name) };
}
await Promise.all(servers.map((server) => server.close()));
console.log(JSON.stringify(outcomes));
