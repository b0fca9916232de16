import { plural } from '../../base/text.ts';
import { isSuddenlyEmpty, snapshotInResult } from '../../check/step.ts';
import { diffSnapshots } from '../../drift/diff.ts';
import type { Drift } from '../../drift/model/drift.ts';
import { atLeast, type Severity } from '../../drift/model/severity.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import type { Status } from '../../probe/vocabulary.ts';
import { EXIT, EXIT_FOR_STATUS, type ExitStatus, overallExit } from '../exit-status.ts';
import { isChecked, needsLogin, type Outcome } from '../targets/target.ts';

export interface Problem {
  code: string;
  message: string;
  exit: ExitStatus;
}

/** A server as a probe, a file or a service reports it. A degraded server may have both a snapshot and a problem. */
export interface ObservedServer {
  name: string;
  /** Null where no server was asked. */
  status: Status | null;
  /** Null unless there is one that may be compared. */
  snapshot: Snapshot | null;
  problem: Problem | null;
}

export interface GateResult extends Omit<ObservedServer, 'snapshot'> {
  /** Null when there was no snapshot to compare. */
  drift: Drift | null;
  /** Set by `--optional`: its problem does not fail the gate. */
  optional?: boolean;
}

export function observedServerOf(outcome: Outcome): ObservedServer {
  const { name } = outcome;
  if (!isChecked(outcome)) {
    // A server that was skipped must not count as having passed the gate.
    const problem = { code: 'not_checked', message: outcome.reason, exit: outcome.exit || EXIT.notJudged };
    return { name, status: null, snapshot: null, problem };
  }
  const { status, error } = outcome.result;
  // The advice leaves out the URL, since that may hold a token and reports get posted.
  const advice = needsLogin(outcome) ? ' To authorize, run mcp-lookout login.' : '';
  const problem = error && { ...error, message: error.message + advice, exit: EXIT_FOR_STATUS[status] };
  return { name, status, snapshot: snapshotInResult(outcome.result), problem };
}

/** Reports a server whose tools are all gone as degraded, in place of comparing it. */
export function unlessSuddenlyEmpty(server: ObservedServer, before: Snapshot | undefined): ObservedServer {
  if (!before || !server.snapshot || !isSuddenlyEmpty(before, server.snapshot)) return server;
  const message = `The server lists no tools, where it had ${plural(before.tools.length, 'tool')}.`;
  const problem = { code: 'mcp_missing_tools', message, exit: EXIT.unhealthy };
  return { ...server, status: 'degraded', snapshot: null, problem };
}

export function compareServer(before: Snapshot | undefined, { snapshot, ...server }: ObservedServer): GateResult {
  return { ...server, drift: before && snapshot ? diffSnapshots(before, snapshot) : null };
}

export function exitOf({ drift, problem, optional }: GateResult, failOn: Severity): ExitStatus {
  const forDrift = atLeast(drift?.severity ?? null, failOn) ? EXIT.gateFailed : EXIT.ok;
  return overallExit([forDrift, problem && !optional ? problem.exit : EXIT.ok]);
}
