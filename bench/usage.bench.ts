// A million recorded calls in each format, through the built CLI. USAGE_CALLS sets another number.
import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, rmSync, statSync, writeFileSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { jsonLines, otlpExport, request, span, transcriptLine } from '../test/usage/recordings.ts';

const CALLS = Number(process.env.USAGE_CALLS ?? 1_000_000);
const BATCH = 1000;
const TOOLS = 20;

const cli = fileURLToPath(new URL('../dist/mcp-lookout.cjs', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'usage-bench-'));

/** Every tool loses an enum value and a nested parameter, so each call is validated. */
function toolList(modes, filterFields) {
  const properties = {
    query: { type: 'string', pattern: '^[\\w ]+$' },
    mode: { enum: modes },
    filter: { type: 'object', properties: Object.fromEntries(filterFields.map((name) => [name, { type: 'array' }])) },
  };
  const inputSchema = { type: 'object', properties, required: ['query'] };
  return Array.from({ length: TOOLS }, (_, index) => ({ name: `tool_${index}`, inputSchema }));
}

/** One call in ten is broken. */
const argumentsOf = (index) => ({
  query: `report ${index}`,
  mode: index % 10 ? 'fast' : 'deep',
  filter: { tags: ['a', 'b'] },
});
const nameOf = (index) => `tool_${index % TOOLS}`;
const spanOf = (index) =>
  span(nameOf(index), JSON.stringify(argumentsOf(index)), { spanId: index.toString(16).padStart(16, '0') });

const [exportHead, exportTail] = JSON.stringify(otlpExport(['SPANS'])).split('"SPANS"');

const FORMATS = {
  'tools/call requests': {
    batch: (indexes) => jsonLines(indexes.map((index) => request(nameOf(index), argumentsOf(index)))),
  },
  'a Claude Code transcript': {
    batch: (indexes) =>
      jsonLines(
        indexes.map((index) => transcriptLine(`mcp__docs__${nameOf(index)}`, argumentsOf(index), `toolu_${index}`)),
      ),
  },
  'strings in a Docker log': {
    batch: (indexes) =>
      jsonLines(indexes.map((index) => ({ log: jsonLines([request(nameOf(index), argumentsOf(index))]) }))),
  },
  'an OTLP export on one line': {
    head: exportHead,
    batch: (indexes) => `${indexes[0] > 0 ? ',' : ''}${indexes.map((index) => JSON.stringify(spanOf(index)))}`,
    tail: exportTail,
  },
};

function record(path, { head = '', batch, tail = '' }) {
  const file = openSync(path, 'w');
  writeSync(file, head);
  for (let start = 0; start < CALLS; start += BATCH)
    writeSync(file, batch(Array.from({ length: BATCH }, (_, index) => start + index)));
  writeSync(file, tail);
  closeSync(file);
}

try {
  const [before, after, calls] = ['before.json', 'after.json', 'calls'].map((name) => join(folder, name));
  writeFileSync(before, JSON.stringify(toolList(['fast', 'deep'], ['tags', 'owners'])));
  writeFileSync(after, JSON.stringify(toolList(['fast'], ['tags'])));
  const reportPeak =
    'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';
  for (const [name, format] of Object.entries(FORMATS)) {
    record(calls, format);
    const start = performance.now();
    const args = ['--import', reportPeak, cli, 'diff', before, after, '--usage', calls, '--json'];
    const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
    const seconds = (performance.now() - start) / 1000;
    if (!stdout.includes(`"calls":${CALLS},"broken":${CALLS / 10}`))
      throw new Error(`Wrong counts for ${name}: ${stderr}`);
    const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.trim().split('\n').at(-1));
    const [megabytes, cpuSeconds] = [maxRSS / 1024, (userCPUTime + systemCPUTime) / 1e6];
    const what = `${CALLS.toLocaleString('en-US')} calls as ${name} (${(statSync(calls).size / 1e6).toFixed(0)} MB)`;
    console.log(
      `${what.padEnd(60)}${seconds.toFixed(1)} s (target 30 s), ${cpuSeconds.toFixed(1)} s of CPU, ${megabytes.toFixed(0)} MB (target 300 MB)`,
    );
  }
} finally {
  rmSync(folder, { recursive: true });
}
