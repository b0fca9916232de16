import { isoTime } from '../../base/time.ts';
import { type DiscoveredAuthority, issuerChanged, readAuthority } from '../../oauth/authority.ts';
import {
  beginAuthorization,
  type PendingAuthorization,
  propose,
  readCallback,
  redeemCode,
} from '../../oauth/authorization.ts';
import { clientMetadata, type Identity } from '../../oauth/client.ts';
import { effectiveGrant, type Grant } from '../../oauth/grant.ts';
import { OAuthError } from '../../oauth/problem.ts';
import { isLocal, sameIssuer } from '../../probe/oauth/urls.ts';
import { setPendingAuthorization, takePendingAuthorization } from '../../store/grants.ts';
import type { Owner, Service, Tenant } from '../context.ts';
import { ServiceError } from '../errors.ts';
import { randomHex } from '../ids.ts';
import { saveEdit, withMonitor } from '../monitors/edit.ts';
import { loadMonitor, type Monitor } from '../monitors/monitor.ts';
import { renewalContext } from './observe-with-grant.ts';
import { revokeGrant } from './revoke.ts';
import {
  type AuthorizationProposal,
  type AuthorizationRequest,
  CALLBACK_PATH,
  CLIENT_DOCUMENT_PATH,
  type StartedAuthorization,
} from './schemas.ts';

// The only use cases that register a client or start an authorization flow. Each needs the monitor's owner.

/** The service's Client ID Metadata Document. */
export function clientDocument({ publicUrl }: Service): { client_id: string; client_uri: string } {
  const client_id = publicUrl + CLIENT_DOCUMENT_PATH;
  return { client_id, client_uri: publicUrl, ...clientMetadata(publicUrl + CALLBACK_PATH) };
}

function identityOf({ publicUrl }: Service, { settings: { oauth } }: Monitor): Identity {
  const url = new URL(publicUrl);
  const isHttps = url.protocol === 'https:';
  if (!isHttps && !isLocal(url)) {
    throw new ServiceError(
      'invalid_request',
      'An authorization can redirect back only to https or a local address. The operator sets it with --public-url.',
    );
  }
  return {
    redirectUri: publicUrl + CALLBACK_PATH,
    registered: oauth && { id: oauth.client_id, secret: oauth.client_secret },
    documentUrl: isHttps && !isLocal(url) ? publicUrl + CLIENT_DOCUMENT_PATH : null,
    howToGiveClient: 'set oauth.client_id to its id',
  };
}

async function withServiceErrors<Value>(work: () => Value | Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof OAuthError)) throw error;
    const code = ({ refused: 'invalid_request', moved: 'conflict', unavailable: 'unavailable' } as const)[
      error.problem.kind
    ];
    throw new ServiceError(code, error.message);
  }
}

async function prepareProposal(
  service: Service,
  owner: Owner,
  id: string,
  scope: string | undefined,
): Promise<{ monitor: Monitor; offer: DiscoveredAuthority; proposal: AuthorizationProposal }> {
  const { monitor } = await loadMonitor(service, owner.tenant, id);
  const { grant, settings } = monitor;
  const context = renewalContext(service, owner.tenant, monitor);
  const configuredIssuer = settings.oauth?.issuer;
  // This costs no quota: an owner who has used up the day's checks must still be able to get a monitor working.
  const observation = await context.discover(configuredIssuer ?? grant?.issuer ?? null);
  const offer = readAuthority(observation, context.endpoint);
  const { issuer } = offer.metadata;
  if (configuredIssuer && !sameIssuer(configuredIssuer, issuer)) {
    throw new ServiceError(
      'conflict',
      `${issuerChanged(configuredIssuer, issuer).message} To agree, set oauth.issuer to it.`,
    );
  }
  const pinnedIssuer = grant?.issuer && !sameIssuer(grant.issuer, issuer) ? grant.issuer : null;
  // Authorizing again keeps the scopes that were granted last time.
  const previousScopes = grant && !pinnedIssuer ? grant.scopes : [];
  const identity = identityOf(service, monitor);
  const proposed = propose(
    { ...offer, scopes: [...previousScopes, ...offer.scopes] },
    identity,
    scope || settings.oauth?.scope,
  );
  return { monitor, offer, proposal: { ...proposed, pinnedIssuer, redirectUri: identity.redirectUri } };
}

/**
 * Previews an authorization. It checks the server without a token, and only reads metadata from the authorization
 * server.
 */
export function proposeAuthorization(service: Service, owner: Owner, id: string): Promise<AuthorizationProposal> {
  return withServiceErrors(async () => (await prepareProposal(service, owner, id, undefined)).proposal);
}

