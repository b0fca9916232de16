import type { Child } from 'hono/jsx';
import type { IncidentKind } from '../../../health/events.ts';
import { listDeliveries } from '../../../service/alerts/delivery-log.ts';
import { parseInput } from '../../../service/errors.ts';
import { getIncident } from '../../../service/monitors/reports.ts';
import type { IncidentDetail } from '../../../service/monitors/schemas.ts';
import { getMonitor } from '../../../service/monitors/views.ts';
import { pageQuerySchema } from '../../../service/paging.ts';
import { StateBadge } from '../../components/badge.tsx';
import { Card, Figures, type Html, Live, PageHeading, Pager, Table } from '../../components/blocks.tsx';
import { DeliveryTable } from '../../components/deliveries.tsx';
import { DriftView, describeDrift } from '../../components/drift.tsx';
import { Time } from '../../components/time.tsx';
import { displayText, formatCount, formatDuration, formatMs, NONE } from '../../format.ts';
import { pageRoute } from '../../page-route.ts';
import { AcceptLink, backLinkTo, IncidentBadge, incidentDuration, KIND_NAMES } from './history.tsx';

type Attempt = IncidentDetail['attempts'][number];

const KIND_EXPLANATIONS: Record<IncidentKind, string> = {
  outage: 'It counts as downtime from the first failed check, and closes after two good ones.',
  drift: 'It is not downtime. It closes when you accept the change, or when the server goes back.',
  slow: 'The server answers, but slowly, so it is not downtime. It closes after two checks in time.',
  unstable: 'Only the time of the failed checks counts as downtime. It closes after 20 good checks in a row.',
  blind: 'The checks cannot see the server, so it is not downtime. It closes after two good checks.',
};

const NO_RESULT_REASONS: Partial<Record<Attempt['status'], string>> = {
  unreachable: 'The location did not answer.',
  offline: "The location's own network was out.",
};

function explainIncident({ kind, attempts, startedAt, confirmedAt }: IncidentDetail): string {
  // `confirmedAt` is when the confirming check began, which is a moment before its probes did.
  const lastRound = attempts.find(({ checkedAt }) => checkedAt >= confirmedAt)?.round ?? Infinity;
  const confirming = attempts.filter(({ round }) => round <= lastRound);
  const checks = new Set(confirming.map(({ round }) => round)).size;
  const locations = new Set(confirming.map(({ location }) => location)).size;
  const span = formatDuration(Date.parse(confirmedAt) - Date.parse(startedAt));
  const agreed = locations > 1 ? ', to a majority of the locations that answered' : '';
  return `It opened after ${formatCount(checks, 'check')} had shown it over ${span}${agreed}. ${KIND_EXPLANATIONS[kind]}`;
}

function attemptDetails({ status, code, message, toolsHash, protocolVersion }: Attempt): Child {
  const reason = message ?? NO_RESULT_REASONS[status];
  if (reason) return [displayText(reason), ' ', code && <span class="rule">{code}</span>];
  return [
    toolsHash && ['Tool list ', <code>{toolsHash.slice(0, 8)}</code>],
    protocolVersion && <span class="muted"> over {displayText(protocolVersion, 40)}</span>,
  ];
}

function Attempts({ attempts }: { attempts: Attempt[] }): Html {
  const rows = attempts.map((attempt) => [
    <Time at={attempt.checkedAt} as="seconds" />,
    attempt.location,
    <StateBadge state={attempt.status} />,
    attemptDetails(attempt),
    <span class="number">{formatMs(attempt.latencyMs)}</span>,
  ]);
  return <Table columns={['When', 'Location', 'Result', 'What it saw', 'Took']} rows={rows} />;
}

function timeFigure(label: string, at: string | null): [string, Child, Child] {
  return at ? [label, <Time at={at} as="seconds" />, <Time at={at} as="date" />] : [label, NONE, 'Still open'];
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
    const { kind, message, drift, endedAt } = incident;
    const heading = [KIND_NAMES[kind], ' ', <IncidentBadge incident={incident} />];
    const body = (
      <Live id="incident">
        <PageHeading title={heading} lead={displayText(message)} back={backLinkTo(monitor)}>
          {kind === 'drift' && !endedAt && <AcceptLink monitorId={monitor.id} hasToolDrift={Boolean(drift)} />}
        </PageHeading>
        <Figures
          items={[
            timeFigure('Began', incident.startedAt),
            timeFigure('Confirmed', incident.confirmedAt),
            timeFigure('Ended', endedAt),
            [endedAt ? 'Lasted' : 'So far', incidentDuration(incident, service.now())],
          ]}
        />
        {drift && (
          <Card title="What changed" aside={describeDrift(drift)}>
            <DriftView drift={drift} />
          </Card>
        )}
        <Card title="Why this alert">
          <p class="muted">{explainIncident(incident)}</p>
          <Attempts attempts={incident.attempts} />
        </Card>
        <Card title="Who was notified">
          {deliveries.items.length > 0 ? (
            <DeliveryTable deliveries={deliveries.items} of="incident" />
          ) : (
            <p class="muted">
              The delivery log holds nothing of this incident. <a href="/channels">See where alerts go</a>.
            </p>
          )}
        </Card>
        <Pager nextCursor={deliveries.nextCursor} />
      </Live>
    );
    return {
      title: `${KIND_NAMES[kind]} · ${displayText(monitor.name)}`,
      section: 'monitors',
      refreshSeconds: 5,
      body,
    };
  },
});
