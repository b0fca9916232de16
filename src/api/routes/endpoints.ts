import * as z from 'zod';
import { connectResultSchema } from '../../compat/result.ts';
import { checkEndpoint, checkInputSchema, endpointCheckSchema } from '../../service/endpoints/check.ts';
import { connectEndpoint, connectInputSchema } from '../../service/endpoints/connect.ts';
import {
  daysSchema,
  endpointChanges,
  endpointStatus,
  knownTools,
  knownToolsSchema,
  statusReportSchema,
} from '../../service/endpoints/reports.ts';
import { endpointUrlSchema } from '../../service/endpoints/target.ts';
import { changeRecordSchema } from '../../service/history/read.ts';
import { pageQuerySchema, pageSchema } from '../../service/paging.ts';
import { route } from '../route.ts';

export const endpointRoutes = [
  route({
    method: 'post',
    path: '/v1/check',
    auth: 'none',
    id: 'checkEndpoint',
    summary: 'Check an endpoint now, and see what changed',
    body: checkInputSchema,
    response: endpointCheckSchema,
    handle: async ({ service, caller, body }) => (await checkEndpoint(service, caller, body)).result,
  }),
  route({
    method: 'post',
    path: '/v1/connect',
    auth: 'none',
    id: 'connectEndpoint',
    summary: 'Which clients an endpoint will work in, and how to set each one up',
    body: connectInputSchema,
    response: connectResultSchema,
    handle: ({ service, caller, body }) => connectEndpoint(service, caller, body),
  }),
  route({
    method: 'get',
    path: '/v1/status',
    auth: 'none',
    id: 'getEndpointStatus',
    summary: "An endpoint's uptime and incidents, without a probe",
    query: z.object({ url: endpointUrlSchema, days: daysSchema }),
    response: statusReportSchema,
    handle: ({ service, tenant, query }) => endpointStatus(service, tenant, query.url, query.days),
  }),
  route({
    method: 'get',
    path: '/v1/tools',
    auth: 'none',
    id: 'getKnownTools',
    summary: "An endpoint's last known tools, prompts, resources and instructions, without a probe",
    query: z.object({ url: endpointUrlSchema }),
    response: knownToolsSchema,
    handle: ({ service, tenant, query }) => knownTools(service, tenant, query.url),
  }),
  route({
    method: 'get',
    path: '/v1/drift',
    auth: 'key',
    id: 'listEndpointChanges',
    summary: 'Every recorded change to what an endpoint lists, newest first',
    query: z.object({ url: endpointUrlSchema, ...pageQuerySchema.shape }),
    response: pageSchema(changeRecordSchema),
    handle: ({ service, tenant, query }) => endpointChanges(service, tenant, query.url, query),
  }),
];
