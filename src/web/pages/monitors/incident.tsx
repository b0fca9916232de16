import type { Child } from 'hono/jsx';
import type { IncidentKind } from '../../../health/events.ts';
import { listDeliveries } from '../../../service/alerts/delivery-log.ts';
import { parseInput } from '../../../service/errors.ts';
import { getIncident } from '../../../service/monitors/incidents.ts';
import type { IncidentDetail, MonitorView } from '../../../service/monitors/schemas.ts';
import { getMonitor } from '../../../service/monitors/views.ts';
import { pageQuerySchema } from '../../../service/paging.ts';
import { checkState, StateBadge } from '../../components/badge.tsx';
import { Card, Facts, type Html, Live, PageHeading, Pager, Table } from '../../components/blocks.tsx';
import { CallOutcome } from '../../components/calls.tsx';
import { Advice, ErrorDetail } from '../../components/check-report.tsx';
import { DeliveryTable } from '../../components/deliveries.tsx';
import { DriftView, describeDrift } from '../../components/drift.tsx';
import { Time } from '../../components/time.tsx';
import { displayText, formatCount, formatDuration, formatMs } from '../../format.ts';
import { pageRoute } from '../../page-route.ts';
import { useRenderContext } from '../../render-context.ts';
import { AcceptLink, IgnoreOffer } from './accept.tsx';
import { backLinkTo, IncidentBadge, incidentDuration, incidentName } from './history.tsx';
import { Labels } from './labels.tsx';
import { WayOut } from './notices.tsx';
import { MaintenanceNotice, SilenceButton } from './silence.tsx';
import { shownState } from './state.ts';

type Attempt = IncidentDetail['attempts'][number];

const KIND_EXPLANATIONS: Record<IncidentKind, string> = {
  outage: 'It counts as downtime from the first failed check, and closes after two good ones.',
  drift: 'It is not downtime. It closes when you accept the change, or when the server goes back.',
  slow: 'The server answers, but slowly, so it is not downtime. It closes after two checks in time.',
  unstable: 'Only the time of the failed checks counts as downtime. It closes after 20 good checks in a row.',
  blind: 'The checks cannot see all of the server, so it is not downtime. It closes after two good checks.',
};

const NO_RESULT_REASONS: Partial<Record<Attempt['status'], string>> = {
  unreachable: 'The location did not answer.',
  offline: "The location's own network was out.",
};

function explainIncident({ kind, attempts, startedAt, confirmedAt }: IncidentDetail): string {
  if (attempts.length === 0 || kind === 'unstable') return KIND_EXPLANATIONS[kind];
  // `confirmedAt` is when the confirming check began, which is a moment before its probes did.
  const lastRound = attempts.find(({ checkedAt }) => checkedAt >= confirmedAt)?.round ?? Infinity;
  const confirming = attempts.filter(({ round }) => round <= lastRound);
  const checks = new Set(confirming.map(({ round }) => round)).size;
  const locations = new Set(confirming.map(({ location }) => location)).size;
  const span = formatDuration(Date.parse(confirmedAt) - Date.parse(startedAt));
  const agreed = locations > 1 ? ', to a majority of the locations that answered' : '';
  return `It opened after ${formatCount(checks, 'check')} had shown it over ${span}${agreed}. ${KIND_EXPLANATIONS[kind]}`;
}

function attemptDetails({ status, code, message, detail, calls, toolsHash, protocolVersion }: Attempt): Child {
  const reason = message ?? NO_RESULT_REASONS[status];
  if (reason)
    return [
      displayText(reason),
      ' ',
      code && <span class="rule">{code}</span>,
      !calls && <ErrorDetail code={code} detail={detail} />,
    ];
  return [
    toolsHash && ['Tool list ', <code>{toolsHash.slice(0, 8)}</code>],
    protocolVersion && <span class="muted"> over {displayText(protocolVersion, 40)}</span>,
  ];
}

function Attempts({ attempts }: { attempts: Attempt[] }): Html {
  const rows = attempts.map((attempt) => [
    <Time at={attempt.checkedAt} as="moment" />,
    attempt.location,
    <StateBadge state={checkState(attempt.status, attempt.code)} />,
    attemptDetails(attempt),
    <span class="number">{formatMs(attempt.latencyMs)}</span>,
  ]);
  return (
    <div class="attempts">
      <Table columns={['When', 'Location', 'Result', 'What it saw', 'Took']} rows={rows} />
    </div>
  );
}

interface IncidentProps {
  incident: IncidentDetail;
  monitor: MonitorView;
}

