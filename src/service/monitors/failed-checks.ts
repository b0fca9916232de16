import type { CheckResult } from '../../probe/result.ts';
import type { Statement } from '../../store/database.ts';
import { saveFailedCheck, selectFailedChecks } from '../../store/failed-checks.ts';
import type { Service } from '../context.ts';
import type { FailedCheck } from './schemas.ts';

// A failure that passes opens no incident, so this list is the only place where its owner can see what it was.

export function recordFailedCheck({ db, secrets }: Service, id: string, at: number, result: CheckResult): Statement[] {
  const { checkedAt, status, latencyMs, error, calls } = result;
  const failedCall = calls?.find(({ ok }) => !ok);
  const failure: FailedCheck = {
    checkedAt,
    status,
    code: error?.code ?? null,
    message: error?.message ?? null,
    detail: error?.detail ?? failedCall?.message ?? null,
    latencyMs,
  };
  return saveFailedCheck(db, { monitor_id: id, checked_at: at, failure: secrets.seal(id, JSON.stringify(failure)) });
}

/** The last 20, newest first. The caller must have checked that the monitor is the tenant's. */
export async function recentFailedChecks({ db, secrets }: Service, id: string): Promise<FailedCheck[]> {
  return (await selectFailedChecks(db, id)).map(({ failure }) => JSON.parse(secrets.open(id, failure)));
}
