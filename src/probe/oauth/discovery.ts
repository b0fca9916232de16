import { isObject, type JsonObject } from '../../base/json.ts';
import { NetError } from '../../net/errors.ts';
import { byteBudget } from '../../net/exchange.ts';
import type { HeaderMap } from '../../net/network.ts';
import { displayUrl } from '../endpoint.ts';
import { type FindingId, label } from '../findings/catalogue.ts';
import { MAX_OAUTH_BYTES } from '../limits.ts';
import type { OAuthDocument, OAuthEvidence } from '../observation.ts';
import type { Auth } from '../result.ts';
import { type HttpEndpoint, leadsToLogin } from '../transports/http-endpoint.ts';
import { stringsOf } from '../validators.ts';
import { parseChallenge } from './challenge.ts';
import { advertisesPkce, lintResource, lintScopes, lintServer } from './metadata-lint.ts';
import { metadataUrlFault, sameIssuer, urlFault, urlOf, withoutSlash } from './urls.ts';

const MAX_SCOPES = 100;
const RESOURCE_PATH = '/.well-known/oauth-protected-resource';

type Source = NonNullable<OAuthEvidence['resource']>['source'];

/** In the order of the specification, and each once. */
function resourceMetadataUrls(endpoint: URL, metadataUrl: URL | null): [Source, URL][] {
  const path = withoutSlash(endpoint.pathname);
  const wellKnown: [Source, URL][] = [['root', new URL(endpoint.origin + RESOURCE_PATH)]];
  if (path) wellKnown.unshift(['path', new URL(endpoint.origin + RESOURCE_PATH + path)]);
  return metadataUrl
    ? [['challenge', metadataUrl], ...wellKnown.filter(([, url]) => url.href !== metadataUrl.href)]
    : wellKnown;
}

/** In the order of the specification. */
function serverMetadataUrls(issuer: URL): URL[] {
  const path = withoutSlash(issuer.pathname);
  const paths = [`/.well-known/oauth-authorization-server${path}`, `/.well-known/openid-configuration${path}`];
  if (path) paths.push(`${path}/.well-known/openid-configuration`);
  return paths.map((each) => new URL(issuer.origin + each));
}

/** Reads the OAuth documents of one endpoint, with GET alone and no credentials. */
class Discovery {
  readonly evidence: OAuthEvidence;
  readonly faults = new Set<FindingId>();
  exceeded: NetError | null = null;

  constructor(
    private readonly link: HttpEndpoint,
    challenge: string | null,
  ) {
    this.evidence = {
      challenge,
      resource: null,
      expectedIssuer: null,
      server: null,
      serverHtmlFirst: false,
      serverErrorFirst: false,
      slowestMs: 0,
    };
  }

  async findResource(metadataUrl: URL | null): Promise<void> {
    const endpoint = this.link.url;
    const fault = metadataUrl && metadataUrlFault(metadataUrl, endpoint);
    if (fault) this.faults.add(fault);
    for (const [source, url] of resourceMetadataUrls(endpoint, fault ? null : metadataUrl)) {
      const body = await this.fetch(url);
      if (!isObject(body)) continue;
      if (typeof body.resource !== 'string' || stringsOf(body.authorization_servers).length === 0)
        this.faults.add('prm-invalid');
      if (typeof body.resource !== 'string') continue;
      this.evidence.resource = { source, url: displayUrl(url), body };
      return;
    }
  }

  async findServer(): Promise<void> {
    const { evidence, link } = this;
    const named = stringsOf(evidence.resource?.body.authorization_servers);
    const preferred = named.find((issuer) => sameIssuer(issuer, link.state.settings.preferredIssuer ?? ''));
    // Servers of 2025-03-26 have no resource metadata and are their own authorization server.
    // The SDKs also go on to the origin when that metadata names something that is no URL.
    const chosen = preferred ?? named[0];
    const namedUrl = urlOf(chosen);
    if (chosen !== undefined && !namedUrl) this.faults.add('prm-invalid');
    evidence.expectedIssuer = namedUrl ? (chosen as string) : link.url.origin;
    const issuer = namedUrl ?? new URL(link.url.origin);
    const fault = urlFault(issuer, link.url);
    if (fault) {
      this.faults.add(fault);
      return;
    }
    let hadServerError = false;
    for (const url of serverMetadataUrls(issuer)) {
      const body = await this.fetch(url);
      if (body === 'not-json') evidence.serverHtmlFirst = true;
      else if (body === 'server-error') hadServerError = true;
      else if (typeof body?.issuer === 'string') {
        evidence.serverErrorFirst = hadServerError;
        evidence.server = { url: displayUrl(url), body };
        return;
      }
    }
  }

