import { EXIT } from '../exit-status.ts';
import type { ProbeFlags } from '../options.ts';
import { checkAll } from '../targets/run.ts';
import { type Candidate, isChecked, type Outcome } from '../targets/target.ts';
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

/** Checks the servers. A snapshot is returned only if it may be compared with the locked one, or replace it. */
export async function readLive(
  candidates: Candidate[],
  { servers }: Lock,
  { verbose }: ProbeFlags,
): Promise<ObservedServer[]> {
  const targets = candidates.map((candidate) => withLockedSettings(candidate, servers.get(candidate.name)));
  const outcomes = await checkAll(targets, { verbose, include_tools: true });
  return outcomes.map((outcome) => comparableServer(outcome, servers.get(outcome.name)));
}
