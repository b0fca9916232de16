import { getOrCreate } from '../../base/memo.ts';
import { watchClients } from '../../health/clients.ts';
import { judgeCheck, type LocationResult } from '../../health/health.ts';
import { tallyLatency } from '../../health/latency.ts';
import { nextCheckAt } from '../../health/schedule.ts';
import { isFault, majority } from '../../health/verdict.ts';
import { inStepWith } from '../../probe/memory.ts';
import type { Observation } from '../../probe/observation.ts';
import type { CheckResult } from '../../probe/result.ts';
import type { Statement } from '../../store/database.ts';
import { saveLatency } from '../../store/latencies.ts';
import { type Claim, finishLease, setStateRank } from '../../store/monitor-leases.ts';
import type { Service } from '../context.ts';
import { recordStatus } from '../history/record.ts';
import { comparableSnapshot } from '../history/snapshots.ts';
import { newId } from '../ids.ts';
import { announce } from './announce.ts';
import { type BaselineComparison, compareList, keepList } from './compare.ts';
import { learnServer } from './known-server.ts';
import { type Brief, historyOf, type Monitor, type Progress, rankOf } from './monitor.ts';
import { isThoroughDue, type Observed, type Owner, observe } from './observe.ts';

interface Checked {
  /** Null when no location answered. */
  result: CheckResult | null;
  /** All that the check changes, fenced by its lease. */
  statements: Statement[];
  /** Nothing happened that the next check would not write again. */
  routine: boolean;
}

/** The first of those whose key is the most common. */
function commonest<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item | undefined {
  const support = (item: Item): number => items.filter((other) => keyOf(other) === keyOf(item)).length;
  return items.toSorted((a, b) => support(b) - support(a))[0];
}

/** The observation that speaks for the check: the most typical on the side of the majority. */
function spokesman(observed: readonly Observed[]): Observation | null {
  const online = observed.filter(({ observation, offline }) => observation && !offline);
  const all = (online.length > 0 ? online : observed).flatMap(({ observation }) => observation ?? []);
  const failed = all.filter(({ result }) => result.error);
  const side = failed.length * 2 > all.length ? failed : all.filter(({ result }) => !result.error);
  return commonest(side, ({ result }) => result.error?.code ?? result.toolsHash) ?? null;
}

/** The list that is recorded: the most common on the side of the majority. */
function prevailing(comparisons: readonly (BaselineComparison | null)[]): BaselineComparison | undefined {
  const made = comparisons.filter((comparison) => comparison !== null);
  const verdict = majority(made.map(({ vote }) => vote));
  const side = made.filter(({ vote }) => vote === verdict);
  return commonest(side, ({ list }) => list.hash);
}

function briefOf({ checkedAt, status, latencyMs, toolCount, error, tls }: CheckResult): Brief {
  return {
    checkedAt,
    status,
    latencyMs,
    toolCount,
    code: error?.code ?? null,
    certificateExpiresAt: tls?.expiresAt ?? null,
  };
}

/** What every location saw in one check. */
interface Round {
  startedAt: number;
  endedAt: number;
  thorough: boolean;
  observed: Observed[];
}

export async function observeRound(service: Service, owner: Owner, monitor: Monitor): Promise<Round> {
  const startedAt = service.now();
  const thorough = isThoroughDue(monitor, startedAt);
  const observed = await observe(service, owner, monitor, thorough);
  return { startedAt, endedAt: service.now(), thorough, observed };
}

/** Compares and judges one claimed monitor's round. Writes nothing. */
export async function judgeRound(service: Service, claim: Claim, monitor: Monitor, round: Round): Promise<Checked> {
  const { db } = service;
  const { id, settings, progress: before } = monitor;
  const { startedAt, endedAt, thorough, observed } = round;
  const main = spokesman(observed);

  const byHash = new Map<string, Promise<BaselineComparison>>();
  const comparisons = await Promise.all(
    observed.map(({ observation }) => {
      const list = observation && comparableSnapshot(observation);
      return list && getOrCreate(byHash, list.hash, () => compareList(service, monitor, list));
    }),
  );
  const watching = { settings, thorough, sha256: service.sha256 };
  const watched = await Promise.all(
    observed.map(({ observation }) => watchClients(before.health.clients, observation, watching)),
  );
  const sightings = observed.map(
    ({ location, observation, offline }, index): LocationResult => ({
      location,
      offline,
      result: observation?.result ?? null,
      tools: comparisons[index]?.vote ?? null,
      clients: watched[index]?.vote,
    }),
  );
  // While one location sees something new, it speaks for all, so that the closer look is not called off.
  const clients =
    watched.find(({ lookCloser }) => lookCloser) ?? watched[observed.findIndex((it) => it.observation === main)];
  const check = { startedAt, endedAt, sightings, clients: clients?.watch };
  // A sign-in is a credential too, though the settings do not show it.
  const asChecked = monitor.grant ? { ...settings, oauth: { client_id: monitor.grant.client.id } } : settings;
  const { health, changes, certificate, sample } = judgeCheck(before.health, check, asChecked, () => newId('inc'));

  const comparison = prevailing(comparisons);
  const kept = comparison
    ? await keepList(service, monitor, comparison, startedAt)
    : { lists: before.lists, statements: [] };
  const span = recordStatus(service, historyOf(monitor), before.span, {
    ...sample,
    at: startedAt,
    expectedGapMs: Math.round(settings.interval * 1000),
  });
  const timed = main && (sample.status === 'up' || sample.status === 'degraded');
  const latency = timed ? tallyLatency(before.latency, startedAt, main.result.latencyMs) : null;

  const wentThrough = main?.result.status === 'up' || main?.result.status === 'auth_required';
  // A thorough check that failed is made again: a routine one might not see the fault.
  const thoroughAt = thorough && wentThrough ? startedAt : before.thoroughAt;
  const memory = { ...before.memory };
  for (const { location, observation } of observed) {
    if (observation) memory[location] = inStepWith(observation.memory, main?.memory);
  }
  const progress: Progress = {
    health,
    lists: kept.lists,
    span: span.head,
    latency: latency?.tally ?? before.latency,
    thoroughAt: clients?.lookCloser ? null : thoroughAt,
    server: learnServer(before.server, main?.result),
    memory,
  };
  const after = { ...monitor, progress };
  const result = main && { ...main.result, firstSeen: before.lists.latest === null };
  const last = { startedAt, endedAt, status: result?.status ?? null, retryAfterMs: main?.retryAfterMs ?? null };

  const statements: Statement[] = [
    finishLease(db, {
      id,
      version: claim.version,
      now: endedAt,
      dueAt: settings.paused ? null : nextCheckAt(id, settings, health.tracks, last),
      progress: JSON.stringify(progress),
      brief: result && JSON.stringify(briefOf(result)),
      last_check: result && service.secrets.seal(id, JSON.stringify(result)),
    }),
    ...span.statements,
    ...kept.statements,
    ...(latency?.finished.flatMap((summary) => saveLatency(db, id, summary)) ?? []),
  ];
  const rank = rankOf(after);
  if (rank !== claim.state_rank) statements.push(setStateRank(db, { id, state_rank: rank }));
  const eventful = changes.length > 0 || certificate !== null;
  if (eventful) {
    const freshDrift = comparison && isFault(comparison.vote) ? comparison.drift : null;
    statements.push(...(await announce(service, after, { changes, certificate, freshDrift })));
  }
  return { result, statements, routine: !eventful };
}
