import type { Tool } from '@modelcontextprotocol/server';
import type { MonitorInput } from '../../../health/monitor-settings.ts';
import { notesTools, PAYMENT_TOOLS, searchTools, TICKET_TOOLS, weatherTools } from './tools.ts';

/** How a sample server answers at the moment. */
export interface Behaviour {
  tools: Tool[];
  /** An HTTP status to fail with, or no answer at all. */
  failure?: 502 | 503 | 'hang-up';
  /** The one bearer token that it takes. */
  token?: string;
  /** It answers every request with an OAuth challenge. */
  oauth?: boolean;
}

export interface Sample {
  normally: Behaviour;
  latencyMs: number;
  settings?: Partial<MonitorInput>;
}

const TOKEN = 'sample-token';

const samples = {
  'docs-search': { normally: { tools: searchTools() }, latencyMs: 120 },
  payments: { normally: { tools: PAYMENT_TOOLS }, latencyMs: 210 },
  notes: { normally: { tools: notesTools() }, latencyMs: 70 },
  tickets: {
    normally: { tools: TICKET_TOOLS, token: TOKEN },
    latencyMs: 150,
    settings: { headers: { Authorization: `Bearer ${TOKEN}` } },
  },
  crm: { normally: { tools: [], oauth: true }, latencyMs: 90, settings: { expect_auth: true } },
  weather: { normally: { tools: weatherTools() }, latencyMs: 45, settings: { drift_scope: 'breaking' } },
} satisfies Record<string, Sample>;

export type SampleName = keyof typeof samples;

export const SAMPLES: Record<SampleName, Sample> = samples;
export const SAMPLE_NAMES = Object.keys(SAMPLES) as SampleName[];