function Heading({ incident, monitor }: IncidentProps): Html {
  const { kind, message, endedAt } = incident;
  const title = [`${incidentName(incident)}: ${displayText(monitor.name)} `, <IncidentBadge incident={incident} />];
  return (
    <PageHeading title={title} lead={displayText(message)} back={backLinkTo(monitor)}>
      {!endedAt && kind === 'drift' && <AcceptLink monitor={monitor} />}
      {!endedAt && <SilenceButton monitor={monitor} kind={kind === 'drift' ? '' : 'primary'} />}
    </PageHeading>
  );
}

function Evidence({ incident, monitor }: IncidentProps): Html {
  const { attempts, code, endedAt } = incident;
  const calls = attempts.findLast((attempt) => attempt.calls)?.calls;
  return (
    <Card title="Why this alert">
      {calls?.map((call) => (
        <CallOutcome call={call} />
      ))}
      {attempts.length > 0 && <Attempts attempts={attempts} />}
      <p class="muted">{explainIncident(incident)}</p>
      {!endedAt && (
        <div>
          <Advice code={code} />
          <WayOut monitor={monitor} incident={incident} />
        </div>
      )}
    </Card>
  );
}

const UPDATE_LABELS: Record<IncidentDetail['updates'][number]['type'], string> = {
  opened: 'Opened',
  updated: 'Changed',
  accepted: 'Accepted',
  reconfigured: 'Settings changed',
  silenced: 'Silence',
};

/** The service writes times in a message in ISO 8601, which the viewer gets in their own zone. */
function withTimes(message: string): Child {
  const parts = displayText(message).split(/(\d{4}-\d\d-\d\dT[\d:.]+Z)/);
  return parts.map((part, index) => (index % 2 && Date.parse(part) ? <Time at={part} /> : part));
}

function IncidentRecord({ incident, monitor }: IncidentProps): Html {
  const { startedAt, confirmedAt, endedAt, updates } = incident;
  const moment = (at: string): Html => <Time at={at} as="moment" />;
  return (
    <Card title="Record">
      <Facts
        rows={[
          ['Began', moment(startedAt)],
          ['Confirmed', moment(confirmedAt)],
          ['Ended', endedAt && moment(endedAt)],
          [endedAt ? 'Lasted' : 'So far', incidentDuration(incident, useRenderContext().now)],
          ['Monitor now', <StateBadge state={shownState(monitor)} />],
          ['Labels', Object.keys(monitor.labels).length > 0 && <Labels labels={monitor.labels} />],
        ]}
      />
      {updates.length > 1 && (
        <ol class="updates">
          {updates.map(({ at, type, message }) => (
            <li>
              <strong>{UPDATE_LABELS[type]}</strong> <span class="muted">{moment(at)}</span>
              <p>{withTimes(message)}</p>
            </li>
          ))}
        </ol>
      )}
    </Card>
  );
}

function Changes({ incident: { drift, updates } }: { incident: IncidentDetail }): Html {
  const first = updates.find((update) => update.drift)?.drift;
  return (
    <>
      {drift && (
        <Card title="What changed" aside={describeDrift(drift)}>
          <DriftView drift={drift} />
        </Card>
      )}
      {first && (
        <Card title="What its first alert said" aside={describeDrift(first)}>
          <DriftView drift={first} />
        </Card>
      )}
    </>
  );
}

export const incidentPage = pageRoute({
  path: '/monitors/:id/incidents/:incident',
  access: 'session',
  async handle({ service, tenant, params, query }) {
    const incident = await getIncident(service, tenant, params.id, params.incident);
    const [monitor, deliveries] = await Promise.all([
      getMonitor(service, tenant, params.id),
      listDeliveries(service, tenant, { incidentId: incident.id }, parseInput(pageQuerySchema, query)),
    ]);
    const props = { incident, monitor };
    const { kind, endedAt } = incident;
    const body = (
      <Live id="incident">
        <Heading {...props} />
        {!endedAt && <MaintenanceNotice monitor={monitor} />}
        {!endedAt && kind === 'drift' && <IgnoreOffer monitor={monitor} />}
        <div class="columns">
          <div class="stack">
            <Changes incident={incident} />
            <Evidence {...props} />
            <Card title="Who was notified">
              {deliveries.items.length > 0 ? (
                <DeliveryTable deliveries={deliveries.items} of="incident" />
              ) : (
                <p class="muted">
                  The delivery log holds nothing of this incident.{' '}
                  <a href={`/monitors/${monitor.id}#alerts`}>See who hears of what</a>.
                </p>
              )}
            </Card>
            <Pager nextCursor={deliveries.nextCursor} />
          </div>
          <IncidentRecord {...props} />
        </div>
      </Live>
    );
    return {
      title: `${incidentName(incident)} · ${displayText(monitor.name)}`,
      section: 'incidents',
      refreshSeconds: 5,
      body,
    };
  },
});
