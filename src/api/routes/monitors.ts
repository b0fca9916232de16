import * as z from 'zod';
import { monitorInputSchema, monitorPatchSchema } from '../../health/monitor-settings.ts';
import { checkResultSchema } from '../../probe/result.ts';
import { changeRecordSchema } from '../../service/history/read.ts';
import { acceptDrift, acceptSchema } from '../../service/monitors/accept.ts';
import { checkMonitorNow } from '../../service/monitors/check-now.ts';
import {
  getIncident,
  incidentQuerySchema,
  listIncidents,
  listTenantIncidents,
} from '../../service/monitors/incidents.ts';
import { createMonitor, deleteMonitor, updateMonitor } from '../../service/monitors/manage.ts';
import * as reports from '../../service/monitors/reports.ts';
import {
  failedCheckSchema,
  incidentDetailSchema,
  incidentWithAttemptsSchema,
  latencySchema,
  monitorSchema,
  monitorStatusSchema,
  monitorToolsSchema,
  tenantIncidentSchema,
} from '../../service/monitors/schemas.ts';
import { endSilence, silenceMonitor, silenceSchema } from '../../service/monitors/silence.ts';
import { getMonitor, listMonitors, monitorQuerySchema } from '../../service/monitors/views.ts';
import { pageQuerySchema, pageSchema } from '../../service/paging.ts';
import { route } from '../route.ts';

const savedMonitorSchema = monitorSchema.extend({
  webhookSecret: z.string().optional().describe('Signs the events sent to `webhook_url`. It is shown only this once'),
});

const daysQuery = (days: number): z.ZodType<{ days: number }> =>
  z.object({ days: z.coerce.number().int().min(1).max(365).default(days) });

export const monitorRoutes = [
  route({
    method: 'get',
    path: '/v1/monitors',
    auth: 'key',
    id: 'listMonitors',
    summary: 'List and search monitors',
    query: monitorQuerySchema,
    response: pageSchema(monitorSchema),
    handle: ({ service, tenant, query }) => listMonitors(service, tenant, query),
  }),
  route({
    method: 'post',
    path: '/v1/monitors',
    auth: 'key',
    id: 'createMonitor',
    summary: 'Create a monitor; its first check runs at once',
    body: monitorInputSchema,
    status: 201,
    response: savedMonitorSchema,
    handle: ({ service, tenant, body }) => createMonitor(service, tenant, body),
  }),
  route({
    method: 'get',
    path: '/v1/monitors/:id',
    auth: 'key',
    id: 'getMonitor',
    summary: 'Read a monitor',
    response: monitorSchema,
    handle: ({ service, tenant, params }) => getMonitor(service, tenant, params.id),
  }),
  route({
    method: 'patch',
    path: '/v1/monitors/:id',
    auth: 'key',
    id: 'updateMonitor',
    summary: 'Change settings; null returns one to its default',
    body: monitorPatchSchema,
    response: savedMonitorSchema,
    handle: ({ service, tenant, params, body }) => updateMonitor(service, tenant, params.id, body),
  }),
  route({
    method: 'delete',
    path: '/v1/monitors/:id',
    auth: 'key',
    id: 'deleteMonitor',
    summary: 'Delete a monitor and its history',
    handle: ({ service, tenant, params }) => deleteMonitor(service, tenant, params.id),
  }),
  route({
    method: 'post',
    path: '/v1/monitors/:id/check',
    auth: 'key',
    id: 'checkMonitor',
    summary: "Check a monitor now, against the day's quota",
    response: checkResultSchema.extend({ monitor: monitorSchema }),
    handle: ({ service, caller, params }) => checkMonitorNow(service, caller, params.id),
  }),
  route({
    method: 'post',
    path: '/v1/monitors/:id/accept',
    auth: 'key',
    id: 'acceptDrift',
    summary: 'Make the current snapshot, or some of its items, the baseline',
    body: acceptSchema,
    response: monitorSchema,
    handle: ({ service, tenant, params, body }) => acceptDrift(service, tenant, params.id, body),
  }),
  route({
    method: 'post',
    path: '/v1/monitors/:id/silence',
    auth: 'key',
    id: 'silenceMonitor',
    summary: 'Start a maintenance window now',
    body: silenceSchema,
    response: monitorSchema,
    handle: ({ service, tenant, params, body }) => silenceMonitor(service, tenant, params.id, body),
  }),
  route({
    method: 'delete',
    path: '/v1/monitors/:id/silence',
    auth: 'key',
    id: 'endSilence',
    summary: 'End a silence',
    response: monitorSchema,
    handle: ({ service, tenant, params }) => endSilence(service, tenant, params.id),
  }),
  route({
    method: 'get',
    path: '/v1/incidents',
    auth: 'key',
    id: 'listAllIncidents',
    summary: 'The incidents of all monitors, newest first',
    query: incidentQuerySchema,
    response: pageSchema(tenantIncidentSchema),
    handle: ({ service, tenant, query }) => listTenantIncidents(service, tenant, query),
  }),
  route({
    method: 'get',
    path: '/v1/monitors/:id/failures',
    auth: 'key',
    id: 'listFailedChecks',
    summary: "A monitor's last 20 failed checks, confirmed or not, newest first",
    response: z.object({ items: z.array(failedCheckSchema) }),
    handle: ({ service, tenant, params }) => reports.monitorFailures(service, tenant, params.id),
  }),
  route({
    method: 'get',
    path: '/v1/monitors/:id/incidents',
    auth: 'key',
    id: 'listIncidents',
    summary: "A monitor's incidents, newest first",
    query: pageQuerySchema,
    response: pageSchema(incidentWithAttemptsSchema),
    handle: ({ service, tenant, params, query }) => listIncidents(service, tenant, params.id, query),
  }),
  route({
    method: 'get',
    path: '/v1/monitors/:id/incidents/:incident',
    auth: 'key',
    id: 'getIncident',
    summary: 'An incident, with its drift and what each attempt saw',
    response: incidentDetailSchema,
    handle: ({ service, tenant, params }) => getIncident(service, tenant, params.id, params.incident),
  }),
  route({
    method: 'get',
    path: '/v1/monitors/:id/drift',
    auth: 'key',
    id: 'listMonitorChanges',
    summary: 'Every recorded change, newest first',
    query: pageQuerySchema,
    response: pageSchema(changeRecordSchema),
    handle: ({ service, tenant, params, query }) => reports.monitorChanges(service, tenant, params.id, query),
  }),
  route({
    method: 'get',
    path: '/v1/monitors/:id/status',
    auth: 'key',
    id: 'getMonitorStatus',
    summary: 'Uptime, coverage and incidents',
    query: daysQuery(30),
    response: monitorStatusSchema,
    handle: ({ service, tenant, params, query }) => reports.monitorStatus(service, tenant, params.id, query.days),
  }),
  route({
    method: 'get',
    path: '/v1/monitors/:id/latency',
    auth: 'key',
    id: 'getMonitorLatency',
    summary: 'Latency percentiles: by the hour for up to 7 days, by the day beyond',
    query: daysQuery(1),
    response: latencySchema,
    handle: ({ service, tenant, params, query }) => reports.monitorLatency(service, tenant, params.id, query.days),
  }),
  route({
    method: 'get',
    path: '/v1/monitors/:id/tools',
    auth: 'key',
    id: 'getMonitorTools',
    summary: 'The latest snapshot: tools, instructions, prompts and resources',
    response: monitorToolsSchema,
    handle: ({ service, tenant, params }) => reports.monitorTools(service, tenant, params.id),
  }),
];
