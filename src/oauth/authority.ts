import { FINDINGS, type FindingId, label } from '../probe/findings/catalogue.ts';
import { parseChallenge } from '../probe/oauth/challenge.ts';
import { advertisesPkce } from '../probe/oauth/metadata-lint.ts';
import { isPrefixOf, sameIssuer, urlFault, urlOf } from '../probe/oauth/urls.ts';
import type { OAuthEvidence, Observation } from '../probe/observation.ts';
import { stringsOf } from '../probe/validators.ts';
import { OAuthError, refused, unavailable } from './problem.ts';

const ENDPOINTS = ['authorization_endpoint', 'token_endpoint', 'registration_endpoint', 'revocation_endpoint'] as const;

/** What is kept of an authorization server's metadata, once it has been validated. */
export type ServerMetadata = Partial<Record<(typeof ENDPOINTS)[number], string>> & {
  issuer: string;
  token_endpoint_auth_methods_supported?: string[];
  authorization_response_iss_parameter_supported: boolean;
};

/** Where the tokens for one MCP server come from. */
export interface Authority {
  metadata: ServerMetadata;
  /** The audience to ask for (RFC 8707). */
  resource: string;
  /** What the MCP server asks for. */
  scopes: string[];
}

/** An authority, with the details that are needed only for getting a new grant. */
export interface DiscoveredAuthority extends Authority {
  /** Null when the authorization server does not say. */
  supportedScopes: string[] | null;
  pkce: boolean;
  takesMetadataDocument: boolean;
}

export function splitScope(scope: string | null | undefined): string[] {
  return scope?.split(/\s+/).filter(Boolean) ?? [];
}

/** The audience must match the URL. Otherwise a server could obtain tokens that are valid at another server. */
function resourceOf({ resource }: OAuthEvidence, endpoint: URL): string {
  if (!resource) return endpoint.origin + (endpoint.pathname === '/' ? '' : endpoint.pathname);
  const named = urlOf(resource.body.resource);
  if (!named || !isPrefixOf(named, endpoint)) {
    throw refused("The server's OAuth metadata describes another resource than this URL (resource-mismatch).");
  }
  return resource.body.resource as string;
}

/** In the order in which they explain why no authorization server was found. */
const DISCOVERY_FAULTS: readonly FindingId[] = [
  'metadata-private-url',
  'metadata-insecure-url',
  'authorization-server-missing',
  'prm-invalid',
  'metadata-needs-auth',
];

function discoveryError({ result, evidence }: Observation): OAuthError {
  if (!evidence.oauth && result.error) return unavailable(result.error.code, result.error.message);
  const found = (id: string): boolean => result.findings.some((finding) => finding.id === id);
  if (found('metadata-unreachable')) return unavailable('connection_error', 'The OAuth metadata cannot be reached.');
  const fault = DISCOVERY_FAULTS.find(found);
  if (fault) return refused(FINDINGS[fault][1].replace(/\.$/, ` (${fault}).`));
  const instead = result.error ? 'It may take a token in a header.' : 'It answers without authorization.';
  return refused(`The server does not offer OAuth. ${instead}`);
}

/** Validates what a thorough check without a token found. Throws `OAuthError`. */
export function readAuthority(observation: Observation, endpoint: URL): DiscoveredAuthority {
  const { oauth } = observation.evidence;
  if (!oauth?.server) throw discoveryError(observation);
  const { body } = oauth.server;
  const issuer = String(body.issuer);
  if (!sameIssuer(issuer, oauth.expectedIssuer ?? '')) {
    throw refused("The authorization server's metadata claims to be another issuer's (issuer-mismatch).");
  }
  const listed = (field: string): string[] | undefined => (field in body ? stringsOf(body[field]) : undefined);
  const metadata: ServerMetadata = {
    issuer,
    token_endpoint_auth_methods_supported: listed('token_endpoint_auth_methods_supported'),
    authorization_response_iss_parameter_supported: body.authorization_response_iss_parameter_supported === true,
  };
  for (const field of ENDPOINTS) {
    const url = urlOf(body[field]);
    const fault = url && urlFault(url, endpoint);
    if (fault) throw refused(`The authorization server's ${field} cannot be used (${fault}).`);
    metadata[field] = url?.href;
  }
  if (!metadata.token_endpoint) throw refused("The authorization server's metadata has no token_endpoint.");
  const challenged = splitScope(parseChallenge(oauth.challenge ?? '').get('scope'));
  return {
    metadata,
    resource: resourceOf(oauth, endpoint),
    scopes: challenged.length > 0 ? challenged : stringsOf(oauth.resource?.body.scopes_supported),
    supportedScopes: listed('scopes_supported') ?? null,
    pkce: advertisesPkce(body),
    takesMetadataDocument: body.client_id_metadata_document_supported === true,
  };
}

const shown = (issuer: string): string => label(urlOf(issuer)?.href.replace(/\/$/, '') ?? 'an invalid URL', 200);

export function issuerUnconfirmed(named: string): OAuthError {
  const message = `The server names the issuer ${shown(named)} (the client secret was not sent to it).`;
  return new OAuthError({ kind: 'moved', message });
}

export function issuerChanged(pinned: string, named: string): OAuthError {
  const message = `The server's issuer changed from ${shown(pinned)} to ${shown(named)} (nothing was sent to it).`;
  return new OAuthError({ kind: 'moved', message });
}

/** Throws unless the pinned issuer is among those that the server names. Naming none does not count as a change. */
export function assertIssuerUnchanged(pinned: string, { evidence: { oauth } }: Observation): void {
  const named = stringsOf(
    oauth?.resource ? oauth.resource.body.authorization_servers : [oauth?.server?.body.issuer ?? null],
  );
  if (named[0] && !named.some((issuer) => sameIssuer(issuer, pinned))) throw issuerChanged(pinned, named[0]);
}
