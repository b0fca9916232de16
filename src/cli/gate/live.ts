import { isSameSnapshot } from '../../drift/snapshot.ts';
import { EXIT } from '../exit-status.ts';
import type { ProbeFlags } from '../options.ts';
import { checkAll } from '../targets/run.ts';
import { type Candidate, isChecked, type Outcome } from '../targets/target.ts';
import { type ObservedServer, observedServerOf, unlessSuddenlyEmpty } from './comparison.ts';
import type { Lock } from './lock-file.ts';
import { withLockedSettings } from './source.ts';

/** Without the credentials that it was locked with, a server may list other tools. That is a problem, not drift. */
function judge(outcome: Outcome, lock: Lock): ObservedServer {
  const locked = lock.get(outcome.name) ?? { tools: [] };
  const server = unlessSuddenlyEmpty(observedServerOf(outcome), locked);
  const reason = isChecked(outcome) && outcome.target.missingHeaderReason;
  if (!reason || !server.snapshot || isSameSnapshot(server.snapshot, locked)) return server;
  const message = `The tools differ, but ${reason}.`;
  return { ...server, snapshot: null, problem: { code: 'missing_header', message, exit: EXIT.notJudged } };
}

/** Checks the servers. A snapshot is returned only if it may be compared with the locked one, or replace it. */
export async function readLive(
  candidates: Candidate[],
  lock: Lock,
  { verbose }: ProbeFlags,
): Promise<ObservedServer[]> {
  const targets = candidates.map((candidate) => withLockedSettings(candidate, lock));
  const outcomes = await checkAll(targets, { verbose, include_tools: true });
  return outcomes.map((outcome) => judge(outcome, lock));
}
