import { type CheckState, nextState, resultBetween } from '../../../check/in-memory.ts';
import { probeSettingsAfter, resultOf } from '../../../check/step.ts';
import { localGuard } from '../../../net/guard.ts';
import { parseEndpoint } from '../../../probe/endpoint.ts';
import type { Observation, ProbeSettings } from '../../../probe/observation.ts';
import { probe } from '../../../probe/probe.ts';
import type { CheckResult } from '../../../probe/result.ts';
import { createNodeNetwork } from '../network/network.ts';
import { proxyFromEnvironment } from '../network/proxy.ts';
import { sha256 } from '../sha256.ts';
import { type CheckOptions, toProbeSettings } from './check-options.ts';
import type { StdioTarget } from './stdio.ts';

export type { CheckOptions, StdioTarget };

/** A URL (https if it has no scheme), or a command that serves MCP over stdio. */
export type CheckTarget = string | URL | StdioTarget;

const network = createNodeNetwork({ proxyFor: proxyFromEnvironment });

/** One probe from this machine. */
export async function observe(
  target: CheckTarget,
  options: CheckOptions,
  more: ProbeSettings = {},
): Promise<Observation> {
  const settings = { errorDetail: true, ...toProbeSettings(options), ...more };
  // Loaded only for calls, because it needs zod.
  if (options.calls?.length) (await import('../../../probe/calls/schema.ts')).parseCalls(options.calls);
  if (options.thorough) settings.openings ??= (await import('../../../compat/clients/all.ts')).openingsOf();
  const context = { sha256, now: Date.now, trace: options.trace, signal: options.signal };
  if (typeof target === 'object' && !(target instanceof URL)) {
    return (await import('./stdio.ts')).probeStdio(target, settings, context);
  }
  const url = String(target);
  return probe({ ...settings, url }, { ...context, network, guard: localGuard(parseEndpoint(url)) });
}

/** Checks a server once. A server's failure is a result; only a bad URL or option throws, as `InputError`. */
export async function check(target: CheckTarget, options: CheckOptions = {}): Promise<CheckResult> {
  return resultOf(await observe(target, options), options.include_tools);
}

export interface Checker {
  /** The result's `drift` is measured from the last snapshot that this checker read. */
  check(): Promise<CheckResult>;
}

/** For checking one server again and again: it starts with what worked last time, and does not parse an unchanged list. */
export function createChecker(target: CheckTarget, options: CheckOptions = {}): Checker {
  let state: CheckState | null = null;
  return {
    async check() {
      const settings = probeSettingsAfter(state);
      const observation = await observe(target, options, {
        ...settings,
        hadTools: options.had_tools || settings.hadTools,
      });
      // For a checker, every result is `firstSeen` until one has read a snapshot.
      const previous = state?.snapshot ? state : null;
      state = nextState(previous, observation);
      return resultBetween(previous, state, observation, options.include_tools);
    },
  };
}
