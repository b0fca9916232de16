import type { Tool } from '../../../drift/tool-list.ts';
import { inMaintenance } from '../../../health/maintenance.ts';
import type { Uptime } from '../../../health/uptime.ts';
import { type MonitorDetail, monitorDetail } from '../../../service/monitors/detail.ts';
import type { MonitorView } from '../../../service/monitors/schemas.ts';
import { STATES, StateBadge } from '../../components/badge.tsx';
import { Card, Facts, Figures, type Html, Live, Notice, PageHeading, useLinkWith } from '../../components/blocks.tsx';
import { Findings, ServerFacts, Timings } from '../../components/check-report.tsx';
import { DriftView, describeDrift } from '../../components/drift.tsx';
import { ActionButton } from '../../components/form.tsx';
import { LatencyChart } from '../../components/latency-chart.tsx';
import { MonitorAuthorization } from '../../components/monitor-authorization.tsx';
import { Time } from '../../components/time.tsx';
import { Timeline } from '../../components/timeline.tsx';
import { TOOLS_PER_PAGE, ToolList } from '../../components/tools.tsx';
import { UptimeBar } from '../../components/uptime-bar.tsx';
import { displayText, formatCount, formatDuration, formatMs, formatNumber, formatPercent, NONE } from '../../format.ts';
import { pageRoute } from '../../page-route.ts';
import { useRenderContext } from '../../render-context.ts';
import { SCOPE_NAMES } from '../monitor-form/fields.tsx';
import { AcceptLink, IncidentTable, incidentDuration, KIND_NAMES } from './history.tsx';
import { unconfirmedFailure } from './unconfirmed-failure.ts';

const RANGES = { 1: '24 hours', 7: '7 days', 30: '30 days' };
const MAX_RECENT_ITEMS = 5;

function describeCoverage({ checks, coveragePercent }: Uptime): string {
  const covered = checks > 0 && coveragePercent < 1 ? 'under 1' : Math.floor(coveragePercent);
  return `${formatCount(checks, 'check')}, ${covered}% covered`;
}

