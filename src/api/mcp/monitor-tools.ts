import * as z from 'zod';
import { displayUrl } from '../../probe/endpoint.ts';
import { checkResultSchema } from '../../probe/result.ts';
import type { Caller, Tenant } from '../../service/context.ts';
import { resolveMonitor } from '../../service/endpoints/monitored.ts';
import { ServiceError } from '../../service/errors.ts';
import { incidentQuerySchema, listTenantIncidents } from '../../service/monitors/incidents.ts';
import { type MonitorView, monitorSchema, tenantIncidentSchema } from '../../service/monitors/schemas.ts';
import { listMonitors, monitorQuerySchema } from '../../service/monitors/views.ts';
import { type McpTool, mcpTool } from './tool.ts';

const PAGE_SIZE = 50;

const nextCursor = z.string().nullable().describe('Pass it as `cursor` for the next page');

function tenantOf({ tenant }: Caller): Tenant {
  if (!tenant) throw new ServiceError('unauthorized', 'This tool needs a key, sent as "Authorization: Bearer KEY".');
  return tenant;
}

const monitorSummarySchema = monitorSchema
  .pick({
    id: true,
    name: true,
    state: true,
    labels: true,
    inMaintenance: true,
    uptimePercent: true,
    openIncidents: true,
  })
  .extend({
    endpoint: z.string().describe("The monitor's URL, without its query string"),
    lastCheck: checkResultSchema
      .pick({ checkedAt: true, status: true, latencyMs: true, toolCount: true, error: true, calls: true })
      .nullable(),
  });

/** The schema leaves out every key that it does not name. */
function summaryOf(monitor: MonitorView): z.infer<typeof monitorSummarySchema> {
  return monitorSummarySchema.parse({ ...monitor, endpoint: displayUrl(new URL(monitor.config.url)) });
}

export const MONITOR_TOOLS: McpTool[] = [
  mcpTool({
    name: 'list_monitors',
    title: 'List your monitors',
    description:
      'Lists the MCP servers that you monitor, the worst state first, each with its state, open incidents, uptime over 30 days and last check. Needs a key. Sends no probe and uses no quota.',
    probes: false,
    input: z.strictObject(monitorQuerySchema.pick({ q: true, state: true, label: true, cursor: true }).shape),
    output: z.object({ items: z.array(monitorSummarySchema), nextCursor }),
    async run(service, caller, input) {
      const page = await listMonitors(service, tenantOf(caller), { ...input, order: 'trouble', limit: PAGE_SIZE });
      return { ...page, items: page.items.map(summaryOf) };
    },
  }),
  mcpTool({
    name: 'get_incidents',
    title: 'Get the incidents of your monitors',
    description:
      'Lists the incidents of all your monitors or of one, newest first: outages, drift, and servers that are slow, unstable or cannot be checked. Needs a key. Sends no probe and uses no quota.',
    probes: false,
    input: z.strictObject({
      monitor: z.string().min(1).max(8192).optional().describe("A monitor's id, name or URL"),
      open: z.boolean().optional().describe('True for open incidents alone, false for those that have ended'),
      cursor: incidentQuerySchema.shape.cursor,
    }),
    output: z.object({ items: z.array(tenantIncidentSchema), nextCursor }),
    async run(service, caller, input) {
      const tenant = tenantOf(caller);
      const monitor = input.monitor && (await resolveMonitor(service, tenant, input.monitor));
      return listTenantIncidents(service, tenant, { ...input, monitor, limit: PAGE_SIZE });
    },
  }),
];
