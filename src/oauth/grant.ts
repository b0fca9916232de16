import { sameIssuer } from '../probe/oauth/urls.ts';
import { type Authority, splitScope } from './authority.ts';
import type { Problem } from './problem.ts';

export type ClientAuthMethod = 'none' | 'client_secret_basic' | 'client_secret_post';

export interface Client {
  id: string;
  secret?: string;
  /** Absent until it is known which one the authorization server takes. */
  method?: ClientAuthMethod;
}

/** Times are epoch milliseconds. */
export interface Tokens {
  access: string;
  refresh: string | null;
  /** Null when the authorization server did not say. */
  expiresAt: number | null;
  renewAt: number;
  /** Set when the MCP server refused this token while it was new: until then, another would do no better. */
  keepUntil?: number;
}

/** The OAuth credentials for one MCP server. Plain JSON, with secrets. */
export interface Grant {
  type: 'client_credentials' | 'authorization_code';
  /** The only origin that may see the access token. */
  origin: string;
  client: Client;
  /** Empty for client credentials that take whatever the server asks for. */
  scopes: string[];
  /** The only issuer that may see the client's secret and the refresh token. Null until the owner names one. */
  issuer: string | null;
  /** As it was at the last success. */
  authority: Authority | null;
  tokens: Tokens | null;
  /** Why the last renewal failed, if it did. */
  problem: Problem | null;
}

/** The `oauth` setting of a monitor. */
export interface OAuthSettings {
  client_id: string;
  client_secret?: string;
  scope?: string;
  issuer?: string;
}

/**
 * The grant to use, given the stored one and its owner's current settings. New client credentials inherit the pinned
 * issuer, so that replacing a secret never accepts a different issuer as a side effect.
 */
export function effectiveGrant(stored: Grant | null, url: string, settings: OAuthSettings | null): Grant | null {
  if (!stored && !settings) return null;
  const { origin } = new URL(url);
  const own = stored?.origin === origin ? stored : null;
  if (!settings) return own?.type === 'authorization_code' ? own : null;

  const { client_id: id, client_secret: secret } = settings;
  const kept = settings.issuer && !sameIssuer(settings.issuer, own?.issuer ?? '') ? null : own;
  const scopes = splitScope(settings.scope);
  if (kept?.client.id === id) {
    const sameSecret = kept.client.secret === secret;
    if (kept.type === 'authorization_code') return sameSecret || !secret ? kept : { ...kept, client: { id, secret } };
    if (sameSecret && kept.scopes.join(' ') === scopes.join(' ')) return kept;
  }
  if (!secret) return null;
  const issuer = kept?.issuer ?? settings.issuer ?? null;
  const authority = kept?.authority ?? null;
  return {
    type: 'client_credentials',
    origin,
    client: { id, secret },
    scopes,
    issuer,
    authority,
    tokens: null,
    problem: null,
  };
}
