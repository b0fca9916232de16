import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { runSync } from '../src/base/steps.ts';
import { compareSnapshots } from '../src/check/compare.ts';
import { driftChanges, groupChanges } from '../src/drift/describe.ts';
import { suggestIgnore, withoutIgnored } from '../src/drift/ignore.ts';
import { hashSnapshotSteps } from '../src/drift/snapshot.ts';
import { hostile } from '../test/drift/hostile.ts';
import { readPairs } from '../test/drift/judge.ts';
import { corpusDir } from '../test/support/needs.ts';
import { median } from './support/figures.ts';
import { ignoreEntries, wholeSnapshot } from './support/snapshots.ts';

// Use the built library: tsx adds a call that names each closure, and the drift engine creates many closures.
const { diff: diffTools } = await import(new URL('../dist/library.js', import.meta.url).href);

const PEER_CAP_MS = 1000;
const PEER_TOTAL_MS = 20_000;

function timed(job) {
  const start = performance.now();
  const result = job();
  return { result, ms: performance.now() - start };
}

function row(what, ms, target, note = '') {
  console.log(`${what.padEnd(52)}${`${ms.toFixed(1)} ms`.padStart(11)}  ${(target ?? '').padEnd(16)}${note}`);
}

/** The library that we compare with runs in a worker thread, since nothing else can stop it. */
async function startPeer() {
  const entry = createRequire(import.meta.url).resolve('json-schema-diff');
  const code = `
    const { parentPort } = require('node:worker_threads');
    const { diffSchemas } = require(${JSON.stringify(entry)});
    parentPort.on('message', async ([sourceSchema, destinationSchema]) => {
      const start = performance.now();
      const refused = await diffSchemas({ sourceSchema, destinationSchema }).then(() => false, () => true);
      parentPort.postMessage({ refused, ms: performance.now() - start });
    });
    parentPort.postMessage('ready');`;
  const worker = new Worker(code, { eval: true, execArgv: [] });
  await once(worker, 'message');
  return worker;
}

/** Prints json-schema-diff's time on the input schemas that changed, beside ours on the very same ones. */
async function besidePeer(pairs) {
  const changed = pairs.filter(([a, b]) => JSON.stringify(a.inputSchema) !== JSON.stringify(b.inputSchema));
  // A stride that shares no factor with the count spreads a run that is cut short over all servers.
  const queue = changed.map((_, index) => changed[(index * 7919) % changed.length]);
  const tally = { done: 0, capped: 0, refused: 0, theirs: 0, ours: 0 };
  let worker = await startPeer();
  for (const [before, after] of queue) {
    if (tally.theirs > PEER_TOTAL_MS) break;
    worker.postMessage([before.inputSchema, after.inputSchema]);
    const [reply] = await once(worker, 'message', { signal: AbortSignal.timeout(PEER_CAP_MS) }).catch(() => []);
    if (!reply) {
      await worker.terminate();
      worker = await startPeer();
    }
    const lists = [before, after].map(({ inputSchema }) => [{ name: 'tool', inputSchema }]);
    tally.ours += timed(() => diffTools(...lists)).ms;
    tally.theirs += reply?.ms ?? PEER_CAP_MS;
    tally.done++;
    tally.capped += Number(!reply);
    tally.refused += Number(reply?.refused === true);
  }
  await worker.terminate();
  row(`  ${tally.done} of its ${changed.length} changed input schemas`, tally.ours);
  const note = `${(tally.theirs / tally.ours).toFixed(0)}x; stopped at ${PEER_CAP_MS} ms on ${tally.capped}, refused ${tally.refused}`;
  row('  json-schema-diff on the same', tally.theirs, '', note);
}

function undecidedIn(drifts) {
  const tools = drifts.flatMap(({ modified }) => modified);
  return `${tools.filter(({ changes }) => changes.some(({ rule }) => rule === 'undecided')).length} undecided`;
}

