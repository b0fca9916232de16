import { storableEvidence } from '../../compat/server-profile.ts';
import { atLeast } from '../../drift/severity.ts';
import { type Cadence, FIRST_CADENCE, MAX_GAP_MS, nextVisit } from '../../health/cadence.ts';
import { type Sighting, sight, sightAuth, sightStatus } from '../../health/sightings.ts';
import type { Observation, ToolList } from '../../probe/observation.ts';
import type { Auth, CheckResult } from '../../probe/result.ts';
import type { Status } from '../../probe/vocabulary.ts';
import type { Statement } from '../../store/database.ts';
import { setPin } from '../../store/snapshots.ts';
import { markVisited, putVisit } from '../../store/visits.ts';
import type { Service } from '../context.ts';
import { DIRECTORY_ACCOUNT } from '../history/prune.ts';
import { type History, recordSnapshot, recordStatus, type SnapshotHead, type SpanHead } from '../history/record.ts';
import { comparableSnapshot, driftSince } from '../history/snapshots.ts';
import { storableResult } from '../observations.ts';
import { type Changes, tellWatchers } from './announce.ts';

export const DIRECTORY_KEEP_DAYS = 90;
const MAX_TOOL_WORDS = 1000;

/** What one visit leaves for the next. */
export interface VisitState {
  cadence: Cadence;
  memory: Observation['memory'];
  span: SpanHead;
  tools: SnapshotHead | null;
  seen: { status: Sighting<Status> | null; auth: Sighting<Auth | null> | null; tools: Sighting<string> | null };
  /** The crawler that came had private ranges opened. */
  opened: boolean;
}

/** What the last visit saw. */
export interface VisitReport {
  result: CheckResult;
  evidence: Observation['evidence'];
}

interface RecordedList {
  head: SnapshotHead | null;
  sighting: Sighting<string> | null;
  change: Changes['tools'];
  statements: Statement[];
  /** For the search; null if they are the same as before. */
  words: string | null;
}

async function recordList(
  service: Service,
  subject: History,
  before: VisitState | null,
  list: ToolList | null,
): Promise<RecordedList> {
  const latest = before?.tools ?? null;
  const seen = before?.seen.tools ?? null;
  if (!list) return { head: latest, sighting: seen, change: null, statements: [], words: null };

  const tools = list.hash === latest?.hash ? null : list.read();
  const { head, drift, statements } = await recordSnapshot(service, subject, latest, list, service.now());
  // Wording that differs at every visit must not keep a real change from being confirmed.
  const { sighting, change } = sight(seen, list.hash, { continues: !atLeast(drift?.severity ?? null, 'compatible') });
  if (sighting.confirmed !== seen?.confirmed)
    statements.push(setPin(service.db, { subject: subject.id, role: 'confirmed', tools_hash: list.hash }));
  const confirmed = change && (await driftSince(service, change.from, list));
  const names = tools?.map(({ name }) => name).join(' ');
  return {
    head,
    sighting,
    change: confirmed && { drift: confirmed, toolsHash: list.hash },
    statements,
    words: names?.slice(0, MAX_TOOL_WORDS).toLowerCase() ?? null,
  };
}

/** The statements that store a visit, time the next one and queue what its watchers are to hear. */
export async function recordVisit(
  service: Service,
  { id, host, before, opened }: { id: string; host: string; before: VisitState | null; opened: boolean },
  observation: Observation,
): Promise<Statement[]> {
  const { result, memory, evidence, retryAfterMs } = observation;
  const { db } = service;
  const at = service.now();
  const subject = { id, account: DIRECTORY_ACCOUNT, keepDays: DIRECTORY_KEEP_DAYS };
  const tools = await recordList(service, subject, before, comparableSnapshot(observation));
  const status = sightStatus(before?.seen.status ?? null, result.status);
  const auth = sightAuth(before?.seen.auth ?? null, result);
  const changed = Boolean(auth?.moved || (before?.tools && before.tools.hash !== tools.head?.hash));
  const spread = Number.parseInt(id.slice(-4), 16) / 0x10000;
  const { cadence, gapMs } = nextVisit(before?.cadence ?? FIRST_CADENCE, {
    ...result,
    at,
    changed,
    retryAfterMs,
    spread,
  });
  const code = result.error?.code ?? null;
  const span = recordStatus(service, subject, before?.span ?? null, {
    at,
    status: result.status,
    code,
    expectedGapMs: Math.min(gapMs, MAX_GAP_MS),
  });

  const seen = {
    status: status?.sighting ?? before?.seen.status ?? null,
    auth: auth?.sighting ?? before?.seen.auth ?? null,
    tools: tools.sighting,
  };
  const state: VisitState = { cadence, memory, span: span.head, tools: tools.head, seen, opened };
  const report: VisitReport = { result: storableResult(observation, !before), evidence: storableEvidence(evidence) };
  return [
    markVisited(db, {
      id,
      status: result.status,
      due_at: at + gapMs,
      auth: seen.auth ? (seen.auth.latest?.method ?? 'none') : (result.auth?.method ?? null),
      transport: result.transport,
      protocol_version: result.protocolVersion,
      tool_count: tools.head?.count ?? null,
      tool_words: tools.words,
      checked_at: at,
      changed_at: tools.head?.changedAt ?? null,
    }),
    putVisit(db, { endpoint_id: id, state: JSON.stringify(state), report: JSON.stringify(report) }),
    ...span.statements,
    ...tools.statements,
    ...(await tellWatchers(service, id, host, {
      status: status?.change ? { ...status.change, code } : null,
      auth: auth?.change ?? null,
      tools: tools.change,
    })),
  ];
}
