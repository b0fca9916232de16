import type { Tool } from '../../../drift/tool-list.ts';
import type { Uptime } from '../../../health/uptime.ts';
import { type AudienceMember, audienceOf } from '../../../service/alerts/audience.ts';
import { type MonitorDetail, monitorDetail } from '../../../service/monitors/detail.ts';
import type { MonitorView } from '../../../service/monitors/schemas.ts';
import { checkState, STATES, StateBadge } from '../../components/badge.tsx';
import { Card, Figures, type Html, Live, PageHeading } from '../../components/blocks.tsx';
import { CallOutcome } from '../../components/calls.tsx';
import { Findings, ServerFacts, Timings } from '../../components/check-report.tsx';
import { DriftView, describeDrift } from '../../components/drift.tsx';
import { ActionButton } from '../../components/form.tsx';
import { LatencyChart } from '../../components/latency-chart.tsx';
import { MonitorAuthorization } from '../../components/monitor-authorization.tsx';
import { useLinkWith } from '../../components/pager.tsx';
import { SnapshotParts } from '../../components/snapshot.tsx';
import { Time } from '../../components/time.tsx';
import { Timeline } from '../../components/timeline.tsx';
import { TOOLS_PER_PAGE, ToolList } from '../../components/tools.tsx';
import { UptimeBar } from '../../components/uptime-bar.tsx';
import { displayText, formatCount, formatDuration, formatMs, formatNumber, formatPercent, NONE } from '../../format.ts';
import { pageRoute } from '../../page-route.ts';
import { AcceptLink, hasDrift, IgnoreOffer } from './accept.tsx';
import { Audience, NobodyHearsNotice } from './audience.tsx';
import { FailedChecks } from './failed-checks.tsx';
import { IncidentTable } from './incident-table.tsx';
import { StatusNotices } from './notices.tsx';
import { Settings } from './settings.tsx';
import { SilenceButton } from './silence.tsx';
import { shownState } from './state.ts';

const RANGES = { 1: '24 hours', 7: '7 days', 30: '30 days' };
const MAX_RECENT_ITEMS = 5;

function describeCoverage({ checks, coveragePercent }: Uptime): string {
  const covered = checks > 0 && coveragePercent < 1 ? 'under 1' : Math.floor(coveragePercent);
  return `${formatCount(checks, 'check')}${covered === 100 ? '' : `, ${covered}% covered`}`;
}

function Heading({ monitor }: { monitor: MonitorView }): Html {
  const { id, name, managed, config } = monitor;
  const path = `/monitors/${id}`;
  const title = (
    <>
      {displayText(name)} <StateBadge state={shownState(monitor)} />
    </>
  );
  // The path may hold a token, and this page gets shared on screens.
  const lead = `${new URL(config.url).host} · every ${formatDuration(config.interval * 1000)}${managed ? ' · set in the config file' : ''}`;
  return (
    <PageHeading title={title} lead={lead} back={{ href: '/monitors', label: 'Monitors' }}>
      {!config.paused && <ActionButton action={`${path}/check`}>Check now</ActionButton>}
      <SilenceButton monitor={monitor} />
      {!managed && (
        <>
          <ActionButton action={`${path}/${config.paused ? 'resume' : 'pause'}`}>
            {config.paused ? 'Resume' : 'Pause'}
          </ActionButton>
          <a class="button" href={`${path}/edit`}>
            Edit
          </a>
          <a class="button danger" href={`${path}/delete`}>
            Delete
          </a>
        </>
      )}
    </PageHeading>
  );
}

function UnacceptedDrift({ monitor }: { monitor: MonitorView }): Html | null {
  if (!hasDrift(monitor)) return null;
  const { drift } = monitor;
  return (
    <Card title="Drift from the baseline" aside={[drift && describeDrift(drift), <AcceptLink monitor={monitor} />]}>
      <IgnoreOffer monitor={monitor} />
      {drift ? (
        <DriftView drift={drift} />
      ) : (
        <p class="muted">Its lists are within scope. What changed is said above.</p>
      )}
    </Card>
  );
}

function Calls({ monitor: { config, lastCheck } }: { monitor: MonitorView }): Html | null {
  if (config.calls.length === 0) return null;
  const names = config.calls.map(({ name }) => name);
  // The last check may be older than the settings.
  const calls = lastCheck?.calls?.filter(({ name }) => names.includes(name)) ?? [];
  const notMade = names.filter((name) => !calls.some((call) => call.name === name));
  return (
    <Card
      title="Calls"
      aside={
        lastCheck && (
          <span>
            Checked <Time at={lastCheck.checkedAt} as="ago" />
          </span>
        )
      }
    >
      {calls.map((call) => (
        <CallOutcome call={call} />
      ))}
      {notMade.length > 0 && <p class="muted">The last check did not get to {displayText(notMade.join(', '), 400)}.</p>}
    </Card>
  );
}