async function realLists() {
  const pairs = readPairs(corpusDir).map(({ before, after }) => [before, after]);
  const corpus = timed(() => pairs.map(([before, after]) => diffTools([before], [after])));
  row(`${pairs.length} real changes, from a cold start`, corpus.ms, 'target 3000 ms', undecidedIn(corpus.result));
  await besidePeer(pairs);

  const inventory = (version) =>
    JSON.parse(readFileSync(join(corpusDir, `inventories/azure-mcp@${version}.json`), 'utf8')).tools;
  const [old, now, same] = ['2.0.5', '3.0.0-beta.46', '3.0.0-beta.46'].map(inventory);
  const release = timed(() => diffTools(old, now));
  const note = `${release.result.modified.length} modified, ${undecidedIn([release.result])}`;
  row(`${old.length} tools to ${now.length}`, release.ms, 'target 500 ms', note);
  const byName = new Map(old.map((tool) => [tool.name, tool]));
  await besidePeer(now.filter(({ name }) => byName.has(name)).map((tool) => [byName.get(tool.name), tool]));
  row(`${now.length} tools, unchanged`, timed(() => diffTools(now, same)).ms);

  const manyOf = (side) =>
    Array.from({ length: 5000 }, (_, i) => ({ ...pairs[i % pairs.length][side], name: `tool${i}` }));
  const large = timed(() => diffTools(manyOf(0), manyOf(1)));
  row('5,000 real changes in one list', large.ms, '', undecidedIn([large.result]));
}

function hostileLists() {
  const listOf = (count, inputSchema) => Array.from({ length: count }, (_, i) => ({ name: `tool${i}`, inputSchema }));
  for (const [name, schemas] of Object.entries(hostile)) {
    const { result, ms } = timed(() => diffTools(...schemas.map((schema) => listOf(1, schema))));
    row(name, ms, 'target 100 ms', result.severity);
  }
  const { result, ms } = timed(() =>
    diffTools(...hostile['oneOf doubled by reference'].map((schema) => listOf(4000, schema))),
  );
  row('16 MiB of such tools', ms, '', result.severity);
}

const sha256 = (text) => createHash('sha256').update([text].flat().join('')).digest('hex');

const SNAPSHOT_JOBS = {
  'hash it': ({ before }) => runSync(hashSnapshotSteps(before, sha256)),
  'compare it with itself': ({ before, same }) => compareSnapshots(before, same),
  'compare it with its next version': ({ before, after }) => compareSnapshots(before, after),
  'compare only its long instructions': ({ before, after }) =>
    compareSnapshots(...[before, after].map(({ instructions }) => ({ tools: [], instructions }))),
  'word that drift for a report': ({ drift }) => groupChanges(driftChanges(drift)),
  'apply its ignore globs': ({ before, entries }) => withoutIgnored(before, entries),
  'suggest ignore globs': ({ before, after }) => suggestIgnore(before, after),
};

/** At ten times the size, a job should take about ten times as long. */
function wholeSnapshots() {
  const inputs = [1, 10].map((scale) => {
    const [before, same, after] = [false, false, true].map((isEdited) => wholeSnapshot(scale, isEdited));
    return { before, same, after, drift: compareSnapshots(before, after), entries: ignoreEntries(scale) };
  });
  const [usual, large] = inputs.map(({ before }) => Math.round(JSON.stringify(before).length / 1000));
  console.log(`A whole snapshot of ${usual} KB, and one of ${large} KB (medians)`);
  for (const [name, job] of Object.entries(SNAPSHOT_JOBS)) {
    const msFor = (input) => median(Array.from({ length: 9 }, () => timed(() => job(input)).ms));
    // The large one goes first, so that both run on compiled code.
    const [largeMs, usualMs] = inputs.toReversed().map(msFor);
    row(
      `  ${name}`,
      usualMs,
      '',
      `${largeMs.toFixed(1)} ms at ten times the size (${(largeMs / usualMs).toFixed(0)}x)`,
    );
  }
}

if (existsSync(corpusDir)) await realLists();
else console.log('Skipped the real lists: needs the corpus in ../shared');
hostileLists();
wholeSnapshots();
