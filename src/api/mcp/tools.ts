import * as z from 'zod';
import { isoTime } from '../../base/time.ts';
import { connectResultSchema } from '../../compat/result.ts';
import { checkEndpoint, checkInputSchema, endpointCheckSchema } from '../../service/endpoints/check.ts';
import { connectEndpoint, connectInputSchema } from '../../service/endpoints/connect.ts';
import {
  daysSchema,
  endpointStatus,
  knownTools,
  knownToolsSchema,
  statusReportSchema,
} from '../../service/endpoints/reports.ts';
import { sinceSchema } from '../../service/endpoints/since.ts';
import { endpointUrlSchema as url } from '../../service/endpoints/target.ts';
import { invalidFields } from '../../service/errors.ts';
import { pageOfLists, truncateDrift } from './for-agent.ts';
import { MONITOR_TOOLS } from './monitor-tools.ts';
import { type McpTool, mcpTool } from './tool.ts';

const nextCursor = z.string().nullable().describe('Pass it to get_known_tools for the next page of the lists');

const AS_MONITOR = 'For a URL that you monitor, the answer comes from that monitor, and `monitor` gives its state.';

export const MCP_TOOLS: McpTool[] = [
  mcpTool({
    name: 'check_mcp_endpoint',
    title: 'Check an MCP endpoint',
    description: `Probes a remote MCP server now. Reports its status (up, degraded, auth_required, inconclusive or down), latency, protocol version, authorization method, findings, and what changed since the last check. It never calls a tool. ${AS_MONITOR} Counts against the daily quota.`,
    probes: true,
    input: checkInputSchema.pick({ url: true, include_tools: true }),
    output: endpointCheckSchema.extend({ nextCursor: nextCursor.optional() }),
    async run(service, caller, input) {
      const { result } = await checkEndpoint(service, caller, input);
      const { drift, truncated } = truncateDrift(result.drift);
      const page =
        input.include_tools && result.snapshotHash ? pageOfLists(result, result.snapshotHash as string, 0) : null;
      return { ...result, drift, ...page, truncated: truncated || page?.truncated };
    },
  }),
  mcpTool({
    name: 'check_schema_drift',
    title: 'Check for drift',
    description: `Probes a remote MCP server now and reports how its tools, prompts, resources and instructions changed: breaking, risky, compatible or cosmetic, with example arguments that no longer work. textChanges lists changed words that reach the model, whatever the severity. A null drift means that nothing was compared. Keep the returned snapshotHash and pass it as "since" next time, so that another caller's check cannot hide a change from you. ${AS_MONITOR} Counts against the daily quota.`,
    probes: true,
    input: z.strictObject({ url, since: sinceSchema.optional() }),
    output: endpointCheckSchema
      .pick({
        endpoint: true,
        status: true,
        drift: true,
        toolsHash: true,
        snapshotHash: true,
        unreadable: true,
        error: true,
        monitor: true,
      })
      .extend({ lastChangedAt: knownToolsSchema.shape.lastChangedAt }),
    async run(service, caller, input) {
      const { result, lastChangedAt } = await checkEndpoint(service, caller, input);
      const { endpoint, status, toolsHash, snapshotHash, unreadable, error, monitor } = result;
      return {
        endpoint,
        status,
        ...truncateDrift(result.drift),
        toolsHash,
        snapshotHash,
        unreadable,
        lastChangedAt: isoTime(lastChangedAt),
        error,
        monitor,
      };
    },
  }),
  mcpTool({
    name: 'get_uptime',
    title: "Get an endpoint's uptime",
    description: `Reports the time-weighted uptime and the incidents of a remote MCP server from earlier checks of exactly this URL. coveragePercent says how much of the period has evidence. ${AS_MONITOR} Sends no probe and uses no quota.`,
    probes: false,
    input: z.strictObject({ url, days: daysSchema }),
    output: statusReportSchema,
    run: (service, { tenant }, input) => endpointStatus(service, tenant, input.url, input.days),
  }),
  mcpTool({
    name: 'get_known_tools',
    title: "Get an endpoint's last known tools",
    description: `Returns the tools, prompts, resources, templates and instructions that a remote MCP server listed at the last check of exactly this URL, up to 200 of each a page. ${AS_MONITOR} Sends no probe and uses no quota.`,
    probes: false,
    input: z.strictObject({ url, cursor: z.string().optional().describe('The `nextCursor` of the page before') }),
    output: knownToolsSchema.extend({ nextCursor }),
    async run(service, { tenant }, input) {
      const known = await knownTools(service, tenant, input.url);
      const [start = '', hash] = input.cursor ? input.cursor.split('.') : ['0', known.snapshotHash];
      if (hash !== known.snapshotHash || !/^\d+$/.test(start)) {
        throw invalidFields({ cursor: 'is not a cursor of the current list. Start again without it' });
      }
      return { ...known, ...pageOfLists(known, hash, Number(start)) };
    },
  }),
  mcpTool({
    name: 'connect_check',
    title: 'Will it work in my client?',
    description:
      'Probes a remote MCP server now, without credentials unless you monitor it, and says for each client (or the one given) whether it works, needs_setup, is partial, fails or is unknown. Each verdict has its reasons, with a fix and a dated source, and the command or config snippet that adds the server. Counts against the daily quota.',
    probes: true,
    input: connectInputSchema.pick({ url: true, client: true }),
    output: connectResultSchema,
    run: connectEndpoint,
  }),
  ...MONITOR_TOOLS,
];
