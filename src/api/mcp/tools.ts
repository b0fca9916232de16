import * as z from 'zod';
import { isoTime } from '../../base/time.ts';
import { connectResultSchema } from '../../compat/result.ts';
import { checkResultSchema } from '../../probe/result.ts';
import { checkEndpoint, checkInputSchema } from '../../service/endpoints/check.ts';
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
import { pageOfTools, truncateDrift } from './for-agent.ts';
import { type McpTool, mcpTool } from './tool.ts';

const nextCursor = z.string().nullable().describe('Pass it to get_known_tools for the next page of tools');

export const MCP_TOOLS: McpTool[] = [
  mcpTool({
    name: 'check_mcp_endpoint',
    title: 'Check an MCP endpoint',
    description:
      'Probes a remote MCP server now. Reports its status (up, degraded, auth_required, inconclusive or down), latency, protocol version, authorization method, findings, and how its tools changed since the last check. It only lists tools and never calls one. Counts against the daily quota.',
    probes: true,
    input: checkInputSchema.pick({ url: true, include_tools: true }),
    output: checkResultSchema.extend({ nextCursor: nextCursor.optional() }),
    async run(service, caller, input) {
      const { result } = await checkEndpoint(service, caller, input);
      const { drift, truncated } = truncateDrift(result.drift);
      const page = result.tools && pageOfTools(result.tools, result.toolsHash as string, 0);
      return { ...result, drift, ...page, truncated: truncated || page?.truncated };
    },
  }),
  mcpTool({
    name: 'check_schema_drift',
    title: 'Check for tool drift',
    description:
      "Probes a remote MCP server now and reports how its tools changed: breaking, risky, compatible or cosmetic, with example arguments that no longer work. Keep the returned toolsHash and pass it as `since` next time, so that another caller's check cannot hide a change from you. Counts against the daily quota.",
    probes: true,
    input: z.strictObject({ url, since: sinceSchema.optional() }),
    output: checkResultSchema
      .pick({ endpoint: true, status: true, drift: true, toolsHash: true, error: true })
      .extend({ lastChangedAt: knownToolsSchema.shape.lastChangedAt }),
    async run(service, caller, input) {
      const { result, lastChangedAt } = await checkEndpoint(service, caller, input);
      const { endpoint, status, toolsHash, error } = result;
      return {
        endpoint,
        status,
        ...truncateDrift(result.drift),
        toolsHash,
        lastChangedAt: isoTime(lastChangedAt),
        error,
      };
    },
  }),
  mcpTool({
    name: 'get_uptime',
    title: "Get an endpoint's uptime",
    description:
      'Reports the time-weighted uptime and the incidents of a remote MCP server from earlier checks of exactly this URL. coveragePercent says how much of the period has evidence. Sends no probe and uses no quota.',
    probes: false,
    input: z.strictObject({ url, days: daysSchema }),
    output: statusReportSchema,
    run: (service, { tenant }, input) => endpointStatus(service, tenant, input.url, input.days),
  }),
  mcpTool({
    name: 'get_known_tools',
    title: "Get an endpoint's last known tools",
    description:
      'Returns the tool definitions that a remote MCP server listed at the last check of exactly this URL, up to 200 a page. Sends no probe and uses no quota.',
    probes: false,
    input: z.strictObject({ url, cursor: z.string().optional().describe('The `nextCursor` of the page before') }),
    output: knownToolsSchema.extend({ nextCursor }),
    async run(service, { tenant }, input) {
      const known = await knownTools(service, tenant, input.url);
      const [start = '', hash] = input.cursor ? input.cursor.split('.') : ['0', known.toolsHash];
      if (hash !== known.toolsHash || !/^\d+$/.test(start)) {
        throw invalidFields({ cursor: 'is not a cursor of the current list. Start again without it' });
      }
      return { ...known, ...pageOfTools(known.tools, hash, Number(start)) };
    },
  }),
  mcpTool({
    name: 'connect_check',
    title: 'Will it work in my client?',
    description:
      'Probes a remote MCP server now, without credentials, and says for each client (or the one given) whether it works, needs_setup, is partial, fails or is unknown. Each verdict has its reasons, with a fix and a dated source, and the command or config snippet that adds the server. Counts against the daily quota.',
    probes: true,
    input: connectInputSchema.pick({ url: true, client: true }),
    output: connectResultSchema,
    run: connectEndpoint,
  }),
];
