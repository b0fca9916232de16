import { parseDuration } from '../base/duration.ts';
import { listNames } from '../drift/describe.ts';
import type { CallResult, CheckResult } from '../probe/result.ts';
import type { IncidentState } from './incident-state.ts';
import { withoutPaths } from './monitor-secrets.ts';
import type { MonitorSettings, NamedCall } from './resolve-settings.ts';
import { isFailure, type Votes } from './verdict.ts';

// A call with `every` is not made at each check. Its last outcome stands until it is made again.

/** Stored as JSON. */
export interface StandingCall extends CallResult {
  at: number;
  failingSince?: number;
}

function isDue(every: string | number, last: StandingCall, now: number, intervalMs: number): boolean {
  // A failing call is retried at once, so that its failure is confirmed, and then less and less often.
  const everyMs = parseDuration(every, 's');
  const waitMs = last.failingSince === undefined ? everyMs : Math.min(everyMs, last.at - last.failingSince) / 4;
  // Checks start a little late by differing amounts, which must not put a call off by a whole interval.
  return now < last.at || now - last.at >= waitMs - intervalMs / 10;
}

/** The calls to make in a check that starts now. */
export function dueCalls(settings: MonitorSettings, standing: StandingCall[] = [], now: number): NamedCall[] {
  return settings.calls.filter(({ name, every }) => {
    const last = standing.find((call) => call.name === name);
    return every === undefined || !last || isDue(every, last, now, settings.interval * 1000);
  });
}

/** A call that costs money or changes something is made from one location alone. */
export const isMadeOnce = (call: NamedCall): boolean => call.every !== undefined || call.allow_side_effects === true;

/** The standing outcomes after a check in which `result` made the calls. A throttled call says nothing. */
export function nextStanding(
  { calls }: MonitorSettings,
  standing: StandingCall[] = [],
  result: CheckResult | undefined,
  at: number,
): StandingCall[] | undefined {
  const next = calls.flatMap(({ name, every }): StandingCall[] => {
    if (every === undefined) return [];
    const last = standing.find((call) => call.name === name);
    const made = result?.calls?.find((call) => call.name === name);
    if (!made || (!made.ok && result?.status === 'inconclusive')) return last ? [last] : [];
    const failingSince = made.ok ? undefined : (last?.failingSince ?? at);
    return [{ ...made, message: made.message && withoutPaths(made.message), at, failingSince }];
  });
  return next.length > 0 ? next : undefined;
}

/** Completes a result with the outcomes of the calls that were made earlier, or from another location. */
export function withOtherCalls(result: CheckResult, { calls }: MonitorSettings, others: CallResult[]): CheckResult {
  if (calls.length === 0 || (result.status !== 'up' && !result.calls)) return result;
  const known = [...(result.calls ?? []), ...others];
  const outcomes = calls.flatMap(({ name }) => {
    const found = known.find((call) => call.name === name);
    return found ? [{ name, ok: found.ok, latencyMs: found.latencyMs, message: found.message }] : [];
  });
  const failed = outcomes.filter(({ ok }) => !ok).map(({ name }) => name);
  if (result.error || failed.length === 0) return { ...result, calls: outcomes };
  const message = `The ${failed.length > 1 ? 'calls' : 'call'} ${listNames(failed, 3, String)} failed when last made.`;
  return { ...result, calls: outcomes, status: 'degraded', error: { code: 'mcp_call_failed', message } };
}

type Liveness = Pick<Votes, 'outage' | 'blind'>;

/** A check that lacks the outcome of a call cannot say that the calls work. */
export function unlessCallsAreUnknown(
  votes: Liveness,
  result: CheckResult,
  { calls }: MonitorSettings,
  outage: IncidentState | null,
): Liveness {
  if (votes.outage !== 'good' || (result.calls?.length ?? 0) >= calls.length) return votes;
  const isAboutCalls = (outage?.incident?.cause ?? outage?.suspicion)?.key === 'mcp_call_failed';
  const message =
    result.status === 'up'
      ? 'The server answers, but not all of the calls could be made. The location that makes them may be out.'
      : 'The server asks for authorization, so the calls cannot be made. Give the monitor a credential, or remove them.';
  return {
    outage: isAboutCalls ? null : 'good',
    blind: isFailure(votes.blind) ? votes.blind : { key: 'calls', code: 'mcp_call_failed', message },
  };
}
