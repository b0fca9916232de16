import { MINUTE_MS } from '../base/time.ts';
import type { CheckResult } from '../probe/result.ts';
import type { Grant } from './grant.ts';
import type { Problem } from './problem.ts';
import { canRenew, type RenewalContext, renew } from './renew.ts';

/**
 * Changes a stored grant under a lock. `change` gets its current value, and the result is stored before this resolves.
 */
export type UpdateGrant = (change: (current: Grant) => Promise<Grant>) => Promise<Grant>;

interface GrantCheck<Result> {
  grant: Grant;
  update: UpdateGrant;
  context: RenewalContext;
  /** Checks the server, with this access token or without one. */
  check(token: string | null): Promise<Result>;
  isRefused(seen: Result): boolean;
}

/** Authorization servers rate-limit tokens, so a server that refuses them all does not get a new one at every check. */
const REFUSED_TOKEN_BACKOFF_MS = 5 * MINUTE_MS;

const TOKEN_REFUSED: Problem = { kind: 'refused', message: 'The server refuses a new token, which may lack a scope.' };
const NO_REFRESH_TOKEN: Problem = {
  kind: 'refused',
  message: 'The token has run out, and the authorization server gave no refresh token.',
};

/** An expired token is never sent: a server that also allows anonymous callers might return their tool list for it. */
function usableToken({ tokens, problem }: Grant, isRenewed: boolean, now: number): string | null {
  if (!tokens || (problem && problem.kind !== 'unavailable')) return null;
  const isNew = isRenewed && !problem;
  return isNew || now < (tokens.expiresAt ?? Infinity) ? tokens.access : null;
}

/**
 * Checks a server with a grant, which is renewed at most once: when that is due, or when the server refuses the token.
 * With a `problem`, the result shows only whether the server is alive: pass it to `resultWithoutToken`.
 */
export async function checkWithGrant<Result>(
  job: GrantCheck<Result>,
): Promise<{ seen: Result; problem: Problem | null }> {
  const { update, context, check, isRefused } = job;
  const { now } = context;
  /** Leaves alone a grant that someone else has renewed since we read it. */
  const replace = (previous: Grant, change: (current: Grant) => Grant | Promise<Grant>): Promise<Grant> =>
    update(async (current) => (current.tokens?.access === previous.tokens?.access ? change(current) : current));
  const renewed = (previous: Grant): Promise<Grant> =>
    replace(previous, (current) => (canRenew(current, now()) ? renew(current, context) : current));

  async function attempt(grant: Grant, isRenewed: boolean): Promise<{ seen: Result; problem: Problem | null }> {
    const token = usableToken(grant, isRenewed, now());
    const seen = await check(token);
    if (!token) return { seen, problem: grant.problem ?? NO_REFRESH_TOKEN };
    if (!isRefused(seen)) return { seen, problem: null };
    if (grant.problem) return { seen, problem: grant.problem };
    if (!canRenew(grant, now())) return { seen, problem: NO_REFRESH_TOKEN };
    if (isRenewed) {
      // One refusal may be transient, so the backoff begins when a second new token in a row is refused.
      const keepUntil = now() + (job.grant.tokens?.keepUntil ? REFUSED_TOKEN_BACKOFF_MS : 0);
      await replace(grant, (current) => ({ ...current, tokens: current.tokens && { ...current.tokens, keepUntil } }));
    } else if (now() >= (grant.tokens?.keepUntil ?? 0)) {
      return attempt(await renewed(grant), true);
    }
    return { seen, problem: TOKEN_REFUSED };
  }

  const { grant } = job;
  const isDue = grant.problem !== null || now() >= (grant.tokens?.renewAt ?? 0);
  return isDue && canRenew(grant, now()) ? attempt(await renewed(grant), true) : attempt(grant, false);
}

/** Headers with the token in place of any `Authorization` among them. */
export function withToken(
  headers: Readonly<Record<string, string>> = {},
  token: string | null,
): Record<string, string> {
  const others = Object.entries(headers).filter(([name]) => name.toLowerCase() !== 'authorization');
  return Object.fromEntries(token ? [...others, ['authorization', `Bearer ${token}`]] : others);
}

function withoutSnapshot(result: CheckResult): CheckResult {
  const { tools, instructions, prompts, resources, resourceTemplates, unreadable, countedOnly, calls, ...rest } =
    result;
  const counts = { toolCount: null, promptCount: null, resourceCount: null, resourceTemplateCount: null };
  return { ...rest, ...counts, toolsHash: null, snapshotHash: null };
}

/**
 * The result of a check that had no working token. A server that did not respond keeps its status. The anonymous tool
 * list may differ from the owner's, so it is dropped and never compared. `worked` says that the credential was valid
 * before.
 */
export function resultWithoutToken(
  result: CheckResult,
  problem: Problem,
  worked: boolean,
  advice: string,
): CheckResult {
  if (result.status !== 'auth_required' && result.status !== 'up' && result.snapshotHash === null) return result;
  const withoutTools = withoutSnapshot(result);
  if (problem.kind === 'unavailable') {
    const message = `The server is alive, but no token could be had. ${problem.message}`;
    return { ...withoutTools, status: 'inconclusive', error: { code: problem.code, message } };
  }
  const code = worked || problem.kind === 'moved' ? 'credential_expired' : 'auth_required';
  return { ...withoutTools, status: 'auth_required', error: { code, message: `${problem.message} ${advice}` } };
}

/** What the owner of client credentials can do about a problem. */
export function settingsAdvice({ kind }: Problem): string {
  return kind === 'moved' ? 'To agree, set oauth.issuer to it.' : 'Check the oauth settings.';
}
