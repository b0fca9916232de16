import { HOUR_MS } from '../../base/time.ts';
import type { Observation } from '../../probe/observation.ts';
import type { Caller, Service } from '../context.ts';
import { ServiceError } from '../errors.ts';
import { ANONYMOUS_ACCOUNT } from '../history/prune.ts';
import { recordSnapshot, recordStatus } from '../history/record.ts';
import { comparableSnapshot } from '../history/snapshots.ts';
import { storableResult } from '../observations.ts';
import { type EndpointRecord, type EndpointState, KEEP_DAYS, readRecord, saveRecord } from './records.ts';

const EXPECTED_GAP_MS = HOUR_MS;
export const MAX_QUIET_MS = HOUR_MS;
const MAX_TRIES = 100;

interface MadeCheck {
  caller: Caller;
  url: URL;
  observation: Observation;
}

/** Null if another check of the endpoint was stored since `record` was read. */
async function trySave(service: Service, record: EndpointRecord, check: MadeCheck): Promise<EndpointState | null> {
  const { caller, url, observation } = check;
  const { result, memory, retryAfterMs } = observation;
  const list = comparableSnapshot(observation);
  const subject = { id: record.id, account: caller.tenant?.id ?? ANONYMOUS_ACCOUNT, keepDays: KEEP_DAYS };
  const now = service.now();
  const startedAt = Date.parse(result.checkedAt);
  const latest = record.state?.tools ?? null;
  const sample = { at: now, status: result.status, code: result.error?.code ?? null, expectedGapMs: EXPECTED_GAP_MS };
  const status = recordStatus(service, subject, record.state?.span ?? null, sample);
  // A slow check must not put its older list over that of one which started later.
  const overtaken = latest !== null && latest.observedAt > startedAt && latest.observedAt <= now;
  const recorded = list && !overtaken ? await recordSnapshot(service, subject, latest, list, startedAt) : null;
  const state = {
    span: status.head,
    tools: recorded?.head ?? latest,
    lastCheck: storableResult(observation, !record.state),
    memory,
    quietUntil: retryAfterMs && result.status !== 'up' ? now + Math.min(retryAfterMs, MAX_QUIET_MS) : 0,
  };
  const statements = [saveRecord(service, record, url, state), ...status.statements, ...(recorded?.statements ?? [])];
  return (await service.db.attempt(statements, { routine: true })) && state;
}

/** Adds an on-demand check to a history, and gives the state that it leaves. */
export async function saveCheck(service: Service, record: EndpointRecord, check: MadeCheck): Promise<EndpointState> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const state = await trySave(service, tries === 0 ? record : await readRecord(service, record.id), check);
    if (state) return state;
  }
  throw new ServiceError('unavailable', 'Too many checks of this endpoint are running at once.', {
    retryAfterMs: 1_000,
  });
}
