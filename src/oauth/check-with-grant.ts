import { MINUTE_MS } from '../base/time.ts';
import type { CheckResult } from '../probe/result.ts';
import type { Grant } from './grant.ts';
import type { Problem } from './problem.ts';
import { canRenew, type RenewalContext, renew } from './renew.ts';

/** Changes a stored grant while nobody else does. `change` gets it as it is now; it is stored before this resolves. */
export type UpdateGrant = (change: (current: Grant) => Promise<Grant>) => Promise<Grant>;

interface SignedCheck<Seen> {
  grant: Grant;
  update: UpdateGrant;
  tools: RenewalContext;
  /** Checks the server, with this access token or without one. */
  check(token: string | null): Promise<Seen>;
  isRefused(seen: Seen): boolean;
}

/** Authorization servers ration tokens, so a server that refuses them all does not get a new one at every check. */
const KEEP_REFUSED_MS = 5 * MINUTE_MS;

const TOKEN_REFUSED: Problem = { kind: 'refused', message: 'The server refuses a new token, which may lack a scope.' };
const NO_REFRESH_TOKEN: Problem = {
  kind: 'refused',
  message: 'The token has run out, and the authorization server gave no refresh token.',
};

/** A server that also lets strangers in might answer an expired token with their tools, so none is sent. */
function usableToken({ tokens, problem }: Grant, isRenewed: boolean, now: number): string | null {
  if (!tokens || (problem && problem.kind !== 'unavailable')) return null;
  const isNew = isRenewed && !problem;
  return isNew || now < (tokens.expiresAt ?? Infinity) ? tokens.access : null;
}

/**
 * Checks a server with a grant, which is renewed at most once: when that is due, or when the server refuses the token.
 * With a `problem`, what was seen shows only whether the server is alive: pass it to `blinded`.
 */
export async function checkWithGrant<Seen>(job: SignedCheck<Seen>): Promise<{ seen: Seen; problem: Problem | null }> {
  const { update, tools, check, isRefused } = job;
  const { now } = tools;
  /** Leaves alone a grant that someone else has renewed since we read it. */
  const replace = (held: Grant, change: (current: Grant) => Grant | Promise<Grant>): Promise<Grant> =>
    update(async (current) => (current.tokens?.access === held.tokens?.access ? change(current) : current));
  const renewed = (held: Grant): Promise<Grant> =>
    replace(held, (current) => (canRenew(current, now()) ? renew(current, tools) : current));

  async function attempt(grant: Grant, isRenewed: boolean): Promise<{ seen: Seen; problem: Problem | null }> {
    const token = usableToken(grant, isRenewed, now());
    const seen = await check(token);
    if (!token) return { seen, problem: grant.problem ?? NO_REFRESH_TOKEN };
    if (!isRefused(seen)) return { seen, problem: null };
    if (grant.problem) return { seen, problem: grant.problem };
    if (!canRenew(grant, now())) return { seen, problem: NO_REFRESH_TOKEN };
    if (isRenewed) {
      // Once may be chance, so the wait begins with the second new token in a row.
      const keepUntil = now() + (job.grant.tokens?.keepUntil ? KEEP_REFUSED_MS : 0);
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

/**
 * The result of a check that had no working token. A server that did not answer keeps its own verdict. The tools that a
 * stranger sees are not the owner's, and are never compared. `worked`: the credential is known to have been good.
 */
export function blinded(result: CheckResult, problem: Problem, worked: boolean, advice: string): CheckResult {
  if (result.status !== 'auth_required' && result.status !== 'up' && result.toolsHash === null) return result;
  const { tools: _, ...rest } = result;
  const blind = { ...rest, toolCount: null, toolsHash: null };
  if (problem.kind === 'unavailable') {
    const message = `The server is alive, but no token could be had. ${problem.message}`;
    return { ...blind, status: 'inconclusive', error: { code: problem.code, message } };
  }
  const code = worked || problem.kind === 'moved' ? 'credential_expired' : 'auth_required';
  return { ...blind, status: 'auth_required', error: { code, message: `${problem.message} ${advice}` } };
}

/** What the owner of client credentials can do about a problem. */
export function settingsAdvice({ kind }: Problem): string {
  return kind === 'moved' ? 'To agree, set oauth.issuer to it.' : 'Check the oauth settings.';
}
