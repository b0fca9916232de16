import { ALERT_KINDS } from '../../../alerts/alert.ts';
import { labelList } from '../../../service/alerts/audience.ts';
import { type Channel, deleteChannel, getChannel, listChannels } from '../../../service/alerts/channels.ts';
import { listDeliveries, resendDelivery } from '../../../service/alerts/delivery-log.ts';
import { testChannel } from '../../../service/alerts/test-channel.ts';
import { parseInput } from '../../../service/errors.ts';
import { pageQuerySchema } from '../../../service/paging.ts';
import { Badge } from '../../components/badge.tsx';
import { Card, Empty, type Html, Live, Notice, PageHeading, Table } from '../../components/blocks.tsx';
import { DeliveryTable } from '../../components/deliveries.tsx';
import { ActionButton } from '../../components/form.tsx';
import { Pager } from '../../components/pager.tsx';
import { Time } from '../../components/time.tsx';
import { confirmationRoutes } from '../../confirmation.tsx';
import { capitalize, displayText, formatList } from '../../format.ts';
import { pageRoute } from '../../page-route.ts';
import { redirect } from '../../respond.ts';
import { confirmAddressPages } from './confirm-address.tsx';
import { channelFormPages } from './form.tsx';
import { KIND_WORDING, TYPE_WORDING } from './types.ts';

function ChannelState({ channel: { status, lastError, lastAttemptAt } }: { channel: Channel }): Html {
  if (status === 'unconfirmed') return <Badge tone="warn">Unconfirmed</Badge>;
  if (status === 'disabled') return <Badge tone="bad">Disabled</Badge>;
  if (lastError) return <Badge tone="bad">Failing</Badge>;
  return lastAttemptAt ? <Badge tone="good">Working</Badge> : <Badge tone="idle">Untested</Badge>;
}

/** The monitor or watch whose `webhook_url` the channel stands for. */
function ownerOf({ monitorId: id }: Channel): { noun: string; href: string } | null {
  if (!id) return null;
  return id.startsWith('wat_')
    ? { noun: 'watch', href: `/watches/${id}` }
    : { noun: 'monitor', href: `/monitors/${id}` };
}

function nameOf(channel: Channel): string {
  const owner = ownerOf(channel);
  return owner ? `A ${owner.noun}'s own webhook` : displayText(channel.name);
}

/** An e-mail's recipient, or else the host, which is all that is shown of a URL. */
const destinationOf = ({ email, host }: Channel): string => email?.to ?? host;

/** Such as "outages and drift from monitors labelled team:payments". */
function Scope({ channel, startsSentence }: { channel: Channel; startsSentence?: boolean }): Html {
  const kinds =
    channel.kinds.length === ALERT_KINDS.length
      ? 'everything'
      : formatList(channel.kinds.map((kind) => KIND_WORDING[kind].toLowerCase()));
  const owner = ownerOf(channel);
  const labels = labelList(channel.match);
  const labelled = `/monitors?${new URLSearchParams({ label: labels.join(',') })}`;
  return (
    <>
      {startsSentence ? capitalize(kinds) : kinds}
      {owner && [' from ', <a href={owner.href}>its {owner.noun}</a>]}
      {labels.length > 0 && [' from monitors labelled ', <a href={labelled}>{displayText(labels.join(', '))}</a>]}
    </>
  );
}

function ChannelTable({ channels }: { channels: Channel[] }): Html {
  const rows = channels.map((channel) => [
    <a href={`/channels/${channel.id}`}>
      <strong>{nameOf(channel)}</strong>
    </a>,
    <>
      {TYPE_WORDING[channel.type].label} <span class="muted">{destinationOf(channel)}</span>
    </>,
    <Scope channel={channel} startsSentence />,
    <ChannelState channel={channel} />,
    channel.lastAttemptAt && <Time at={channel.lastAttemptAt} as="ago" />,
  ]);
  return <Table columns={['Channel', 'Sends to', 'Alerts for', 'State', 'Last used']} rows={rows} />;
}