  private async fetch(url: URL): Promise<JsonObject | 'not-json' | 'server-error' | null> {
    if (this.exceeded) return null;
    const { client, state } = this.link;
    const startedAt = state.deadline.elapsed();
    try {
      const reply = await client.send({
        url,
        method: 'GET',
        headers: { accept: 'application/json', 'user-agent': this.link.userAgent },
        budget: byteBudget(MAX_OAUTH_BYTES, 'for an OAuth document'),
        follow: (redirect) => !leadsToLogin(redirect),
      });
      if (reply.status !== 200) {
        client.release(reply);
        if (reply.status === 401) this.faults.add('metadata-needs-auth');
        if (reply.status === 429) this.faults.add('rate-limited');
        if (reply.status >= 500 || reply.status === 429) this.faults.add('metadata-unreachable');
        return reply.status >= 500 ? 'server-error' : null;
      }
      // An application's HTML page may be larger than any document, and is no reason to stop.
      const isPage = reply.contentType === 'text/html';
      const text = await reply
        .text()
        .catch((error) => (isPage && error.code === 'limit_exceeded' ? '' : Promise.reject(error)));
      const body = state.json.parse(text);
      if (!isObject(body)) this.faults.add('metadata-not-json');
      else if (reply.contentType !== 'application/json') this.faults.add('metadata-content-type');
      return isObject(body) ? body : 'not-json';
    } catch (error) {
      if (!(error instanceof NetError)) throw error;
      if (error.code === 'limit_exceeded') this.exceeded = error;
      this.faults.add(error.code === 'blocked_target' ? 'metadata-private-url' : 'metadata-unreachable');
      return null;
    } finally {
      this.evidence.slowestMs = Math.max(this.evidence.slowestMs, Math.round(state.deadline.elapsed() - startedAt));
    }
  }
}

function describeAuth({ resource, server, expectedIssuer }: OAuthEvidence, askedScope: string | undefined): Auth {
  const hasOAuth = server !== null || stringsOf(resource?.body.authorization_servers).length > 0;
  if (!hasOAuth) return { method: 'token', issuer: null, registration: [], pkce: false, scopes: [] };
  const metadata: OAuthDocument['body'] = server?.body ?? {};
  const registration: Auth['registration'] = [];
  if (metadata.client_id_metadata_document_supported === true) registration.push('cimd');
  if (typeof metadata.registration_endpoint === 'string') registration.push('dcr');
  const scopes =
    askedScope?.split(' ').filter(Boolean) ?? stringsOf(resource?.body.scopes_supported ?? metadata.scopes_supported);
  return {
    method: 'oauth',
    issuer: label(String(metadata.issuer ?? expectedIssuer), 500),
    registration,
    pkce: server && advertisesPkce(metadata),
    scopes: scopes.slice(0, MAX_SCOPES).map((scope) => label(scope)),
  };
}

/**
 * Finds out how clients authorize. `headers` are those of the refusal, or null for a server that listed its tools.
 * Returns the error if a document exceeded a limit.
 */
export async function discoverAuthorization(link: HttpEndpoint, headers: HeaderMap | null): Promise<NetError | null> {
  const { state } = link;
  const renamed = Object.keys(headers ?? {}).find((name) => name.endsWith('-www-authenticate'));
  const challenge = headers?.['www-authenticate'] ?? null;
  if (renamed && !challenge) state.addFinding('challenge-header-renamed');
  const parameters = parseChallenge(challenge ?? headers?.[renamed ?? ''] ?? '');

  const discovery = new Discovery(link, challenge && state.redact(challenge));
  const { evidence, faults } = discovery;
  state.evidence.oauth = evidence;
  await discovery.findResource(urlOf(parameters.get('resource_metadata')));
  await discovery.findServer();
  const auth = describeAuth(evidence, parameters.get('scope'));

  if (!headers && auth.method === 'token') {
    if (faults.has('metadata-not-json')) state.addFinding('phantom-oauth');
    return null;
  }
  state.auth = auth;
  if (!headers && !link.hasCredentials) state.addFinding('listing-open');
  for (const fault of faults) state.addFinding(fault);
  if (evidence.resource) lintResource(state, evidence.resource.body, link.url);
  if (evidence.server) lintServer(state, evidence.server.body, evidence.expectedIssuer as string, link.url);
  if (evidence.server && evidence.resource) lintScopes(state, evidence.resource.body, evidence.server.body);
  if (evidence.server && !evidence.resource) state.addFinding('prm-missing');
  if (auth.method === 'oauth' && !evidence.server) state.addFinding('authorization-server-missing');
  return discovery.exceeded;
}
