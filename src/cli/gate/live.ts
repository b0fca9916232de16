import { isDeepStrictEqual } from 'node:util';
import { EXIT } from '../exit-status.ts';
import type { ProbeFlags } from '../options.ts';
import { checkAll } from '../targets/run.ts';
import { type Candidate, isChecked, isTarget, type Outcome } from '../targets/target.ts';
import { compareServer, type ObservedServer, observedServerOf, unlessSuddenlyEmpty } from './comparison.ts';
import type { Lock, LockedServer } from './lock-file.ts';
import { withLockedSettings } from './source.ts';

/** Without the credentials that it was locked with, a server may list other tools. That is a problem, not drift. */
function comparableServer(outcome: Outcome, locked: LockedServer | undefined): ObservedServer {
  const server = unlessSuddenlyEmpty(observedServerOf(outcome), locked?.snapshot);
  const reason = isChecked(outcome) && outcome.target.missingHeaderReason;
  if (!reason || !compareServer(locked, server).drift?.changed) return server;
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
    return !locked || !connection || isDeepStrictEqual(connection, locked);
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

/** Checks the servers. A snapshot is returned only if it may be compared with the locked one, or replace it. */
export async function readLive(
  candidates: Candidate[],
  lock: Lock,
  { verbose }: ProbeFlags,
): Promise<ObservedServer[]> {
  const targets = candidates.map((candidate) => withLockedSettings(candidate, lock.servers.get(candidate.name)));
  const outcomes = await checkAll(targets, { verbose, include_tools: true });
  const servers = outcomes.map((outcome) => comparableServer(outcome, lock.servers.get(outcome.name)));
  return withConnectionsConfirmed(servers, targets, lock, verbose);
}
