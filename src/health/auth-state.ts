import type { Auth, CheckResult } from '../probe/result.ts';
import { sendsCredential, withoutPaths } from './monitor-secrets.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import { authFlaw, type Vote, wasThrottled } from './verdict.ts';

// How a stranger gets in, in words that are equal whenever the ways are. A monitor with `expect_auth` watches them.

export interface AuthState {
  baseline: string;
  latest: string;
}

const OPEN = 'none';
const TOKEN = 'a token';
/** OAuth whose documents are out of reach looks like a plain token, so this may be either. */
const UNREAD = 'a challenge whose metadata cannot be fetched';

function describeOAuth(auth: Auth): string {
  const list = (items: string[]): string => [...new Set(items)].sort().join(' ') || 'none';
  const pkce = auth.pkce ? 'with' : 'without';
  return `OAuth at ${auth.issuer ?? 'no issuer'} ${pkce} PKCE (registration: ${list(auth.registration)}; scopes: ${list(auth.scopes)})`;
}

function signInOf(result: CheckResult, settings: MonitorSettings): string | null {
  const { status, error, auth, findings } = result;
  if (!settings.expect_auth || authFlaw(result, settings) || wasThrottled(result)) return null;
  if (error?.code !== 'auth_required') return status === 'up' && !sendsCredential(settings) ? OPEN : null;
  if (!auth) return OPEN;
  if (auth.method !== 'token') return describeOAuth(auth);
  return findings.some(({ id }) => id === 'metadata-unreachable') ? UNREAD : TOKEN;
}

/** Null when the check does not show how a stranger would get in. */
export function nextAuthState(
  before: AuthState | null,
  result: CheckResult,
  settings: MonitorSettings,
): AuthState | null {
  const latest = signInOf(result, settings);
  if (latest === null) return null;
  const isBaseline = !before || (before.baseline === UNREAD && latest !== OPEN);
  return { baseline: isBaseline ? latest : before.baseline, latest };
}

export function authVote({ baseline, latest }: AuthState): Vote {
  if (latest === baseline || (latest === UNREAD && baseline === TOKEN)) return 'good';
  const shown = (signIn: string): string => withoutPaths(signIn).slice(0, 400);
  return {
    key: latest,
    code: 'auth_required',
    message: `Sign-in changed from ${shown(baseline)} to ${shown(latest)}.`,
  };
}
