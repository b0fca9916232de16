import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'vitest';
import { cliPath, runProgram } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { findProgram, need, projectRoot } from '../support/needs.ts';
import { masked, readSteps } from './steps.ts';

const guidesDir = join(projectRoot, 'docs/guides');
const guides = readdirSync(guidesDir).filter((name) => name.endsWith('.md'));

/** The address that the guides show for each program that keeps running. Here each takes a free port. */
const SHOWN_ADDRESS = { samples: 'http://127.0.0.1:3001', service: 'http://127.0.0.1:8787' };

/** An empty folder with `mcp-lookout` on the path, and a function for each kind of step. */
function createReader({ expect, onTestFinished }) {
  const home = mkdtempSync(join(tmpdir(), 'lookout-guide-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const folder = join(home, 'project');
  mkdirSync(folder);
  symlinkSync(cliPath, join(home, 'mcp-lookout'));
  writeFileSync(join(home, 'exports'), '');
  // At a terminal, curl shows no progress meter beside a reply.
  writeFileSync(join(home, '.curlrc'), 'silent\nshow-error\nfail\n');
  const PATH = [home, dirname(process.execPath), process.env.PATH].join(delimiter);
  const env = { PATH, HOME: home, SAMPLE_PORT: '0', LOOKOUT_PORT: '0' };
  const programs = {};

  function withRealAddresses(text) {
    return text.replace(/http:\/\/127\.0\.0\.1:\d+/g, (shown) => {
      const program = Object.keys(programs).find((name) => SHOWN_ADDRESS[name] === shown);
      if (!program) throw new Error(`The guide has started nothing at ${shown}`);
      return programs[program].address;
    });
  }

  async function start({ program, text }) {
    const child = spawn('bash', ['-c', `exec ${text}`], { cwd: program === 'samples' ? projectRoot : folder, env });
    const closed = once(child, 'close');
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await closed;
    });
    const running = { unread: '', address: '' };
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (chunk) => {
        running.unread += chunk;
      });
    }
    const listening = /listening on (http:[^"\s]+)["\n]/;
    await eventually(() => expect(running.unread).toMatch(listening));
    running.address = listening.exec(running.unread)[1];
    running.unread = '';
    programs[program] = running;
  }

  async function run({ text, exitStatus, output }) {
    // Each block has a shell of its own, so a file carries what it exports to the next.
    const script = `exec 2>&1; set -e -o pipefail; . ~/exports\n${withRealAddresses(text)}export -p > ~/exports`;
    const LOOKOUT_SERVICE = programs.service?.address;
    const { code, stdout } = await runProgram('bash', ['-c', script], {
      cwd: folder,
      env: { ...env, LOOKOUT_SERVICE },
    });
    if (output) expect(masked(stdout), text).toBe(masked(output));
    expect(code, `${text}${stdout}`).toBe(exitStatus);
  }

  return {
    start,
    save: ({ file, text }) => writeFileSync(join(folder, file), withRealAddresses(text)),
    run: (step) => (step.retry ? eventually(() => run(step)) : run(step)),
    async 'printed by'({ program, text }) {
      await eventually(() => expect(masked(programs[program].unread)).toBe(masked(text)));
      programs[program].unread = '';
    },
  };
}

// Concurrent, because two of the guides spend most of their time waiting for a monitor's next check.
test.concurrent.for(guides)('following %s gives the output that it shows', async (guide, context) => {
  need(context, findProgram('curl'), 'curl');
  const steps = readSteps(readFileSync(join(guidesDir, guide), 'utf8'));
  context.expect(steps.some((step) => step.output)).toBe(true);
  const reader = createReader(context);
  for (const step of steps) await reader[step.action](step);
});
