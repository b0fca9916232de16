import { HOUR_MS } from '../../base/time.ts';
import type { LazySnapshot } from '../../drift/snapshot.ts';
import type { Observation } from '../../probe/observation.ts';
import { withoutOwnerDetails } from '../../probe/redaction/owner-only.ts';
import type { Caller, Service } from '../context.ts';
import { ServiceError } from '../errors.ts';
import { ANONYMOUS_ACCOUNT, keepWithinBudget } from '../history/prune.ts';
import { recordCheck } from '../history/record.ts';
import { storableResult } from '../observations.ts';
import { type EndpointRecord, type EndpointState, KEEP_DAYS, readRecord, saveRecord } from './records.ts';

const EXPECTED_GAP_MS = HOUR_MS;
export const MAX_RETRY_AFTER_MS = HOUR_MS;
const MAX_TRIES = 100;

interface FinishedCheck {
  caller: Caller;
  url: URL;
  observation: Observation;
  snapshot: LazySnapshot | null;
}

/** Null if another check of the endpoint was stored since `record` was read. */
async function trySave(service: Service, record: EndpointRecord, check: FinishedCheck): Promise<EndpointState | null> {
  const { caller, url, observation } = check;
  const { result, memory, retryAfterMs } = observation;
  const history = { id: record.id, account: caller.tenant?.id ?? ANONYMOUS_ACCOUNT, keepDays: KEEP_DAYS };
  const now = service.now();
  const startedAt = Date.parse(result.checkedAt);
  const latest = record.state?.tools ?? null;
  // A slow check must not replace the snapshot of a check that started after it.
  const isOutdated = latest !== null && latest.observedAt > startedAt && latest.observedAt <= now;
  const recorded = await recordCheck(
    service,
    history,
    { span: record.state?.span, snapshot: latest },
    {
      at: now,
      status: result.status,
      code: result.error?.code ?? null,
      expectedGapMs: EXPECTED_GAP_MS,
      snapshot: isOutdated ? null : check.snapshot,
      observedAt: startedAt,
    },
  );
  const state = {
    span: recorded.span,
    tools: recorded.snapshot,
    // Other callers may read this history.
    lastCheck: withoutOwnerDetails(storableResult(observation, !record.state)),
    memory,
    quietUntil: retryAfterMs && result.status !== 'up' ? now + Math.min(retryAfterMs, MAX_RETRY_AFTER_MS) : 0,
  };
  const statements = [saveRecord(service, record, url, state), ...recorded.statements];
  if (!(await service.db.attempt(statements, { routine: true }))) return null;
  await keepWithinBudget(service, caller.tenant, recorded.addedBytes);
  return state;
}

/** Adds an on-demand check to a history, and returns the endpoint's new state. */
export async function saveCheck(
  service: Service,
  record: EndpointRecord,
  check: FinishedCheck,
): Promise<EndpointState> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const state = await trySave(service, tries === 0 ? record : await readRecord(service, record.id), check);
    if (state) return state;
  }
  throw new ServiceError('unavailable', 'Too many checks of this endpoint are running at once.', {
    retryAfterMs: 1_000,
  });
}
