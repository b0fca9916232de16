import * as z from 'zod';
import {
  comparableSnapshot,
  compareWithPrevious,
  type PreviousCheck,
  probeSettingsAfter,
  resultOf,
} from '../../check/step.ts';
import type { CheckResult } from '../../probe/result.ts';
import { type Caller, type Service, withBytePool } from '../context.ts';
import { ServiceError } from '../errors.ts';
import { driftSince } from '../history/snapshots.ts';
import { type EndpointRecord, findRecord } from './records.ts';
import { MAX_RETRY_AFTER_MS, saveCheck } from './save-check.ts';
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

const previousCheck = ({ state }: EndpointRecord): PreviousCheck | null =>
  state && { memory: state.memory, snapshot: state.tools };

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

  // While the server's Retry-After lasts, the last result is given again without a probe.
  const retryInMs = (known?.quietUntil ?? 0) - service.now();
  if (known && retryInMs > 0 && retryInMs <= MAX_RETRY_AFTER_MS) {
    return { result: { ...known.lastCheck, firstSeen: false }, lastChangedAt: known.tools?.changedAt ?? null };
  }

  const target = { url: url.href, headers, ...probeSettingsAfter(previousCheck(expected.record)) };
  const { observation, usedPrivateNetwork } = await probeForCaller(service, caller, target);
  const isPrivate = usedPrivateNetwork || (expected.isPrivate && !observation.list);
  const record =
    withCredentials || isPrivate === expected.isPrivate
      ? expected.record
      : await findRecord(service, url, isPrivate ? 'private' : 'public', caller.tenant);

  const snapshot = comparableSnapshot(observation);
  const saved = await saveCheck(service, record, { caller, url, observation, snapshot });
  const from = sinceHash ?? record.state?.tools?.hash;
  const result = await compareWithPrevious(
    resultOf(observation, input.include_tools),
    snapshot,
    previousCheck(record),
    async (current) => (from ? driftSince(service, from, current) : null),
  );
  return { result, lastChangedAt: saved.tools?.changedAt ?? null };
}

/** Probes an endpoint, adds the outcome to its history, and says how its tools changed. */
export function checkEndpoint(service: Service, caller: Caller, input: CheckInput): Promise<EndpointCheck> {
  return withBytePool(service, (metered) => probeAndRecord(metered, caller, input));
}
