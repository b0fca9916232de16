import {
  MAX_INCIDENTS,
  type PublicIncident,
  type PublicMonitor,
  type PublicPage,
  publicFeed,
  publicMonitor,
  publicPage,
  STATUS_DAYS,
} from '../../../service/status-pages/public.ts';
import { STATES, StateBadge } from '../../components/badge.tsx';
import { Card, type Html, Live, PageHeading, Pager, type Tone } from '../../components/blocks.tsx';
import { Time } from '../../components/time.tsx';
import { UptimeBar } from '../../components/uptime-bar.tsx';
import { displayText, formatCount, formatDuration, formatNumber, formatPercent } from '../../format.ts';
import { pageRoute, type View } from '../../page-route.ts';
import { useRenderContext } from '../../render-context.ts';
import { badgeResponse } from './badge.ts';
import { feedResponse } from './feed.ts';

const MAX_EXPANDED_INCIDENTS = 10;

function overallStatus({ down, degraded, pending, up, paused }: PublicPage['counts']): [Tone, string] {
  const are = (count: number): string => `${formatCount(count, 'server')} ${count === 1 ? 'is' : 'are'}`;
  if (down) return ['bad', `${are(down)} down${degraded ? `, ${formatNumber(degraded)} degraded` : ''}`];
  if (degraded) return ['warn', `${are(degraded)} degraded`];
  if (up) return ['good', pending + paused === 0 && up > 1 ? 'All servers are up' : `${are(up)} up`];
  return pending ? ['idle', 'Waiting for the first results'] : ['paused', 'Nothing is being checked'];
}

function OverallStatus({ counts, monitors }: PublicPage): Html {
  const [tone, text] = overallStatus(counts);
  const isInMaintenance = tone === 'good' && monitors.items.some(({ state }) => state === 'maintenance');
  return (
    <div class={`overall ${isInMaintenance ? 'paused' : tone}`}>
      <h2>{isInMaintenance ? 'Maintenance is under way' : text}</h2>
    </div>
  );
}

function MonitorRow({ name, state, uptimePercent, days }: PublicMonitor): Html {
  return (
    <li>
      <div class="status-line">
        <strong>{displayText(name)}</strong>
        {uptimePercent !== null && <span class="muted small number">{formatPercent(uptimePercent)} uptime</span>}
        <StateBadge state={state} />
      </div>
      <UptimeBar days={days} large />
    </li>
  );
}

function IncidentRow({ id, name, status, startedAt, endedAt }: PublicIncident): Html {
  const length = formatDuration((endedAt ?? useRenderContext().now) - startedAt);
  return (
    <li id={id} class={`status-line ${endedAt === null ? STATES[status].tone : 'idle'}`}>
      <p class="mark">
        <strong>{displayText(name)}</strong> {endedAt === null ? 'has been' : 'was'} {status} for {length}
      </p>
      <span class="muted small">
        <Time at={startedAt} />
      </span>
    </li>
  );
}

function Incidents({ incidents }: { incidents: PublicIncident[] }): Html {
  const list = (some: PublicIncident[]): Html => (
    <ul class="status-list">
      {some.map((incident) => (
        <IncidentRow {...incident} />
      ))}
    </ul>
  );
  const rest = incidents.slice(MAX_EXPANDED_INCIDENTS);
  return (
    <>
      {list(incidents.slice(0, MAX_EXPANDED_INCIDENTS))}
      {rest.length > 0 && (
        <details class="entry">
          <summary>{formatNumber(rest.length)} earlier</summary>
          {list(rest)}
        </details>
      )}
    </>
  );
}

function statusView(status: PublicPage): View {
  const { slug, monitors, incidents } = status;
  const title = displayText(status.title);
  const feed = `/status/${slug}/feed.atom`;
  const open = incidents.filter(({ endedAt }) => endedAt === null);
  const past = incidents.filter(({ endedAt }) => endedAt !== null);
  const body = (
    <div class="stack status-page">
      <PageHeading
        title={title}
        lead={status.description && <span class="prose">{displayText(status.description)}</span>}
      >
        <a class="button" href={feed}>
          Atom feed
        </a>
      </PageHeading>
      <Live id="status">
        <OverallStatus {...status} />
        {open.length > 0 && (
          <Card title="Happening now">
            <Incidents incidents={open} />
          </Card>
        )}
        {monitors.items.length > 0 && (
          <Card title="Servers" aside={`Last ${STATUS_DAYS} days`}>
            <ul class="status-list">
              {monitors.items.map((monitor) => (
                <MonitorRow {...monitor} />
              ))}
            </ul>
          </Card>
        )}
        <Pager nextCursor={monitors.nextCursor} />
        {(past.length > 0 || open.length === 0) && (
          <Card title="Past incidents">
            {past.length > 0 ? (
              <Incidents incidents={past} />
            ) : (
              <p class="muted">None in the last {STATUS_DAYS} days.</p>
            )}
          </Card>
        )}
        {incidents.length === MAX_INCIDENTS && <p class="muted small">At most {MAX_INCIDENTS} incidents are listed.</p>}
      </Live>
    </div>
  );
  return {
    title,
    body,
    bare: true,
    refreshSeconds: Math.min(30, ...monitors.items.map(({ intervalSeconds }) => intervalSeconds)),
    head: <link rel="alternate" type="application/atom+xml" title={title} href={feed} />,
  };
}

export const publicStatusPages = [
  pageRoute({
    path: '/status/:slug',
    access: 'public',
    handle: async ({ service, params, query }) => statusView(await publicPage(service, params.slug, query.cursor)),
  }),
  pageRoute({
    path: '/status/:slug/feed.atom',
    access: 'public',
    handle: async ({ service, params }) => feedResponse(await publicFeed(service, params.slug)),
  }),
  pageRoute({
    path: '/status/:slug/:file{.+\\.svg}',
    access: 'public',
    async handle({ service, params, query }) {
      const monitor = await publicMonitor(service, params.slug, params.file.slice(0, -'.svg'.length));
      return badgeResponse(monitor, query.show === 'uptime' ? 'uptime' : 'state');
    },
  }),
];
