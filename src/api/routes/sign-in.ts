import * as z from 'zod';
import { monitorSchema } from '../../service/monitors/schemas.ts';
import { getMonitor } from '../../service/monitors/views.ts';
import {
  CLIENT_DOCUMENT_PATH,
  proposalSchema,
  signInRequestSchema,
  startedSignInSchema,
} from '../../service/oauth/schemas.ts';
import { clientDocument, finishSignIn, proposeSignIn, signOut, startSignIn } from '../../service/oauth/sign-in.ts';
import { route } from '../route.ts';

export const signInRoutes = [
  route({
    method: 'get',
    path: '/v1/monitors/:id/sign-in',
    auth: 'key',
    id: 'proposeSignIn',
    summary: 'See the issuer and scopes that signing a monitor in would use',
    response: proposalSchema,
    handle: ({ service, caller, tenant, params }) => proposeSignIn(service, { ...caller, tenant }, params.id),
  }),
  route({
    method: 'post',
    path: '/v1/monitors/:id/sign-in',
    auth: 'key',
    id: 'startSignIn',
    summary: 'Start an OAuth sign-in, and get the URL to open in a browser',
    body: signInRequestSchema,
    response: startedSignInSchema,
    handle: ({ service, caller, tenant, params, body }) => startSignIn(service, { ...caller, tenant }, params.id, body),
  }),
  route({
    method: 'post',
    path: '/v1/monitors/:id/sign-in/finish',
    auth: 'key',
    id: 'finishSignIn',
    summary: 'Finish a sign-in with the URL that the browser came back to',
    body: z.strictObject({ callback_url: z.url().max(16_384) }),
    response: monitorSchema,
    async handle({ service, tenant, params, body }) {
      await finishSignIn(service, tenant, params.id, new URL(body.callback_url).searchParams);
      return getMonitor(service, tenant, params.id);
    },
  }),
  route({
    method: 'delete',
    path: '/v1/monitors/:id/sign-in',
    auth: 'key',
    id: 'signOut',
    summary: "Forget and revoke a monitor's sign-in",
    handle: ({ service, tenant, params }) => signOut(service, tenant, params.id),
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
