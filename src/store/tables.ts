import { type AccountTables, accountSchema } from './schema/accounts.ts';
import { type AlertTables, alertSchema } from './schema/alerts.ts';
import { type CrawlTables, crawlSchema } from './schema/crawl.ts';
import { type EndpointTables, endpointSchema } from './schema/endpoints.ts';
import { type HistoryTables, historySchema } from './schema/history.ts';
import { type MonitorTables, monitorSchema } from './schema/monitors.ts';
import type { Schema } from './schema/schema.ts';
import { type SessionTables, sessionSchema } from './schema/sessions.ts';
import { type StatusPageTables, statusPageSchema } from './schema/status-pages.ts';

export interface Tables
  extends AccountTables,
    HistoryTables,
    MonitorTables,
    EndpointTables,
    AlertTables,
    SessionTables,
    StatusPageTables,
    CrawlTables {}

/** In order of creation: a table comes after those it refers to. */
export const INITIAL_SCHEMAS: Schema[] = [
  accountSchema,
  historySchema,
  monitorSchema,
  endpointSchema,
  alertSchema,
  sessionSchema,
  statusPageSchema,
  crawlSchema,
];
