import type { Json } from '../../base/json.ts';
import { displayUrl } from '../../probe/endpoint.ts';
import { label } from '../../probe/findings/catalogue.ts';
import { parseChallenge } from '../../probe/oauth/challenge.ts';
import { metadataUrlFault, sameIssuer, urlOf } from '../../probe/oauth/urls.ts';
import type { OAuthDocument, OAuthEvidence } from '../../probe/observation.ts';
import type { ClientView } from '../view.ts';
import { type Condition, condition, fromFinding, type Match, onlyIf } from './condition.ts';
import { resourceFaults, serverFaults } from './metadata-validators.ts';

/** The client will run an OAuth flow, so that the documents matter. */
const usesOAuthFlow = ({ route, result }: ClientView): boolean =>
  result.status === 'auth_required' && (route === 'cimd' || route === 'dcr' || route === 'client_id');

const lacks = (list: Json | undefined, item: string): boolean => Array.isArray(list) && !list.includes(item);

function inOAuthFlow(
  topic: string,
  problem: string,
  fix: string,
  find: (oauth: OAuthEvidence, view: ClientView) => ReturnType<Condition['find']>,
): Condition {
  return condition(
    topic,
    problem,
    fix,
    (view) => usesOAuthFlow(view) && view.evidence.oauth && find(view.evidence.oauth, view),
  );
}

/** A fault of the authorization server's metadata. */
function metadata(
  topic: string,
  problem: string,
  fix: string,
  isAffected: (server: OAuthDocument, oauth: OAuthEvidence) => boolean,
): Condition {
  return inOAuthFlow(
    topic,
    problem,
    fix,
    (oauth) => oauth.server && isAffected(oauth.server, oauth) && { document: oauth.server.url },
  );
}

export const loginPage = fromFinding('login-redirect');
export const metadataUnreachable = fromFinding(
  'metadata-unreachable',
  ({ result, evidence }) => result.status === 'auth_required' && !evidence.oauth?.server,
);
export const listingOpen = fromFinding('listing-open');
export const phantomOAuth = fromFinding('phantom-oauth');

export const toolsBehindAuth: Condition = {
  topic: 'tools-unseen',
  problem:
    'The server wants authorization first, so only the way to authorize was judged, and not the session or the tools.',
  fix: 'Run mcp-lookout login for OAuth, or pass a token with -H, and run mcp-lookout connect again.',
  incidental: true,
  find: ({ result }) => result.status === 'auth_required',
};

export const tokenOnly = condition(
  'token',
  'The server wants a token and offers no OAuth.',
  'Get a token from whoever runs the server, or add OAuth to it.',
  ({ result, has }) =>
    result.status === 'auth_required' &&
    result.auth?.method !== 'oauth' &&
    !has('login-redirect') &&
    !has('metadata-unreachable'),
);

export const wantsOAuth = condition(
  'oauth',
  'The server wants an OAuth access token.',
  'Run the OAuth flow in your own application.',
  ({ result }) => result.status === 'auth_required' && result.auth?.method === 'oauth',
);

export const noRegistration = inOAuthFlow(
  'client-id',
  'The authorization server advertises no way for this client to get a client id.',
  'Register a client with the authorization server, or turn on dynamic registration there.',
  ({ server }, { route }) => route === 'client_id' && server && { document: server.url },
);

export const dynamicRegistration = inOAuthFlow(
  'dcr',
  'Authorization needs dynamic client registration.',
  'Try it, or use a token in a header.',
  (_, { route }) => route === 'dcr',
);

export const challengeNot401 = inOAuthFlow(
  'challenge-status',
  'The server asks for credentials with something other than a 401.',
  'Answer 401 with WWW-Authenticate.',
  (_, { has }) => has('auth-status-403') || has('auth-error-in-band'),
);

export const noMetadataUrl = inOAuthFlow(
  'no-pointer',
  'The 401 does not point to the OAuth metadata.',
  'Send WWW-Authenticate: Bearer resource_metadata="…".',
  ({ challenge }) => !challenge?.includes('resource_metadata'),
);

/** Only the challenge says where the resource metadata is, in a form that `readable` does not match. */
export function unreadableMetadataUrl(readable: RegExp): Condition {
  return inOAuthFlow(
    'pointer',
    'The resource metadata is at no well-known path, and the challenge that points to it has an unusual form.',
    'Send WWW-Authenticate: Bearer resource_metadata="…", with the quotes.',
    ({ challenge, resource }, { result }) => {
      const { origin, pathname } = new URL(result.endpoint);
      const root = `${origin}/.well-known/oauth-protected-resource`;
      const isFound =
        resource?.source !== 'challenge' || [root, root + pathname.replace(/\/$/, '')].includes(resource.url);
      return !isFound && !readable.test(challenge ?? '') && { document: resource.url };
    },
  );
}

export const brokenMetadataUrl = inOAuthFlow(
  'dead-pointer',
  'The challenge points to resource metadata that is not there, though a well-known path has it.',
  'Set resource_metadata to the URL that serves the document.',
  ({ challenge, resource }, { result }) => {
    const metadataUrl = urlOf(parseChallenge(challenge ?? '').get('resource_metadata'));
    const wasAsked = metadataUrl && !metadataUrlFault(metadataUrl, new URL(result.endpoint));
    return wasAsked && resource && resource.source !== 'challenge' && { document: displayUrl(metadataUrl) };
  },
);

