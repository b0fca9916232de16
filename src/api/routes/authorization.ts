import * as z from 'zod';
import { monitorSchema } from '../../service/monitors/schemas.ts';
import { getMonitor } from '../../service/monitors/views.ts';
import {
  clientDocument,
  finishAuthorization,
  forgetGrant,
  proposeAuthorization,
  startAuthorization,
} from '../../service/oauth/authorization.ts';
import {
  authorizationRequestSchema,
  CLIENT_DOCUMENT_PATH,
  proposalSchema,
  startedAuthorizationSchema,
} from '../../service/oauth/schemas.ts';
import { route } from '../route.ts';

export const authorizationRoutes = [
  route({
    method: 'get',
    path: '/v1/monitors/:id/sign-in',
    auth: 'key',
    id: 'proposeAuthorization',
    summary: 'See the issuer and scopes that authorizing a monitor would use',
    response: proposalSchema,
    handle: ({ service, caller, params }) => proposeAuthorization(service, caller, params.id),
  }),
  route({
    method: 'post',
    path: '/v1/monitors/:id/sign-in',
    auth: 'key',
    id: 'startAuthorization',
    summary: 'Start an OAuth authorization, and get the URL to open in a browser',
    body: authorizationRequestSchema,
    response: startedAuthorizationSchema,
    handle: ({ service, caller, params, body }) => startAuthorization(service, caller, params.id, body),
  }),
  route({
    method: 'post',
    path: '/v1/monitors/:id/sign-in/finish',
    auth: 'key',
    id: 'finishAuthorization',
    summary: 'Finish an authorization with the URL that the browser came back to',
    body: z.strictObject({ callback_url: z.url().max(16_384) }),
    response: monitorSchema,
    async handle({ service, tenant, params, body }) {
      await finishAuthorization(service, tenant, params.id, new URL(body.callback_url).searchParams);
      return getMonitor(service, tenant, params.id);
    },
  }),
  route({
    method: 'delete',
    path: '/v1/monitors/:id/sign-in',
    auth: 'key',
    id: 'signOut',
    summary: "Forget and revoke a monitor's OAuth tokens",
    handle: ({ service, tenant, params }) => forgetGrant(service, tenant, params.id),
  }),
  route({
    method: 'get',
    path: CLIENT_DOCUMENT_PATH,
    auth: 'none',
    id: 'getClientMetadata',
    summary: "The service's OAuth Client ID Metadata Document, for authorization servers",
    response: z.looseObject({ client_id: z.string() }),
    handle: ({ service }) => clientDocument(service),
  }),
];
