import * as oauth from 'oauth4webapi';
import { DAY_MS, HOUR_MS } from '../base/time.ts';
import type { Authority, ServerMetadata } from './authority.ts';
import type { Client, ClientAuthMethod, Grant, Tokens } from './grant.ts';
import { NoAccessToken, OAuthError } from './problem.ts';
import { type OAuthContext, post } from './transport.ts';

/** Renew after two thirds of a token's lifetime, which leaves a failing authorization server time to recover. */
const RENEW_AT_FRACTION = 2 / 3;
/** For a token that does not say how long it lasts. Renewing also keeps the refresh token from going idle. */
const ASSUMED_LIFETIME_MS = HOUR_MS;
const MAX_LIFETIME_MS = 10 * 365 * DAY_MS;

/** The ways of presenting a secret that a server takes, the default of RFC 8414 first. */
export function secretMethods({ token_endpoint_auth_methods_supported: listed }: ServerMetadata): ClientAuthMethod[] {
  const methods = (['client_secret_basic', 'client_secret_post'] as const).filter((method) => listed?.includes(method));
  return methods.length > 0 ? methods : ['client_secret_basic', 'client_secret_post'];
}

function authentication({ id, secret, method }: Client): oauth.ClientAuth {
  if (!secret || method === 'none') return oauth.None();
  if (method === 'client_secret_post') return oauth.ClientSecretPost(secret);
  // The library also escapes `-`, `_` and `.`, which the many servers that do not decode this header then refuse.
  const pair = `${encodeURIComponent(id)}:${encodeURIComponent(secret)}`;
  return (_server, _client, _body, headers) => headers.set('authorization', `Basic ${btoa(pair)}`);
}

export interface TokenRequest {
  /** Names the credential in a refusal. */
  what: string;
  grantType: 'authorization_code' | 'refresh_token' | 'client_credentials';
  parameters: Record<string, string>;
}

async function callTokenEndpoint(
  { metadata, resource }: Authority,
  client: Client,
  request: TokenRequest,
  context: OAuthContext,
): Promise<Tokens> {
  const self = { client_id: client.id };
  const parameters = { ...request.parameters, resource };
  const requestedAt = context.now();
  const { access_token, refresh_token, expires_in } = await post(request.what, context, (options) =>
    oauth.genericTokenEndpointRequest(metadata, self, authentication(client), request.grantType, parameters, options),
  );
  // The response is not validated as a whole, so that a bad field cannot make us lose a rotated refresh token.
  const refresh = typeof refresh_token === 'string' ? refresh_token : null;
  if (typeof access_token !== 'string' || /[^!-~]/.test(access_token)) throw new NoAccessToken(refresh);
  const lifetimeMs = Number(expires_in) > 0 ? Math.min(Math.round(Number(expires_in) * 1000), MAX_LIFETIME_MS) : null;
  return {
    access: access_token,
    refresh: refresh ?? request.parameters.refresh_token ?? null,
    expiresAt: lifetimeMs && requestedAt + lifetimeMs,
    renewAt: requestedAt + Math.round((lifetimeMs ?? ASSUMED_LIFETIME_MS) * RENEW_AT_FRACTION),
  };
}

/** Also returns the client with the authentication method that worked, which the metadata does not tell. */
export async function requestTokens(
  authority: Authority,
  client: Client,
  request: TokenRequest,
  context: OAuthContext,
): Promise<Pick<Grant, 'client' | 'tokens'>> {
  const requestWith = async (method: ClientAuthMethod | undefined): ReturnType<typeof requestTokens> => ({
    tokens: await callTokenEndpoint(authority, { ...client, method }, request, context),
    client: { ...client, method },
  });
  const [first, second] = client.secret && !client.method ? secretMethods(authority.metadata) : [client.method];
  try {
    return await requestWith(first);
  } catch (error) {
    if (second && error instanceof OAuthError && error.reason === 'invalid_client') return requestWith(second);
    throw error;
  }
}

/** Asks the authorization server to forget a grant, and tells whether it did. */
export async function revoke({ authority, client, tokens }: Grant, context: OAuthContext): Promise<boolean> {
  if (!authority?.metadata.revocation_endpoint || !tokens) return false;
  const token = tokens.refresh ?? tokens.access;
  try {
    await post('the revocation', context, (options) =>
      oauth.revocationRequest(authority.metadata, { client_id: client.id }, authentication(client), token, options),
    );
    return true;
  } catch (error) {
    if (error instanceof OAuthError) return false;
    throw error;
  }
}
