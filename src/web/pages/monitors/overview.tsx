import type { MonitorState } from '../../../health/health.ts';
import { parseInput } from '../../../service/errors.ts';
import { type MonitorTile, monitorOverview, monitorQuerySchema } from '../../../service/monitors/views.ts';
import { STATES, StateBadge } from '../../components/badge.tsx';
import { Card, Empty, type Html, Live, Notice, PageHeading } from '../../components/blocks.tsx';
import { Pager, useLinkWith } from '../../components/pager.tsx';
import { Time } from '../../components/time.tsx';
import { UptimeBar } from '../../components/uptime-bar.tsx';
import { displayText, formatCount, formatMs, formatNumber, formatPercent, NONE } from '../../format.ts';
import { pageRoute } from '../../page-route.ts';
import { LabelFilter, Labels } from './labels.tsx';
import { shownState, unconfirmedFailure } from './state.ts';

type Counts = Record<MonitorState, number>;

const totalOf = (counts: Counts): number => Object.values(counts).reduce((sum, count) => sum + count);

function describeUnhealthy(counts: Counts): string {
  const states = (['down', 'degraded'] as const).filter((state) => counts[state] > 0);
  return states.map((state) => `${formatNumber(counts[state])} ${state}`).join(', ');
}

function headline(counts: Counts, failingInMaintenance: number): string {
  const unhealthy = describeUnhealthy(counts);
  const troubles = [
    unhealthy && `${unhealthy}, of ${formatCount(totalOf(counts), 'monitor')}.`,
    failingInMaintenance > 0 && `${formatCount(failingInMaintenance, 'monitor')} failing in maintenance.`,
  ].filter(Boolean);
  if (troubles.length > 0) return troubles.join(' ');
  if (counts.pending > 0) return `Waiting for ${formatCount(counts.pending, 'monitor')} to be judged or authorized.`;
  return counts.up > 0 ? 'All clear: every running monitor is up.' : 'Every monitor is paused.';
}

export function FirstMonitor(): Html {
  return (
    <Card>
      <Empty title="Nothing is being watched yet">
        <p>
          Give it the URL of an MCP server, and hear when the server goes down or it changes in a way that breaks
          callers.
        </p>
        <a class="button primary" href="/monitors/new">
          Add your first monitor
        </a>
      </Empty>
    </Card>
  );
}

function StatusNote({ monitor }: { monitor: MonitorTile }): Html | null {
  const { openIncidents, inMaintenance, silencedUntil, awaitingAuthorization, state } = monitor;
  if (state === 'paused') return null;
  // The remark explains the badge beside it.
  const isOverdue = shownState(monitor) === 'overdue';
  const incident = openIncidents.find(({ code }) => !isOverdue || code === 'checks_overdue');
  const failure = unconfirmedFailure(monitor);
  const text = [
    inMaintenance && (silencedUntil ? 'Silenced.' : 'In maintenance.'),
    incident?.message ?? (failure && `${inMaintenance ? 'The last check failed' : 'Not yet confirmed'}: ${failure}`),
    awaitingAuthorization && 'Waiting for you to authorize it.',
  ]
    .filter(Boolean)
    .join(' ');
  return text ? (
    <p class={`remark ${incident ? STATES[incident.status].tone : 'idle'}`} title={displayText(text)}>
      {displayText(text)}
    </p>
  ) : null;
}

function Row({ monitor }: { monitor: MonitorTile }): Html {
  const { id, name, host, labels, days, uptimePercent, lastCheck } = monitor;
  const shown = shownState(monitor);
  return (
    <li id={id}>
      <div class="state">
        {/* The column has no room for "Needs authorization", which the remark says. */}
        <StateBadge state={shown === 'auth_required' ? 'pending' : shown} />
      </div>
      <div class="identity">
        <p>
          <a class="name" href={`/monitors/${id}`}>
            {displayText(name)}
          </a>{' '}
          <Labels labels={labels} />
          {!name.startsWith(host) && <span class="muted small">{host}</span>}
        </p>
        <StatusNote monitor={monitor} />
      </div>
      <UptimeBar days={days} />
      <div class="number">
        <span class="unseen">Uptime </span>
        {formatPercent(uptimePercent)}
      </div>
      <div class="number">
        <span class="unseen">Latency </span>
        {lastCheck && lastCheck.status !== 'down' ? formatMs(lastCheck.latencyMs) : NONE}
      </div>
      <div class="number muted checked">
        <span class="unseen">Checked </span>
        {lastCheck ? <Time at={lastCheck.checkedAt} as="ago" /> : NONE}
      </div>
    </li>
  );
}

