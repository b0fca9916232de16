import * as z from 'zod';
import { HOUR_MS } from '../../base/time.ts';
import type { Observation } from '../../probe/observation.ts';
import type { CheckResult } from '../../probe/result.ts';
import { type Caller, type Service, withRoom } from '../context.ts';
import { ServiceError } from '../errors.ts';
import { comparableList, driftSince } from '../history/lists.ts';
import { ANONYMOUS_ACCOUNT } from '../history/prune.ts';
import { recordStatus, recordTools, type ToolsHead } from '../history/record.ts';
import { type EndpointRecord, findRecord, KEEP_DAYS, readRecord, saveRecord } from './records.ts';
import { resolveSince, sinceSchema } from './since.ts';
import { endpointUrlSchema, probeForCaller, requestHeadersSchema } from './target.ts';

export const checkInputSchema = z.strictObject({
  url: endpointUrlSchema,
  include_tools: z.boolean().optional().describe('Also return the tool definitions'),
  since: sinceSchema.nullish(),
  headers: requestHeadersSchema.optional().describe("Needs a key. Sent to the URL's origin alone, and never stored"),
});

type CheckInput = z.output<typeof checkInputSchema>;

interface EndpointCheck {
  result: CheckResult;
  lastChangedAt: number | null;
}

const EXPECTED_GAP_MS = HOUR_MS;
const MAX_QUIET_MS = HOUR_MS;
const MAX_KEPT_CAPABILITIES = 64 * 1024;
const MAX_SAVE_TRIES = 100;

interface Saved {
  tools: ToolsHead | null;
}

/** Null if another check of the endpoint was stored since `record` was read. */
async function trySave(
  service: Service,
  account: string,
  url: URL,
  record: EndpointRecord,
  observation: Observation,
): Promise<Saved | null> {
  const { result, memory, retryAfterMs } = observation;
  const list = comparableList(observation);
  const subject = { id: record.id, account, keepDays: KEEP_DAYS };
  const now = service.now();
  const startedAt = Date.parse(result.checkedAt);
  const latest = record.state?.tools ?? null;
  const sample = { at: now, status: result.status, code: result.error?.code ?? null, expectedGapMs: EXPECTED_GAP_MS };
  const status = recordStatus(service, subject, record.state?.span ?? null, sample);
  // A slow check must not put its older list over that of one which started later.
  const overtaken = latest !== null && latest.observedAt > startedAt && latest.observedAt <= now;
  const recorded = list && !overtaken ? await recordTools(service, subject, latest, list, startedAt) : null;
  const tools = recorded?.head ?? latest;
  const oversized = JSON.stringify(result.capabilities).length > MAX_KEPT_CAPABILITIES;
  const save = saveRecord(service, record, url, {
    span: status.head,
    tools,
    lastCheck: { ...result, firstSeen: !record.state, capabilities: oversized ? null : result.capabilities },
    memory,
    quietUntil: retryAfterMs && result.status !== 'up' ? now + Math.min(retryAfterMs, MAX_QUIET_MS) : 0,
  });
  const stored = await service.db.attempt([save, ...status.statements, ...(recorded?.statements ?? [])], {
    routine: true,
  });
  return stored && { tools };
}

async function save(
  service: Service,
  caller: Caller,
  url: URL,
  record: EndpointRecord,
  observation: Observation,
): Promise<Saved> {
  const account = caller.tenant?.id ?? ANONYMOUS_ACCOUNT;
  for (let tries = 0; tries < MAX_SAVE_TRIES; tries++) {
    const saved = await trySave(
      service,
      account,
      url,
      tries ? await readRecord(service, record.id) : record,
      observation,
    );
    if (saved) return saved;
  }
  throw new ServiceError('unavailable', 'Too many checks of this endpoint are running at once.', {
    retryAfterMs: 1_000,
  });
}

/** The history that a check will most likely join. Only the probe can tell whether the address is private today. */
async function expectedRecord(
  service: Service,
  { tenant }: Caller,
  url: URL,
  withCredentials: boolean,
): Promise<{ record: EndpointRecord; isPrivate: boolean }> {
  if (withCredentials) return { record: await findRecord(service, url, 'credentials', tenant), isPrivate: false };
  const own = tenant && (await findRecord(service, url, 'private', tenant));
  if (own?.state) return { record: own, isPrivate: true };
  return { record: await findRecord(service, url, 'public', tenant), isPrivate: false };
}

async function probeAndRecord(service: Service, caller: Caller, input: CheckInput): Promise<EndpointCheck> {
  const { url, since, headers = {} } = input;
  const withCredentials = Object.keys(headers).length > 0;
  if (withCredentials && !caller.tenant)
    throw new ServiceError('unauthorized', 'headers: can be sent only with a key.');
  const expected = await expectedRecord(service, caller, url, withCredentials);
  const known = expected.record.state;
  const sinceHash = since ? await resolveSince(service, url, caller.tenant, expected.record, since) : null;

  const quietForMs = (known?.quietUntil ?? 0) - service.now();
  if (known && quietForMs > 0 && quietForMs <= MAX_QUIET_MS) {
    return { result: { ...known.lastCheck, firstSeen: false }, lastChangedAt: known.tools?.changedAt ?? null };
  }

  const target = { url: url.href, headers, memory: known?.memory, hadTools: Boolean(known?.tools?.count) };
  const { observation, usedPrivateNetwork } = await probeForCaller(service, caller, target);
  const { result, list } = observation;
  const isPrivate = usedPrivateNetwork || (expected.isPrivate && !list);
  const record =
    withCredentials || isPrivate === expected.isPrivate
      ? expected.record
      : await findRecord(service, url, isPrivate ? 'private' : 'public', caller.tenant);

  const saved = await save(service, caller, url, record, observation);
  const comparable = comparableList(observation);
  const from = sinceHash ?? record.state?.tools?.hash;
  return {
    result: {
      ...result,
      ...(input.include_tools && list && { tools: list.read() }),
      drift: comparable && from ? await driftSince(service, from, comparable) : null,
      firstSeen: comparable ? !record.state?.tools : !record.state,
    },
    lastChangedAt: saved.tools?.changedAt ?? null,
  };
}

/** Probes an endpoint, adds the outcome to its history, and says how its tools changed. */
export function checkEndpoint(service: Service, caller: Caller, input: CheckInput): Promise<EndpointCheck> {
  return withRoom(service, (metered) => probeAndRecord(metered, caller, input));
}
