import * as z from 'zod';
import { connectResultSchema } from '../../compat/result.ts';
import { ERROR_CODES } from '../../probe/vocabulary.ts';
import type { Unusable } from './input.ts';

export const rowSchema = connectResultSchema.partial({ clients: true }).extend({
  index: z.number().describe("The URL's place in the input, from 0"),
  error: z
    .object({ code: z.enum([...ERROR_CODES, 'invalid_request']), message: z.string(), detail: z.string().optional() })
    .nullable(),
  wholeRow: z.string().optional().describe("For a row that had to be cut: its key in the run's key-value store"),
});

export type Row = z.infer<typeof rowSchema>;

export function isRefused({ error }: Pick<Row, 'error'>): boolean {
  return error?.code === 'invalid_request' || error?.code === 'blocked_target';
}

/** The row for a URL that cannot be parsed. It leaves the URL out, because that may hold a token. */
export function unusableRow({ index, problem }: Unusable): Row {
  return {
    index,
    endpoint: '',
    checkedAt: new Date().toISOString(),
    status: 'down',
    transport: null,
    latencyMs: 0,
    timings: { dnsMs: null, connectMs: null, tlsMs: null, handshakeMs: null, listMs: null },
    protocolVersion: null,
    server: null,
    capabilities: null,
    toolCount: null,
    toolsHash: null,
    promptCount: null,
    resourceCount: null,
    resourceTemplateCount: null,
    snapshotHash: null,
    auth: null,
    tls: null,
    findings: [],
    drift: null,
    firstSeen: true,
    error: { code: 'invalid_request', message: problem },
  };
}

/** Apify refuses a dataset item of 9 MiB. */
const MAX_BYTES = 9_000_000;

export function isTooLarge(row: Row): boolean {
  return Buffer.byteLength(JSON.stringify(row)) > MAX_BYTES;
}

/** The row without the snapshot's parts and the details of each change. */
export function cutRow(whole: Row, wholeRow: string): Row {
  const { tools: _t, instructions: _i, prompts: _p, resources: _r, resourceTemplates: _rt, drift, ...row } = whole;
  const outline = drift && {
    ...drift,
    modified: [],
    prompts: { ...drift.prompts, modified: [] },
    resources: { ...drift.resources, modified: [] },
    resourceTemplates: { ...drift.resourceTemplates, modified: [] },
    textChanges: drift.textChanges.map((change) => ({ ...change, wordDiff: [] })),
  };
  return { ...row, capabilities: null, drift: outline, wholeRow };
}
