import type { Prompt, Resource, Tool } from '@modelcontextprotocol/server';
import type { MonitorInput } from '../../../health/monitor-settings.ts';
import {
  CRM_TOOLS,
  calendarTools,
  notesTools,
  ORDERS,
  PAYMENT_TOOLS,
  SHIPPING_TOOLS,
  searchTools,
  TICKET_TOOLS,
  weatherTools,
} from './tools.ts';

/** How a sample server answers at the moment. */
export interface Behaviour {
  /** A function is asked anew for each list. */
  tools: Tool[] | (() => Tool[]);
  instructions?: string;
  prompts?: Prompt[];
  resources?: Resource[];
  /** What every tool returns. */
  result?: object;
  /** It lists as usual, and its calls fail. */
  databaseDown?: boolean;
  /** How long it takes to answer, in place of its usual latency. */
  slowMs?: number;
  /** An HTTP status to fail with, or no answer at all. */
  failure?: 502 | 503 | 'hang-up';
  /** Only one connection in this many gets the failure. */
  failsOneIn?: number;
  /** The one bearer token that it takes. */
  token?: string;
  /** It wants a token from its own authorization server. */
  oauth?: boolean;
}

export interface Sample {
  normally: Behaviour;
  latencyMs: number;
  team: string;
  /** For its entry in the directory. */
  description: string;
  settings?: Partial<MonitorInput>;
}

const TOKEN = 'sample-token';

const samples = {
  'docs-search': {
    normally: { tools: searchTools() },
    latencyMs: 120,
    team: 'platform',
    description: 'Searches and reads the product documentation.',
  },
  payments: {
    normally: { tools: PAYMENT_TOOLS },
    latencyMs: 210,
    team: 'billing',
    description: 'Invoices and refunds.',
  },
  orders: {
    normally: ORDERS,
    latencyMs: 110,
    team: 'billing',
    description: 'Finds orders, and helps to handle returns.',
    settings: {
      slow_after: '1s',
      calls: [
        { tool: 'find_orders', arguments: { customer: 'sample@example.com' }, expect: { json: { total: 1 } } },
        { resource: 'orders://schema' },
      ],
    },
  },
  notes: { normally: { tools: notesTools() }, latencyMs: 70, team: 'platform', description: 'A shared notebook.' },
  tickets: {
    normally: { tools: TICKET_TOOLS, token: TOKEN },
    latencyMs: 150,
    team: 'support',
    description: 'Lists and answers support tickets.',
    settings: { headers: { Authorization: `Bearer ${TOKEN}` } },
  },
  crm: {
    normally: { tools: CRM_TOOLS, oauth: true },
    latencyMs: 90,
    team: 'support',
    description: 'Customer records, behind OAuth.',
    settings: { expect_auth: true },
  },
  shipping: { normally: { tools: SHIPPING_TOOLS }, latencyMs: 180, team: 'billing', description: 'Tracks parcels.' },
  calendar: {
    normally: { tools: calendarTools() },
    latencyMs: 60,
    team: 'support',
    description: "The team's events and free hours.",
  },
  weather: {
    normally: { tools: weatherTools() },
    latencyMs: 45,
    team: 'platform',
    description: 'Forecasts and current conditions for any city.',
    settings: { drift_scope: 'breaking' },
  },
} satisfies Record<string, Sample>;

export type SampleName = keyof typeof samples;

export const SAMPLES: Record<SampleName, Sample> = samples;
export const SAMPLE_NAMES = Object.keys(SAMPLES) as SampleName[];
