import type { DirectoryEntry, Listing } from '../../../service/directory/entries.ts';
import { type Profile, readProfile } from '../../../service/directory/profile.ts';
import { findWatchOn, type Watch } from '../../../service/directory/watches.ts';
import { Card, Facts, Figures, type Html, Notice, PageHeading } from '../../components/blocks.tsx';
import { CheckError, Findings, ServerFacts } from '../../components/check-report.tsx';
import { ActionButton } from '../../components/form.tsx';
import { Pager } from '../../components/pager.tsx';
import { Time } from '../../components/time.tsx';
import { Timeline } from '../../components/timeline.tsx';
import { ToolList } from '../../components/tools.tsx';
import { UptimeBar } from '../../components/uptime-bar.tsx';
import { displayText, formatCount, formatMs, formatNumber, formatPercent, NONE } from '../../format.ts';
import { pageRoute } from '../../page-route.ts';
import { useRenderContext } from '../../render-context.ts';
import { Clients } from './clients.tsx';
import { directoryPath, EntryBadge } from './labels.tsx';
import { StopWatching } from './watches.tsx';

const NOT_VISITED: Partial<Record<DirectoryEntry['status'], string>> = {
  pending: 'The crawler has not been here yet.',
  template: 'This URL holds a placeholder that each user fills in, so the crawler does not visit it.',
  skipped: 'This is not a public https URL, so the crawler does not visit it.',
};

function WatchButton({ entry, watch }: { entry: DirectoryEntry; watch: Watch | null }): Html {
  if (watch) return <StopWatching watch={watch} />;
  return useRenderContext().session ? (
    <ActionButton action={`${directoryPath(entry.id)}/watch`} kind="primary">
      Watch
    </ActionButton>
  ) : (
    <a class="button" href={`/sign-in?next=${directoryPath(entry.id)}`}>
      Log in to watch
    </a>
  );
}

function Reliability({ profile: { entry, lastCheck, uptime } }: { profile: Profile }): Html {
  return (
    <>
      <Figures
        items={[
          ['Uptime, 30 days', formatPercent(uptime.uptimePercent), `from ${formatCount(uptime.checks, 'visit')}`],
          ['Latency', formatMs(lastCheck?.status === 'down' ? null : lastCheck?.latencyMs), 'at the last visit'],
          ['Tools', formatNumber(entry.toolCount)],
          ['Tools changed', entry.lastChangedAt ? <Time at={entry.lastChangedAt} as="ago" /> : NONE],
        ]}
      />
      <Card title="Uptime">
        <UptimeBar days={uptime.days} large />
      </Card>
    </>
  );
}

function Tools({ profile: { tools, entry } }: { profile: Profile }): Html | null {
  if (!tools && entry.status !== 'auth_required') return null;
  const seen = tools && (
    <span>
      Read <Time at={tools.observedAt} as="ago" />
    </span>
  );
  return (
    <Card title="Tools" aside={seen}>
      {tools ? <ToolList tools={tools.list} /> : <p class="muted">It lists its tools only after authorization.</p>}
    </Card>
  );
}

function ListingItem({ name, version, title, description, website }: Listing): Html {
  return (
    <li>
      {title && <strong>{displayText(title)}</strong>}
      <p class="muted small">{displayText(`${name} ${version}`)}</p>
      {description && <p class="small">{displayText(description)}</p>}
      {website && (
        <a class="small" href={website} rel="nofollow noopener noreferrer ugc">
          {displayText(website, 200)}
        </a>
      )}
    </li>
  );
}

function Listings({ profile: { entry, listings, nextVisitAt } }: { profile: Profile }): Html {
  const isOverdue = nextVisitAt !== null && nextVisitAt <= useRenderContext().now;
  const isShared = entry.listingCount > 1;
  return (
    <Card title="In the registry" aside={isShared && `${formatNumber(entry.listingCount)} entries, the oldest first`}>
      <div class="listed stack tight">
        <ul class="listings">
          {listings.map((listing) => (
            // The page's heading already has the title and description of a single entry.
            <ListingItem {...listing} {...(!isShared && { title: null, description: null })} />
          ))}
        </ul>
        <Facts
          rows={[
            ['Last visit', entry.checkedAt && <Time at={entry.checkedAt} as="ago" />],
            ['Next visit', isOverdue ? 'Due now' : nextVisitAt && <Time at={nextVisitAt} as="ago" />],
          ]}
        />
      </div>
    </Card>
  );
}

export const endpointPages = [
  pageRoute({
    path: '/directory/:id',
    access: 'public',
    async handle({ service, tenant, params, query }) {
      const profile = await readProfile(service, params.id, query.cursor);
      const { entry, lastCheck, nextVisitAt } = profile;
      const watch = tenant && (await findWatchOn(service, tenant, entry.id));
      const title = displayText(entry.title ?? entry.name);
      const notVisited = NOT_VISITED[entry.status];
      const heading = (
        <>
          {title} <EntryBadge entry={entry} />
        </>
      );
      const lead = (
        <span class="listed">
          <code>{displayText(entry.endpoint)}</code>
        </span>
      );
      const body = (
        <div class="stack">
          <PageHeading title={heading} lead={lead} back={{ href: '/directory', label: 'Directory' }}>
            {nextVisitAt !== null && <WatchButton entry={entry} watch={watch} />}
          </PageHeading>
          {entry.description && <p class="prose">{displayText(entry.description)}</p>}
          {entry.deprecated && <Notice tone="warn">Its publisher has marked it deprecated.</Notice>}
          {notVisited && <Notice tone="info">{notVisited}</Notice>}
          {lastCheck && !notVisited && <CheckError check={lastCheck} />}
          {lastCheck && <Reliability profile={profile} />}
          <div class="columns">
            <div class="stack">
              <Tools profile={profile} />
              {profile.tools && (
                <Card title="Changes" id="changes">
                  <Timeline changes={profile.changes.items} expanded={1} />
                  <Pager nextCursor={profile.changes.nextCursor} />
                </Card>
              )}
              {lastCheck && (
                <Card title="Findings">
                  <Findings findings={lastCheck.findings} status={lastCheck.status} />
                </Card>
              )}
              {profile.clients && <Clients endpoint={entry.endpoint} clients={profile.clients} />}
            </div>
            <div class="stack">
              {lastCheck && (
                <Card title="Server">
                  <ServerFacts check={lastCheck} />
                </Card>
              )}
              <Listings profile={profile} />
            </div>
          </div>
        </div>
      );
      return { title, section: 'directory', body };
    },
  }),
];
