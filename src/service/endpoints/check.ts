import * as z from 'zod';
import {
  comparableSnapshot,
  compareWithPrevious,
  type PreviousCheck,
  probeSettingsAfter,
  resultOf,
} from '../../check/step.ts';
import { type CheckResult, checkResultSchema } from '../../probe/result.ts';
import { type Caller, isTrusted, type Service, withBytePool } from '../context.ts';
import { ServiceError } from '../errors.ts';
import { driftSince } from '../history/snapshots.ts';
import { checkMonitored, findMonitorOf, type MonitorStateView, monitorStateSchema } from './monitored.ts';
import { type EndpointRecord, findRecord } from './records.ts';
import { MAX_RETRY_AFTER_MS, saveCheck } from './save-check.ts';
import { resolveSince, sinceSchema } from './since.ts';
import { endpointUrlSchema, probeForCaller, requestHeadersSchema } from './target.ts';

export const checkInputSchema = z.strictObject({
  url: endpointUrlSchema,
  include_tools: z
    .boolean()
    .optional()
    .describe('Also return the tools, prompts, resources, templates and instructions'),
  since: sinceSchema.nullish(),
  headers: requestHeadersSchema.optional().describe("Needs a key. Sent to the URL's origin alone, and never stored"),
});

export const endpointCheckSchema = checkResultSchema.extend({ monitor: monitorStateSchema });

type CheckInput = z.output<typeof checkInputSchema>;

interface EndpointCheck {
  result: CheckResult & { monitor?: MonitorStateView };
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
  const history = { id: expected.record.id, latestHash: known?.tools?.hash };
  const sinceHash = since ? await resolveSince(service, url, caller.tenant, history, since) : null;

  // While the server's Retry-After lasts, the last result is given again without a probe.
  const retryInMs = (known?.quietUntil ?? 0) - service.now();
  if (known && retryInMs > 0 && retryInMs <= MAX_RETRY_AFTER_MS) {
    return { result: { ...known.lastCheck, firstSeen: false }, lastChangedAt: known.tools?.changedAt ?? null };
  }

  const errorDetail = withCredentials || isTrusted(caller.tenant);
  const target = { url: url.href, headers, errorDetail, ...probeSettingsAfter(previousCheck(expected.record)) };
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

/**
 * Probes an endpoint, adds the outcome to its history, and says what changed. A URL that the caller monitors is checked
 * as that monitor, unless the caller gives headers of its own.
 */
export async function checkEndpoint(service: Service, caller: Caller, input: CheckInput): Promise<EndpointCheck> {
  const { url, since, headers = {} } = input;
  const { tenant } = caller;
  const monitor = Object.keys(headers).length === 0 ? await findMonitorOf(service, tenant, url) : null;
  if (!monitor || !tenant) return withBytePool(service, (metered) => probeAndRecord(metered, caller, input));
  const history = { id: monitor.id, latestHash: monitor.progress.lists.latest?.hash };
  const sinceHash = since ? await resolveSince(service, url, tenant, history, since) : null;
  const { result, snapshot, lastChangedAt } = await checkMonitored(service, { ...caller, tenant }, monitor, sinceHash);
  return { result: { ...result, ...(input.include_tools && snapshot?.read()) }, lastChangedAt };
}
