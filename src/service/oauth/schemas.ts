import * as z from 'zod';
import { isoTime } from '../../base/time.ts';
import type { Grant } from '../../oauth/grant.ts';
import type { Service } from '../context.ts';

export const CALLBACK_PATH = '/oauth/callback';
export const CLIENT_DOCUMENT_PATH = '/oauth/client-metadata.json';

/** The page on which a monitor's owner authorizes it. */
export function authorizationPageUrl({ publicUrl }: Service, monitorId: string): string {
  return `${publicUrl}/monitors/${monitorId}/sign-in`;
}

export const grantSchema = z.object({
  type: z.enum(['client_credentials', 'authorization_code']),
  issuer: z.string().nullable().describe('The pinned issuer; null until the first token'),
  clientId: z.string(),
  scopes: z.array(z.string()),
  tokenExpiresAt: z.string().nullable(),
  renewable: z.boolean().describe('False when there is no refresh token'),
  problem: z
    .object({ kind: z.enum(['refused', 'moved', 'unavailable']), message: z.string() })
    .nullable()
    .describe('Why the last renewal failed. `moved`: the server names another issuer'),
});

/** The part of a grant that its owner may see, without tokens or secrets. */
export function describeGrant({ type, issuer, client, scopes, tokens, problem }: Grant): z.infer<typeof grantSchema> {
  return {
    type,
    issuer,
    clientId: client.id,
    scopes,
    tokenExpiresAt: tokens?.expiresAt ? isoTime(tokens.expiresAt) : null,
    renewable: type === 'client_credentials' || Boolean(tokens?.refresh),
    problem: problem && { kind: problem.kind, message: problem.message },
  };
}

export const authorizationRequestSchema = z.strictObject({
  scope: z.string().max(2048).optional().describe('In place of the scopes that the server asks for'),
  issuer: z.string().max(2048).optional().describe('The issuer that you agree to. Needed if it has changed'),
});

export const proposalSchema = z.object({
  issuer: z.string(),
  pinnedIssuer: z.string().nullable().describe('Set when the monitor is pinned to another issuer than this'),
  scopes: z.array(z.string()),
  registration: z.enum(['pre-registered', 'cimd', 'dcr']).describe('Where the client id comes from'),
  redirectUri: z.string(),
});

export const startedAuthorizationSchema = proposalSchema.extend({
  authorizationUrl: z.string().describe('Open it in a browser'),
  expiresAt: z.string(),
});

export type AuthorizationRequest = z.infer<typeof authorizationRequestSchema>;
export type AuthorizationProposal = z.infer<typeof proposalSchema>;
export type StartedAuthorization = z.infer<typeof startedAuthorizationSchema>;
