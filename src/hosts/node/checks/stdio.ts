import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import type { Readable } from 'node:stream';
import spawn from 'cross-spawn';
import { Deadline, timeoutMessage } from '../../../net/deadline.ts';
import { NetError } from '../../../net/errors.ts';
import { spend } from '../../../net/exchange.ts';
import { unlessAborted } from '../../../probe/abort.ts';
import { connectAndList } from '../../../probe/connect-and-list.ts';
import type { Observation, ProbeContext, ProbeSettings } from '../../../probe/observation.ts';
import { replay } from '../../../probe/openings/replay.ts';
import { tryOpenings } from '../../../probe/openings/try-openings.ts';
import { ProbeState, type ProbeStateContext } from '../../../probe/probe-state.ts';
import { looksLikeToken } from '../../../probe/redaction/redact.ts';
import { asFailure, toObservation } from '../../../probe/to-observation.ts';
import type { Channel, Link } from '../../../probe/transports/channel.ts';
import { DuplexChannel } from '../../../probe/transports/duplex-channel.ts';
import { activeMs } from '../network/active-clock.ts';

export interface StdioTarget {
  command: string;
  args?: readonly string[];
  /** Added to this process's environment. */
  env?: Readonly<Record<string, string>>;
  cwd?: string;
}

const EXIT_GRACE_MS = 300;
const MAX_STDERR_LENGTH = 16_384;
const HAS_PROCESS_GROUPS = process.platform !== 'win32';
const NO_CONNECTION = { dnsMs: null, connectMs: null, tlsMs: null, certificate: null, addresses: [] };

/** Signals the whole group: launchers such as npx do not pass a signal on to the server. */
function signal(child: ChildProcessWithoutNullStreams, name: NodeJS.Signals): void {
  try {
    if (child.pid) process.kill(HAS_PROCESS_GROUPS ? -child.pid : child.pid, name);
  } catch {
    // The process has already exited.
  }
}

const running = new Set<ChildProcessWithoutNullStreams>();
process.once('exit', () => {
  for (const child of running) signal(child, 'SIGKILL');
});

/** Node's own message is not used, because it quotes the arguments, which may hold secrets. */
function notStarted({ code }: NodeJS.ErrnoException): NetError {
  return new NetError(
    'connection_error',
    `The command could not be started (${code === 'ENOENT' ? 'not found' : code}).`,
  );
}

function launch({ command, args = [], cwd, env }: StdioTarget): ChildProcessWithoutNullStreams {
  try {
    const options = { cwd, env: { ...process.env, ...env }, detached: HAS_PROCESS_GROUPS };
    const child = spawn(command, args, options) as ChildProcessWithoutNullStreams;
    running.add(child);
    return child;
  } catch (error) {
    throw notStarted(error as NodeJS.ErrnoException);
  }
}

/** Closes stdin, then sends SIGTERM, then SIGKILL, as the MCP specification says. */
async function stop(child: ChildProcessWithoutNullStreams): Promise<void> {
  const exited = (): Promise<unknown> | null =>
    child.pid && child.exitCode === null && child.signalCode === null
      ? once(child, 'exit', { signal: AbortSignal.timeout(EXIT_GRACE_MS) }).catch(() => {})
      : null;
  child.stdin.end();
  await exited();
  signal(child, 'SIGTERM');
  await exited();
  signal(child, 'SIGKILL');
  running.delete(child);
  child.stdout.destroy();
  child.stderr.destroy();
}

/** Not `readline`, which on newer Nodes also splits at U+2028 and U+2029: JSON strings may hold those raw. */
function onLines(stream: Readable, onLine: (line: string) => void): void {
  let partial = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() as string;
    for (const line of lines) onLine(line);
  });
  stream.on('end', () => onLine(partial));
}

class StdioLink implements Link {
  readonly transport = 'stdio';
  readonly hasCredentials = false;
  readonly children: ChildProcessWithoutNullStreams[] = [];
  private readonly channels: DuplexChannel[] = [];
  private isOver = false;

