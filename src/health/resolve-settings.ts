import { parseDuration } from '../base/duration.ts';
import { InputError } from '../base/errors.ts';
import { DAY_MS } from '../base/time.ts';
import { withCallNames } from '../probe/calls/names.ts';
import type { Call } from '../probe/calls/schema.ts';
import { parseEndpoint } from '../probe/endpoint.ts';
import type { ProbeTarget } from '../probe/observation.ts';
import { LOCAL, type MonitorInput } from './monitor-settings.ts';

/** A setting that cannot be used. The message starts with its key. */
export class SettingError extends InputError {
  constructor(
    readonly key: keyof MonitorInput,
    readonly problem: string,
  ) {
    super(`${key}: ${problem}`);
  }
}

type Optional = 'oauth' | 'channels' | 'webhook_url' | 'tls';
type Durations = 'interval' | 'timeout' | 'confirm_for' | 'slow_after';

export type NamedCall = Call & { name: string };

/** Every key with its default filled in. `interval` and `confirm_for` are in seconds, `timeout` and `slow_after` in milliseconds. */
export type MonitorSettings = Required<
  Omit<MonitorInput, Optional | Durations | 'calls' | 'expected_tools' | 'drift_tools'>
> & { [Key in Optional]: NonNullable<MonitorInput[Key]> | null } & {
  interval: number;
  timeout: number;
  confirm_for: number;
  slow_after: number | null;
  calls: NamedCall[];
  expected_tools: string[];
  /** Empty for all tools. */
  drift_tools: string[];
};

const WEEK_MS = 7 * DAY_MS;
/** Leaves time to close the session before the next check. */
const TIMEOUT_MARGIN_MS = 3000;

function parsed<Value>(key: keyof MonitorInput, parse: () => Value): Value {
  try {
    return parse();
  } catch (error) {
    throw error instanceof InputError ? new SettingError(key, error.message) : error;
  }
}

function durationOf(input: MonitorInput, key: Durations): number | undefined {
  const value = input[key];
  if (value === undefined) return undefined;
  const ms = parsed(key, () => parseDuration(value, key === 'timeout' || key === 'slow_after' ? 'ms' : 's'));
  if (ms > WEEK_MS) throw new SettingError(key, 'must be at most 7 days');
  return ms;
}

function timeoutOf(input: MonitorInput, intervalMs: number): number {
  const maxMs = Math.max(1000, intervalMs - TIMEOUT_MARGIN_MS);
  const timeoutMs = durationOf(input, 'timeout') ?? Math.min(15_000, maxMs);
  if (timeoutMs < 1000 || timeoutMs > 60_000) {
    throw new SettingError(
      'timeout',
      'must be from 1000 to 60000 ms (a bare number is milliseconds; write 10s for seconds)',
    );
  }
  if (timeoutMs > maxMs) throw new SettingError('timeout', `must be at most ${maxMs} ms, the interval less 3 s`);
  return timeoutMs;
}

function slowAfterOf(input: MonitorInput, timeoutMs: number): number | null {
  const limitMs = durationOf(input, 'slow_after') ?? null;
  if (limitMs !== null && limitMs < 10) {
    throw new SettingError(
      'slow_after',
      'must be at least 10 ms (a bare number is milliseconds; write 2s for seconds)',
    );
  }
  if (limitMs !== null && limitMs >= timeoutMs) {
    throw new SettingError('slow_after', `must be less than the timeout of ${timeoutMs} ms, at which a check fails`);
  }
  return limitMs;
}

function tlsOf({ tls = {} }: MonitorInput): MonitorSettings['tls'] {
  if (Boolean(tls.cert) !== Boolean(tls.key)) throw new SettingError('tls', 'needs both cert and key, or neither');
  return tls.ca || tls.cert ? tls : null;
}

function toolNamesOf(input: MonitorInput, key: 'expected_tools' | 'drift_tools'): string[] {
  const value = input[key] ?? [];
  const given = typeof value === 'string' ? value.split(/[,\r\n]/) : value;
  const names = [...new Set(given.map((name) => name.trim()).filter(Boolean))];
  if (names.length > 100) throw new SettingError(key, 'must be at most 100 names');
  if (names.some((name) => name.length > 128)) throw new SettingError(key, 'a name must be at most 128 characters');
  return names;
}

function urlOf(input: MonitorInput): URL {
  if (!/^https?:\/\//i.test(input.url))
    throw new SettingError('url', 'must be a URL such as https://mcp.example.com/mcp');
  return parsed('url', () => parseEndpoint(input.url));
}

/** Fills in the defaults and applies the rules between keys. The caller checks `interval` against the plan. */
export function resolveSettings(input: MonitorInput, fastestIntervalMs = 0): MonitorSettings {
  const url = urlOf(input);
  const intervalMs = durationOf(input, 'interval') ?? Math.max(60_000, fastestIntervalMs);
  if (intervalMs <= 0) throw new SettingError('interval', 'must be more than 0');
  const protocolVersion = input.protocol_version ?? 'auto';
  if (input.strict_protocol_version && protocolVersion === 'auto') {
    throw new SettingError('strict_protocol_version', 'needs an explicit protocol_version');
  }
  const timeoutMs = timeoutOf(input, intervalMs);
  return {
    url: url.href,
    name: input.name ?? url.host,
    labels: input.labels ?? {},
    headers: input.headers ?? {},
    interval: intervalMs / 1000,
    timeout: timeoutMs,
    confirm_for: (durationOf(input, 'confirm_for') ?? Math.min(30_000, intervalMs)) / 1000,
    slow_after: slowAfterOf(input, timeoutMs),
    calls: withCallNames(input.calls ?? []),
    locations: [...new Set(input.locations ?? [LOCAL])],
    protocol_version: protocolVersion,
    strict_protocol_version: input.strict_protocol_version ?? false,
    expected_tools: toolNamesOf(input, 'expected_tools'),
    require_tools: input.require_tools ?? true,
    drift_mode: input.drift_mode ?? 'alert_on_change',
    drift_scope: input.drift_scope ?? 'schemas',
    drift_tools: toolNamesOf(input, 'drift_tools'),
    drift_ignore: [...new Set(input.drift_ignore)],
    drift_severity: input.drift_severity ?? 'degraded',
    ignore_findings: input.ignore_findings ?? [],
    verify_tls: input.verify_tls ?? true,
    tls: tlsOf(input),
    follow_redirects: input.follow_redirects ?? false,
    expect_auth: input.expect_auth ?? false,
    oauth: input.oauth ?? null,
    clients: input.clients ?? [],
    channels: input.channels ?? null,
    webhook_url: input.webhook_url ?? null,
    paused: input.paused ?? false,
    maintenance: input.maintenance ?? [],
  };
}

/** The probe's options for a monitor. The caller adds what earlier checks have learnt. */
export function probeTargetOf(settings: MonitorSettings): ProbeTarget {
  return {
    url: settings.url,
    headers: settings.headers,
    timeoutMs: settings.timeout,
    protocolVersion: settings.protocol_version === 'auto' ? undefined : settings.protocol_version,
    strictProtocolVersion: settings.strict_protocol_version,
    expectedTools: settings.expected_tools,
    requireTools: settings.require_tools,
    ignoreFindings: settings.ignore_findings,
    verifyTls: settings.verify_tls,
    tls: settings.tls ?? undefined,
    followRedirects: settings.follow_redirects,
    calls: settings.calls.length > 0 ? settings.calls : undefined,
  };
}
