import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startMcpServer, startServer } from './mcp-server.ts';
import { projectRoot } from './needs.ts';

export const cliPath = join(projectRoot, 'dist/mcp-lookout.cjs');

/** A stdio server whose tools are named in its variable TOOLS. */
export const stdioServerPath = join(projectRoot, 'test/support/stdio-server.js');

/** Runs a program without blocking, so that this process's servers can answer it. */
export function runProgram(command, args, { input = '', ...options } = {}) {
  const child = spawn(command, args, options);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code) =>
      resolve({
        code,
        ...output,
        all: output.stdout + output.stderr,
        json: () => output.stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : [])),
      }),
    );
  });
}

/** An empty folder for the running test, with the built CLI running in it under a bare environment and its own home. */
export function workspace() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'lookout-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const baseEnv = { PATH: process.env.PATH, HOME: join(dir, 'home') };
  return {
    dir,
    baseEnv,
    read: (path) => readFileSync(join(dir, path), 'utf8'),
    write(path, content) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      const isRaw = typeof content === 'string' || content instanceof Uint8Array;
      writeFileSync(join(dir, path), isRaw ? content : JSON.stringify(content));
      return path;
    },
    cli: (args, { env, ...options } = {}) =>
      runProgram(process.execPath, [cliPath, ...args], { cwd: dir, env: { ...baseEnv, ...env }, ...options }),
  };
}

/** Runs the command that a report suggests, in a shell, as a user who pastes it would. */
export function paste({ dir, baseEnv }, report, env = {}) {
  const [command] = /mcp-lookout lock.*/.exec(report) ?? [];
  if (!command) throw new Error(`No command is suggested in:\n${report}`);
  const script = `mcp-lookout() { "$NODE" "$CLI" "$@"; }\n${command}`;
  return runProgram('bash', ['-c', script], {
    cwd: dir,
    env: { ...baseEnv, ...env, NODE: process.execPath, CLI: cliPath },
  });
}

/** A mock MCP server that ends with the running test. */
export async function mcpServer(settings) {
  const server = await startMcpServer(settings);
  onTestFinished(() => server.close());
  return server;
}

/** A server that answers everything with one HTTP status. */
export async function failingServer(status, options = {}) {
  const server = await startServer((call) => call.send(status), options);
  onTestFinished(() => server.close());
  return server;
}
