import { MINUTE_MS } from '../../base/time.ts';
import { comparableSnapshot } from '../../check/step.ts';
import { storableEvidence } from '../../compat/server-profile.ts';
import type { LazySnapshot } from '../../drift/snapshot.ts';
import { type Cadence, FIRST_CADENCE, MAX_GAP_MS, nextVisit } from '../../health/cadence.ts';
import { advanceAuth, advanceStatus, unconfirmedFailures, type WatchedValue } from '../../health/watched-value.ts';
import type { Observation } from '../../probe/observation.ts';
import { withoutOwnerDetails } from '../../probe/redaction/owner-only.ts';
import type { Auth, CheckResult } from '../../probe/result.ts';
import type { Status } from '../../probe/vocabulary.ts';
import type { Statement } from '../../store/database.ts';
import { markVisited, putVisit } from '../../store/visits.ts';
import type { Service } from '../context.ts';
import { DIRECTORY_ACCOUNT } from '../history/prune.ts';
import { endStatus, recordCheck, type SpanHead } from '../history/record.ts';
import { type SnapshotHead, toolsHashOf } from '../history/record-snapshot.ts';
import { driftSince } from '../history/snapshots.ts';
import { storableResult } from '../observations.ts';
import { notifyWatchers } from './announce.ts';
import { confirmChanges, type WatchedSnapshot } from './confirm-changes.ts';

export const DIRECTORY_KEEP_DAYS = 90;
const MAX_TOOL_NAMES_LENGTH = 50_000;
/** The downtime that the last of some failed visits stands for. */
const FAILED_VISIT_MS = MINUTE_MS;

/** What one visit leaves for the next. It is stored as JSON, so its keys cannot be renamed. */
export interface VisitState {
  cadence: Cadence;
  memory: Observation['memory'];
  span: SpanHead;
  /** Absent if version 0.1.0 made the visit. */
  visitedAt?: number;
  /** The latest snapshot. */
  tools: SnapshotHead | null;
  /** For each fact that watchers are notified of, what is confirmed and what the latest visits saw. */
  seen: {
    status: WatchedValue<Status> | null;
    auth: WatchedValue<Auth | null> | null;
    tools: WatchedSnapshot | null;
  };
  /** The crawler that made the visit was allowed into private address ranges. */
  opened: boolean;
}

/** What the last visit saw. */
export interface VisitReport {
  result: CheckResult;
  evidence: Observation['evidence'];
}

/** Nobody saw when a server came back, so the time since the last failed visit is unknown, and not downtime. */
function endOfFailure(service: Service, id: string, before: VisitState): { span: SpanHead; statements: Statement[] } {
  const endsAt = Math.min(before.span.endsAt, (before.visitedAt ?? before.span.startedAt) + FAILED_VISIT_MS);
  return { span: { ...before.span, endsAt }, statements: endStatus(service, id, before.span, endsAt) };
}

/** The tool names, for the directory's search. */
function searchText(snapshot: LazySnapshot): string {
  const names = snapshot.read().tools.map(({ name }) => name);
  return names.join(' ').slice(0, MAX_TOOL_NAMES_LENGTH).toLowerCase();
}

/** The statements that store a visit, schedule the next one and queue the alerts for its watchers. */
export async function recordVisit(
  service: Service,
  { id, host, before, opened }: { id: string; host: string; before: VisitState | null; opened: boolean },
  observation: Observation,
): Promise<Statement[]> {
  const { result, memory, evidence, retryAfterMs } = observation;
  const { db } = service;
  const at = service.now();
  const snapshot = comparableSnapshot(observation);
  const isNewSnapshot = snapshot !== null && snapshot.hash !== before?.tools?.hash;
  const status = advanceStatus(before?.seen.status ?? null, result.status);
  const auth = advanceAuth(before?.seen.auth ?? null, result);
  const drift = before?.tools && isNewSnapshot ? await driftSince(service, before.tools.hash, snapshot) : null;
  const hasChanged = Boolean(drift?.changed);
  const spread = Number.parseInt(id.slice(-4), 16) / 0x10000;
  const { cadence, gapMs } = nextVisit(before?.cadence ?? FIRST_CADENCE, {
    ...result,
    at,
    changed: Boolean(auth?.moved) || hasChanged,
    unconfirmedFailures: unconfirmedFailures(status?.state),
    retryAfterMs,
    spread,
  });
  const code = result.error?.code ?? null;
  const history = { id, account: DIRECTORY_ACCOUNT, keepDays: DIRECTORY_KEEP_DAYS };
  const recovery =
    before?.span.status === 'down' && result.status !== 'down' ? endOfFailure(service, id, before) : null;
  const recorded = await recordCheck(
    service,
    history,
    { span: recovery?.span ?? before?.span, snapshot: before?.tools },
    {
      at,
      status: result.status,
      code,
      expectedGapMs: Math.min(gapMs, MAX_GAP_MS),
      snapshot,
    },
  );
  const tools = snapshot && (await confirmChanges(service, id, before?.seen.tools ?? null, snapshot, hasChanged));

  const seen = {
    status: status?.state ?? before?.seen.status ?? null,
    auth: auth?.state ?? before?.seen.auth ?? null,
    tools: tools?.state ?? before?.seen.tools ?? null,
  };
  const state: VisitState = {
    cadence,
    memory,
    span: recorded.span,
    visitedAt: at,
    tools: recorded.snapshot,
    seen,
    opened,
  };
  const report: VisitReport = {
    result: withoutOwnerDetails(storableResult(observation, !before)),
    evidence: storableEvidence(evidence),
  };
  return [
    markVisited(db, {
      id,
      status: result.status,
      due_at: at + gapMs,
      auth: seen.auth ? (seen.auth.latest?.method ?? 'none') : (result.auth?.method ?? null),
      transport: result.transport,
      protocol_version: result.protocolVersion,
      tool_count: recorded.snapshot?.count ?? null,
      tool_words: isNewSnapshot ? searchText(snapshot) : null,
      checked_at: at,
      changed_at: recorded.snapshot?.changedAt ?? null,
    }),
    putVisit(db, { endpoint_id: id, state: JSON.stringify(state), report: JSON.stringify(report) }),
    ...(recovery?.statements ?? []),
    ...recorded.statements,
    ...(tools?.statements ?? []),
    ...(await notifyWatchers(service, id, host, {
      status: status?.change ? { ...status.change, code } : null,
      auth: auth?.change ?? null,
      tools:
        tools?.drift && recorded.snapshot ? { drift: tools.drift, toolsHash: toolsHashOf(recorded.snapshot) } : null,
    })),
  ];
}
