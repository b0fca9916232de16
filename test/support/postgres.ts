import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { findProgram } from './needs.ts';
import { OWN_HOST } from './own-host.ts';

const DEBIAN_ROOT = '/usr/lib/postgresql';
const debianDirs = existsSync(DEBIAN_ROOT)
  ? readdirSync(DEBIAN_ROOT).map((name) => join(DEBIAN_ROOT, name, 'bin'))
  : [];

export const initdb = findProgram('initdb', debianDirs);

async function freePort() {
  const server = createServer().listen(0, OWN_HOST);
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** PostgreSQL refuses to run as root. */
function unprivileged() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/** A throwaway cluster on loopback. `createDatabase()` gives the URL of an empty database in it. */
export async function startPostgres() {
  const dir = mkdtempSync(join(tmpdir(), 'lookout-pg-'));
  const user = unprivileged();
  if (user.uid) chownSync(dir, user.uid, user.gid);
  const options = { ...user, cwd: dir, stdio: 'ignore' };
  execFileSync(initdb, ['-D', dir, '-U', 'lookout', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'], options);
  const port = await freePort();
  const urlOf = (name) => `postgres://lookout@${OWN_HOST}:${port}/${name}`;
  let server = null;
  let databases = 0;

  async function query(text) {
    const client = new pg.Client(urlOf('postgres'));
    await client.connect();
    await client.query(text).finally(() => client.end());
  }

  async function start() {
    const flags = ['-D', dir, '-p', String(port), '-h', OWN_HOST, '-k', dir, '-F'];
    server = spawn(join(dirname(initdb), 'postgres'), flags, options);
    while (await query('select 1').catch(() => true)) {
      if (server.exitCode !== null) throw new Error('PostgreSQL did not start');
      await sleep(50);
    }
  }

  /** SIGQUIT is a crash: the next start recovers from the log. */
  async function stop(signal = 'SIGINT') {
    if (server.exitCode !== null) return;
    server.kill(signal);
    await once(server, 'exit');
  }

  await start();
  return {
    start,
    stop,
    async createDatabase() {
      const name = `test_${++databases}`;
      await query(`create database ${name}`);
      return urlOf(name);
    },
    async close() {
      await stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