/** For a client that, without resource metadata, takes the server's origin for the authorization server. */
export const withIssuerElsewhere = (base: Condition): Condition =>
  onlyIf(
    ({ evidence, result }) => !sameIssuer(evidence.oauth?.expectedIssuer ?? '', new URL(result.endpoint).origin),
    base,
  );

export const noResourceMetadata = onlyIf(usesOAuthFlow, fromFinding('prm-missing'));

export const noServerMetadata = inOAuthFlow(
  'no-metadata',
  'The authorization server that the resource names has no metadata that can be read.',
  'Serve /.well-known/oauth-authorization-server at a public https address.',
  ({ server, resource }, { has }) => !server && !has('metadata-unreachable') && { document: resource?.url },
);

export const privateEndpoints = onlyIf(usesOAuthFlow, fromFinding('metadata-private-url'));
export const insecureEndpoints = onlyIf(usesOAuthFlow, fromFinding('metadata-insecure-url'));

/** The `resource` of the metadata does not pass the client's comparison with the URL. */
export function resourceMismatch(matches: (resource: URL, endpoint: URL, isAtRoot: boolean) => boolean): Condition {
  return inOAuthFlow(
    'resource',
    "The OAuth metadata's resource is not this URL.",
    'Set resource to the URL that clients use, or use the URL as the metadata spells it.',
    ({ resource: document }, { result }) => {
      const resource = urlOf(document?.body.resource);
      if (!document || (resource && matches(resource, new URL(result.endpoint), document.source === 'root')))
        return null;
      return {
        document: document.url,
        detail: resource ? `It is ${label(resource.origin + resource.pathname, 300)}.` : undefined,
      };
    },
  );
}

export const isSameResource = (resource: URL, endpoint: URL): boolean =>
  resource.origin === endpoint.origin && resource.pathname === endpoint.pathname;
export const isOriginOf = (resource: URL, endpoint: URL): boolean => resource.href === `${endpoint.origin}/`;

export const resourceNotExact = resourceMismatch(isSameResource);

/** The issuer does not pass the client's comparison with the one that the resource names. */
export function issuerMismatch(matches: (issuer: string, named: string) => boolean): Condition {
  return metadata(
    'issuer',
    "The authorization server's issuer is not the one that the resource names.",
    'Put the exact issuer in authorization_servers.',
    ({ body }, { expectedIssuer, resource }) => {
      const isImplied = !resource && sameIssuer(String(body.issuer), expectedIssuer ?? '');
      return !isImplied && !matches(String(body.issuer), expectedIssuer ?? '');
    },
  );
}

export const issuerNotExact = issuerMismatch((issuer, named) => issuer === named);

const PKCE_FIX = 'Add "code_challenge_methods_supported": ["S256"].';

export const pkceUnstated = metadata(
  'pkce-unstated',
  'The authorization server does not say which PKCE methods it supports.',
  PKCE_FIX,
  ({ body }) => body.code_challenge_methods_supported === undefined,
);

export const pkceWithoutS256 = metadata(
  'pkce-s256',
  "The authorization server's PKCE methods lack S256.",
  PKCE_FIX,
  ({ body }) => lacks(body.code_challenge_methods_supported, 'S256'),
);

export const machineGrantsOnly = metadata(
  'grants',
  'The authorization server offers no authorization code grant, so no person can authorize.',
  'Offer the authorization_code grant.',
  ({ body }) => lacks(body.grant_types_supported, 'authorization_code'),
);

export const metadataBehindHtml = metadata(
  'metadata-html',
  "A discovery path that is tried before the authorization server's metadata answers 200 with something other than JSON.",
  'Answer 404 there.',
  (_, { serverHtmlFirst }) => serverHtmlFirst,
);

export const metadataBehindError = metadata(
  'metadata-5xx',
  "A discovery path that is tried before the authorization server's metadata answers with a server error.",
  'Answer 404 there.',
  (_, { serverErrorFirst }) => Boolean(serverErrorFirst),
);

function withFaults(document: OAuthDocument | null, faultsOf: (document: OAuthDocument) => string[]): Match | null {
  const faulty = document ? faultsOf(document) : [];
  return faulty.length > 0 ? { document: document?.url, detail: `Look at ${faulty.join(', ')}.` } : null;
}

export const resourceMalformed = inOAuthFlow(
  'resource-fields',
  'The protected resource metadata has a field of the wrong form.',
  'Give each field as RFC 9728 defines it, and leave out those that are null.',
  ({ resource }) => withFaults(resource, resourceFaults),
);

export const metadataIncomplete = inOAuthFlow(
  'metadata-fields',
  "The authorization server's metadata lacks a field, or has one of the wrong form.",
  'Give each field as RFC 8414 or OpenID Connect Discovery defines it, and leave out those that are null.',
  ({ server }) => withFaults(server, serverFaults),
);

export const insecureTokenEndpoint = metadata(
  'metadata-insecure-url',
  'The token endpoint is plain http.',
  'Serve it over https.',
  ({ body }) => {
    const url = urlOf(body.token_endpoint);
    return url?.protocol === 'http:' && !/^((.+\.)?localhost|127\.0\.0\.1|\[::1])$/.test(url.hostname);
  },
);

export const slowDiscovery = inOAuthFlow(
  'slow-discovery',
  'An OAuth document took over 10 s.',
  'Serve the documents from a cache.',
  ({ slowestMs }) => slowestMs > 10_000,
);
