import * as oauth from 'oauth4webapi';
import { MINUTE_MS } from '../base/time.ts';
import { type Authority, type DiscoveredAuthority, splitScope } from './authority.ts';
import { chooseRegistration, type Identity, obtainClient, type Registration } from './client.ts';
import type { Client, Grant } from './grant.ts';
import { refused, refusedByServer } from './problem.ts';
import { requestTokens } from './tokens.ts';
import type { OAuthContext } from './transport.ts';

// The authorization code flow: a proposal for the user to review, a URL for their browser, and the callback.

export const AUTHORIZATION_TTL_MS = 10 * MINUTE_MS;
const OFFLINE = 'offline_access';

export interface Proposal {
  issuer: string;
  /** Remote text. */
  scopes: string[];
  registration: Registration;
}

/** An authorization that waits for its callback. Plain JSON, with secrets. */
export interface PendingAuthorization {
  origin: string;
  authority: Authority;
  client: Client;
  scopes: string[];
  redirectUri: string;
  state: string;
  verifier: string;
  expiresAt: number;
}

/** What an authorization would request. It sends nothing. `scope` replaces what the server asks for. */
export function propose(offer: DiscoveredAuthority, identity: Identity, scope?: string): Proposal {
  if (!offer.metadata.authorization_endpoint) {
    throw refused('The authorization server has no authorization_endpoint, so only client credentials can work.');
  }
  if (!offer.pkce) {
    throw refused('The authorization server does not advertise PKCE with S256, which MCP requires for authorization.');
  }
  const scopes = new Set(scope ? splitScope(scope) : offer.scopes);
  if (offer.supportedScopes?.includes(OFFLINE)) scopes.add(OFFLINE);
  return { issuer: offer.metadata.issuer, scopes: [...scopes], registration: chooseRegistration(offer, identity) };
}

/** Gets a client, and makes the URL for the browser. `state` must be impossible to guess. */
export async function beginAuthorization(
  {
    offer,
    identity,
    scopes,
    state,
  }: { offer: DiscoveredAuthority; identity: Identity; scopes: string[]; state: string },
  context: OAuthContext,
): Promise<{ url: string; pending: PendingAuthorization }> {
  const { metadata, resource } = offer;
  const { redirectUri } = identity;
  const client = await obtainClient(offer, identity, scopes, context);
  const verifier = oauth.generateRandomCodeVerifier();
  const parameters = {
    response_type: 'code',
    client_id: client.id,
    redirect_uri: redirectUri,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
    resource,
    scope: scopes.join(' '),
    // OpenID providers ignore `offline_access` without it.
    prompt: scopes.includes(OFFLINE) ? 'consent' : '',
  };
  const url = new URL(metadata.authorization_endpoint as string);
  for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);
  const { origin } = new URL(resource);
  const expiresAt = context.now() + AUTHORIZATION_TTL_MS;
  const authority = { metadata, resource, scopes: offer.scopes };
  return { url: url.href, pending: { origin, authority, client, scopes, redirectUri, state, verifier, expiresAt } };
}

/** The code in a callback's query, once its `state` and `iss` are found right. It sends nothing. */
export function readCallback({ authority, client, state }: PendingAuthorization, query: URLSearchParams): string {
  try {
    oauth.validateAuthResponse(authority.metadata, { client_id: client.id }, query, state);
  } catch (error) {
    if (error instanceof oauth.AuthorizationResponseError) throw refusedByServer('the authorization', error.error);
    throw refused('The callback has a wrong state or iss, so it does not answer this authorization.');
  }
  const code = query.get('code');
  if (!code) throw refused('The callback holds no code.');
  return code;
}

export async function redeemCode(pending: PendingAuthorization, code: string, context: OAuthContext): Promise<Grant> {
  const { origin, authority, scopes } = pending;
  const parameters = { code, code_verifier: pending.verifier, redirect_uri: pending.redirectUri };
  const request = { what: 'the code', grantType: 'authorization_code', parameters } as const;
  const issued = await requestTokens(authority, pending.client, request, context);
  const { issuer } = authority.metadata;
  return { type: 'authorization_code', origin, scopes, issuer, authority, ...issued, problem: null };
}
