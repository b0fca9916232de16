import * as z from 'zod';
import { driftSchema } from '../../drift/model/drift.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import { INCIDENT_KINDS, NOTE_TYPES, RESOLUTIONS } from '../../health/events.ts';
import { MONITOR_STATES } from '../../health/health.ts';
import { monitorInputSchema } from '../../health/monitor-settings.ts';
import { checkResultSchema, toolSchema } from '../../probe/result.ts';
import { ERROR_CODES, STATUSES } from '../../probe/vocabulary.ts';
import { uptimeReportSchema } from '../history/read.ts';
import { grantSchema } from '../oauth/schemas.ts';

// The shapes in which the API returns a monitor and its history.

const incidentSchema = z.object({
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

export const tenantIncidentSchema = incidentSchema.extend({ monitorId: z.string(), monitorName: z.string() });

export const incidentWithAttemptsSchema = incidentSchema.extend({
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
        detail: z.string().optional().describe("The server's own words"),
        slowMs: z.number().optional().describe('How long the check took with its calls, if longer than `slow_after`'),
        calls: checkResultSchema.shape.calls.describe('If one of them failed, or the check was slow'),
        round: z.number().describe('Attempts of one check share a number, counted from 1'),
      }),
    )
    .describe('What each location saw in the checks that confirmed it, and whenever that changed'),
});

export const incidentDetailSchema = incidentWithAttemptsSchema.extend({
  drift: driftSchema.nullable().describe('As its latest alert gave it. Kept until 30 days after the end'),
  updates: z
    .array(
      z.object({
        at: z.string(),
        type: z.enum(NOTE_TYPES),
        message: z.string(),
        drift: driftSchema.nullable().describe('The drift that opened the incident, if a later alert gave another'),
      }),
    )
    .describe('Its alerts and what its owner did, oldest first'),
});

export const failedCheckSchema = z.object({
  checkedAt: z.string(),
  status: z.enum(STATUSES),
  code: z.enum(ERROR_CODES).nullable(),
  message: z.string().nullable(),
  detail: z.string().nullable().describe("The server's own words, or why a call failed"),
  latencyMs: z.number(),
});

const given = monitorInputSchema.required().shape;

const configSchema = z.object({
  ...given,
  interval: z.number().describe('Seconds'),
  timeout: z.number().describe('Milliseconds'),
  confirm_for: z.number().describe('Seconds'),
  slow_after: z.number().nullable().describe('Milliseconds'),
  tls: given.tls.nullable(),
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
  labels: given.labels,
  inMaintenance: z.boolean().describe('A maintenance window or a silence is running'),
  silencedUntil: z.string().nullable(),
  awaitingAuthorization: z.boolean().describe('The server asks for OAuth, and the monitor waits to be authorized'),
  offersCapabilities: z
    .boolean()
    .describe('Its checks offer elicitation, sampling and roots. False if version 0.1.0 made it'),
  managed: z.boolean().describe('It comes from the config file, and is changed there'),
  createdAt: z.string(),
  config: configSchema.describe('Secrets read `***`'),
  grant: grantSchema.nullable().describe('Its OAuth grant, without the tokens'),
  lastCheck: checkResultSchema.nullable(),
  drift: driftSchema.nullable().describe('From the baseline, within scope; null when there is none'),
  snapshotHash: z.string().nullable().describe('Of what `drift` leads to, or else of the latest: what accept takes'),
  toolsHash: z.string().nullable().describe('Of the tools in that snapshot'),
  suggestedIgnore: z.array(z.string()).describe('The `drift_ignore` entries for the fields that change at every check'),
  acceptedChanging: z
    .array(z.string())
    .describe('Such fields that were accepted. They raise no drift while they keep changing'),
  baselineHash: z.string().nullable().describe('The `toolsHash` of the baseline'),
  baselineSnapshotHash: z.string().nullable(),
  uptimePercent: z.number().nullable().describe('Over 30 days'),
  successPercent: z.number().nullable().describe('Over 30 days: the share of all checks that passed, confirmed or not'),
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
  ...checkResultSchema.pick({ instructions: true, prompts: true, resources: true, resourceTemplates: true }).shape,
  capabilities: z.record(z.string(), z.unknown()).optional(),
  toolCount: z.number(),
  toolsHash: z.string(),
  snapshotHash: z.string(),
  observedAt: z.string(),
  lastChangedAt: z.string().nullable(),
});

export const monitorStatusSchema = uptimeReportSchema.extend({
  endpoint: z.string(),
  successPercent: z.number().nullable().describe('The share of all checks that passed, confirmed or not'),
  incidents: z.array(incidentSchema.extend({ monitorId: z.string() })),
  lastCheck: monitorSchema.shape.lastCheck,
});

export type MonitorTools = Omit<z.infer<typeof monitorToolsSchema>, keyof Snapshot> & Snapshot;
export type MonitorStatus = z.infer<typeof monitorStatusSchema>;
export type MonitorView = z.infer<typeof monitorSchema>;
export type IncidentDetail = z.infer<typeof incidentDetailSchema>;
export type IncidentWithAttempts = z.infer<typeof incidentWithAttemptsSchema>;
export type TenantIncident = z.infer<typeof tenantIncidentSchema>;
export type FailedCheck = z.infer<typeof failedCheckSchema>;
export type LatencyReport = z.infer<typeof latencySchema>;
