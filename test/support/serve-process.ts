import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** A database and an unlimited key, on which the built `serve` can be started again and again with loopback opened. */
export function createInstall() {
  const dir = mkdtempSync(join(tmpdir(), 'lookout-serve-'));
  const db = join(dir, 'lookout.db');
  const keyArgs = ['keys', 'create', '--tenant', 'operator', '--plan', 'unlimited', '--db', db];
  const key = execFileSync(process.execPath, [CLI, ...keyArgs], { encoding: 'utf8', stdio: 'pipe' }).trim();
  const kills = [];

  async function serve({ env = {}, nodeArgs = [] } = {}) {
    const args = ['serve', '--port', '0', '--db', db, '--allow-private', '127.0.0.0/8', '--rate-limit', '0'];
    const child = spawn(process.execPath, [...nodeArgs, CLI, ...args], {
      cwd: dir,
      env: { ...process.env, ...env },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const exited = once(child, 'exit');
    const kill = (signal = 'SIGKILL') => {
      child.kill(signal);
      return exited;
    };
    kills.push(kill);
    const log = [];
    const url = await new Promise((resolve, reject) => {
      exited.then(() => reject(new Error(`serve ended:\n${log.join('\n')}`)));
      createInterface(child.stdout).on('line', (line) => {
        log.push(line);
        const listening = /listening on (http:[\w/.:]+)/.exec(line);
        if (listening) resolve(listening[1]);
      });
    });

    /** Gives the reply's JSON, and throws unless the request succeeded. */
    async function call(method, path, body = undefined) {
      const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
      const response = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) });
      if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
      return response.json();
    }
    return { url, pid: child.pid, log, call, kill };
  }

  async function close() {
    await Promise.all(kills.map((kill) => kill()));
    rmSync(dir, { recursive: true, force: true });
  }
  return { dir, db, key, serve, close };
}
