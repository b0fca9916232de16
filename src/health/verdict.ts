import type { FindingId } from '../probe/findings/catalogue.ts';
import type { CheckResult, Finding } from '../probe/result.ts';
import type { ErrorCode } from '../probe/vocabulary.ts';
import type { IncidentKind } from './events.ts';
import { sendsCredential, withoutPaths } from './monitor-secrets.ts';
import type { MonitorSettings } from './resolve-settings.ts';

export interface Cause {
  /** Causes with the same key count as one, and the owner is notified once. */
  key: string;
  code: ErrorCode;
  message: string;
}

/** What a check says on one kind of incident. Null when it cannot tell. */
export type Vote = Cause | 'good' | null;
/** One check cannot say whether a server is unstable. */
export type Votes = Record<Exclude<IncidentKind, 'unstable'>, Vote>;

export function isFailure(vote: Vote): vote is Cause {
  return vote !== null && vote !== 'good';
}

function causeOf(code: ErrorCode, message: string): Cause {
  return { key: code, code, message: withoutPaths(message) };
}

/** Reports `auth_required` as `credential_expired` if the monitor's credential used to work. */
export function withExpiry(result: CheckResult, settings: MonitorSettings, credentialWorked: boolean): CheckResult {
  if (result.error?.code !== 'auth_required' || !credentialWorked || !sendsCredential(settings)) return result;
  const message = 'The server now refuses a credential that used to work. It is alive, but its tools cannot be read.';
  return { ...result, error: { code: 'credential_expired', message } };
}

/** Findings that stop every client from authorizing. A challenge that only some clients refuse is still valid. */
const AUTH_FLAWS: readonly string[] = [
  'login-redirect',
  'authorization-server-missing',
  'metadata-insecure-url',
  'metadata-private-url',
] satisfies FindingId[];

export function authFlaw({ findings }: CheckResult, settings: MonitorSettings): Finding | undefined {
  return findings.find(({ id }) => AUTH_FLAWS.includes(id) && !settings.ignore_findings.includes(id));
}

export const wasThrottled = ({ findings }: CheckResult): boolean => findings.some(({ id }) => id === 'rate-limited');

/** Whether the server is there for its users, and whether we can see it. */
export function judgeLiveness(result: CheckResult, settings: MonitorSettings): Pick<Votes, 'outage' | 'blind'> {
  const { status, error } = result;
  if (!error) return { outage: 'good', blind: 'good' };
  const cause = causeOf(error.code, error.message);
  if (status === 'inconclusive') return { outage: null, blind: cause };
  if (error.code === 'credential_expired') return { outage: 'good', blind: cause };
  if (status !== 'auth_required') return { outage: cause, blind: null };
  if (!settings.expect_auth) return { outage: cause, blind: 'good' };
  const flaw = authFlaw(result, settings);
  if (flaw?.id === 'authorization-server-missing' && wasThrottled(result)) {
    return { outage: null, blind: causeOf('rate_limited', 'The authorization server throttled the check.') };
  }
  return {
    outage: flaw ? causeOf('auth_required', `Authorization is broken: ${flaw.message}`) : 'good',
    blind: 'good',
  };
}

/** Merges the votes on tools, authorization and clients. Any failure wins, and otherwise any unknown does. */
export function combine(votes: readonly Vote[]): Vote {
  const failures = votes.filter(isFailure);
  if (!failures[0]) return votes.includes(null) || votes.length === 0 ? null : 'good';
  const joined = (part: 'key' | 'message'): string => failures.map((cause) => cause[part]).join(' ');
  return { key: joined('key'), code: failures[0].code, message: joined('message') };
}

/** A failure needs more than half of the conclusive votes. Its cause is the one that most locations report. */
export function majority(votes: readonly Vote[]): Vote {
  const failures = votes.filter(isFailure);
  const good = votes.filter((vote) => vote === 'good').length;
  if (failures.length <= good) return good > 0 ? 'good' : null;
  const support = (cause: Cause): number => failures.filter(({ key }) => key === cause.key).length;
  return failures.reduce((best, cause) => (support(cause) > support(best) ? cause : best));
}
