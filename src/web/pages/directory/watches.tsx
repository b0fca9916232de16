import { type AudienceMember, audienceOf } from '../../../service/alerts/audience.ts';
import {
  createWatch,
  deleteWatch,
  findWatchOn,
  getWatch,
  listWatches,
  type Watch,
} from '../../../service/directory/watches.ts';
import { parseInput } from '../../../service/errors.ts';
import { pageQuerySchema } from '../../../service/paging.ts';
import { Badge } from '../../components/badge.tsx';
import { Card, Empty, type Html, PageHeading, Table } from '../../components/blocks.tsx';
import { ActionButton } from '../../components/form.tsx';
import { Pager } from '../../components/pager.tsx';
import { Time } from '../../components/time.tsx';
import { displayText, NONE } from '../../format.ts';
import { pageRoute } from '../../page-route.ts';
import { redirect } from '../../respond.ts';
import { directoryPath, EntryBadge, EntryName } from './labels.tsx';

export function StopWatching({ watch, kind }: { watch: Watch; kind?: string }): Html {
  return (
    <ActionButton action={`/watches/${watch.id}/delete`} kind={kind}>
      Stop watching
    </ActionButton>
  );
}

/** Only the channels that work, and that take what a watch sends, count. */
function describeAudience(audience: AudienceMember[]): string {
  const takes = (wanted: string): boolean =>
    audience.some(({ kinds, problem }) => !problem && kinds.some((kind) => kind === wanted));
  if (takes('outage') && takes('drift')) return 'Your channels will be notified of confirmed changes.';
  if (takes('outage')) return 'Watching. No working channel takes drift, so you will hear only of changes of status.';
  if (takes('drift')) return 'Watching. No working channel takes outages, so you will not hear of changes of status.';
  return audience.length > 0
    ? 'Watching, but none of your channels would get its alerts. See Channels.'
    : 'Watching. Add a channel to be notified of changes.';
}

function WatchTable({ watches }: { watches: Watch[] }): Html {
  const rows = watches.map((watch) => [
    watch.listed ? <EntryName entry={watch.entry} /> : displayText(watch.name),
    watch.listed ? <EntryBadge entry={watch.entry} /> : <Badge tone="paused">No longer visited</Badge>,
    watch.entry.lastChangedAt ? <Time at={watch.entry.lastChangedAt} as="ago" /> : NONE,
    watch.config.channels?.join(', ') ?? 'All',
    <div class="actions">
      <StopWatching watch={watch} kind="small" />
    </div>,
  ]);
  return <Table columns={['Server', 'Status', 'Tools changed', 'Channels', '']} rows={rows} />;
}

export const watchPages = [
  pageRoute({
    path: '/watches',
    access: 'session',
    async handle({ service, tenant, query }) {
      const { items, nextCursor } = await listWatches(service, tenant, parseInput(pageQuerySchema, query));
      const body = (
        <div class="stack">
          <PageHeading
            title="Watches"
            lead="Your channels are notified of confirmed changes to the tools, authorization and status of these servers."
            back={{ href: '/directory', label: 'Directory' }}
          />
          <Card>
            {items.length > 0 ? (
              <WatchTable watches={items} />
            ) : (
              <Empty title="You watch nothing yet">
                <p>
                  Find a server in the <a href="/directory">directory</a> and press Watch on its page.
                </p>
              </Empty>
            )}
          </Card>
          <Pager nextCursor={nextCursor} />
        </div>
      );
      return { title: 'Watches', section: 'directory', body };
    },
  }),
  pageRoute({
    // Alerts link here.
    path: '/watches/:id',
    access: 'session',
    async handle({ service, tenant, params }) {
      const { listed, entry } = await getWatch(service, tenant, params.id);
      return redirect(listed ? directoryPath(entry.id) : '/watches');
    },
  }),
  pageRoute({
    method: 'post',
    path: '/directory/:id/watch',
    access: 'session',
    async handle({ service, tenant, params }) {
      if (await findWatchOn(service, tenant, params.id))
        return redirect(directoryPath(params.id), { notice: 'You watch this server already.' });
      const watch = await createWatch(service, tenant, { endpoint_id: params.id });
      const { entry } = watch;
      const notice = describeAudience(await audienceOf(service, tenant, watch));
      return redirect(directoryPath(entry.id), { notice });
    },
  }),
  pageRoute({
    method: 'post',
    path: '/watches/:id/delete',
    access: 'session',
    async handle({ service, tenant, params }) {
      await deleteWatch(service, tenant, params.id);
      return redirect('/watches', { notice: 'You no longer watch it.' });
    },
  }),
];
