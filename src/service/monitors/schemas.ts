import * as z from 'zod';
import { driftSchema } from '../../drift/model/drift.ts';
import type { Tool } from '../../drift/tool-list.ts';
import { INCIDENT_KINDS, RESOLUTIONS } from '../../health/events.ts';
import { MONITOR_STATES } from '../../health/health.ts';
import { monitorInputSchema } from '../../health/monitor-settings.ts';
import { checkResultSchema, toolSchema } from '../../probe/result.ts';
import { ERROR_CODES, STATUSES } from '../../probe/vocabulary.ts';
import { uptimeReportSchema } from '../history/read.ts';
import { grantSchema } from '../oauth/schemas.ts';

// The shapes in which the API returns a monitor and its history.

export const incidentSchema = z.object({
  id: z.string(),
  kind: z.enum(INCIDENT_KINDS),
  status: z.enum(['down', 'degraded']).describe('The state that it puts the monitor in'),
  code: z.enum(ERROR_CODES),
  message: z.string(),
  startedAt: z.string().describe('The first check that showed it'),
  confirmedAt: z.string(),
  endedAt: z.string().nullable(),
  resolution: z.enum(RESOLUTIONS).nullable(),
});

export const incidentDetailSchema = incidentSchema.extend({
  drift: driftSchema.nullable().describe('Kept until 30 days after the end'),
  attempts: z
    .array(
      z.object({
        location: z.string(),
        checkedAt: z.string(),
        status: z
          .enum([...STATUSES, 'unreachable', 'offline'])
          .describe('`unreachable`: the location did not answer. `offline`: its own network was out'),
        code: z.enum(ERROR_CODES).nullable(),
        message: z.string().nullable(),
        latencyMs: z.number().nullable(),
        protocolVersion: z.string().nullable(),
        toolsHash: z.string().nullable(),
        round: z.number().describe('Attempts of one check share a number, counted from 1'),
      }),
    )
    .describe('What each location saw in the checks that confirmed it, and whenever that changed'),
});

const given = monitorInputSchema.required().shape;

const configSchema = z.object({
  ...given,
  interval: z.number().describe('Seconds'),
  timeout: z.number().describe('Milliseconds'),
  confirm_for: z.number().describe('Seconds'),
  expected_tools: z.array(z.string()),
  drift_tools: z.array(z.string()).describe('Empty for all'),
  oauth: given.oauth.nullable(),
  channels: given.channels.nullable(),
  webhook_url: given.webhook_url.nullable(),
});

export const monitorSchema = z.object({
  id: z.string(),
  name: z.string(),
  host: z.string(),
  state: z.enum(MONITOR_STATES),
  inMaintenance: z.boolean(),
  managed: z.boolean().describe('It comes from the config file, and is changed there'),
  createdAt: z.string(),
  config: configSchema.describe('Secrets read `***`'),
  grant: grantSchema.nullable().describe('Its OAuth grant, without the tokens'),
  lastCheck: checkResultSchema.nullable(),
  drift: driftSchema.nullable().describe('From the baseline, within scope; null when there is none'),
  toolsHash: z.string().nullable().describe('The list that `drift` leads to, or else the latest: what accept takes'),
  baselineHash: z.string().nullable(),
  uptimePercent: z.number().nullable().describe('Over 30 days'),
  openIncidents: z.array(incidentSchema),
});

export const latencySchema = z.object({
  period: z.enum(['hour', 'day']),
  items: z.array(
    z.object({
      startedAt: z.string(),
      checks: z.number(),
      p50Ms: z.number(),
      p95Ms: z.number(),
      p99Ms: z.number(),
      maxMs: z.number(),
    }),
  ),
});

export const monitorToolsSchema = z.object({
  endpoint: z.string(),
  tools: z.array(toolSchema),
  toolCount: z.number(),
  toolsHash: z.string(),
  observedAt: z.string(),
  lastChangedAt: z.string().nullable(),
});

export const monitorStatusSchema = uptimeReportSchema.extend({
  endpoint: z.string(),
  incidents: z.array(incidentSchema.extend({ monitorId: z.string() })),
  lastCheck: monitorSchema.shape.lastCheck,
});

export type MonitorTools = Omit<z.infer<typeof monitorToolsSchema>, 'tools'> & { tools: Tool[] };
export type MonitorStatus = z.infer<typeof monitorStatusSchema>;
export type MonitorView = z.infer<typeof monitorSchema>;
export type IncidentDetail = z.infer<typeof incidentDetailSchema>;
export type LatencyReport = z.infer<typeof latencySchema>;
