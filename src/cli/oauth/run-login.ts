import { randomBytes } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../base/errors.ts';
import { issuerChanged, readAuthority } from '../../oauth/authority.ts';
import {
  AUTHORIZATION_TTL_MS,
  beginAuthorization,
  type Proposal,
  propose,
  readCallback,
  redeemCode,
} from '../../oauth/authorization.ts';
import type { Identity } from '../../oauth/client.ts';
import type { Grant } from '../../oauth/grant.ts';
import { OAuthError, refused } from '../../oauth/problem.ts';
import { revoke } from '../../oauth/tokens.ts';
import { displayUrl, parseEndpoint } from '../../probe/endpoint.ts';
import { sameIssuer } from '../../probe/oauth/urls.ts';
import { EXIT, type ExitStatus } from '../exit-status.ts';
import { indent, table } from '../layout.ts';
import type { TlsFlags } from '../options.ts';
import { canAsk, confirm } from '../prompt.ts';
import { colors, errorColors, notice, print, safe } from '../terminal.ts';
import { tlsOptionsOf } from '../tls-files.ts';
import { type LocalContext, localContext } from './context.ts';
import { DamagedGrantError, readGrantFile, type SavedGrant, withGrantLock, writeGrantFile } from './grant-file.ts';
import { type CallbackServer, listenForCallback, openBrowser } from './loopback.ts';
import { grantPath } from './paths.ts';

export interface LoginFlags extends TlsFlags {
  clientId?: string;
  clientSecret?: string;
  scope?: string;
  issuer?: string;
  port: number;
  browser: boolean;
  yes?: boolean;
  header?: Record<string, string>;
}

const CLIENTS: Record<Proposal['registration'], string> = {
  'pre-registered': 'the one given',
  cimd: 'a Client ID Metadata Document',
  dcr: 'a new one, registered with the issuer',
};

function readUnlessDamaged(path: string): SavedGrant | null {
  try {
    return readGrantFile(path);
  } catch (error) {
    if (error instanceof DamagedGrantError) return null;
    throw error;
  }
}

function assertIssuer(issuer: string, pinned: string | null, flags: LoginFlags): void {
  if (!pinned || sameIssuer(pinned, issuer)) return;
  if (flags.issuer) throw refused(`The server names the issuer ${issuer}, which is not the one given with --issuer.`);
  throw refused(`${issuerChanged(pinned, issuer).message} To agree, name it with --issuer.`);
}

/** Shows what will be requested, and throws if the user declines. Without a terminal, opening the link is consent. */
async function obtainConsent(server: URL, proposal: Proposal, flags: LoginFlags): Promise<void> {
  const { issuer, scopes, registration } = proposal;
  const facts = Object.entries({
    Issuer: issuer,
    Scopes: scopes.join(' ') || "the issuer's default",
    Client: CLIENTS[registration],
  });
  const rows = table(facts.map(([name, fact]) => [colors.dim(name), safe(fact)]));
  print([`Authorizing with ${safe(displayUrl(server))}`, '', ...indent(rows), ''].join('\n'));
  if (!flags.yes && canAsk() && !(await confirm('Go on?'))) throw refused('Nothing was sent.');
}

async function authorize(
  context: LocalContext,
  loopback: CallbackServer,
  state: string,
  flags: LoginFlags,
): Promise<Grant> {
  const { clientId, clientSecret } = flags;
  const registered = clientId ? { id: clientId, secret: clientSecret || undefined } : null;
  const { redirectUri } = loopback;
  const howToGiveClient = `log in with --port ${new URL(redirectUri).port} --client-id ID`;
  const identity: Identity = { redirectUri, registered, documentUrl: null, howToGiveClient };
  const pinned = flags.issuer ?? readUnlessDamaged(grantPath(context.endpoint))?.grant.issuer ?? null;
  const offer = readAuthority(await context.discover(pinned), context.endpoint);
  // Check the issuer first, or `propose` could fail and advise registering a client with the wrong issuer.
  assertIssuer(offer.metadata.issuer, pinned, flags);
  const proposal = propose(offer, identity, flags.scope);
  await obtainConsent(context.endpoint, proposal, flags);

  const { url, pending } = await beginAuthorization({ offer, identity, scopes: proposal.scopes, state }, context);
  print(`Open this link to authorize:\n\n${url}\n`);
  if (flags.browser && (flags.yes || canAsk())) openBrowser(url);
  const callback = await Promise.race([loopback.callback, sleep(AUTHORIZATION_TTL_MS, null, { ref: false })]);
  if (!callback) throw refused(`The browser did not come back within ${AUTHORIZATION_TTL_MS / 60_000} minutes.`);
  try {
    const grant = await redeemCode(pending, readCallback(pending, callback.query), context);
    const path = grantPath(context.endpoint);
    await withGrantLock(path, async () => writeGrantFile(path, { grant, isPublic: context.isPublic() }));
    await callback.respond(200, 'mcp-lookout is authorized. You can close this tab.');
    return grant;
  } catch (error) {
    await callback.respond(400, 'mcp-lookout was not authorized. The terminal says why.');
    throw error;
  }
}

export async function runLogin(url: string, flags: LoginFlags): Promise<ExitStatus> {
  const server = parseEndpoint(url);
  if (flags.clientSecret && !flags.clientId) throw new InputError('A client secret needs --client-id.');
  const context = localContext(server, { headers: flags.header, ...(await tlsOptionsOf(flags)) }, false);
  const state = randomBytes(32).toString('base64url');
  const loopback = await listenForCallback(flags.port, state);
  try {
    const { tokens } = await authorize(context, loopback, state, flags);
    print(`${colors.green('Authorized.')} check, connect, lock, verify and diff now use ${safe(grantPath(server))}`);
    if (!tokens?.refresh) notice('The issuer gave no refresh token, so log in again when this token runs out.');
    return EXIT.ok;
  } catch (error) {
    if (!(error instanceof OAuthError)) throw error;
    notice(`${errorColors.red('not authorized:')} ${safe(error.message)}`);
    return error.problem.kind === 'unavailable' ? EXIT.unhealthy : EXIT.notJudged;
  } finally {
    loopback.close();
  }
}

export async function runLogout(url: string, flags: TlsFlags): Promise<void> {
  const options = await tlsOptionsOf(flags);
  const server = parseEndpoint(url);
  const path = grantPath(server);
  const shown = safe(displayUrl(server));
  if (!existsSync(path)) return print(`No authorization is saved for ${shown}.`);
  const saved = await withGrantLock(path, async () => {
    const last = readUnlessDamaged(path);
    rmSync(path, { force: true });
    return last;
  });
  const revoked = saved && (await revoke(saved.grant, localContext(server, options, saved.isPublic)));
  print(
    `Removed the authorization for ${shown}. ${revoked ? 'The issuer revoked the grant.' : 'The grant may still be listed at its issuer.'}`,
  );
}