function StateFilter({ counts, current }: { counts: Counts; current: MonitorState | undefined }): Html {
  const linkWith = useLinkWith();
  const states = (Object.keys(counts) as MonitorState[]).filter((state) => counts[state] > 0 || state === current);
  return (
    <nav class="tabs" aria-label="Filter by state">
      <a href={linkWith({ state: null, cursor: null })} aria-current={current ? undefined : 'true'}>
        All <strong>{formatNumber(totalOf(counts))}</strong>
      </a>
      {states.map((state) => (
        <a
          href={linkWith({ state, cursor: null })}
          class={`mark ${STATES[state].tone}`}
          aria-current={state === current ? 'true' : undefined}
        >
          {STATES[state].label} <strong>{formatNumber(counts[state])}</strong>
        </a>
      ))}
    </nav>
  );
}

function MonitorList({ monitors }: { monitors: MonitorTile[] }): Html {
  if (monitors.length === 0) {
    return (
      <Card>
        <Empty title="No monitor matches">
          <a href="/monitors">Show all monitors</a>
        </Empty>
      </Card>
    );
  }
  return (
    <ul class="monitors">
      <li class="captions" aria-hidden="true">
        {['State', 'Monitor', 'Last 30 days (UTC)', 'Uptime', 'Latency', 'Checked'].map((caption) => (
          <div>{caption}</div>
        ))}
      </li>
      {monitors.map((monitor) => (
        <Row monitor={monitor} />
      ))}
    </ul>
  );
}

export const overviewPage = pageRoute({
  path: '/monitors',
  access: 'session',
  async handle({ service, tenant, query }) {
    const wanted = parseInput(monitorQuerySchema, { order: 'trouble', ...query });
    const { items, counts, nextCursor, overdue, failingInMaintenance } = await monitorOverview(service, tenant, wanted);
    const view = { section: 'monitors', refreshSeconds: counts.pending > 0 ? 2 : 5 } as const;
    const isFiltered = Boolean(wanted.q || wanted.label);
    if (totalOf(counts) === 0 && !isFiltered) {
      const body = (
        <Live id="no-monitors">
          <PageHeading title="Monitors" />
          <FirstMonitor />
        </Live>
      );
      return { ...view, title: 'Monitors', body };
    }
    const body = (
      <>
        <Live id="headline">
          <PageHeading
            title="Monitors"
            lead={
              isFiltered ? `${formatCount(totalOf(counts), 'monitor')} found.` : headline(counts, failingInMaintenance)
            }
          >
            <a class="button primary" href="/monitors/new">
              New monitor
            </a>
          </PageHeading>
          {overdue > 0 && (
            <Notice tone="warn" quiet>
              <strong>Checks are overdue for {formatCount(overdue, 'monitor')}.</strong> The state of those servers is
              unknown. <a href="/incidents?open=true&kind=blind">See why</a>
            </Notice>
          )}
        </Live>
        <div class="toolbar">
          <Live id="states">
            <StateFilter counts={counts} current={wanted.state} />
          </Live>
          <search>
            <form action="/monitors" data-filter>
              {wanted.label && <input type="hidden" name="label" value={wanted.label} />}
              {wanted.state && <input type="hidden" name="state" value={wanted.state} />}
              <input
                type="search"
                name="q"
                value={wanted.q}
                maxlength={200}
                placeholder="Search names and hosts"
                aria-label="Search monitors"
              />
            </form>
          </search>
        </div>
        <Live id="list">
          <LabelFilter label={wanted.label} />
          <MonitorList monitors={items} />
          <Pager nextCursor={nextCursor} />
        </Live>
      </>
    );
    const unhealthy = describeUnhealthy(counts);
    return { ...view, title: unhealthy ? `(${unhealthy}) Monitors` : 'Monitors', body };
  },
});
