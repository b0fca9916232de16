import type { DelayCause } from '../../../health/overdue.ts';
import type { MonitorTables } from '../monitors.ts';
import type { Schema } from '../schema.ts';

/** The tables as the scheduler's own queries see them. */
export type SchedulingTables = {
  monitors: MonitorTables['monitors'] & {
    /** The next check confirms a failure or a recovery. */
    confirming: number;
    /** The running time at which the monitor is overdue, unless a check counts first. 0 until it has been set. */
    overdue_at: number;
    delay_cause: DelayCause | null;
  };
  /** One row, which counts the time in which any node was running. */
  running_clock: {
    running_ms: number;
    /** When `running_ms` was written, by the wall clock. */
    ticked_at: number;
    /** No more than this counts after a tick: a longer gap means that the service was stopped. */
    max_gap_ms: number;
  };
};

export const schedulingChanges: Schema = ({ clustered }) => [
  'alter table monitors add column confirming integer not null default 0',
  'alter table monitors add column overdue_at bigint not null default 0',
  'alter table monitors add column delay_cause text',
  'create index monitors_confirming on monitors (claim_at) where confirming = 1',
  'create index monitors_by_overdue on monitors (overdue_at) where due_at is not null',
  `create table running_clock (
    id integer primary key,
    running_ms bigint not null,
    ticked_at bigint not null,
    max_gap_ms bigint not null
  )`,
  'insert into running_clock (id, running_ms, ticked_at, max_gap_ms) values (1, 0, 0, 0)',
  // Used on D1 alone, to retry a write without applying it twice.
  `create table committed_batches (
    written_at bigint not null,
    id text not null,
    primary key (written_at, id)
  ) ${clustered}`,
];
