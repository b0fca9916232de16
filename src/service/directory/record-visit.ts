import { comparableSnapshot } from '../../check/step.ts';
import { storableEvidence } from '../../compat/server-profile.ts';
import { atLeast } from '../../drift/model/severity.ts';
import type { LazySnapshot } from '../../drift/snapshot.ts';
import { type Cadence, FIRST_CADENCE, MAX_GAP_MS, nextVisit } from '../../health/cadence.ts';
import { advanceAuth, advanceStatus, advanceValue, type WatchedValue } from '../../health/watched-value.ts';
import type { Observation } from '../../probe/observation.ts';
import type { Auth, CheckResult } from '../../probe/result.ts';
import type { Status } from '../../probe/vocabulary.ts';
import type { Statement } from '../../store/database.ts';
import { setPin } from '../../store/snapshots.ts';
import { markVisited, putVisit } from '../../store/visits.ts';
import type { Service } from '../context.ts';
import { DIRECTORY_ACCOUNT } from '../history/prune.ts';
import { type RecordedCheck, recordCheck, type SnapshotHead, type SpanHead } from '../history/record.ts';
import { driftSince } from '../history/snapshots.ts';
import { storableResult } from '../observations.ts';
import { type Changes, notifyWatchers } from './announce.ts';

export const DIRECTORY_KEEP_DAYS = 90;
const MAX_TOOL_NAMES_LENGTH = 1000;

/** What one visit leaves for the next. It is stored as JSON, so its keys cannot be renamed. */
export interface VisitState {
  cadence: Cadence;
  memory: Observation['memory'];
  span: SpanHead;
  /** The latest snapshot. */
  tools: SnapshotHead | null;
  /** For each fact that watchers are notified of, what is confirmed and what the latest visits saw. */
  seen: {
    status: WatchedValue<Status> | null;
    auth: WatchedValue<Auth | null> | null;
    tools: WatchedValue<string> | null;
  };
  /** The crawler that made the visit was allowed into private address ranges. */
  opened: boolean;
}

/** What the last visit saw. */
export interface VisitReport {
  result: CheckResult;
  evidence: Observation['evidence'];
}

interface SnapshotConfirmation {
  state: VisitState['seen']['tools'];
  change: Changes['tools'];
  statements: Statement[];
}

/** Watchers are notified of a new snapshot only once several visits in a row have seen it. */
async function confirmSnapshot(
  service: Service,
  id: string,
  seen: VisitState['seen']['tools'],
  snapshot: LazySnapshot | null,
  { drift }: RecordedCheck,
): Promise<SnapshotConfirmation> {
  if (!snapshot) return { state: seen, change: null, statements: [] };
  const { hash } = snapshot;
  // Wording that differs at every visit must not keep a real change from being confirmed.
  const { state, change } = advanceValue(seen, hash, {
    continues: !atLeast(drift?.severity ?? null, 'compatible'),
  });
  const confirmedDrift = change && (await driftSince(service, change.from, snapshot));
  const pin = { subject: id, role: 'confirmed', tools_hash: hash };
  return {
    state,
    change: confirmedDrift && { drift: confirmedDrift, toolsHash: hash },
    statements: state.confirmed === seen?.confirmed ? [] : [setPin(service.db, pin)],
  };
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
  const changed = Boolean(auth?.moved || (before?.tools && isNewSnapshot));
  const spread = Number.parseInt(id.slice(-4), 16) / 0x10000;
  const { cadence, gapMs } = nextVisit(before?.cadence ?? FIRST_CADENCE, {
    ...result,
    at,
    changed,
    retryAfterMs,
    spread,
  });
  const code = result.error?.code ?? null;
  const history = { id, account: DIRECTORY_ACCOUNT, keepDays: DIRECTORY_KEEP_DAYS };
  const recorded = await recordCheck(
    service,
    history,
    { span: before?.span, snapshot: before?.tools },
    {
      at,
      status: result.status,
      code,
      expectedGapMs: Math.min(gapMs, MAX_GAP_MS),
      snapshot,
    },
  );
  const tools = await confirmSnapshot(service, id, before?.seen.tools ?? null, snapshot, recorded);

  const seen = {
    status: status?.state ?? before?.seen.status ?? null,
    auth: auth?.state ?? before?.seen.auth ?? null,
    tools: tools.state,
  };
  const state: VisitState = { cadence, memory, span: recorded.span, tools: recorded.snapshot, seen, opened };
  const report: VisitReport = { result: storableResult(observation, !before), evidence: storableEvidence(evidence) };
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
    ...recorded.statements,
    ...tools.statements,
    ...(await notifyWatchers(service, id, host, {
      status: status?.change ? { ...status.change, code } : null,
      auth: auth?.change ?? null,
      tools: tools.change,
    })),
  ];
}
