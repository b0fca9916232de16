import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

// Runs real clients from npm, with no account. Call it only inside a network namespace: they try to reach their vendors.

const NO_TELEMETRY = {
  DO_NOT_TRACK: '1',
  DISABLE_TELEMETRY: '1',
  DISABLE_AUTOUPDATER: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  NO_COLOR: '1',
};

const PLATFORM = `${process.platform}-${process.arch}`;
const line = (message) => `${JSON.stringify(message)}\n`;
const byName = (servers, entryOf) => Object.fromEntries(servers.map(({ name, url }) => [name, entryOf(url)]));

/** `files` configures the client with every server. `connected` reads from its output whether one of them works. */
export const REAL_CLIENTS = {
  'claude-code': {
    command: [`@anthropic-ai/claude-code-${PLATFORM}/claude`, 'mcp', 'list'],
    files: (servers) => ({ '.claude.json': { mcpServers: byName(servers, (url) => ({ type: 'http', url })) } }),
    connected: (output, name) => new RegExp(`^${name}: .* - ✔ Connected$`, 'm').test(output),
  },
  codex: {
    command: ['.bin/codex', 'app-server'],
    files: (servers) => ({
      '.codex/config.toml': `[analytics]\nenabled = false\n${servers.map(({ name, url }) => `[mcp_servers.${name}]\nurl = "${url}"\n`).join('')}`,
    }),
    input:
      line({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } }) +
      line({ method: 'initialized' }) +
      line({ id: 2, method: 'mcpServerStatus/list', params: { detail: 'toolsAndAuthOnly', limit: 1000 } }),
    endsWith: /^\{"id":2,.*\n/m,
    connected(output, name) {
      const { data } = JSON.parse(/^\{"id":2,.*$/m.exec(output)[0]).result;
      return Object.keys(data.find((server) => server.name === name).tools).length > 0;
    },
  },
  opencode: {
    command: [`opencode-${PLATFORM}/bin/opencode`, 'mcp', 'list'],
    files: (servers) => ({ 'opencode.json': { mcp: byName(servers, (url) => ({ type: 'remote', url })) } }),
    connected: (output, name) => output.includes(`✓ ${name} `),
  },
  'gemini-cli': {
    command: ['.bin/gemini', 'mcp', 'list'],
    files: (servers) => ({
      '.gemini/settings.json': {
        mcpServers: byName(servers, (url) => ({ type: 'http', url })),
        privacy: { usageStatisticsEnabled: false },
        security: { folderTrust: { enabled: false } },
      },
    }),
    connected: (output, name) => output.includes(`✓ ${name}: `),
  },
};

/** Runs an entry of `REAL_CLIENTS`, and gives all that it printed. */
export async function runRealClient({ command, files, input = '', endsWith, env: ownEnv }, servers) {
  const home = mkdtempSync(join(tmpdir(), 'lookout-client-'));
  for (const [path, content] of Object.entries(files(servers))) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === 'string' ? content : JSON.stringify(content));
  }
  const env = { PATH: process.env.PATH, HOME: home, ...NO_TELEMETRY, ...ownEnv };
  const child = spawn(join(process.env.REAL_CLIENTS, 'node_modules', command[0]), command.slice(1), {
    cwd: home,
    env,
    timeout: 240_000,
  });
  let output = '';
  child.stdin.write(input);
  if (!endsWith) child.stdin.end();
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output += text;
      if (endsWith?.test(output)) child.stdin.end();
    });
  }
  await new Promise((resolve, reject) => child.on('close', resolve).on('error', reject));
  rmSync(home, { recursive: true, force: true });
  return output;
}
