import type { Auth, CheckResult } from '../probe/result.ts';
import { sendsCredential, withoutPaths } from './monitor-secrets.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import { authFlaw, type Vote, wasThrottled } from './verdict.ts';

// A monitor with `expect_auth` watches how a client without credentials must authorize. That is described in a string,
// which is stored and compared: equal methods give equal strings, so the wording of the descriptions cannot change.

export interface AuthState {
  baseline: string;
  latest: string;
}

const OPEN = 'none';
const TOKEN = 'a token';
/** OAuth whose metadata cannot be fetched looks like a plain token, so this may be either. */
const UNKNOWN_METHOD = 'a challenge whose metadata cannot be fetched';

function describeOAuth(auth: Auth): string {
  const list = (items: string[]): string => [...new Set(items)].sort().join(' ') || 'none';
  const pkce = auth.pkce ? 'with' : 'without';
  return `OAuth at ${auth.issuer ?? 'no issuer'} ${pkce} PKCE (registration: ${list(auth.registration)}; scopes: ${list(auth.scopes)})`;
}

function describeAuth(result: CheckResult, settings: MonitorSettings): string | null {
  const { status, error, auth, findings } = result;
  if (!settings.expect_auth || authFlaw(result, settings) || wasThrottled(result)) return null;
  if (error?.code !== 'auth_required') return status === 'up' && !sendsCredential(settings) ? OPEN : null;
  if (!auth) return OPEN;
  if (auth.method !== 'token') return auth.pkce === null ? null : describeOAuth(auth);
  return findings.some(({ id }) => id === 'metadata-unreachable') ? UNKNOWN_METHOD : TOKEN;
}

/** Null when the check does not show how a client without credentials would authorize. */
export function nextAuthState(
  before: AuthState | null,
  result: CheckResult,
  settings: MonitorSettings,
): AuthState | null {
  const latest = describeAuth(result, settings);
  if (latest === null) return null;
  const isBaseline = !before || (before.baseline === UNKNOWN_METHOD && latest !== OPEN);
  return { baseline: isBaseline ? latest : before.baseline, latest };
}

export function authVote({ baseline, latest }: AuthState): Vote {
  if (latest === baseline || (latest === UNKNOWN_METHOD && baseline === TOKEN)) return 'good';
  const shown = (description: string): string => withoutPaths(description).slice(0, 400);
  return {
    key: latest,
    code: 'auth_required',
    message: `Authorization changed from ${shown(baseline)} to ${shown(latest)}.`,
  };
}
