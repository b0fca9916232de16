import type { Definitions } from './definition.ts';

export const AUTH_FINDINGS = {
  'challenge-missing': [
    'warning',
    'The 401 has no WWW-Authenticate header.',
    'Send WWW-Authenticate: Bearer, with resource_metadata if the server uses OAuth.',
  ],
  'challenge-header-renamed': [
    'warning',
    'A gateway renames the WWW-Authenticate header, so clients do not see it.',
    'Map the header back in the gateway, or send the 401 from the gateway itself.',
  ],
  'auth-status-403': [
    'warning',
    'Missing credentials get 403, and clients start authorization only on 401.',
    'Answer 401.',
  ],
  'auth-error-in-band': [
    'warning',
    'The server seems to ask for credentials in an error message, and clients start authorization only on 401.',
    'Answer 401 with WWW-Authenticate.',
  ],
  'auth-maybe': [
    'info',
    'initialize is refused for want of a session, which some servers say when credentials are missing.',
    'Try with credentials. The server should answer 401.',
  ],
  'login-redirect': [
    'warning',
    'The URL redirects to a login page for browsers, which no MCP client can use.',
    'Answer 401 on the MCP path, or give clients a service token for the proxy.',
  ],
  'listing-open': [
    'info',
    'Listing is open, but the server publishes OAuth metadata, so calls may need authorization.',
    'Authorize before calling tools.',
  ],
  'phantom-oauth': [
    'warning',
    'An open server answers OAuth discovery paths with 200, which can lead clients into an OAuth flow that fails.',
    'Answer 404 under /.well-known/.',
  ],
  'prm-missing': [
    'warning',
    'There is authorization server metadata but no protected resource metadata.',
    'Serve /.well-known/oauth-protected-resource (RFC 9728).',
  ],
  'prm-invalid': [
    'warning',
    'The protected resource metadata lacks resource or authorization_servers.',
    'Serve a plain RFC 9728 document with both.',
  ],
  'authorization-server-missing': [
    'warning',
    'The named authorization server has no metadata that can be read.',
    'Serve /.well-known/oauth-authorization-server (RFC 8414) or OpenID Connect discovery.',
  ],
  'metadata-not-json': [
    'warning',
    'A discovery path answers 200 with something other than JSON.',
    'Serve the document there, or 404.',
  ],
  'metadata-needs-auth': [
    'warning',
    'A discovery path itself asks for credentials.',
    'Exempt /.well-known/ from the credential check.',
  ],
  'metadata-content-type': ['info', 'A discovery document is not labelled application/json.', 'Set the Content-Type.'],
  'metadata-unreachable': [
    'warning',
    'A discovery document could not be fetched, so the authorization method may be misjudged.',
    'Check that the discovery URLs answer.',
  ],
  'metadata-insecure-url': [
    'warning',
    'The OAuth metadata holds an http URL, so authorization fails.',
    'Configure the public https URL, or trust X-Forwarded-Proto from the proxy.',
  ],
  'metadata-private-url': [
    'warning',
    'The OAuth metadata points at a private address, so authorization fails from anywhere else.',
    'Configure the public URL.',
  ],
  'resource-is-prefix': [
    'info',
    "The metadata's resource is only a prefix of this URL. The SDKs accept that; clients that match exactly do not.",
    'Set resource to the whole URL.',
  ],
  'resource-slash': [
    'warning',
    "The metadata's resource differs from this URL by a trailing slash.",
    'Use the URL as the metadata spells it.',
  ],
  'resource-mismatch': [
    'warning',
    "The metadata's resource is not this URL, so clients refuse to authorize.",
    'Set resource to the URL that clients use.',
  ],
  'issuer-mismatch': [
    'warning',
    "The authorization server's issuer is not the one that the resource names, so strict clients refuse to authorize.",
    'Put the exact issuer in authorization_servers.',
  ],
  'issuer-slash': [
    'warning',
    "The authorization server's issuer differs by a trailing slash from the one that the resource names.",
    'Spell both alike.',
  ],
  'scope-not-supported': [
    'warning',
    'The resource lists scopes that its authorization server does not, so clients that ask for them may get invalid_scope.',
    'List each scope in both documents, or take it out of the resource metadata.',
  ],
  'pkce-not-advertised': [
    'warning',
    'The authorization server does not advertise S256, so clients that follow the specification refuse it.',
    'Add "code_challenge_methods_supported": ["S256"].',
  ],
} as const satisfies Definitions;
