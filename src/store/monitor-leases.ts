import { sql } from 'kysely';
import type { DelayCause } from '../health/overdue.ts';
import type { NextCheck } from '../health/schedule.ts';
import { type Database, required, type Statement } from './database.ts';
import type { MonitorRow } from './monitors.ts';
import { runningTime, scheduling } from './overdue.ts';
import { type Placeholders, prepared, skipLocked } from './queries.ts';
import type { SchedulingTables } from './schema/0002/scheduling.ts';

// A lease is a `version` and a `claim_at` in the future. Incrementing the version revokes it.

const CLAIMED = [
  'id',
  'tenant_id',
  'version',
  'due_at',
  'claim_at',
  'lease_ms',
  'state_rank',
  'confirming',
  'brief',
  'input',
  'progress',
  'oauth_grant',
  sql<string>`(select plan from tenants where tenants.id = monitors.tenant_id)`.as('plan'),
  sql<number>`(select private_network from tenants where tenants.id = monitors.tenant_id)`.as('private_network'),
] as const;

/** A monitor that this node may check and write until `claim_at`. Plain data. */
export type Claim = Pick<SchedulingTables['monitors'], Extract<(typeof CLAIMED)[number], string>> & {
  plan: string;
  private_network: number;
};

export type Lease = Pick<Claim, 'id' | 'version'>;

function prepareClaimDue({ onlyConfirming }: { onlyConfirming: boolean }) {
  return prepared((db, { now, until, limit }: Placeholders<{ now: number; until: number; limit: number }>) => {
    const due = scheduling(db)
      .selectFrom('monitors')
      .select('id')
      .where('claim_at', '<=', until)
      // Looking ahead must not cut short a lease that is still running.
      .where((eb) => eb.or([eb('claim_at', '=', eb.ref('due_at')), eb('claim_at', '<', now)]))
      .$if(onlyConfirming, (select) => select.where('confirming', '=', sql.lit(1)))
      .orderBy('claim_at')
      .limit(limit);
    return scheduling(db)
      .with(
        (name) => name('due').materialized(),
        () => skipLocked(db, due),
      )
      .updateTable('monitors')
      .set({ version: sql`version + 1`, claim_at: sql`cast(${until} as bigint) + lease_ms`, written_at: now })
      .where('id', 'in', (eb) => eb.selectFrom('due').select('id'))
      .returning(CLAIMED);
  });
}

/** Claims the monitors that are due by `until`, the longest waiting first. */
export const claimDueRows = prepareClaimDue({ onlyConfirming: false });
export const claimConfirmingRows = prepareClaimDue({ onlyConfirming: true });

/**
 * Claims one monitor even if it is leased. Given a `version`, it replaces only that lease. A paused one stays paused.
 */
export function claimRow(db: Database, id: string, version: number | null, now: number): Statement<Claim> {
  const claim = scheduling(db)
    .updateTable('monitors')
    .set({
      version: sql`version + 1`,
      claim_at: sql`case when due_at is not null then cast(${now} as bigint) + lease_ms end`,
      written_at: now,
    })
    .where('id', '=', id);
  return (version === null ? claim : claim.where('version', '=', version)).returning(CLAIMED);
}

export const renewLease = prepared((db, { id, version, now }: Placeholders<Lease & { now: number }>) =>
  db.query
    .updateTable('monitors')
    .set({ claim_at: sql`case when due_at is not null then cast(${now} as bigint) + lease_ms end`, written_at: now })
    .where('id', '=', id)
    .where('version', '=', version),
);

type Release = Lease & { dueAt: number | null; delayCause: DelayCause | null; now: number };

/** Ends a lease without a result. A null `delayCause` keeps the stored one. */
export const releaseLease = prepared((db, { id, version, dueAt, delayCause, now }: Placeholders<Release>) =>
  scheduling(db)
    .updateTable('monitors')
    .set({
      version: sql`version + 1`,
      due_at: dueAt,
      claim_at: dueAt,
      written_at: now,
      delay_cause: sql`coalesce(${delayCause}, delay_cause)`,
    })
    .where('id', '=', id)
    .where('version', '=', version),
);

type Finish = Lease & NextCheck & { now: number } & Pick<MonitorRow, 'progress' | 'brief' | 'last_check'>;

/** Ends a lease with its result. Undoes its batch if the lease was lost. */
export const finishCheck = prepared((db, values: Placeholders<Finish>) =>
  required(
    scheduling(db)
      .updateTable('monitors')
      .set({
        version: sql`version + 1`,
        due_at: values.dueAt,
        claim_at: values.dueAt,
        written_at: values.now,
        confirming: values.confirming,
        overdue_at: sql`coalesce(${runningTime(values.now)} + cast(${values.overdueAfterMs} as bigint), overdue_at)`,
        delay_cause: values.delayCause,
        progress: values.progress,
        brief: sql`coalesce(${values.brief}, brief)`,
        last_check: sql`coalesce(${values.last_check}, last_check)`,
      })
      .where('id', '=', values.id)
      .where('version', '=', values.version),
  ),
);

/** Separate from `finishCheck`, because it rewrites an index. */
export const setStateRank = prepared((db, { id, state_rank }: Placeholders<Pick<MonitorRow, 'id' | 'state_rank'>>) =>
  db.query.updateTable('monitors').set({ state_rank }).where('id', '=', id),
);
