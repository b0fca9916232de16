import type { Tool } from '../../../drift/tool-list.ts';
import { localGuard } from '../../../net/guard.ts';
import { parseEndpoint } from '../../../probe/endpoint.ts';
import type { Observation, ProbeSettings } from '../../../probe/observation.ts';
import { probe } from '../../../probe/probe.ts';
import type { CheckResult } from '../../../probe/result.ts';
import { createNodeNetwork } from '../network/network.ts';
import { sha256 } from '../sha256.ts';
import { type CheckOptions, toProbeSettings } from './check-options.ts';
import type { StdioTarget } from './stdio.ts';

export type { CheckOptions, StdioTarget };

/** A URL (https if it has no scheme), or a command that serves MCP over stdio. */
export type CheckTarget = string | URL | StdioTarget;

const network = createNodeNetwork();
/** Loaded at the first comparison, and kept: each `import()` goes through the module loader again. */
let differ: typeof import('../../../drift/diff.ts') | undefined;

/** One probe from this machine. */
export async function observe(
  target: CheckTarget,
  options: CheckOptions,
  more: ProbeSettings = {},
): Promise<Observation> {
  const settings = { ...toProbeSettings(options), ...more };
  const tools = { sha256, now: Date.now, trace: options.trace, signal: options.signal };
  if (typeof target === 'object' && !(target instanceof URL)) {
    return (await import('./stdio.ts')).probeStdio(target, settings, tools);
  }
  const url = String(target);
  return probe({ ...settings, url }, { ...tools, network, guard: localGuard(parseEndpoint(url)) });
}

function resultOf({ result, list }: Observation, options: CheckOptions): CheckResult {
  return options.include_tools && list ? { ...result, tools: list.read() } : result;
}

/** Checks a server once. A server's failure is a result; only a bad URL or option throws, as `InputError`. */
export async function check(target: CheckTarget, options: CheckOptions = {}): Promise<CheckResult> {
  return resultOf(await observe(target, options), options);
}

export interface Checker {
  /** The result's `drift` is measured from the last whole list that this checker read. */
  check(): Promise<CheckResult>;
}

/** For checking one server again and again: it starts with what worked, and does not parse an unchanged list. */
export function createChecker(target: CheckTarget, options: CheckOptions = {}): Checker {
  let memory: Observation['memory'] = null;
  let last: { hash: string; tools: Tool[] } | null = null;
  return {
    async check() {
      const observation = await observe(target, options, {
        memory,
        hadTools: options.had_tools || Boolean(last?.tools.length),
      });
      const { list } = observation;
      const result = { ...resultOf(observation, options), firstSeen: last === null };
      memory = observation.memory;
      if (!list) return result;
      const before = last;
      last = before?.hash === list.hash ? before : { hash: list.hash, tools: list.read() };
      if (!before) return result;
      differ ??= await import('../../../drift/diff.ts');
      const { diffTools } = differ;
      return { ...result, drift: before === last ? diffTools([], []) : diffTools(before.tools, last.tools) };
    },
  };
}
