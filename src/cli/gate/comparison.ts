import { listOf } from '../../base/quote.ts';
import { plural } from '../../base/text.ts';
import { compareSnapshots } from '../../check/compare.ts';
import { isSuddenlyEmpty, snapshotInResult } from '../../check/step.ts';
import { type ConnectionFacts, connectionFactsOf } from '../../compat/connection-facts.ts';
import { ignoresPart, withoutIgnored } from '../../drift/ignore.ts';
import type { Drift } from '../../drift/model/drift.ts';
import { type Part, unknownParts } from '../../drift/parts.ts';
import { comparedParts, type Snapshot } from '../../drift/snapshot.ts';
import type { CallResult, Finding } from '../../probe/result.ts';
import type { Status } from '../../probe/vocabulary.ts';
import { EXIT, EXIT_FOR_STATUS, type ExitStatus } from '../exit-status.ts';
import { loginCommand } from '../shell.ts';
import { isChecked, needsLogin, type Outcome } from '../targets/target.ts';

export interface Problem {
  code: string;
  message: string;
  /** The server's own words. */
  detail?: string;
  /** A command in the message, which a report must not alter. */
  command?: string;
  /** `ok` for a server that is skipped on purpose. */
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
  /** Known only from a thorough check. Null if that was cut short. */
  connection?: ConnectionFacts | null;
  unreadable?: Part[];
  /** Lists that are taken for data, and so are not in the snapshot. */
  countedOnly?: Part[];
  calls?: CallResult[];
  /** Sentences on how it was read, for the report. */
  notes?: string[];
  /** The findings that someone should see before trusting what was read. */
  warnings?: Finding[];
}

/** What a server is compared with. */
export interface Baseline {
  snapshot: Snapshot;
  /** Null if a thorough check was cut short. */
  connection?: ConnectionFacts | null;
  /** Globs for what is not compared. */
  ignore: string[];
}

export interface GateResult extends Pick<ObservedServer, 'name' | 'status' | 'problem' | 'calls'> {
  /** Null when there was no snapshot to compare. */
  drift: Drift | null;
  /** Sentences that say what was not compared, and why. */
  notes: string[];
  /** The two snapshots as they were compared. */
  sides?: { before: Snapshot; after: Snapshot };
  /** The parts that the server has and the baseline does not know. */
  newParts?: Part[];
  /** Set by `--optional`: its problem does not fail the gate. */
  optional?: boolean;
}

const WARNINGS = ['prompt-injection', 'no-tools-listed', 'client-capabilities-refused'];

export const partNames = (parts: Part[]): string =>
  listOf(
    parts.map((part) => (part === 'resourceTemplates' ? 'resource templates' : part)),
    'and',
  );

export function notCompared(name: string, code: string, message: string, exit: ExitStatus): ObservedServer {
  return { name, status: null, snapshot: null, problem: { code, message, exit } };
}

export function observedServerOf(outcome: Outcome): ObservedServer {
  const { name } = outcome;
  // A locked server that was skipped must not count as having passed the gate.
  if (!isChecked(outcome)) return notCompared(name, 'not_checked', outcome.reason, outcome.exit || EXIT.notJudged);
  const { result, observation, target } = outcome;
  const { status, error, unreadable, countedOnly, calls } = result;
  const command = needsLogin(outcome) ? loginCommand(target) : undefined;
  const advice = command ? ` To authorize: ${command}` : '';
  const problem = error && { ...error, message: error.message + advice, command, exit: EXIT_FOR_STATUS[status] };
  const connection = target.options.thorough && observation.list ? connectionFactsOf(observation) : undefined;
  const warnings = result.findings.filter(({ id }) => WARNINGS.includes(id));
  const snapshot = snapshotInResult(result);
  return { name, status, snapshot, problem, connection, unreadable, countedOnly, calls, warnings };
}

/** Reports a server whose tools are all gone as degraded, in place of comparing it. */
export function unlessSuddenlyEmpty(server: ObservedServer, before: Snapshot | undefined): ObservedServer {
  if (!before || !server.snapshot || !isSuddenlyEmpty(before, server.snapshot)) return server;
  const message = `The server lists no tools, where it had ${plural(before.tools.length, 'tool')}.`;
  const problem = { code: 'mcp_missing_tools', message, exit: EXIT.unhealthy };
  return { ...server, status: 'degraded', snapshot: null, problem };
}

/** A part that the baseline has, and that cannot be read now, may have changed unseen. */
function unreadableProblem(unreadable: Part[], before: Snapshot | undefined): Problem | null {
  const lost = unreadable.filter((part) => before?.[part] !== undefined);
  if (lost.length === 0) return null;
  return { code: 'list_unreadable', message: `Its ${partNames(lost)} could not be read.`, exit: EXIT.unhealthy };
}

const sentence = (parts: Part[], write: (names: string) => string): string[] =>
  parts.length > 0 ? [write(partNames(parts))] : [];

/** Says how much of the way that clients connect is unknown on either side. */
function connectionNotes(sides: Baseline['connection'][]): string[] {
  const cause = 'since the server is slow, limits requests or sessions, or does not close its sessions.';
  if (sides.includes(null)) return [`Not compared: how clients connect, ${cause}`];
  return sides.some((facts) => facts?.partial) ? [`Not compared: each client's own opening, ${cause}`] : [];
}

/** Without a baseline there is no drift, but the result still notes what could not be read. */
export function compareServer(baseline: Baseline | undefined, server: ObservedServer): GateResult {
  const { name, status, problem, calls, snapshot, connection } = server;
  if (!snapshot) return { name, status, problem, calls, drift: null, notes: [] };
  const ignore = baseline?.ignore ?? [];
  const unlessIgnored = (parts: Part[] = []): Part[] => parts.filter((part) => !ignoresPart(ignore, part));
  const [unreadable, countedOnly] = [unlessIgnored(server.unreadable), unlessIgnored(server.countedOnly)];
  const notes = [
    ...(server.notes ?? []),
    ...sentence(unreadable, (names) => `Not compared: ${names}, which could not be read.`),
    ...sentence(countedOnly, (names) => `Not compared: ${names}, since that list is paged or longer than 100.`),
    ...connectionNotes([baseline?.connection, connection]),
  ];
  const result = { name, status, calls, problem: problem ?? unreadableProblem(unreadable, baseline?.snapshot), notes };
  if (!baseline) return { ...result, drift: null };

  const [before, after] = [comparedParts(baseline.snapshot), comparedParts(snapshot)];
  const isExplained = (part: Part): boolean => unreadable.includes(part) || countedOnly.includes(part);
  const absent = unlessIgnored(unknownParts(after, before)).filter((part) => !isExplained(part));
  notes.push(...sentence(absent, (names) => `Not compared: ${names}, which only the earlier side has.`));
  if (ignore.length > 0) notes.push(`Ignored: ${ignore.join(', ')}`);
  const facts = baseline.connection && connection ? { before: baseline.connection, after: connection } : undefined;
  const sides = { before: withoutIgnored(before, ignore), after: withoutIgnored(after, ignore) };
  return {
    ...result,
    sides,
    drift: compareSnapshots(sides.before, sides.after, facts),
    newParts: unlessIgnored(unknownParts(before, after)),
  };
}

/** Says that the server has parts which the baseline does not know. `cause` ends the sentence. */
export function withNewPartsNoted(result: GateResult, cause: string): GateResult {
  const note = sentence(result.newParts ?? [], (names) => `Not compared: ${names}, which ${cause}.`);
  return { ...result, notes: [...note, ...result.notes] };
}
