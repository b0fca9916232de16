import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { lockText, readLock } from '../../src/cli/gate/lock-file.ts';
import { fileCandidates } from '../../src/cli/targets/from-file.ts';
import { diffTools } from '../drift/diff.ts';
import { workspace } from '../support/cli.ts';
import { parseConfig } from '../support/config.ts';
import { SAMPLE_TOOLS } from '../support/mcp-server.ts';

const RUNS = { seed: 20270102, numRuns: Number(process.env.FUZZ_RUNS ?? 400) };

const YAML = `defaults: &shared { interval: 1m, headers: { X-Team: a }, timeout: 10s }
monitors:
  - name: docs
    url: "https://mcp.example.com/mcp"
    headers: { Authorization: "Bearer \${TOKEN:-none}" }
    expected_tools: [a, b]
    channels: [ops]
    locations: [local]
    maintenance: []
    oauth: null
  - { <<: *shared, url: https://b.example.com/mcp }
channels:
  - { name: ops, type: webhook, url: "https://hooks.example.com/mcp", kinds: [outage] }
status_pages:
  - { slug: main, title: Ours, monitors: [docs] }
plans: { team: { monitors: 10 } }
`;
const servers = {
  a: { type: 'http', url: 'https://a.example.com/mcp', headers: { Authorization: `Bearer \${env:TOKEN:-none}` } },
  b: { command: 'npx', args: ['mcp-remote', 'https://b.example.com/sse', '--header', 'A: b'], env: { A: 'b' } },
  c: { command: 'node', args: ['server.js'], cwd: '~/c' },
};
const JSON_CONFIG = JSON.stringify({ mcpServers: servers, projects: { '/p': { mcpServers: servers } } }, null, 1);
const TOML = `[mcp_servers.a]
url = "https://a.example.com/mcp"
http_headers = { A = "b" }
[mcp_servers.b]
command = "node"
args = ["server.js"]
`;
const LOCK = lockText({
  configs: new Map(),
  servers: new Map([['a', { source: { url: servers.a.url, headers: ['A'] }, snapshot: { tools: SAMPLE_TOOLS } }]]),
});

const DEEP = `${'['.repeat(20_000)}${']'.repeat(20_000)}`;
const PIECES = [
  ...['', '\n', '\r\n', '\t', ' ', ',', ':', '"', "'", '[', ']', '{', '}', '#', '//', '- ', '? ', '|', '---\n', '\0'],
  ...[
    'null',
    '[]',
    '{}',
    '[null]',
    'true',
    '-1',
    '1e999',
    '.nan',
    '0x1F',
    '2027-01-02',
    '9007199254740993',
    '"\\ud800"',
  ],
  ...[
    '__proto__',
    'constructor',
    'toString',
    '&a ',
    '*a',
    '*shared',
    '&a [*a]',
    '<<',
    '!!binary ',
    '!!set ',
    '${',
    '$',
  ],
  ...['[', '{"a":', '- ', '${A:-'].map((opener) => opener.repeat(5000)),
  DEEP,
];

/** The text with a few of its words, values or signs replaced. */
function mutations(text) {
  const tokens = text.match(/"[^"\n]*"|\[[^[\]{}]*\]|\{[^[\]{}]*\}|[\w./-]+|\s+|./g);
  const edit = fc.tuple(fc.noBias(fc.nat(tokens.length - 1)), fc.noBias(fc.constantFrom(...PIECES, ...tokens)));
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) => edits.reduce((all, [at, piece]) => all.with(at, piece), tokens).join(''));
}

const candidates = (path) => fileCandidates(path, true);

async function useLock(path) {
  const lock = await readLock(path);
  for (const { snapshot } of lock.servers.values()) diffTools(snapshot.tools, SAMPLE_TOOLS);
  lockText(lock);
}

test.each([
  ['mcp-lookout.yaml', 'serve', YAML, (path, text) => parseConfig(text, path, {})],
  ['mcp-lookout.yaml', 'check', YAML, candidates],
  ['mcp.json', 'check', JSON_CONFIG, candidates],
  ['config.toml', 'check', TOML, candidates],
  ['mcp-lookout.lock.json', 'verify', LOCK, useLock],
])('a damaged %s is read by %s, or refused with a message', async (name, _command, valid, read) => {
  const { dir, write } = workspace();
  const readAs = async (text) => read(join(dir, write(name, text)), text);
  await readAs(valid);
  const outcomes = new Set();
  const property = fc.asyncProperty(mutations(valid), async (text) => {
    try {
      await readAs(text);
      outcomes.add('read');
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      outcomes.add('refused');
    }
  });
  const deep = [`${'- '.repeat(5000)}a\n${valid}`, valid.replaceAll('"http"', DEEP)];
  await fc.assert(property, { ...RUNS, examples: deep.map((text) => [text]) });
  expect(outcomes.size).toBe(2);
});
