import { sameIssuer } from '../probe/oauth/urls.ts';
import type { Observation } from '../probe/observation.ts';
import { type Authority, assertIssuerUnchanged, issuerChanged, issuerUnconfirmed, readAuthority } from './authority.ts';
import type { Grant, Tokens } from './grant.ts';
import { NoAccessToken, OAuthError } from './problem.ts';
import { requestTokens, type TokenRequest } from './tokens.ts';
import { MAX_WAIT_MS, type OAuthContext } from './transport.ts';

export interface RenewalContext extends OAuthContext {
  endpoint: URL;
  /** A thorough check of the endpoint without a token. */
  discover(preferredIssuer: string | null): Promise<Observation>;
}

/**
 * Repeats discovery, to notice a changed issuer or a moved endpoint. If that fails, the stored endpoints of the pinned
 * issuer are used, because the refresh token must be kept alive while the MCP server is down.
 */
async function findAuthority(grant: Grant, context: RenewalContext): Promise<Authority> {
  const observation = await context.discover(grant.issuer);
  if (grant.issuer) assertIssuerUnchanged(grant.issuer, observation);
  try {
    const offer = readAuthority(observation, context.endpoint);
    const { issuer } = offer.metadata;
    // A server could name an issuer of its own, and so collect a secret that is valid at another.
    if (!grant.issuer) throw issuerUnconfirmed(issuer);
    if (!sameIssuer(issuer, grant.issuer)) throw issuerChanged(grant.issuer, issuer);
    return offer;
  } catch (error) {
    if (error instanceof OAuthError && grant.authority) return grant.authority;
    throw error;
  }
}

function requestFor({ type, tokens, scopes }: Grant, serverScopes: string[]): TokenRequest {
  if (type === 'authorization_code') {
    const parameters = { refresh_token: tokens?.refresh as string };
    return { what: 'the refresh token', grantType: 'refresh_token', parameters };
  }
  const scope = (scopes.length > 0 ? scopes : serverScopes).join(' ');
  return { what: 'the client credentials', grantType: type, parameters: scope ? { scope } : {} };
}

export function canRenew({ type, tokens, problem }: Grant, now: number): boolean {
  const waitMs = problem?.kind === 'unavailable' ? (problem.retryAt ?? 0) - now : 0;
  // A wait above the maximum means that the clock has gone back since it was set, so it is ignored.
  if (waitMs > 0 && waitMs <= MAX_WAIT_MS) return false;
  return type === 'client_credentials' || Boolean(tokens?.refresh);
}

/** A refresh token is dropped only if the authorization server rejects it as invalid, or replaces it. */
function tokensAfter(error: OAuthError, { tokens }: Grant): Tokens | null {
  if (!tokens || error.reason === 'invalid_grant') return null;
  return error instanceof NoAccessToken ? { ...tokens, refresh: error.refresh ?? tokens.refresh } : tokens;
}

/** The grant with new tokens, or with the problem that was met. */
export async function renew(grant: Grant, context: RenewalContext): Promise<Grant> {
  try {
    const { metadata, resource, scopes } = await findAuthority(grant, context);
    // A refresh token is good only for the audience that the person agreed to.
    const agreed = grant.type === 'authorization_code' ? grant.authority?.resource : null;
    const authority = { metadata, resource: agreed ?? resource, scopes };
    const issued = await requestTokens(authority, grant.client, requestFor(grant, scopes), context);
    return { ...grant, ...issued, authority, issuer: metadata.issuer, problem: null };
  } catch (error) {
    if (!(error instanceof OAuthError)) throw error;
    return { ...grant, problem: error.problem, tokens: tokensAfter(error, grant) };
  }
}
