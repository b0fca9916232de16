import { existsSync } from 'node:fs';
import { sleep } from '../src/base/time.ts';
import { judgeClients } from '../src/compat/verdicts.ts';
import { CLIENT_IDS } from '../src/compat/vocabulary.ts';
import { observe } from '../src/hosts/node/checks/check.ts';
import { runSdk } from '../test/compat/sdk-clients.ts';
import { readInventories } from '../test/compat/support.ts';
import { cliPath, runProgram } from '../test/support/cli.ts';
import { SAMPLE_TOOLS, startMcpServer } from '../test/support/mcp-server.ts';
import { corpusDir } from '../test/support/needs.ts';
import { median } from './support/figures.ts';

const { connect } = await import(new URL('../dist/library.js', import.meta.url).href);

const RUNS = 15;

/** The jobs alternate, so that a busy machine slows them all equally. */
async function mediansMs(...jobs) {
  const times = jobs.map(() => []);
  for (let run = 0; run < RUNS; run++) {
    for (const [index, job] of jobs.entries()) {
      const start = performance.now();
      await job();
      times[index].push(performance.now() - start);
    }
  }
  return times.map((each) => median(each));
}

async function measure(what, tools) {
  const server = await startMcpServer({ era: 'both', tools });
  const { result, evidence } = await observe(server.url, { thorough: true });
  const [judging, whole, peer] = await mediansMs(
    () => judgeClients({ result, evidence, tools }),
    () => connect(server.url),
    () => runSdk('v1', server).then(() => runSdk('v2-auto', server)),
  );
  await server.close();
  const ms = (value) => `${value.toFixed(1)} ms`.padStart(10);
  console.log(
    `${`${what}, ${tools.length} tools`.padEnd(36)} ${CLIENT_IDS.length} verdicts ${ms(judging)}   connect ${ms(whole)}   running 2 SDK clients ${ms(peer)} (ratio ${(whole / peer).toFixed(2)})`,
  );
}

async function measureCommand(era) {
  const server = await startMcpServer({ era, intercept: () => sleep(20) });
  const [ms] = await mediansMs(() => runProgram(process.execPath, [cliPath, 'connect', server.url]));
  console.log(`The command, on a server (${era}) that answers in 20 ms: ${ms.toFixed(0)} ms (target 1000)`);
  await server.close();
}

for (const era of ['handshake', 'both']) await measureCommand(era);
await measure('a small server', SAMPLE_TOOLS);
if (existsSync(corpusDir)) {
  const { tools } = readInventories(corpusDir).reduce((a, b) => (b.tools.length > a.tools.length ? b : a));
  await measure('the largest inventory', tools);
  await measure(
    'ten times that',
    Array.from({ length: 10 }, (_, n) => tools.map((tool) => ({ ...tool, name: `${tool.name}_${n}` })))
      .flat()
      .map((tool) => structuredClone(tool)),
  );
} else console.log('The largest inventory is skipped: it needs the corpus in ../shared.');
