import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openingsOf } from '../../src/compat/clients/all.ts';
import { connectResult } from '../../src/compat/verdicts.ts';
import { probeServer } from '../probe/support.ts';

/** What `connect` says of a server that `start` starts, with `by`: each client's verdict under its id. */
export async function judge(start, { clients, ...settings } = {}) {
  const server = await start();
  try {
    const url = new URL(server.url);
    const observation = await probeServer(
      { ...server, port: Number(url.port) },
      { thorough: true, openings: openingsOf(clients), timeoutMs: 60_000, ...settings },
    );
    const result = await connectResult(observation, url, { clients, include_tools: true });
    return { ...result, observation, by: Object.fromEntries(result.clients.map((client) => [client.id, client])) };
  } finally {
    await server.close();
  }
}

export function readInventories(corpusDir) {
  const dir = join(corpusDir, 'inventories');
  return readdirSync(dir).map((file) => ({ file, tools: JSON.parse(readFileSync(join(dir, file), 'utf8')).tools }));
}