function Ranges({ current }: { current: number }): Html {
  const linkWith = useLinkWith();
  return (
    <nav class="tabs" aria-label="Period">
      {Object.entries(RANGES).map(([days, label]) => (
        <a href={`${linkWith({ days })}#latency`} aria-current={Number(days) === current ? 'true' : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

function Tools({ id, count, tools }: { id: string; count: number; tools: Tool[] | null }): Html {
  return (
    <Card title="Tools" aside={formatCount(count, 'tool')}>
      {tools ? <ToolList tools={tools} /> : <a href={`/monitors/${id}/tools`}>Browse all {formatNumber(count)}</a>}
    </Card>
  );
}

function MonitorPage({
  detail,
  audience,
  days,
}: {
  detail: MonitorDetail;
  audience: AudienceMember[];
  days: number;
}): Html {
  const { monitor, server, uptime, latency, incidents, changes, snapshot, toolCount } = detail;
  const { id, lastCheck } = monitor;
  const uptimeOver = (period: keyof typeof RANGES): [string, string, string] => [
    `Uptime, ${RANGES[period]}`,
    formatPercent(uptime[period].uptimePercent),
    describeCoverage(uptime[period]),
  ];
  return (
    <>
      <Live id="summary">
        <Heading monitor={monitor} />
        <StatusNotices monitor={monitor} />
        <NobodyHearsNotice monitor={monitor} audience={audience} />
        <Figures
          items={[
            [
              'Last check',
              lastCheck ? formatMs(lastCheck.latencyMs) : NONE,
              lastCheck && [
                `${STATES[checkState(lastCheck.status, lastCheck.error?.code)].label}, `,
                <Time at={lastCheck.checkedAt} as="ago" />,
              ],
            ],
            uptimeOver(1),
            uptimeOver(7),
            uptimeOver(30),
            ['Checks passed', formatPercent(monitor.successPercent), 'Of all in 30 days'],
          ]}
        />
      </Live>
      <div class="columns">
        <Live id="history">
          <UnacceptedDrift monitor={monitor} />
          <Calls monitor={monitor} />
          <Card title="Uptime by day">
            <UptimeBar days={detail.days} large />
          </Card>
          <Card title="Latency" id="latency" aside={<Ranges current={days} />}>
            <LatencyChart report={latency} days={days} incidents={incidents} />
          </Card>
          <Card title="Incidents in 30 days" aside={<a href={`/monitors/${id}/incidents`}>All incidents</a>}>
            <IncidentTable monitorId={id} incidents={incidents.slice(0, MAX_RECENT_ITEMS)} />
          </Card>
          <FailedChecks checks={detail.failedChecks} aside="Whether or not they raised an alert" />
          {changes && (
            <Card title="Changes" aside={changes.nextCursor && <a href={`/monitors/${id}/changes`}>All changes</a>}>
              <Timeline changes={changes.items} />
            </Card>
          )}
          {lastCheck && lastCheck.findings.length > 0 && (
            <Card title="Findings">
              <Findings findings={lastCheck.findings} />
            </Card>
          )}
          {toolCount !== null && <Tools id={id} count={toolCount} tools={snapshot?.tools ?? null} />}
          {snapshot && <SnapshotParts snapshot={snapshot} />}
        </Live>
        <Live id="server">
          <MonitorAuthorization monitor={monitor} />
          <Card title="Server" aside={server && !lastCheck?.protocolVersion && 'As last seen'}>
            {lastCheck ? (
              <ServerFacts check={{ ...lastCheck, ...server, toolCount }} />
            ) : (
              <p class="muted">Not checked yet.</p>
            )}
          </Card>
          {lastCheck && (
            <Card title="Timings">
              <Timings check={lastCheck} />
            </Card>
          )}
          <Audience monitor={monitor} audience={audience} />
          <Card title="Settings">
            <Settings monitor={monitor} />
          </Card>
        </Live>
      </div>
    </>
  );
}

export const monitorPage = pageRoute({
  path: '/monitors/:id',
  access: 'session',
  async handle({ service, tenant, params, query }) {
    const days = Object.hasOwn(RANGES, query.days ?? '') ? Number(query.days) : 1;
    const wanted = { latencyDays: days, changes: MAX_RECENT_ITEMS, maxTools: TOOLS_PER_PAGE };
    const detail = await monitorDetail(service, tenant, params.id, wanted);
    const { monitor } = detail;
    const audience = await audienceOf(service, tenant, monitor);
    return {
      title: `${displayText(monitor.name)} (${STATES[shownState(monitor)].label.toLowerCase()})`,
      section: 'monitors',
      refreshSeconds: shownState(monitor) === 'pending' ? 1 : 5,
      body: <MonitorPage detail={detail} audience={audience} days={days} />,
    };
  },
});
