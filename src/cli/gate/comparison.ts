import { plural } from '../../base/text.ts';
import type { Drift } from '../../drift/drift.ts';
import { atLeast, type Severity } from '../../drift/severity.ts';
import type { Tool } from '../../drift/tool-list.ts';
import type { Status } from '../../probe/vocabulary.ts';
import { EXIT, EXIT_FOR_STATUS, type ExitStatus, overallExit } from '../exit-status.ts';
import { isChecked, needsLogin, type Outcome } from '../targets/target.ts';

export interface Problem {
  code: string;
  message: string;
  exit: ExitStatus;
}

/** What a server, a file or a service says that the tools are now. A degraded server may give a list and a problem. */
export interface ServerSnapshot {
  name: string;
  /** Null where no server was asked. */
  status: Status | null;
  /** Null unless the list may be compared. */
  tools: Tool[] | null;
  problem: Problem | null;
}

export interface GateResult extends Omit<ServerSnapshot, 'tools'> {
  /** Null when there was no list to compare. */
  drift: Drift | null;
  /** Its problem does not count. */
  optional?: boolean;
}

export function serverSnapshotOf(outcome: Outcome): ServerSnapshot {
  const { name } = outcome;
  if (!isChecked(outcome)) {
    // A server that a gate leaves out has not passed it.
    const problem = { code: 'not_checked', message: outcome.reason, exit: outcome.exit || EXIT.notJudged };
    return { name, status: null, tools: null, problem };
  }
  const { status, tools, error } = outcome.result;
  // Without the URL, which may hold a token: reports get posted.
  const advice = needsLogin(outcome) ? ' To sign in, run mcp-lookout login.' : '';
  const problem = error && { ...error, message: error.message + advice, exit: EXIT_FOR_STATUS[status] };
  return { name, status, tools: tools ?? (status === 'up' ? [] : null), problem };
}

/** A server that lists nothing where it had tools is broken. It has not removed them all. */
export function unlessSuddenlyEmpty(reading: ServerSnapshot, before: readonly Tool[]): ServerSnapshot {
  if (reading.tools?.length !== 0 || before.length === 0) return reading;
  const message = `The server lists no tools, where it had ${plural(before.length, 'tool')}.`;
  const problem = { code: 'mcp_missing_tools', message, exit: EXIT.unhealthy };
  return { ...reading, status: 'degraded', tools: null, problem };
}

export function exitOf({ drift, problem, optional }: GateResult, failOn: Severity): ExitStatus {
  const forDrift = atLeast(drift?.severity ?? null, failOn) ? EXIT.gateFailed : EXIT.fine;
  return overallExit([forDrift, problem && !optional ? problem.exit : EXIT.fine]);
}
