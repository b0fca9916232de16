import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { withoutOpenings } from '../../compat/connection-facts.ts';
import { toProbeSettings } from '../../hosts/node/checks/check-options.ts';
import { DEFAULT_TIMEOUT_MS } from '../../probe/limits.ts';
import { EXIT } from '../exit-status.ts';
import type { ProbeFlags } from '../options.ts';
import { checkAll } from '../targets/run.ts';
import { type Candidate, type Checked, isChecked, isTarget, type Outcome } from '../targets/target.ts';
import { note } from '../terminal.ts';
import { compareServer, type ObservedServer, observedServerOf, unlessSuddenlyEmpty } from './comparison.ts';
import { baselineOf, type Lock, type LockedServer } from './lock-file.ts';
import { withLockedSettings } from './source.ts';

/** Without the credentials that it was locked with, a server may list other tools. That is a problem, not drift. */
function comparableServer(outcome: Outcome, locked: LockedServer | undefined): ObservedServer {
  const server = unlessSuddenlyEmpty(observedServerOf(outcome), locked?.snapshot);
  if (!isChecked(outcome)) return server;
  const reason = outcome.target.missingHeaderReason;
  if (!reason || !compareServer(baselineOf(locked, outcome.target), server).drift?.changed) return server;
  const message = `What it lists differs, but ${reason}.`;
  return { ...server, snapshot: null, problem: { code: 'missing_header', message, exit: EXIT.notJudged } };
}

/** One failed request must not read as a client that lost the server, so a new way of connecting has to show twice. */
async function withConnectionsConfirmed(
  servers: ObservedServer[],
  targets: Candidate[],
  lock: Lock,
  verbose: boolean | undefined,
): Promise<ObservedServer[]> {
  const isAsLocked = ({ name, connection }: ObservedServer): boolean => {
    const locked = lock.servers.get(name)?.connection;
    if (!locked || !connection) return true;
    return locked.partial || connection.partial
      ? isDeepStrictEqual(withoutOpenings(connection), withoutOpenings(locked))
      : isDeepStrictEqual(connection, locked);
  };
  const doubtful = new Set(servers.filter((server) => !isAsLocked(server)).map(({ name }) => name));
  const retries = targets
    .filter(isTarget)
    .filter(({ name }) => doubtful.has(name))
    .map((target) => ({ ...target, options: { ...target.options, calls: undefined } }));
  const second = (await checkAll(retries, { verbose })).map(observedServerOf);
  const recovered = new Map(
    second
      .filter((server) => server.connection && isAsLocked(server))
      .map(({ name, connection }) => [name, connection]),
  );
  return servers.map((server) => ({ ...server, connection: recovered.get(server.name) ?? server.connection }));
}

/** How long to wait before a throttled check is repeated, or null if it is not. */
function throttleWaitMs({ result, observation: { retryAfterMs }, target }: Checked): number | null {
  // Once the tools are read, a call may have been sent, and it must not be sent twice.
  if (result.error?.code !== 'rate_limited' || result.tools || result.calls || retryAfterMs === null) return null;
  return retryAfterMs <= (toProbeSettings(target.options).timeoutMs ?? DEFAULT_TIMEOUT_MS) ? retryAfterMs : null;
}

/** An earlier run may have used up a server's quota, so one that says when to come back is asked once more. */
async function withThrottledRetried(
  outcomes: Outcome[],
  check: (targets: Candidate[]) => Promise<Outcome[]>,
): Promise<Outcome[]> {
  const throttled = outcomes.filter(isChecked).filter((outcome) => throttleWaitMs(outcome) !== null);
  if (throttled.length === 0) return outcomes;
  const waitMs = Math.max(...throttled.map((outcome) => throttleWaitMs(outcome) ?? 0));
  note(`waiting ${Math.ceil(waitMs / 1000)} s, as asked by ${throttled.map(({ name }) => name).join(', ')}`);
  await setTimeout(waitMs);
  const second = await check(throttled.map(({ target }) => target));
  return outcomes.map((outcome) => second.find(({ name }) => name === outcome.name) ?? outcome);
}

/** Checks the servers. A snapshot is returned only if it may be compared with the locked one, or replace it. */
export async function readLive(
  candidates: Candidate[],
  lock: Lock,
  { verbose }: ProbeFlags,
): Promise<ObservedServer[]> {
  const targets = candidates.map((candidate) => withLockedSettings(candidate, lock.servers.get(candidate.name)));
  const check = (some: Candidate[]): Promise<Outcome[]> => checkAll(some, { verbose, include_tools: true });
  const outcomes = await withThrottledRetried(await check(targets), check);
  const servers = outcomes.map((outcome) => comparableServer(outcome, lock.servers.get(outcome.name)));
  return withConnectionsConfirmed(servers, targets, lock, verbose);
}
