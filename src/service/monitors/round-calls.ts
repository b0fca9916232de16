import { LOCAL } from '../../health/monitor-settings.ts';
import type { NamedCall } from '../../health/resolve-settings.ts';
import { dueCalls, isMadeOnce, nextStanding, type StandingCall, withOtherCalls } from '../../health/standing-calls.ts';
import type { ProbeTarget } from '../../probe/observation.ts';
import type { Monitor } from './monitor.ts';
import type { Observed } from './observe.ts';

/** The calls of one check: which location makes which, so that none is made twice where it must not be. */
export class RoundCalls {
  private readonly due: NamedCall[];
  /** The location that makes the calls which are made only once. */
  private readonly caller: string | undefined;
  private readonly haveCalled = new Set<string>();

  constructor(
    private readonly monitor: Monitor,
    private readonly startedAt: number,
  ) {
    const { settings, progress } = monitor;
    this.due = dueCalls(settings, progress.calls, startedAt);
    this.caller = settings.locations.includes(LOCAL) ? LOCAL : settings.locations[0];
  }

  /**
   * Runs a location's probe with its calls. A monitor with an OAuth grant probes again after a refused token, and
   * probes without a token to see whether the server is alive. Neither of these repeats or makes a call.
   */
  async probe(
    location: string,
    headers: ProbeTarget['headers'],
    probeWith: (calls: ProbeTarget['calls']) => Promise<Observed>,
  ): Promise<Observed> {
    const mayCall = !this.haveCalled.has(location) && (!this.monitor.grant || headers?.authorization !== undefined);
    const calls = mayCall ? this.due.filter((call) => location === this.caller || !isMadeOnce(call)) : [];
    const observed = await probeWith(calls.length > 0 ? calls : undefined);
    // A location that gave no answer may have made its calls all the same.
    if (!observed.observation || observed.observation.result.calls) this.haveCalled.add(location);
    return observed;
  }

  /** Completes each location's result with the calls that it did not make. Returns the outcomes that stand from now on. */
  shareOutcomes(observed: readonly Observed[]): StandingCall[] | undefined {
    const { settings, progress } = this.monitor;
    const made = observed.find(({ location, offline }) => location === this.caller && !offline)?.observation?.result;
    const standing = nextStanding(settings, progress.calls, made, this.startedAt);
    const shared = [...(standing ?? []), ...(made?.status === 'inconclusive' ? [] : (made?.calls ?? []))];
    for (const { observation } of observed) {
      if (observation) observation.result = withOtherCalls(observation.result, settings, shared);
    }
    return standing;
  }
}
