import { jsonEqual } from '../../base/json.ts';
import { canonicalTools } from '../../drift/tool-list.ts';
import { EXIT } from '../exit-status.ts';
import type { ProbeFlags } from '../options.ts';
import { checkAll } from '../targets/run.ts';
import { type Candidate, isChecked, type Outcome } from '../targets/target.ts';
import { type ServerSnapshot, serverSnapshotOf, unlessSuddenlyEmpty } from './comparison.ts';
import type { Lock } from './lock-file.ts';
import { askedAsLocked } from './source.ts';

function judge(outcome: Outcome, lock: Lock): ServerSnapshot {
  const locked = lock.get(outcome.name)?.tools ?? [];
  const reading = unlessSuddenlyEmpty(serverSnapshotOf(outcome), locked);
  const lacking = isChecked(outcome) && outcome.target.lacking;
  if (!lacking || !reading.tools || jsonEqual(canonicalTools(reading.tools), canonicalTools(locked))) return reading;
  const message = `The tools differ, but ${lacking}.`;
  return { ...reading, tools: null, problem: { code: 'missing_header', message, exit: EXIT.notJudged } };
}

/** Checks servers, and keeps of each list only what may be compared with the lock or replace it. */
export async function readLive(
  candidates: Candidate[],
  lock: Lock,
  { verbose }: ProbeFlags,
): Promise<ServerSnapshot[]> {
  const asked = candidates.map((candidate) => askedAsLocked(candidate, lock));
  const outcomes = await checkAll(asked, { verbose, include_tools: true });
  return outcomes.map((outcome) => judge(outcome, lock));
}
