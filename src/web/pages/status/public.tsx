import {
  MAX_INCIDENTS,
  MONITORS_AT_ONCE,
  type PublicIncident,
  type PublicMonitor,
  type PublicPage,
  publicFeed,
  publicMonitor,
  publicPage,
  STATUS_DAYS,
} from '../../../service/status-pages/public.ts';
import { Badge } from '../../components/badge.tsx';
import { Card, type Html, Live, PageHeading, type Tone } from '../../components/blocks.tsx';
import { Time } from '../../components/time.tsx';
import { UptimeBar } from '../../components/uptime-bar.tsx';
import { displayText, formatCount, formatNumber, formatPercent } from '../../format.ts';
import { pageRoute, type View } from '../../page-route.ts';
import { render } from '../../render.tsx';
import { useRenderContext } from '../../render-context.ts';
import { badgeResponse } from './badge.ts';
import { feedResponse } from './feed.ts';
import { sharedResponse } from './shared-response.ts';
import { describeIncident, PUBLIC_STATES } from './wording.ts';

const MAX_EXPANDED_INCIDENTS = 10;

function overallStatus({ down, overdue, degraded, pending, up, paused }: PublicPage['counts']): [Tone, string] {
  const troubles: [number, string][] = [
    [down, 'down'],
    [degraded, 'degraded'],
    [overdue, 'not being checked'],
  ];
  const isTroubled = down + degraded + overdue > 0;
  if (!isTroubled && up === 0)
    return pending ? ['idle', 'Waiting for the first results'] : ['paused', 'Nothing is being checked'];
  if (!isTroubled && pending + paused === 0 && up > 1) return ['good', 'All servers are up'];
  const calm: typeof troubles = [
    [up, 'up'],
    [pending + paused, 'not being checked'],
  ];
  const text = (isTroubled ? troubles : calm)
    .filter(([count]) => count > 0)
    .map(([count, state], index) =>
      index === 0
        ? `${formatCount(count, 'server')} ${count === 1 ? 'is' : 'are'} ${state}`
        : `${formatNumber(count)} ${state}`,
    );
  return [down ? 'bad' : isTroubled ? 'warn' : 'good', text.join(', ')];
}

function OverallStatus({ counts, hasMaintenance }: PublicPage): Html {
  const [tone, text] = overallStatus(counts);
  const isInMaintenance = tone === 'good' && hasMaintenance;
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
        <Badge tone={PUBLIC_STATES[state].tone}>{PUBLIC_STATES[state].label}</Badge>
      </div>
      <UptimeBar days={days} large />
    </li>
  );
}

function IncidentRow(incident: PublicIncident): Html {
  const { id, name, trouble, startedAt, endedAt } = incident;
  return (
    <li id={id} class={`status-line ${endedAt === null ? PUBLIC_STATES[trouble].tone : 'idle'}`}>
      <p class="mark">
        <strong>{displayText(name)}</strong> {describeIncident(incident, useRenderContext().now)}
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

/** Its links depend on the page alone, and not on how the reader came there, since all readers share it. */
function MonitorPager({ slug, start, hasMore }: PublicPage): Html | null {
  if (start === 0 && !hasMore) return null;
  const linkTo = (index: number): string => `/status/${slug}${index > 0 ? `?cursor=${index}` : ''}`;
  return (
    <nav class="pager" aria-label="Pages">
      {start > 0 && (
        <a class="button" rel="prev" href={linkTo(start - MONITORS_AT_ONCE)}>
          Previous page
        </a>
      )}
      {hasMore && (
        <a class="button" rel="next" href={linkTo(start + MONITORS_AT_ONCE)}>
          Next page
        </a>
      )}
    </nav>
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
        {monitors.length > 0 && (
          <Card title="Servers" aside={`Last ${STATUS_DAYS} days`}>
            <ul class="status-list">
              {monitors.map((monitor) => (
                <MonitorRow {...monitor} />
              ))}
            </ul>
          </Card>
        )}
        <MonitorPager {...status} />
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
    refreshSeconds: Math.min(30, ...monitors.map(({ intervalSeconds }) => intervalSeconds)),
    head: <link rel="alternate" type="application/atom+xml" title={title} href={feed} />,
  };
}

/** The start of the hundred that holds this index. So made-up cursors cannot make many computations of one page. */
function startOf(cursor = ''): number {
  return /^\d{1,4}$/.test(cursor) ? Number(cursor) - (Number(cursor) % MONITORS_AT_ONCE) : 0;
}

export const publicStatusPages = [
  pageRoute({
    path: '/status/:slug',
    access: 'public',
    handle({ service, request, params: { slug }, query }) {
      const start = startOf(query.cursor);
      // Rendered for a request without cookies, so that it shows nobody's login or notice.
      const respond = async (): Promise<Response> =>
        render(service, new Request(request.url), null, statusView(await publicPage(service, slug, start)));
      return sharedResponse(service, request, JSON.stringify(['page', slug.toLowerCase(), start]), respond);
    },
  }),
  pageRoute({
    path: '/status/:slug/feed.atom',
    access: 'public',
    handle({ service, request, params: { slug } }) {
      const respond = async (): Promise<Response> => feedResponse(await publicFeed(service, slug));
      return sharedResponse(service, request, JSON.stringify(['feed', slug.toLowerCase()]), respond);
    },
  }),
  pageRoute({
    path: '/status/:slug/:file{.+\\.svg}',
    access: 'public',
    handle({ service, request, params: { slug, file }, query }) {
      const show = query.show === 'uptime' ? 'uptime' : 'state';
      const respond = async (): Promise<Response> =>
        badgeResponse(await publicMonitor(service, slug, file.slice(0, -'.svg'.length)), show);
      return sharedResponse(service, request, JSON.stringify([show, slug.toLowerCase(), file]), respond);
    },
  }),
];
