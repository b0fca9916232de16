import * as z from 'zod';
import { runYielding } from '../../base/steps.ts';
import { readChannelMetrics } from '../../service/alerts/channel-metrics.ts';
import { withBytePool } from '../../service/context.ts';
import { endpointUrlSchema, probeForCaller } from '../../service/endpoints/target.ts';
import { monitorFacts } from '../../service/monitors/facts.ts';
import { Exposition } from '../prometheus/exposition.ts';
import { addProbeMetrics } from '../prometheus/probe-metrics.ts';
import { addChannelMetrics, addMonitorMetrics } from '../prometheus/tenant-metrics.ts';
import { route } from '../route.ts';

/**
 * After the probe times out, closing the session may take 2 s more, and the response must still reach Prometheus.
 */
const SCRAPE_MARGIN_MS = 2500;

function probeTimeoutMs(request: Request): number | undefined {
  const scrapeMs = Number(request.headers.get('x-prometheus-scrape-timeout-seconds')) * 1000;
  return scrapeMs > 0 ? Math.min(Math.max(scrapeMs - SCRAPE_MARGIN_MS, scrapeMs / 2), 60_000) : undefined;
}

export const prometheusRoutes = [
  route({
    method: 'get',
    path: '/metrics',
    auth: 'key',
    id: 'getMetrics',
    summary: "The caller's monitors and channels, for Prometheus",
    response: 'text/plain',
    async handle({ service, tenant }) {
      const metrics = new Exposition();
      await runYielding(addMonitorMetrics(metrics, await monitorFacts(service, tenant)));
      addChannelMetrics(metrics, await readChannelMetrics(service, tenant));
      return metrics.response();
    },
  }),
  route({
    method: 'get',
    path: '/probe',
    auth: 'key',
    id: 'probeTarget',
    summary: "Check one target now, in blackbox_exporter's manner. Nothing is stored",
    query: z.object({
      target: endpointUrlSchema,
      expect_auth: z.stringbool().default(false).describe('An authorization challenge counts as a success'),
      expected_tools: z.string().max(13_000).default('').describe('Names that must be listed, with commas between'),
    }),
    response: 'text/plain',
    async handle({ service, caller, query, request }) {
      const { observation } = await withBytePool(service, (metered) =>
        probeForCaller(metered, caller, {
          url: query.target.href,
          timeoutMs: probeTimeoutMs(request),
          expectedTools: query.expected_tools.split(/\s*,\s*/).filter(Boolean),
        }),
      );
      const metrics = new Exposition();
      addProbeMetrics(metrics, observation.result, query.expect_auth);
      return metrics.response();
    },
  }),
];
