import type { Child } from 'hono/jsx';
import { listDeliveries } from '../../../service/alerts/delivery-log.ts';
import type { Service } from '../../../service/context.ts';
import { parseInput } from '../../../service/errors.ts';
import { recentFailedChecks } from '../../../service/monitors/failed-checks.ts';
import { getIncident } from '../../../service/monitors/incidents.ts';
import type { FailedCheck, IncidentDetail, MonitorView } from '../../../service/monitors/schemas.ts';
import { getMonitor } from '../../../service/monitors/views.ts';
import { pageQuerySchema } from '../../../service/paging.ts';
import { StateBadge } from '../../components/badge.tsx';
import { Card, Facts, type Html, Live, PageHeading } from '../../components/blocks.tsx';
import { DeliveryTable } from '../../components/deliveries.tsx';
import { DriftView, describeDrift } from '../../components/drift.tsx';
import { Pager } from '../../components/pager.tsx';
import { Time } from '../../components/time.tsx';
import { displayText } from '../../format.ts';
import { pageRoute } from '../../page-route.ts';
import { useRenderContext } from '../../render-context.ts';
import { AcceptLink, IgnoreOffer, missingExpected } from './accept.tsx';
import { backLinkTo } from './back-link.ts';
import { Evidence } from './evidence.tsx';
import { FailedChecks } from './failed-checks.tsx';
import { IncidentBadge, incidentDuration, incidentName } from './incident-table.tsx';
import { Labels } from './labels.tsx';
import { MaintenanceNotice, SilenceButton } from './silence.tsx';
import { shownState } from './state.ts';

interface IncidentProps {
  incident: IncidentDetail;
  monitor: MonitorView;
}

function Heading({ incident, monitor }: IncidentProps): Html {
  const { kind, code, message, endedAt } = incident;
  const canAccept = kind === 'drift' || (code === 'mcp_missing_tools' && missingExpected(monitor).length > 0);
  const title = [`${incidentName(incident)}: ${displayText(monitor.name)} `, <IncidentBadge incident={incident} />];
  return (
    <PageHeading title={title} lead={displayText(message)} back={backLinkTo(monitor)}>
      {!endedAt && canAccept && <AcceptLink monitor={monitor} />}
      {!endedAt && <SilenceButton monitor={monitor} kind={canAccept ? '' : 'primary'} />}
    </PageHeading>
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

/** An `unstable` incident stores only its latest failure as evidence. The monitor has the others, while they are recent. */
async function failuresDuring(service: Service, id: string, incident: IncidentDetail): Promise<FailedCheck[]> {
  const { kind, startedAt, endedAt } = incident;
  if (kind !== 'unstable') return [];
  const failures = await recentFailedChecks(service, id);
  return failures.filter(({ checkedAt }) => checkedAt >= startedAt && (!endedAt || checkedAt <= endedAt));
}

export const incidentPage = pageRoute({
  path: '/monitors/:id/incidents/:incident',
  access: 'session',
  async handle({ service, tenant, params, query }) {
    const incident = await getIncident(service, tenant, params.id, params.incident);
    const [monitor, failures, deliveries] = await Promise.all([
      getMonitor(service, tenant, params.id),
      failuresDuring(service, params.id, incident),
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
            <FailedChecks checks={failures} aside="During this incident" />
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