  constructor(
    private readonly state: ProbeState,
    private readonly target: StdioTarget,
  ) {}

  open(): Channel {
    return this.channels.at(-1) ?? this.start();
  }

  restart(): Channel | null {
    return this.isOver || this.channels.length > 1 ? null : this.start();
  }

  fail(error: Error): void {
    this.isOver = true;
    for (const channel of this.channels) channel.fail(error);
  }

  private start(): DuplexChannel {
    const { state } = this;
    const child = launch(this.target);
    this.children.push(child);
    const channel = new DuplexChannel(state, 'stdio', async (message) => {
      state.trace?.(`> ${message}`);
      child.stdin.write(`${message}\n`);
    });
    this.channels.push(channel);
    const failChannel = (error: Error): void => {
      channel.fail(error);
      child.stdout.destroy();
    };

    child.on('error', (error) => channel.fail(notStarted(error)));
    child.on('close', (status, signalName) => {
      const how = signalName ? `on ${signalName}` : `with status ${status}`;
      channel.fail(
        new NetError('connection_error', `The command exited ${how} before it answered.`, 'connection-dropped'),
      );
    });
    child.stdin.on('error', () => {});
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      state.stderr = (state.stderr + text).slice(-MAX_STDERR_LENGTH);
      state.trace?.(`! ${text.trimEnd()}`);
    });
    child.stdout.on('data', (chunk) => {
      const exceeded = spend(state.budget, Buffer.byteLength(chunk));
      if (exceeded) failChannel(exceeded);
    });
    onLines(child.stdout, (line) => {
      try {
        if (!channel.failure && line.trim() !== '' && !channel.receive(line)) state.addFinding('stdout-noise');
      } catch (error) {
        failChannel(error as Error);
      }
    });
    return channel;
  }
}

type StdioContext = ProbeStateContext & Pick<ProbeContext, 'signal'>;

/** Runs `work` on a new process of the server, within the timeout, and then stops the process. */
async function withStdioLink<T>(
  target: StdioTarget,
  settings: ProbeSettings,
  context: StdioContext,
  work: (link: Link, state: ProbeState) => Promise<T>,
): Promise<T> {
  const deadline = new Deadline(activeMs);
  const tokens = (target.args ?? []).filter((arg) => !/[/\\]/.test(arg) && looksLikeToken(arg));
  const sent = [...Object.entries(target.env ?? {}), ...tokens.map((token): [string, string] => ['argument', token])];
  const state = new ProbeState(settings, context, deadline, sent);
  const link = new StdioLink(state, target);
  deadline.after(state.timeoutMs, () => link.fail(new NetError('timeout', timeoutMessage(state.timeoutMs))));
  try {
    return await unlessAborted(context.signal, () => work(link, state));
  } finally {
    deadline.cancelAll();
    // Work that is still waiting must not take the server's exit as a reason to start it again.
    link.fail(new NetError('connection_error', 'The check is over.'));
    await Promise.all(link.children.map(stop));
  }
}

/** Starts a server, checks it and stops it. Its arguments may hold secrets, so the result names the command alone. */
export async function probeStdio(
  target: StdioTarget,
  settings: ProbeSettings,
  context: StdioContext,
): Promise<Observation> {
  const observation = await withStdioLink(target, settings, context, async (link, state) => {
    const outcome = await connectAndList(state, link).catch(asFailure);
    const latencyMs = state.listEndedAt ?? state.deadline.elapsed();
    return toObservation(state, `stdio:${basename(target.command)}`, outcome, NO_CONNECTION, latencyMs);
  });
  if (!settings.openings) return observation;
  return tryOpenings(observation, settings, (opening, timeoutMs) =>
    withStdioLink(target, { ...settings, timeoutMs }, context, (link, state) => replay(state, link, opening)),
  );
}
