// Ten minutes of 10,000 monitors at 60 s, with hanging and hostile targets among them, and the API in use. Linux only.
// Every server lists all the parts of a snapshot, and every third monitor makes a call.
// `node --import ./scripts/register.js bench/soak.bench.ts 500 10 60` runs 500 at 10 s for 60 s.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from './support/figures.ts';
import { report, reportVerdicts, underLoad, usageOf } from './support/load.ts';

const [count = 10_000, intervalSeconds = 60, seconds = 600] = process.argv.slice(2).map(Number);
const PARTS = 5;
const REQUEST_GAP_MS = 50;
const CALL = { tool: 'tool_0', arguments: { field_0: 'a' }, allow_side_effects: true };
const settingsOf = (n) => (n % 3 === 0 ? { calls: [CALL] } : {});

/** Sends requests at a fixed rate without waiting for responses, so that a stall delays every request during it. */
async function soak(service, ids) {
  const { pid } = service.child;
  const samples = [];
  const requests = [];
  const pathOf = (n) => {
    const monitor = `/v1/monitors/${ids[(n * 7919) % ids.length]}`;
    return ['/health', '/v1/monitors?order=trouble', monitor, `${monitor}/status`, `${monitor}/incidents`][n % 5];
  };
  for (let n = 0, endsAt = performance.now() + seconds * 1000; performance.now() < endsAt; n++) {
    const askedAt = performance.now();
    const answered = () => performance.now() - askedAt;
    requests.push(service.call('GET', pathOf(n)).then(answered, () => Infinity));
    if (n % 20 === 0) samples.push({ ...usageOf(pid), descriptors: readdirSync(`/proc/${pid}/fd`).length });
    await sleep(REQUEST_GAP_MS);
  }
  return { samples, answerMs: await Promise.all(requests) };
}

function medianOfEachPart(samples, field) {
  const length = Math.floor(samples.length / PARTS);
  const part = (n) => samples.slice(n * length, (n + 1) * length).map((sample) => Math.round(sample[field]));
  return Array.from({ length: PARTS }, (_, n) => percentile(part(n), 0.5)).join(' ');
}

const hostile = fork(join(import.meta.dirname, 'support/hostile-servers.ts'));
try {
  const [urls] = await once(hostile, 'message');
  const ids = [];
  await underLoad(
    { count, intervalMs: intervalSeconds * 1000, ids, settingsOf, withAllParts: true },
    async (service) => {
      for (const [n, url] of urls.entries())
        await service.call('POST', '/v1/monitors', { name: `hostile-${n}`, url, interval: intervalSeconds });
      const { samples, answerMs } = await soak(service, ids);

      const ms = (share) => percentile(answerMs, share).toFixed(0);
      report(`Memory in MB, median of each 1/${PARTS} of the run`, medianOfEachPart(samples, 'nowMb'), 'target flat');
      report('File descriptors, likewise', medianOfEachPart(samples, 'descriptors'), 'target flat');
      report('Peak memory', `${samples.at(-1).peakMb.toFixed(0)} MB`);
      report(
        'API: median, 99th percentile, slowest',
        `${ms(0.5)}, ${ms(0.99)}, ${ms(1)} ms`,
        'target 100 ms at the 99th',
      );
      await reportVerdicts(service);
      const complaints = service.output().match(/^.*"level":"(warn|error)".*$/gm) ?? [];
      report('Warnings and errors in the log', String(complaints.length), complaints.at(-1)?.slice(0, 300));
    },
  );
} finally {
  hostile.kill();
}
