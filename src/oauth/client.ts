import * as oauth from 'oauth4webapi';
import { isLocal } from '../probe/oauth/urls.ts';
import type { DiscoveredAuthority } from './authority.ts';
import type { Client } from './grant.ts';
import { refused, unavailable } from './problem.ts';
import { secretMethods } from './tokens.ts';
import { type OAuthContext, post } from './transport.ts';

/** Who we are to an authorization server. */
export interface Identity {
  redirectUri: string;
  /** A client that was registered beforehand. */
  registered: Client | null;
  /** Where our Client ID Metadata Document can be fetched, if anywhere. */
  documentUrl: string | null;
  /** How the user supplies a pre-registered client. It completes a sentence that ends in "and". */
  howToGiveClient: string;
}

export type Registration = 'pre-registered' | 'cimd' | 'dcr';

/** What a Client ID Metadata Document and a registration request both say. */
export function clientMetadata(redirectUri: string): Record<string, string | string[]> {
  return {
    client_name: 'mcp-lookout',
    application_type: isLocal(new URL(redirectUri)) ? 'native' : 'web',
    redirect_uris: [redirectUri],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    token_endpoint_auth_method: 'none',
  };
}

/** In the specification's order of preference. */
export function chooseRegistration(offer: DiscoveredAuthority, identity: Identity): Registration {
  const { registered, documentUrl, redirectUri, howToGiveClient } = identity;
  if (registered) return 'pre-registered';
  if (documentUrl && offer.takesMetadataDocument) return 'cimd';
  if (offer.metadata.registration_endpoint) return 'dcr';
  throw refused(
    `The authorization server needs a client that was registered beforehand. Register one with the redirect URI ${redirectUri} and ${howToGiveClient}.`,
  );
}

async function register(
  offer: DiscoveredAuthority,
  redirectUri: string,
  scopes: string[],
  context: OAuthContext,
): Promise<Client> {
  const { metadata, supportedScopes } = offer;
  const mayBePublic = metadata.token_endpoint_auth_methods_supported?.includes('none') ?? true;
  // Some servers grant only the scopes that a client registered; others refuse to register one that they do not list.
  const scope = scopes.filter((name) => supportedScopes?.includes(name) ?? true).join(' ') || undefined;
  const requested = {
    ...clientMetadata(redirectUri),
    token_endpoint_auth_method: mayBePublic ? 'none' : secretMethods(metadata)[0],
    scope,
  };
  // Read leniently: many servers answer 200, or give a secret without its expiry.
  const { client_id, client_secret, token_endpoint_auth_method } = await post(
    'to register a client',
    context,
    (options) => oauth.dynamicClientRegistrationRequest(metadata, requested, options),
  );
  if (typeof client_id !== 'string')
    throw unavailable('http_server_error', 'The authorization server gave no client id.');
  const methods = ['none', 'client_secret_basic', 'client_secret_post'] as const;
  return {
    id: client_id,
    secret: typeof client_secret === 'string' ? client_secret : undefined,
    method: methods.find((method) => method === token_endpoint_auth_method),
  };
}

export async function obtainClient(
  offer: DiscoveredAuthority,
  identity: Identity,
  scopes: string[],
  context: OAuthContext,
): Promise<Client> {
  if (chooseRegistration(offer, identity) === 'dcr') return register(offer, identity.redirectUri, scopes, context);
  return identity.registered ?? { id: identity.documentUrl as string };
}