function ChannelHeading({ channel }: { channel: Channel }): Html {
  const { id, type, host, status, managed, lastError, email, addressKeys } = channel;
  const owner = ownerOf(channel);
  const relay = email && addressKeys.includes('url') ? ` through ${host}` : '';
  const lead = (
    <>
      {TYPE_WORDING[type].label} · {destinationOf(channel)}
      {relay} · alerts for <Scope channel={channel} />
      {managed && ' · set in the config file'}
    </>
  );
  return (
    <>
      <PageHeading
        title={[nameOf(channel), ' ', <ChannelState channel={channel} />]}
        lead={lead}
        back={{ href: '/channels', label: 'Channels' }}
      >
        <ActionButton action={`/channels/${id}/test`} kind="primary">
          {status === 'unconfirmed' ? 'Ask again to confirm' : 'Send a test'}
        </ActionButton>
        {!managed && !owner && (
          <>
            <a class="button" href={`/channels/${id}/edit`}>
              Edit
            </a>
            <a class="button danger" href={`/channels/${id}/delete`}>
              Delete
            </a>
          </>
        )}
      </PageHeading>
      {status === 'unconfirmed' && (
        <Notice tone="warn" quiet>
          No alerts are sent until the link in the confirmation e-mail is opened. Incidents that are still open are sent
          then.
        </Notice>
      )}
      {status === 'disabled' && (
        <Notice tone="bad" quiet>
          The receiver asked for no more. A test that gets through turns the channel back on.
        </Notice>
      )}
      {lastError && (
        <Notice tone="bad" quiet>
          The last attempt failed: {displayText(lastError)}
          {status === 'active' && ' Incidents that are still open are sent as soon as it works again.'}
        </Notice>
      )}
    </>
  );
}

export const channelPages = [
  ...channelFormPages,
  ...confirmAddressPages,
  pageRoute({
    path: '/channels',
    access: 'session',
    async handle({ service, tenant, query }) {
      const { items, nextCursor } = await listChannels(service, tenant, parseInput(pageQuerySchema, query));
      const types = Object.entries(TYPE_WORDING).filter(([type]) => type !== 'email' || service.mailer);
      const body = (
        <>
          <PageHeading
            title="Channels"
            lead="Where alerts go. A channel hears from every monitor, unless it picks them by label or the monitor names its channels."
          />
          <Card>
            {items.length > 0 ? (
              <ChannelTable channels={items} />
            ) : (
              <Empty title="Nobody is being notified">
                <p>Incidents show here in the dashboard, but no alert is sent until you add a channel.</p>
              </Empty>
            )}
          </Card>
          <Pager nextCursor={nextCursor} />
          <h2>Add a channel</h2>
          <div class="tiles">
            {types.map(([type, { label, summary }]) => (
              <a href={`/channels/new/${type}`}>
                <strong>{label}</strong> <span class="muted small">{summary}</span>
              </a>
            ))}
          </div>
        </>
      );
      return { title: 'Channels', section: 'channels', body };
    },
  }),
  pageRoute({
    path: '/channels/:id',
    access: 'session',
    async handle({ service, tenant, params, query }) {
      const channel = await getChannel(service, tenant, params.id);
      const log = await listDeliveries(service, tenant, { channelId: channel.id }, parseInput(pageQuerySchema, query));
      const body = (
        <Live id="channel">
          <ChannelHeading channel={channel} />
          <Card title="Delivery log">
            {log.items.length > 0 ? (
              <DeliveryTable deliveries={log.items} of="channel" />
            ) : (
              <p class="muted">Nothing has been sent yet.</p>
            )}
          </Card>
          <Pager nextCursor={log.nextCursor} />
        </Live>
      );
      return { title: nameOf(channel), section: 'channels', refreshSeconds: 5, body };
    },
  }),
  pageRoute({
    method: 'post',
    path: '/channels/:id/test',
    access: 'session',
    async handle({ service, tenant, params }) {
      const { delivered } = await testChannel(service, tenant, params.id);
      // The channel's page shows a failure by itself.
      return redirect(`/channels/${params.id}`, { notice: delivered ? 'The message was delivered.' : undefined });
    },
  }),
  pageRoute({
    method: 'post',
    path: '/channels/:id/deliveries/:delivery/resend',
    access: 'session',
    async handle({ service, tenant, params, query }) {
      const { subject, incidentId } = await resendDelivery(service, tenant, params.id, params.delivery);
      const toIncident = query.back === 'incident' && subject && incidentId;
      const back = toIncident ? `/monitors/${subject.id}/incidents/${incidentId}` : `/channels/${params.id}`;
      return redirect(back, { notice: 'The alert is queued again. The log shows whether it arrives.' });
    },
  }),
  ...confirmationRoutes({
    path: '/channels/:id/delete',
    section: 'channels',
    button: 'Delete channel',
    async describe({ service, tenant, params }) {
      const channel = await getChannel(service, tenant, params.id);
      const { items } = await listChannels(service, tenant, { limit: 2 });
      const isLast = items.length === 1 ? ' It is your only channel, so nobody will be alerted any more.' : '';
      return {
        title: `Delete ${nameOf(channel)}?`,
        consequence: `Its delivery log goes with it, and so does whatever it has not yet sent.${isLast}`,
        back: `/channels/${channel.id}`,
      };
    },
    async perform({ service, tenant, params }) {
      await deleteChannel(service, tenant, params.id);
      return redirect('/channels', { notice: 'The channel is deleted.' });
    },
  }),
];
