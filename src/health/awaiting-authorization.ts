import { HOUR_MS } from '../base/time.ts';
import type { CheckResult } from '../probe/result.ts';
import type { Health } from './health.ts';
import { sendsCredential } from './monitor-secrets.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import type { Votes } from './verdict.ts';

// A server that asks for OAuth is not down just because the monitor's owner has yet to authorize it.

/** After this long the owner has probably forgotten, and must hear that nothing is being watched. */
const REMIND_AFTER_MS = HOUR_MS;

/** Whether this result is the challenge that the monitor expects to get until it is authorized. */
export function awaitsAuthorization(health: Health, result: CheckResult, settings: MonitorSettings): boolean {
  if (health.unauthorizedSince === undefined || settings.expect_auth) return false;
  const hasCredential = Boolean(settings.oauth?.client_secret) || sendsCredential({ ...settings, oauth: null });
  return !hasCredential && result.error?.code === 'auth_required' && result.auth?.method === 'oauth';
}

export function votesWhileWaiting({ unauthorizedSince, tracks }: Health, at: number): Votes {
  const isForgotten = at - (unauthorizedSince ?? at) >= REMIND_AFTER_MS;
  const message = 'The server asks for OAuth, and nobody has authorized this monitor. Its tools cannot be read.';
  return {
    // An outage that this very challenge opened has not recovered until the monitor gets past it.
    outage: tracks.outage?.incident?.cause.code === 'auth_required' ? null : 'good',
    blind: isForgotten ? { key: 'unauthorized', code: 'auth_required', message } : null,
    drift: null,
    slow: null,
  };
}
