import type { Schema } from '../schema.ts';

// The SQL below is part of a migration, so it spells out its statuses and must not change once it is released.

const DAY_MS = 86_400_000;

/** More than a list or a bar shows. Adding up a whole year could take a large database past its time limit. */
const MIGRATED_DAYS = 45;

const earlier = (a: string, b: string): string => `case when ${a} < ${b} then ${a} else ${b} end`;
const sumWhere = (statuses: string, amount: string): string =>
  `sum(case when status in (${statuses}) then ${amount} else 0 end)`;

const PASSED = "'up', 'auth_required', 'degraded'";
const FAILED = "'unconfirmed', 'down'";
const LENGTH = `${earlier('ends_at', `day + ${DAY_MS}`)} - since`;

const SUMS = {
  covered_ms: sumWhere(`${PASSED}, ${FAILED}`, LENGTH),
  down_ms: sumWhere("'down'", LENGTH),
  degraded_ms: sumWhere("'degraded'", LENGTH),
  maintenance_ms: sumWhere("'maintenance'", LENGTH),
  checks: 'sum(checks)',
  passed_checks: sumWhere(PASSED, 'checks'),
  failed_checks: sumWhere(FAILED, 'checks'),
};

/**
 * Follows `with recursive ranges(subject, since, until) as (…)`. Adds what each subject's spans hold within its range to
 * its daily totals, split at midnight. A span must start at `until`, so that none before it is still open.
 */
export const ADD_RANGES_TO_TOTALS = `,
  closed as (
    select spans.*, ranges.since, ranges.until,
      coalesce(lead(started_at) over (partition by spans.subject order by started_at), ranges.until) as next_at
    from ranges cross join spans
    where spans.subject = ranges.subject and started_at < ranges.until and started_at >= coalesce(
      (select max(started_at) from spans earlier where earlier.subject = ranges.subject and earlier.started_at <= since), 0
    )
  ),
  clipped as (
    select subject, until, status, expires_at, ${earlier('ends_at', 'next_at')} as ends_at,
      case when started_at < since then since else started_at end as since,
      case when started_at < since then 0 else checks end as checks
    from closed
  ),
  pieces(subject, day, since, ends_at, until, status, checks, expires_at) as (
    select subject, since - since % ${DAY_MS}, since, ends_at, until, status, checks, expires_at
    from clipped where since < ends_at
    union all
    select subject, day + ${DAY_MS}, day + ${DAY_MS}, ends_at, until, status, 0, expires_at
    from pieces where day + ${DAY_MS} < ends_at
  )
  insert into daily_totals (subject, day, counted_until, expires_at, ${Object.keys(SUMS).join(', ')})
  select subject, day, max(${earlier('until', `day + ${DAY_MS}`)}), max(expires_at) + ${DAY_MS},
    ${Object.values(SUMS).join(',\n    ')}
  from pieces where true group by subject, day
  on conflict (subject, day) do update set counted_until = excluded.counted_until,
    ${Object.keys(SUMS)
      .map((column) => `${column} = daily_totals.${column} + excluded.${column}`)
      .join(',\n    ')}`;

export const historyChanges: Schema = ({ clustered }) => [
  `create table daily_totals (
    subject text not null,
    day bigint not null,
    counted_until bigint not null,
    covered_ms integer not null,
    down_ms integer not null,
    degraded_ms integer not null,
    maintenance_ms integer not null,
    checks integer not null,
    passed_checks integer not null,
    failed_checks integer not null,
    expires_at bigint not null,
    primary key (subject, day)
  ) ${clustered}`,
  `with recursive ranges(subject, since, until) as (
    select subject, (max(started_at) / ${DAY_MS} - ${MIGRATED_DAYS}) * ${DAY_MS}, max(started_at)
    from spans where status in (${PASSED}, 'down') group by subject
  )${ADD_RANGES_TO_TOTALS}`,
  'create index daily_totals_by_expiry on daily_totals (expires_at)',

  'alter table snapshots add column list_hash text',
  'alter table snapshots add column previous_list_hash text',

  'alter table pins add column list_hash text',
  'alter table pins add column account text',
  'alter table pins add column bytes integer',
  `update pins set
    bytes = (select sum(octet_length(body)) from documents where hash = pins.tools_hash),
    account = coalesce(
      (select tenant_id from monitors where id = replace(pins.subject, '/drift', '')),
      (select tenant_id from monitors where id = (select monitor_id from incidents where id = pins.subject)),
      (select account from snapshots where subject = pins.subject order by observed_at desc limit 1),
      (select 'directory' from directory where id = pins.subject),
      (select 'anonymous' from endpoints where id = pins.subject)
    )`,
  'create index pins_by_account on pins (account, bytes)',

  `create table former_names (
    monitor_id text not null,
    name text not null,
    renamed_at bigint not null,
    primary key (monitor_id, name)
  ) ${clustered}`,
  'create index former_names_by_name on former_names (name)',
];