function Heading({ monitor: { id, name, state, managed, config } }: { monitor: MonitorView }): Html {
  const path = `/monitors/${id}`;
  const title = (
    <>
      {displayText(name)} <StateBadge state={state} />
    </>
  );
  // The path may hold a token, and this page gets shared on screens.
  const lead = `${new URL(config.url).host} · every ${formatDuration(config.interval * 1000)}${managed ? ' · set in the config file' : ''}`;
  return (
    <PageHeading title={title} lead={lead} back={{ href: '/monitors', label: 'Monitors' }}>
      {!config.paused && <ActionButton action={`${path}/check`}>Check now</ActionButton>}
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

function StatusNotices({ monitor }: { monitor: MonitorView }): Html {
  const { id, state, config, lastCheck, openIncidents } = monitor;
  const { now } = useRenderContext();
  const failure = unconfirmedFailure(monitor);
  return (
    <>
      {openIncidents.map((incident) => (
        <Notice tone={STATES[incident.status].tone} quiet>
          <strong>
            {KIND_NAMES[incident.kind]} for {incidentDuration(incident, now)}.
          </strong>{' '}
          {displayText(incident.message)} <a href={`/monitors/${id}/incidents/${incident.id}`}>Why this alert</a>
          {incident.code === 'credential_expired' &&
            monitor.grant && [' · ', <a href={`/monitors/${id}/sign-in`}>Authorize again</a>]}
        </Notice>
      ))}
      {failure && (
        <Notice tone="idle" quiet>
          <strong>The last check failed.</strong> {displayText(failure)} An incident opens only if further checks
          confirm it.
        </Notice>
      )}
      {state === 'pending' && !lastCheck && <Notice tone="idle">The first check is on its way.</Notice>}
      {inMaintenance(config.maintenance, now) && (
        <Notice tone="paused" quiet>
          In a maintenance window: no alerts are raised, and uptime is left alone.
        </Notice>
      )}
    </>
  );
}

function UnacceptedDrift({ monitor: { id, drift, openIncidents } }: { monitor: MonitorView }): Html | null {
  if (!drift && !openIncidents.some(({ kind }) => kind === 'drift')) return null;
  const accept = (
    <>
      {drift && describeDrift(drift)}
      <AcceptLink monitorId={id} hasToolDrift={Boolean(drift)} />
    </>
  );
  return (
    <Card title="Drift from the baseline" aside={accept}>
      {drift ? (
        <DriftView drift={drift} />
      ) : (
        <p class="muted">The tools are within scope. What changed is said above.</p>
      )}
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

function Settings({ config, channels }: { config: MonitorView['config']; channels: string[] }): Html {
  const { webhook_url, drift_mode, drift_scope, maintenance } = config;
  const alerts = [...channels, ...(webhook_url ? ['its own webhook'] : [])];
  return (
    <Facts
      rows={[
        ['Timeout', formatMs(config.timeout)],
        ['Confirms for', formatDuration(config.confirm_for * 1000)],
        ['Locations', config.locations.join(', ')],
        ['Drift', drift_mode === 'off' ? 'Recorded only' : SCOPE_NAMES[drift_scope]],
        ['Expects', displayText(config.expected_tools.join(', '), 400)],
        ['Clients', config.clients.join(', ')],
        ['Headers', Object.keys(config.headers).join(', ')],
        ['Alerts go to', displayText(alerts.join(', '), 400) || <a href="/channels">Nobody yet</a>],
        ['Maintenance', maintenance.length > 0 && formatCount(maintenance.length, 'window')],
      ]}
    />
  );
}

function Tools({ id, count, tools }: { id: string; count: number; tools: Tool[] | null }): Html {
  return (
    <Card title="Tools" aside={formatCount(count, 'tool')}>
      {tools ? <ToolList tools={tools} /> : <a href={`/monitors/${id}/tools`}>Browse all {formatNumber(count)}</a>}
    </Card>
  );
}

function MonitorPage({ detail, days }: { detail: MonitorDetail; days: number }): Html {
  const { monitor, server, uptime, latency, incidents, changes, tools, toolCount } = detail;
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
        <Figures
          items={[
            [
              'Last check',
              lastCheck ? formatMs(lastCheck.latencyMs) : NONE,
              lastCheck && [`${STATES[lastCheck.status].label}, `, <Time at={lastCheck.checkedAt} as="ago" />],
            ],
            uptimeOver(1),
            uptimeOver(7),
            uptimeOver(30),
          ]}
        />
      </Live>
      <div class="columns">
        <Live id="history">
          <UnacceptedDrift monitor={monitor} />
          <Card title="Uptime by day">
            <UptimeBar days={detail.days} large />
          </Card>
          <Card title="Latency" id="latency" aside={<Ranges current={days} />}>
            <LatencyChart report={latency} days={days} incidents={incidents} />
          </Card>
          <Card title="Incidents in 30 days" aside={<a href={`/monitors/${id}/incidents`}>All incidents</a>}>
            <IncidentTable monitorId={id} incidents={incidents.slice(0, MAX_RECENT_ITEMS)} />
          </Card>
          {changes && (
            <Card
              title="Changes of tools"
              aside={changes.nextCursor && <a href={`/monitors/${id}/changes`}>All changes</a>}
            >
              <Timeline changes={changes.items} />
            </Card>
          )}
          {lastCheck && lastCheck.findings.length > 0 && (
            <Card title="Findings">
              <Findings findings={lastCheck.findings} />
            </Card>
          )}
          {toolCount !== null && <Tools id={id} count={toolCount} tools={tools} />}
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
          <Card title="Settings">
            <Settings config={monitor.config} channels={detail.channels} />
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
    const { name, state } = detail.monitor;
    return {
      title: `${displayText(name)} (${state})`,
      section: 'monitors',
      refreshSeconds: state === 'pending' ? 1 : 5,
      body: <MonitorPage detail={detail} days={days} />,
    };
  },
});
