import { watchClients } from '../../health/clients.ts';
import { judgeCheck, type LocationResult } from '../../health/health.ts';
import { tallyLatency } from '../../health/latency.ts';
import { planNextCheck } from '../../health/schedule.ts';
import { isFailure } from '../../health/verdict.ts';
import { withSameEraAs } from '../../probe/memory.ts';
import type { CheckResult } from '../../probe/result.ts';
import type { Statement } from '../../store/database.ts';
import { saveLatency } from '../../store/latencies.ts';
import { type Claim, finishCheck, setStateRank } from '../../store/monitor-leases.ts';
import type { Service } from '../context.ts';
import { recordCheck } from '../history/record.ts';
import { newId } from '../ids.ts';
import { announce } from './announce.ts';
import { snapshotsAfterCheck } from './baseline.ts';
import { compareRound } from './compare-round.ts';
import { recordFailedCheck } from './failed-checks.ts';
import { learnServer } from './known-server.ts';
import { type CheckSummary, historyOf, type Monitor, type Progress, rankOf } from './monitor.ts';
import type { Round } from './observe.ts';
import { partsVote } from './unreadable-parts.ts';

interface Checked {
  /** Null when no location answered. */
  result: CheckResult | null;
  /** Everything that the check writes. The batch fails if the monitor's lease was lost. */
  statements: Statement[];
  /** No incident changed and no alert was queued, so the next check would make up for a lost write. */
  routine: boolean;
}

function summaryOf(
  { checkedAt, status, latencyMs, toolCount, error, tls, calls }: CheckResult,
  failedSilently: boolean,
): CheckSummary {
  return {
    checkedAt,
    status,
    latencyMs,
    toolCount,
    code: error?.code ?? null,
    certificateExpiresAt: tls?.expiresAt ?? null,
    calls: calls?.map(({ message: _, ...outcome }) => outcome),
    silentFailure: failedSilently || undefined,
  };
}

/** Compares a round with the baseline, updates the incidents and queues their alerts. It only returns the statements. */
export async function judgeRound(service: Service, claim: Claim, claimed: Monitor, round: Round): Promise<Checked> {
  const { db } = service;
  const { startedAt, endedAt, thorough, observed } = round;
  const { main, comparisons, comparison, monitor } = await compareRound(service, claimed, observed);
  const { id, settings, progress: before } = monitor;
  const clientOptions = { settings, thorough, sha256: service.sha256 };
  const clientResults = await Promise.all(
    observed.map(({ observation }) => watchClients(before.health.clients, observation, clientOptions)),
  );
  const locationResults = observed.map(
    ({ location, observation, offline }, index): LocationResult => ({
      location,
      offline,
      result: observation?.result ?? null,
      tools: comparisons[index]?.vote ?? null,
      parts: observation && partsVote(monitor, observation),
      clients: clientResults[index]?.vote,
    }),
  );
  // A location that sees something new about clients takes priority, so that the thorough check it asks for is made.
  const clients =
    clientResults.find(({ needsThoroughCheck }) => needsThoroughCheck) ??
    clientResults[observed.findIndex((it) => it.observation === main)];
  const check = { startedAt, endedAt, locationResults, clients: clients?.watch };
  // An OAuth grant is a credential too, though the settings do not show it.
  const asChecked = monitor.grant
    ? { ...settings, oauth: { ...settings.oauth, client_id: monitor.grant.client.id } }
    : settings;
  const { health, changes, certificate, sample, failed } = judgeCheck(before.health, check, asChecked, () =>
    newId('inc'),
  );

  const recorded = await recordCheck(
    service,
    historyOf(monitor),
    { span: before.span, snapshot: before.lists.latest },
    {
      ...sample,
      at: startedAt,
      expectedGapMs: Math.round(settings.interval * 1000),
      snapshot: comparison?.snapshot ?? null,
    },
  );
  const snapshots = await snapshotsAfterCheck(service, monitor, comparison, recorded.snapshot);
  const timed = main && (sample.status === 'up' || sample.status === 'degraded');
  const latency = timed ? tallyLatency(before.latency, startedAt, main.result.latencyMs) : null;

  const succeeded = main?.result.status === 'up' || main?.result.status === 'auth_required';
  // A thorough check that failed is made again: a routine one might not see the fault.
  const thoroughAt = thorough && succeeded ? startedAt : before.thoroughAt;
  const memory = { ...before.memory };
  for (const { location, observation } of observed) {
    if (observation) memory[location] = withSameEraAs(observation.memory, main?.memory);
  }
  const progress: Progress = {
    ...before,
    health,
    lists: snapshots.state,
    span: recorded.span,
    latency: latency?.tally ?? before.latency,
    thoroughAt: clients?.needsThoroughCheck ? null : thoroughAt,
    server: learnServer(before.server, main?.result),
    memory,
    calls: round.standingCalls,
  };
  const after = { ...monitor, progress };
  const result = main && { ...main.result, firstSeen: before.lists.latest === null };
  const last = { startedAt, endedAt, status: result?.status ?? null, retryAfterMs: main?.retryAfterMs ?? null };

  const statements: Statement[] = [
    finishCheck(db, {
      id,
      version: claim.version,
      now: endedAt,
      ...planNextCheck(id, settings, health.tracks, last, locationResults),
      progress: JSON.stringify(progress),
      brief: result && JSON.stringify(summaryOf(result, failed && sample.status === 'maintenance')),
      last_check: result && service.secrets.seal(id, JSON.stringify(result)),
    }),
    ...recorded.statements,
    ...snapshots.statements,
    ...(latency?.finished.flatMap((summary) => saveLatency(db, id, summary)) ?? []),
  ];
  if (failed && result) statements.push(...recordFailedCheck(service, id, startedAt, result));
  const rank = rankOf(after);
  if (rank !== claim.state_rank) statements.push(setStateRank(db, { id, state_rank: rank }));
  const hasEvents = changes.length > 0 || certificate !== null;
  if (hasEvents) {
    const freshDrift = comparison && isFailure(comparison.vote) ? comparison.drift : null;
    statements.push(...(await announce(service, after, { changes, certificate, freshDrift, result })));
  }
  return { result, statements, routine: !hasEvents };
}
