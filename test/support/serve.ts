import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { cliPath } from './cli.ts';

/** Makes `request(method, path, { key, body, headers })`, which gives a JSON body parsed. */
export function requester(url) {
  return async (method, path, { key, body, headers } = {}) => {
    const authorization = key && { authorization: `Bearer ${key}` };
    const init = {
      method,
      headers: { 'content-type': 'application/json', ...authorization, ...headers },
      body: JSON.stringify(body),
    };
    const response = await fetch(url + path, init);
    const isJson = response.headers.get('content-type')?.includes('json');
    return {
      status: response.status,
      headers: response.headers,
      body: await (isJson ? response.json() : response.text()),
    };
  };
}

/**
 * The built CLI in a folder of its own, where its database lies too, until the test ends or `atEnd` says. The third
 * argument is the command that starts another copy of the CLI.
 */
export function createInstallation(
  baseEnv = {},
  atEnd = onTestFinished,
  [program, ...firstArgs] = [process.execPath, cliPath],
) {
  const dir = mkdtempSync(join(tmpdir(), 'lookout-serve-'));
  atEnd(() => rmSync(dir, { recursive: true, force: true }));
  const optionsWith = (env) => ({ cwd: dir, env: { PATH: process.env.PATH, ...baseEnv, ...env } });

  function run(args, env) {
    return new Promise((resolve) => {
      execFile(program, [...firstArgs, ...args], optionsWith(env), (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
  }

  /** Starts `serve` or `location` on a free port. `stop(signal)` gives its exit status. */
  async function listen(command, args = [], env = {}) {
    const child = spawn(program, [...firstArgs, command, '--port', '0', ...args], optionsWith(env));
    const closed = once(child, 'close');
    async function stop(signal = 'SIGTERM') {
      child.kill(signal);
      return (await closed)[0];
    }
    atEnd(() => stop('SIGKILL').then(() => {}));

    let output = '';
    const url = await new Promise((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.on('data', (chunk) => {
          output += chunk;
          const listening = /listening on ([^"\s]+)"/.exec(output);
          if (listening) resolve(listening[1]);
        });
      }
      closed.then(() => reject(new Error(`${command} ended: ${output}`)));
    });

    return { url, child, request: requester(url), stop, output: () => output };
  }

  const serve = (args, env) => listen('serve', args, env);

  async function createKey(tenant = 'default', plan = 'unlimited') {
    return (await run(['keys', 'create', '--tenant', tenant, '--plan', plan])).stdout.trim();
  }

  let operatorKey = null;
  /** `serve` with loopback opened, and `call`, which gives the body of the operator's request or throws. */
  async function serveForOperator(env = {}) {
    operatorKey ??= await createKey();
    const service = await serve(['--allow-private', '127.0.0.0/8', '--rate-limit', '0'], env);
    async function call(method, path, body = undefined) {
      const reply = await service.request(method, path, { key: operatorKey, body });
      if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.status} ${JSON.stringify(reply.body)}`);
      return reply.body;
    }
    return { ...service, call };
  }

  return { dir, run, listen, serve, serveForOperator, createKey };
}
