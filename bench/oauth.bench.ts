// What a grant costs a check, beside the same check with a pasted token.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SqliteDriver } from '../src/hosts/node/storage/sqlite.ts';
import { checkClaim, claimDue } from '../src/service/monitors/leases.ts';
import { Database } from '../src/store/database.ts';
import { migrate } from '../src/store/migrations.ts';
import { cliPath, runProgram } from '../test/support/cli.ts';
import { startMcpServer } from '../test/support/mcp-server.ts';
import { startService } from '../test/support/service.ts';
import { median } from './support/figures.ts';

/** As long as a signed JWT. */
const TOKEN = 'a'.repeat(1000);

/** An MCP server that is its own authorization server, and whose tokens last `seconds`. */
function startGuarded(seconds) {
  return startMcpServer({
    token: TOKEN,
    intercept({ path, origin, send }) {
      if (path === '/token') return send(200, { access_token: TOKEN, token_type: 'Bearer', expires_in: seconds });
      if (path.endsWith('authorization-server'))
        return send(200, { issuer: origin, token_endpoint: `${origin}/token` });
      return path.startsWith('/.well-known/') && send(404);
    },
  });
}

const [lasting, fleeting] = [await startGuarded(1e8), await startGuarded(0.001)];
const withGrant = ({ url, origin }) => ({
  url,
  oauth: { client_id: 'bench', client_secret: 'secret', issuer: origin },
});
const WAYS = {
  'pasted token': { url: lasting.url, headers: { authorization: `Bearer ${TOKEN}` } },
  grant: withGrant(lasting),
  'grant that is renewed first': withGrant(fleeting),
};

/** The variants alternate, so that a busy machine slows all alike. */
async function compare(title, rounds, prepare) {
  const runs = await Promise.all(Object.values(WAYS).map(prepare));
  const times = runs.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, run] of runs.entries()) {
      const start = performance.now();
      await run();
      times[index].push(performance.now() - start);
    }
  }
  console.log(title);
  for (const [index, name] of Object.keys(WAYS).entries()) {
    const ms = median(times[index]);
    console.log(`  ${name}: ${ms.toFixed(2)} ms, ratio ${(ms / median(times[0])).toFixed(2)}`);
  }
}

const dir = mkdtempSync(join(tmpdir(), 'lookout-bench-'));
try {
  await compare('A scheduled, stored check over plain http (target: a grant adds under 10%)', 500, async (input) => {
    const db = new Database(new SqliteDriver(':memory:'));
    await migrate(db);
    const { service, clock, signUp } = await startService({ db });
    await (await signUp()).call('POST', '/v1/monitors', input);
    return async () => {
      clock.advance(90_000);
      const { result } = await checkClaim(service, (await claimDue(service, 1))[0]);
      if (result.status !== 'up') throw new Error(result.error.message);
    };
  });

  await compare('A whole CLI run', 11, (input, index) => {
    const config = join(dir, `${index}.yaml`);
    writeFileSync(config, JSON.stringify({ monitors: [input] }));
    return async () => {
      const { code, all } = await runProgram(process.execPath, [cliPath, 'check', '--from', config], {
        env: { HOME: dir },
      });
      if (code !== 0) throw new Error(all);
    };
  });
} finally {
  await Promise.all([lasting.close(), fleeting.close()]);
  rmSync(dir, { recursive: true });
}