/** The time that the owner takes to authorize a monitor is not the server's downtime. */
function awaitAuthorization(service: Service, tenant: Tenant, id: string): Promise<void> {
  return withMonitor(service, tenant, id, async (row, monitor) => {
    const health = { ...monitor.progress.health, unauthorizedSince: service.now() };
    const edit = { monitor: { ...monitor, progress: { ...monitor.progress, health } }, changes: [], statements: [] };
    return { statements: await saveEdit(service, row, edit), result: undefined };
  });
}

/** A monitor has at most one pending authorization, so this replaces any earlier one. */
export function startAuthorization(
  service: Service,
  owner: Owner,
  id: string,
  request: AuthorizationRequest,
): Promise<StartedAuthorization> {
  return withServiceErrors(async () => {
    const { monitor, offer, proposal } = await prepareProposal(service, owner, id, request.scope);
    const acceptedIssuer = request.issuer ?? proposal.pinnedIssuer;
    if (acceptedIssuer && !sameIssuer(acceptedIssuer, proposal.issuer)) {
      const { message } = issuerChanged(acceptedIssuer, proposal.issuer);
      throw new ServiceError('conflict', `${message} To agree, start again with it as the issuer.`);
    }
    const { url, pending } = await beginAuthorization(
      { offer, identity: identityOf(service, monitor), scopes: proposal.scopes, state: `${id}.${randomHex(32)}` },
      renewalContext(service, owner.tenant, monitor),
    );
    await service.db.write(setPendingAuthorization(service.db, id, service.secrets.seal(id, JSON.stringify(pending))));
    if (!monitor.grant) await awaitAuthorization(service, owner.tenant, id);
    return { ...proposal, authorizationUrl: url, expiresAt: isoTime(pending.expiresAt) };
  });
}

/** The monitor that a callback claims to be for. Only `finishAuthorization` finds out whether that is true. */
export function monitorOfCallback(query: URLSearchParams): string {
  const id = /^(mon_\w{1,40})\./.exec(query.get('state') ?? '')?.[1];
  if (!id)
    throw new ServiceError(
      'invalid_request',
      'The callback has a wrong state, so it matches no authorization request.',
    );
  return id;
}

/** Stores another grant, or none, and has the monitor checked at once. */
function replaceGrant(
  service: Service,
  tenant: Tenant,
  id: string,
  nextGrant: (monitor: Monitor) => Grant | null,
): Promise<void> {
  return withMonitor(service, tenant, id, async (row, monitor) => {
    const grant = nextGrant(monitor);
    const unauthorizedSince = grant ? undefined : service.now();
    const health = { ...monitor.progress.health, credentialWorked: false, seenAlive: false, unauthorizedSince };
    const progress = { ...monitor.progress, health, memory: {}, thoroughAt: null, calls: undefined };
    const edit = { monitor: { ...monitor, grant, progress }, changes: [], statements: [] };
    const oauth_grant = grant && service.secrets.seal(id, JSON.stringify(grant));
    return { statements: await saveEdit(service, row, edit, { oauth_grant, due_at: null }), result: undefined };
  });
}

/**
 * Only the tenant that started the authorization may finish it. Otherwise a shared link could connect someone else's
 * account to this monitor.
 */
export function finishAuthorization(
  service: Service,
  tenant: Tenant,
  id: string,
  query: URLSearchParams,
): Promise<void> {
  return withServiceErrors(async () => {
    const { db } = service;
    const { row, monitor } = await loadMonitor(service, tenant, id);
    const sealed = row.oauth_pending;
    const expired = new ServiceError(
      'invalid_request',
      'This authorization has expired or is already finished. Start it again.',
    );
    const pending: PendingAuthorization | null = sealed && JSON.parse(service.secrets.open(id, sealed));
    if (!sealed || !pending || pending.expiresAt <= service.now()) throw expired;
    const code = readCallback(pending, query);
    if (!(await db.attempt([takePendingAuthorization(db, id, sealed)]))) throw expired;
    const grant = await redeemCode(pending, code, renewalContext(service, tenant, monitor));
    await replaceGrant(service, tenant, id, ({ settings }) => {
      if (effectiveGrant(grant, settings.url, settings.oauth)?.type === grant.type) return grant;
      throw new ServiceError(
        'conflict',
        "The monitor's URL or client changed during the authorization. Start it again.",
      );
    });
  });
}

/** Deletes the tokens of an interactive authorization, and asks the authorization server to revoke them. */
export async function forgetGrant(service: Service, tenant: Tenant, id: string): Promise<void> {
  const { monitor } = await loadMonitor(service, tenant, id);
  const { grant } = monitor;
  if (grant?.type !== 'authorization_code') throw new ServiceError('conflict', 'Nobody has authorized this monitor.');
  // A client secret in the settings stays pinned to its issuer.
  const remaining: Grant = { ...grant, type: 'client_credentials', tokens: null, problem: null };
  await replaceGrant(service, tenant, id, ({ settings }) => effectiveGrant(remaining, settings.url, settings.oauth));
  await revokeGrant(service, tenant, monitor);
}
